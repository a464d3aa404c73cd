"""A transcript's lines as records, and what any record says: its time, its kind, its text."""

from __future__ import annotations

from ctxcore import isotime, jsonio
from ctxcore.jsonio import obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ctxcore.jsonio import Object

# Two subtypes of a system record.
COMPACTION = "compact_boundary"
RECAP = "away_summary"

# The type of the record that the client writes as it sends a request.
LOGGED_REQUEST = "api-request"

# What a user record is.
TYPED = "typed"
RESULT = "result"  # of a tool
EXIT = "exit"
OUTPUT = "output"  # of a built-in command
OTHER = "other"
_BY_OPENING = (
    ("<command-name>/exit<", EXIT),
    ("<local-command-stdout>", OUTPUT),
    # Built-in commands open with their name and send nothing; custom ones open with a message.
    ("<command-name>", OTHER),
    ("<local-command-", OTHER),
    ("<bash-", OTHER),
    ("<task-notification", OTHER),
    ("[Request interrupted", OTHER),
)
NOT_TYPED = tuple(opening for opening, _ in _BY_OPENING)
RECORD_START = '{"parentUuid"'

# From 2001 to 2096. Any other time is damage.
EARLIEST = 1e9
LATEST = 4e9


def parse_line(line: bytes) -> tuple[list[Object], bool]:
    """The records on a line, and whether all of it could be read.

    Writers sometimes leave out the newline, after a whole record or a cut-off one.
    """
    source = jsonio.decode(line)
    parsed = []
    is_whole = True
    position = 0
    while 0 <= position < len(source):
        try:
            record, position = jsonio.scan(source, position)
        except ValueError:
            record = None
            position = source.find(RECORD_START, position + 1)
        if isinstance(record, dict):
            parsed.append(record)
        else:
            is_whole = False
        while 0 <= position < len(source) and source[position] in " \t\r":
            position += 1
    return parsed, is_whole


def time_of(record: Object) -> float:
    """The record's time in epoch seconds, or 0."""
    stamp = text(record.get("timestamp"))
    try:
        when = isotime.seconds(stamp) if stamp else 0.0
    except ValueError:
        return 0.0
    return when if EARLIEST < when < LATEST else 0.0


def blocks(record: Object) -> list[Any]:
    content = obj(record.get("message")).get("content")
    if type(content) is str:
        return [{"type": "text", "text": content}]
    return jsonio.items(content)


def user_text(record: Object) -> str:
    return "".join(text(obj(block).get("text")) for block in blocks(record))


def user_kind(record: Object) -> str:
    prompt = obj(record.get("message")).get("content")
    if type(prompt) is not str:
        if any(obj(block).get("type") == "tool_result" for block in blocks(record)):
            return RESULT
        prompt = user_text(record)
    origin = obj(record.get("origin")).get("kind", "human")
    if record.get("isMeta") or record.get("isCompactSummary") or origin != "human":
        return OTHER
    if not prompt.startswith(NOT_TYPED):
        return TYPED
    return next(kind for opening, kind in _BY_OPENING if prompt.startswith(opening))


def is_compaction(record: Object) -> bool:
    return record.get("subtype") == COMPACTION


def version_tuple(version: str) -> tuple[int, ...]:
    """(2, 1, 358) for "2.1.358"; empty if it is no version."""
    parts = version.partition("-")[0].split(".")
    is_valid = all(part.isdecimal() and len(part) < 9 for part in parts)
    return tuple(map(int, parts)) if is_valid else ()
