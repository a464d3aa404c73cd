"""Reads a transcript's lines without the content of tool results, which is most of its bytes."""

from __future__ import annotations

from ctxcore.claude import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.jsonio import Object

_HEAD = 400  # a tool result shows what it is within this many bytes
# None of these can occur inside a string, where quotes are escaped.
_RECORD = records.RECORD_START.encode()
_RESULT = b'"type":"user","message":{"role":"user","content":[{"tool_use_id"'
_SIDE = b'"isSidechain":true'
_MAIN = b'"isSidechain":false'
_TIME = b'"timestamp":"'
_MESSAGE = {"content": [{"type": "tool_result"}]}


def parse_line(line: bytes) -> tuple[list[Object], bool]:
    """As `records.parse_line`, but a result in the client's usual form has only its outline."""
    result = _result(line)
    return ([result], True) if result else records.parse_line(line)


def _result(line: bytes) -> Object | None:
    opening = line.find(_RESULT, 0, _HEAD)
    if opening < 0:
        return None
    head = line[:opening]
    is_side = _SIDE in head
    stamp = _only_stamp(line)
    if not (stamp and (is_side or _MAIN in head) and _is_one_record(line)):
        return None
    return {"type": "user", "isSidechain": is_side, "timestamp": stamp, "message": _MESSAGE}


def _only_stamp(line: bytes) -> str:
    """Empty if there are several: one may be the tool's, or that of a record joined on."""
    place = line.find(_TIME)
    start = place + len(_TIME)
    if place < 0 or line.find(_TIME, start) >= 0:
        return ""
    return line[start : line.find(b'"', start)].decode(errors="replace")


def _is_one_record(line: bytes) -> bool:
    """A writer may have been cut off, and the next may have gone on in the same line."""
    return line.startswith(_RECORD) and line.endswith(b'"}\n') and line.find(_RECORD, 1) < 0
