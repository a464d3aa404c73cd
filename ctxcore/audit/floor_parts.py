"""What went into a conversation's first request, estimated from the head of its transcript.

The text is measured and dropped. None of it, and none of the names, reaches the index.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ctxcore.audit import floor_texts
from ctxcore.audit.floor_texts import INSTRUCTIONS, SNAPSHOT, Text, joined
from ctxcore.audit.names import Name, Own
from ctxcore.claude import records, requests
from ctxcore.claude.transcript import LOOK_AHEAD, Transcript
from ctxcore.jsonio import Object, obj, text

BYTES_PER_TOKEN = 4  # as the client's own /context has it

_SCHEMAS = "tool_schemas"
# The large parts that only recent clients write down, by the type of record that holds them.
_RECENT = {
    SNAPSHOT: floor_texts.SYSTEM,
    _SCHEMAS: floor_texts.TOOL,
    INSTRUCTIONS: floor_texts.MEMORY,
}
_SNAPSHOT_REACH = 40  # records after the first reply's first line
_LONGEST_NAME = 300


class Piece(NamedTuple):
    """One thing in a first request, such as a skill."""

    kind: Own
    name: Name  # empty if it has none


class Head:
    """The sizes of the pieces, by the type of record that gave them: clients differ in those."""

    def __init__(self) -> None:
        self.bytes_by_source: dict[str, Counter[Piece]] = {}
        self.version = ""
        # This client logs whole requests, so what is not recorded was not sent.
        self.complete = False

    def add(self, source: str, texts: list[Text]) -> None:
        if source == SNAPSHOT:
            self.bytes_by_source.pop(source, None)  # each is the whole system prompt
        sizes = self.bytes_by_source.setdefault(source, Counter())
        for kind, name, content in texts:
            piece = Piece(kind, Name(name[-_LONGEST_NAME:]))
            sizes[piece] += len(content.encode(errors="replace"))

    def tokens(self, sources: set[str] | None = None) -> Counter[Piece]:
        """From the given types of record, or from all."""
        total: Counter[Piece] = Counter()
        for source, sizes in self.bytes_by_source.items():
            if sources is None or source in sources:
                total.update(sizes)
        estimates = {piece: round(size / BYTES_PER_TOKEN) for piece, size in total.items()}
        return Counter({piece: tokens for piece, tokens in estimates.items() if tokens})

    def unrecorded(self) -> list[Own]:
        if self.complete:
            return []
        return [kind for source, kind in _RECENT.items() if source not in self.bytes_by_source]

    def would_record(self, source: str, writer: Head) -> bool:
        """Whether this client writes a type of record that another is known to write."""
        if self.complete or source in self.bytes_by_source:
            return True
        return records.version_tuple(self.version) >= records.version_tuple(writer.version)


def read(path: str) -> Head | None:
    """None if the transcript is gone, or no longer holds a request."""
    try:
        with Transcript(path) as file:
            return _head(_main_records(file))
    except OSError:
        return None


def comparable(before: Head, after: Head) -> tuple[Counter[Piece], Counter[Piece]]:
    """The tokens of both, without what only one of the two clients would have recorded."""
    shared = {source for source in before.bytes_by_source if after.would_record(source, before)}
    shared |= {source for source in after.bytes_by_source if before.would_record(source, after)}
    return before.tokens(shared), after.tokens(shared)


def _main_records(file: Transcript) -> Iterator[Object]:
    """Whole: `Transcript.parse` skims long lines, and a large CLAUDE.md makes one."""
    start = 0
    reach = min(file.size, LOOK_AHEAD)
    while start < reach:
        newline = file.find(b"\n", start, reach)
        end = reach if newline < 0 else newline + 1
        on_line, _ = records.parse_line(file.read(start, end))
        yield from (record for record in on_line if not record.get("isSidechain"))
        start = end


def _head(stream: Iterator[Object]) -> Head | None:
    head = Head()
    # A logged request names its system prompt and tools, its "shape", by a hash.
    shapes: dict[str, Object] = {}
    hashes: dict[str, str] = {}
    for record in stream:
        kind = record.get("type")
        if first := requests.of_main_chat(record):
            shape_hash = hashes.get(text(record.get("requestRef")))
            shape = None if shape_hash is None else shapes.get(shape_hash)
            head.version = first.version
            if shape:
                _add_shape(head, shape)
            elif SNAPSHOT in head.bytes_by_source:
                _add_later_tools(head, stream)
            return head
        if kind == "attachment":
            _add_attachment(head, record)
        elif kind == "user":
            head.add("user", [Text(floor_texts.PROMPT, "", records.user_text(record))])
        elif kind == "api-request-shape":
            shapes[text(record.get("shapeHash"))] = obj(record.get("shape"))
        elif kind == records.LOGGED_REQUEST:
            hashes[text(record.get("id"))] = text(record.get("shapeHash"))
    return None


def _add_attachment(head: Head, record: Object) -> None:
    attachment = obj(record.get("attachment"))
    texts = floor_texts.of_attachment(attachment)
    if texts is not None:
        head.add(text(attachment.get("type")), texts)
    elif rendered := joined(record.get("rendered"), "content"):
        head.add("rendered", [Text(floor_texts.REMINDER, "", rendered)])


def _add_shape(head: Head, shape: Object) -> None:
    head.add(SNAPSHOT, [Text(floor_texts.SYSTEM, "", joined(shape.get("system"), "text"))])
    head.add(_SCHEMAS, floor_texts.of_schemas(shape.get("tools")))
    head.complete = True


def _add_later_tools(head: Head, rest: Iterator[Object]) -> None:
    """A client that logs no requests lists its tools in a second snapshot, after the reply."""
    for record in islice(rest, _SNAPSHOT_REACH):
        attachment = obj(record.get("attachment"))
        if attachment.get("type") == SNAPSHOT and "tools" in attachment:
            head.add(_SCHEMAS, floor_texts.of_schemas(attachment["tools"]))
            return
