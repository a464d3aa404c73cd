"""Turns the bytes of a transcript into lines, and a line into records."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from typing import IO

import msgspec

from ctxcore.claude import records
from ctxcore.claude.transcript import LONGEST_LINE
from ctxcore.index import shapes
from ctxcore.jsonio import Object

_BLOCK = 128 << 10
# A record shows what it is within this many bytes of its ends.
_HEAD = 400
TAIL = 900
_MARKS_OF_A_REPLY = (b'"type":"assistant"', b'_tokens":')
RESULT_OPENINGS = (b'"user","content":[{"tool_use_id"', b'"user","content":[{"type":"tool_result"')
_ANY_OPENING = re.compile(b"|".join(map(re.escape, RESULT_OPENINGS)))


def blocks(file: IO[bytes], size: int) -> Iterator[list[bytes]]:
    """The next `size` bytes, some lines at a time. Only the very last may lack its newline."""
    begun: list[bytes] = []
    while size > 0 and (block := file.read(min(size, _BLOCK))):
        size -= len(block)
        lines = io.BytesIO(block).readlines()
        cut = b"" if block.endswith(b"\n") else lines.pop()
        if lines:
            lines[0] = b"".join([*begun, lines[0]])
            begun = []
            yield lines
        begun.append(cut)
        if len(begun) * _BLOCK > LONGEST_LINE:
            begun = [b"(too long)"]
    if any(begun):
        yield [b"".join(begun)]


def place_of_result(line: bytes) -> int:
    """Where the line opens as a tool result, or 0."""
    opening = _ANY_OPENING.search(line, 0, _HEAD)
    return opening.start() if opening else 0


def mark_of_reply(line: bytes) -> bytes:
    """What shows near the line's end that it is a reply. Clients differ in their order of keys."""
    return next((mark for mark in _MARKS_OF_A_REPLY if mark in line[-TAIL:]), b"")


def parse(line: bytes) -> tuple[list[Object], bool]:
    """The records on a line, and whether all of it could be read."""
    try:
        record = msgspec.json.decode(line)
        if isinstance(record, dict):
            return [record], True
    except shapes.ERRORS:
        pass  # msgspec refuses joined records, a BOM and lone surrogates; transcripts have them
    parsed, whole = records.parse_line(line)
    try:
        # UTF-8, and so the ledger, cannot hold a lone surrogate.
        return json.loads(json.dumps(parsed, ensure_ascii=False).encode(errors="replace")), whole
    except RecursionError:
        return [], False


def time_of(line: bytes) -> float:
    try:
        return shapes.time_of(shapes.decode(line))
    except shapes.ERRORS:
        parsed, _ = parse(line)
        return records.time_of(parsed[-1]) if parsed else 0.0
