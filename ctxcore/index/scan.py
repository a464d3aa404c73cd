"""Reads a transcript forwards into rows, each with what happened just before it."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from ctxcore.claude import records
from ctxcore.claude.transcript import LONGEST_LINE
from ctxcore.index import rows, shapes
from ctxcore.index.rows import Row
from ctxcore.jsonio import Object, count, obj, text

_BLOCK = 128 << 10
_WORTH_SKIPPING = 3000
_HEAD, _TAIL = 400, 900  # where a line names its kind
_opens_as_result = re.compile(
    rb'"user", ?"content": ?\[\{"(?:tool_use_id"|type": ?"tool_result")'
).search
_BRISK = 30
_CLOSING_BRACE = ord("}")
_TRIMMED = "microcompact_boundary"
_EVENTS = (records.COMPACTION, records.RECAP, _TRIMMED)


class Carry(msgspec.Struct):
    """What a scan has seen since the last request, for the scan that continues it."""

    session: str = ""
    since: dict[str, Any] = msgspec.field(default_factory=dict)
    prompt: Any = None
    trimmed: bool = False
    asked: float = 0.0
    by_tool: bool = False  # the last user record was a tool result
    replied: float = 0.0
    logged: dict[str, float] = msgspec.field(default_factory=dict)


class Scanner:
    def __init__(self, carry: Carry) -> None:
        self.rows: dict[str, Row] = {}
        self.unreadable = 0
        self.carry = carry
        self._result = b""  # the last tool result, until its time is needed

    def read(self, lines: list[bytes]) -> None:
        """Every byte of history passes through here, so the common cases are inline."""
        carry, decode, plain_row, add = self.carry, shapes.decode, shapes.plain_row, self._add
        last, side = None, False
        for data in lines:
            # Most bytes are tool results. They hold no request, unless a reply is joined on.
            if (
                len(data) > _WORTH_SKIPPING
                and _opens_as_result(data, 0, _HEAD)
                and data[-2] == _CLOSING_BRACE
                and data.rfind(b"assistant", -_TAIL) < 0
                and data.rfind(b"put_tokens", -_TAIL) < 0
            ):
                self._result, carry.by_tool = data, True
                continue
            try:
                line = decode(data)
                kind, message = line.type, line.message
                if kind == "assistant" and message is not None:
                    if message == last and line.is_sidechain is side:  # its next block
                        carry.asked, carry.by_tool = 0.0, False
                        continue
                    logged = line.request_ref and carry.logged.get(line.request_ref)
                    # The session's name, and whether an unlogged reply is a copy, need the rules.
                    if carry.session and logged is not None and (row := plain_row(line, message)):
                        add(row, logged or 0.0, message.stop_reason)
                        last, side = message, line.is_sidechain
                        continue
                elif kind == "user":
                    if _opens_as_result(data, 0, _HEAD):
                        self._result, carry.by_tool = data, True
                        continue
                elif kind == "api-request":
                    carry.logged[line.id] = shapes.time_of(line)
                    continue
                elif line.subtype not in _EVENTS:
                    continue
            except shapes.ERRORS:
                pass  # not in the everyday shape
            last = None
            self.read_by_the_rules(data)

    def read_by_the_rules(self, data: bytes) -> None:
        for record in self._parse(data):
            kind, side = record.get("type"), record.get("isSidechain")
            if kind == "assistant" and (row := records.request(record, Row)):
                self._reply(row, record)
            elif kind == "api-request":
                self.carry.logged[text(record.get("id"))] = records.time_of(record)
            elif kind == "user":
                self._user(record)
            elif kind == "system" and record.get("subtype") in _EVENTS and not side:
                self.carry.trimmed |= record["subtype"] == _TRIMMED
                self._note(records.event(record))

    def _parse(self, data: bytes) -> list[Object]:
        try:
            record = msgspec.json.decode(data)
            if isinstance(record, dict):
                return [record]
        except shapes.ERRORS:
            pass  # msgspec refuses joined records, a BOM and lone surrogates; transcripts have them
        found, whole = records.parse_line(data)
        self.unreadable += not whole
        return found

    def _reply(self, row: Row, record: Object) -> None:
        message, usage = record["message"], record["message"]["usage"]
        logged = self.carry.logged.get(text(record.get("requestRef")), 0.0)
        row.side, row.copied = (
            bool(record.get("isSidechain")),
            records.is_copy(record, bool(logged)),
        )
        row.diagnosis = text(
            obj(obj(message.get("diagnostics")).get("cache_miss_reason")).get("type")
        )
        row.searches = count(obj(usage.get("server_tool_use")).get("web_search_requests"))
        row.passes = [
            (text(one.get("model")) or row.model, *records.tokens(one))
            for one in records.passes(usage)
        ] or None
        self.carry.session = (
            self.carry.session or _storable(text(record.get("sessionId")), str) or "?"
        )
        self._add(_storable(row, Row), logged, message.get("stop_reason"))

    def _add(self, row: Row, logged: float, stop_reason: object) -> None:
        carry = self.carry
        row.started = ended = row.ended
        # In a brisk tool loop the reply's own time is close enough, and costs no decoding.
        if logged or not (
            carry.by_tool and stop_reason == "tool_use" and ended - carry.replied < _BRISK
        ):
            if not logged:
                self.time_the_result()
            row.started = records.start_time(logged, carry.asked, ended)
        carry.asked, carry.by_tool, carry.replied = 0.0, False, ended
        if (carry.since or carry.logged or carry.trimmed) and not row.side:
            row.prompt, row.summary, row.trimmed = (
                carry.prompt,
                carry.since.get("summary"),
                carry.trimmed,
            )
            carry.since, carry.prompt, carry.trimmed, carry.logged = {}, None, False, {}
        if self.rows.setdefault(row.id, row) is not row:
            rows.add(self.rows, row)

    def _user(self, record: Object) -> None:
        carry = self.carry
        kind = records.user_kind(record)
        event = records.user_event(record, kind)
        carry.asked, carry.by_tool, self._result = event["asked"], kind == records.RESULT, b""
        if kind != records.RESULT and not record.get("isSidechain"):
            self._note(event)
            if kind == records.TYPED:
                carry.prompt = carry.since

    def _note(self, event: records.Since) -> None:
        self.carry.since = dict(event) if "compacted" in event else {**self.carry.since, **event}

    def time_the_result(self) -> None:
        if self.carry.by_tool and self._result:
            try:
                self.carry.asked = shapes.time_of(shapes.decode(self._result))
            except shapes.ERRORS:
                found = records.parse_line(self._result)[0]
                self.carry.asked = records.time_of(found[-1]) if found else 0.0
        self._result = b""


def _storable(value: Any, kind: Any) -> Any:
    """Without lone surrogates, which UTF-8 cannot hold."""
    try:
        msgspec.json.encode(value)
    except UnicodeEncodeError:
        source = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
        return msgspec.json.decode(source.encode(errors="replace"), type=kind)
    return value


class Piece(msgspec.Struct):
    """What a stretch of a transcript holds. The next scan starts at `end`, with `carry`."""

    rows: list[Row]
    end: int
    carry: bytes
    session: str
    unreadable: int
    unfinished: bool  # the file ends in half a line


def scan(path: str, start: int, end: int, carry: bytes) -> Piece:
    scanner, rest = Scanner(Carry(**json.loads(carry))), b""
    with open(path, "rb", buffering=0) as file:
        file.seek(start)
        for lines in _lines(file, end - start):
            if not lines[-1].endswith(b"\n"):
                rest = lines.pop()
            scanner.read(lines)
        end = min(end, file.tell())
    carry, unreadable = _encoded_carry(scanner), scanner.unreadable
    scanner.read_by_the_rules(rest)
    unfinished = scanner.unreadable > unreadable
    if unfinished:  # leave it for the next run, when its writer may have finished
        end -= len(rest)
    else:
        carry = _encoded_carry(scanner)
    return Piece(
        list(scanner.rows.values()), end, carry, scanner.carry.session, unreadable, unfinished
    )


def _encoded_carry(scanner: Scanner) -> bytes:
    scanner.time_the_result()
    return json.dumps(msgspec.structs.asdict(scanner.carry)).encode()


def _lines(file: IO[bytes], size: int) -> Iterator[list[bytes]]:
    """The next `size` bytes, some lines at a time. Only the very last may lack its newline."""
    begun: list[bytes] = []
    while size > 0 and (block := file.read(min(size, _BLOCK))):
        size -= len(block)
        lines = io.BytesIO(block).readlines()
        cut = b"" if block.endswith(b"\n") else lines.pop()
        if lines:
            lines[0], begun = b"".join([*begun, lines[0]]), []
            yield lines
        begun.append(cut)
        if len(begun) * _BLOCK > LONGEST_LINE:
            begun = [b"(too long)"]
    if any(begun):
        yield [b"".join(begun)]
