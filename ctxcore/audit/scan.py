"""Reads a transcript forwards, fast, into rows. The rules are those of `records`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import IO, Any, TypedDict

import msgspec

from ctxcore import records
from ctxcore.audit import rows
from ctxcore.audit.rows import Row
from ctxcore.jsonio import Object, count, obj, text
from ctxcore.transcript import LONGEST_LINE


def _fields(names: str, **typed: Any) -> Any:
    """A dict type of just these keys. msgspec skips all others without building them."""
    make: Any = TypedDict
    return make("Fields", {**dict.fromkeys(names.split(), Any), **typed}, total=False)


_LATER = msgspec.Raw  # decoded only where needed
_decode_record = msgspec.json.Decoder(
    _fields(
        "type subtype id timestamp version sessionId session_id isSidechain isMeta origin"
        " isCompactSummary compactMetadata requestId requestRef forkedFrom effort"
        " perTurnEffort promptCacheRequested",
        uuid=_LATER,
        message=_fields("id model stop_reason diagnostics", usage=_LATER, content=_LATER),
    )
).decode
_decode = msgspec.json.Decoder().decode

_BUFFER = 256 << 10
_WORTH_SKIPPING = 1500


class Carry(msgspec.Struct):
    """What a scan has seen since the last request, for the scan that continues it."""

    session: str = ""
    since: dict[str, Any] = {}
    prompt: Any = None
    trimmed: bool = False
    asked: float = 0.0
    asked_exactly: bool = True
    logged: dict[str, float] = {}


class Scanner:
    def __init__(self, carry: Carry) -> None:
        self.rows: dict[str, Row] = {}
        self.unreadable = 0
        self.carry = carry
        self._result: bytes | None = None  # the last tool result, not decoded

    def read(self, lines: Iterator[bytes]) -> None:
        last_id, last_usage, last = None, None, None
        for line in lines:
            if len(line) > _WORTH_SKIPPING and _is_tool_result(line):
                self._result = line
                continue
            for record in self._parse(line):
                message = record.get("message")
                if not message or "usage" not in message:
                    self._other(record)
                elif last and message["usage"] == last_usage and message.get("id") == last_id:
                    self._next_block(last, record)
                else:
                    last_id, last_usage = message.get("id", False), message["usage"]
                    last = self._reply(record, message)

    def _parse(self, line: bytes) -> list[Object]:
        try:
            return [_decode_record(line)]
        except (ValueError, RecursionError):
            return self._parse_slowly(line)

    def _parse_slowly(self, line: bytes) -> list[Object]:
        """msgspec refuses joined records, a BOM and lone surrogates. Transcripts have them."""
        found, whole = records.parse_line(line)
        kept = []
        for record in found:
            if not isinstance(record.get("message"), dict):
                record.pop("message", None)
            try:
                kept.append(
                    _decode_record(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
                )
            except (ValueError, RecursionError):
                whole = False
        self.unreadable += not whole
        return kept

    def _reply(self, record: Object, message: Object) -> Row | None:
        usage = message["usage"] = _inflate(message["usage"])
        if not message.get("id") and "uuid" in record:
            record["uuid"] = _inflate(record["uuid"])
        row = records.request(record, Row)
        if row is None:
            return None
        carry = self.carry
        logged = carry.logged.get(text(record.get("requestRef")), 0.0) if carry.logged else 0.0
        # Within a tool loop the first block's time is close enough, and much cheaper to get.
        if not logged and message.get("stop_reason") != "tool_use":
            self.settle_result()
        elif self._result or not carry.asked_exactly:
            carry.asked = 0.0
        row.started = records.start_time(logged, carry.asked, row.ended)
        row.copied = records.is_copy(record, bool(logged))
        _add_extras(row, message, usage)
        if record.get("isSidechain"):
            row.side = True
        elif carry.since or carry.logged or carry.trimmed:
            row.prompt, row.summary, row.trimmed = (
                carry.prompt,
                carry.since.get("summary"),
                carry.trimmed,
            )
            carry.since, carry.prompt, carry.trimmed, carry.logged = {}, None, False, {}
        carry.session = carry.session or text(record.get("sessionId"))
        self._result, carry.asked, carry.asked_exactly = None, 0.0, True
        return rows.add(self.rows, row)

    def _next_block(self, row: Row, record: Object) -> None:
        """Another line of the reply just read."""
        if bool(record.get("isSidechain")) == row.side:
            row.ended = max(row.ended, records.time_of(record))
        elif row.side:
            row.side = False
        self._result, self.carry.asked, self.carry.asked_exactly = None, 0.0, True

    def _other(self, record: Object) -> None:
        kind, carry = record.get("type"), self.carry
        if kind == "api-request":
            carry.logged[text(record.get("id"))] = records.time_of(record)
        elif kind == "user":
            self._user(record)
        elif kind == "system" and not record.get("isSidechain"):
            carry.trimmed |= record.get("subtype") == "microcompact_boundary"
            self._note(records.event(record))

    def _user(self, record: Object) -> None:
        carry, message = self.carry, record.get("message", {})
        if "content" in message:
            message["content"] = _inflate(message["content"])
        self._result, carry.asked, carry.asked_exactly = None, records.time_of(record), True
        kind = records.user_kind(record)
        if kind != records.RESULT and not record.get("isSidechain"):
            self._note(records.event(record))
            if kind == records.TYPED:
                carry.prompt = dict(carry.since)

    def _note(self, event: records.Since) -> None:
        self.carry.since = dict(event) if "compacted" in event else {**self.carry.since, **event}

    def settle_result(self) -> None:
        """Decode the skipped tool result after all, for its time."""
        if self._result:
            found = records.parse_line(self._result)[0]
            self.carry.asked = records.time_of(found[-1]) if found else 0.0
            self._result, self.carry.asked_exactly = None, False


def _inflate(raw: msgspec.Raw) -> Any:
    try:
        return _decode(raw)
    except (ValueError, RecursionError):
        return obj(next(iter(records.parse_line(b'{"v":%s}' % bytes(raw))[0]), None)).get("v")


def _is_tool_result(line: bytes) -> bool:
    """Most bytes are tool results, which hold no request: unless a reply is joined on."""
    return (
        line.find(b'"type":"tool_result"', 0, 400) > 0
        and line.endswith(b"}\n")
        and line.find(b'"type":"assistant"', -1200) < 0
    )


def _add_extras(row: Row, message: Object, usage: Object) -> None:
    if message.get("diagnostics"):
        reason = obj(obj(message["diagnostics"]).get("cache_miss_reason"))
        row.diagnosis = text(reason.get("type"))[:60]
    if "server_tool_use" in usage:
        row.searches = count(obj(usage["server_tool_use"]).get("web_search_requests"))
    if passes := records.passes(usage):
        row.passes = [(text(one.get("model")) or row.model, *records.tokens(one)) for one in passes]


class Piece(msgspec.Struct):
    """What a stretch of a transcript holds. The next scan starts at `end`, with `carry`."""

    rows: list[Row]
    end: int
    carry: Carry
    unreadable: int
    unfinished: bool  # the file ends in half a line


def scan(path: str, start: int, end: int, carry: Carry) -> Piece:
    scanner, rest = Scanner(carry), bytearray()
    with open(path, "rb", buffering=_BUFFER) as file:
        file.seek(start)
        scanner.read(_lines(file, end - start, rest))
        end = min(end, file.tell())
    scanner.settle_result()
    before, unreadable = msgspec.json.encode(carry), scanner.unreadable
    scanner.read(iter([bytes(rest)] if rest else []))
    unfinished = scanner.unreadable > unreadable
    if unfinished:  # leave it for the next run, when its writer may have finished
        carry, end = msgspec.json.decode(before, type=Carry), end - len(rest)
    return Piece(list(scanner.rows.values()), end, carry, unreadable, unfinished)


def _lines(file: IO[bytes], size: int, rest: bytearray) -> Iterator[bytes]:
    """The whole lines in the next `size` bytes. What follows the last newline goes in `rest`."""
    readline = file.readline
    while size > 0 and (line := readline(size if size < LONGEST_LINE else LONGEST_LINE)):
        size -= len(line)
        if line[-1] == 10:
            yield line
        elif len(line) < LONGEST_LINE:
            rest += line
        else:
            while line[-1:] not in (b"\n", b""):
                size -= len(line := readline(min(size, _BUFFER)))
            yield b"too long\n"
