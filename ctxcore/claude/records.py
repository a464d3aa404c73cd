"""What a transcript record means. The live reading and the audit share these rules."""

from __future__ import annotations

from _datetime import datetime  # type: ignore[import-not-found]

from ctxcore import jsonio, prices
from ctxcore.jsonio import count, obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypedDict, TypeVar

    from ctxcore.jsonio import Object

    R = TypeVar("R")

    class Since(TypedDict, total=False):
        """What the transcript holds after a request."""

        compacted: float  # when
        summary: int  # tokens it left, without system prompt and tools; 0 if unrecorded
        recap: float
        abandoned: float  # the newest reply that a rewind left behind
        summed: int  # the request's top-level count, if it took several passes
        asked: float  # the newest user record, which may be in flight
        busy: bool  # the turn has not ended
        exited: bool
        model: str  # chosen with /model
        version: str


TTL_SECONDS = {"5m": 300, "1h": 3600}
SYNTHETIC = "<synthetic>"  # the "model" of an API error
FAST, US_ONLY = "fast", "us"
COMPACTION, RECAP = "compact_boundary", "away_summary"

# What a user record is.
TYPED, RESULT, EXIT, OUTPUT, OTHER = "typed", "result", "exit", "output", "other"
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
_RECORD_START = '{"parentUuid"'
_LONGEST_WAIT = 3600
EARLIEST, LATEST = 10**9, 4 * 10**9  # 2001 to 2096; any other time is damage


class Request:
    """One answered API request. Token counts are those of its last pass."""

    def __init__(
        self,
        id: str,
        model: str,
        version: str,
        effort: str,
        fast: bool,
        us_only: bool,
        ttl: int,
        plain: int,
        write: int,
        write_1h: int,
        read: int,
        output: int,
        ended: float,
        started: float = 0.0,
    ) -> None:
        self.id, self.model, self.version = id, model, version
        self.effort = effort  # set only where changing it breaks the cache
        self.fast, self.us_only = fast, us_only
        self.ttl = ttl  # 0 if the record does not say
        self.plain, self.write, self.write_1h, self.read = plain, write, write_1h, read
        self.output = output
        self.started, self.ended = started, ended

    @property
    def context(self) -> int:
        return self.plain + self.write + self.read


def parse_line(line: bytes) -> tuple[list[Object], bool]:
    """The records on a line, and whether all of it could be read.

    Writers sometimes leave out the newline, after a whole record or a cut-off one.
    """
    source = jsonio.decode(line)
    found, whole, position = [], True, 0
    while 0 <= position < len(source):
        try:
            record, position = jsonio.scan(source, position)
        except ValueError:
            record, position = None, source.find(_RECORD_START, position + 1)
        if isinstance(record, dict):
            found.append(record)
        else:
            whole = False
        while 0 <= position < len(source) and source[position] in " \t\r":
            position += 1
    return found, whole


def time_of(record: Object) -> float:
    """The record's time in epoch seconds, or 0."""
    try:
        stamp = record["timestamp"].replace("Z", "+00:00")
        if len(stamp) != 29 and stamp[19:20] == "." and stamp[-6] in "+-":
            stamp = stamp[:-6].ljust(26, "0")[:26] + stamp[-6:]  # before 3.11: 3 or 6 digits only
        when: float = datetime.fromisoformat(stamp).timestamp()
    except (KeyError, AttributeError, TypeError, ValueError, OverflowError, OSError):
        return 0.0
    return when if EARLIEST < when < LATEST else 0.0


def tokens(usage: Object) -> tuple[int, int, int, int, int]:
    """Plain input, cache write, its 1-hour share, cache read and output."""
    write = count(usage.get("cache_creation_input_tokens"))
    write_1h = count(obj(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"))
    return (
        count(usage.get("input_tokens")),
        write,
        write_1h if write_1h < write else write,
        count(usage.get("cache_read_input_tokens")),
        count(usage.get("output_tokens")),
    )


def passes(usage: Object) -> list[Object]:
    """The billed passes of a request that took several, else nothing."""
    found = usage.get("iterations")
    if type(found) is not list or len(found) < 2:
        return []
    return [obj(one) for one in found]


def last_pass(usage: Object) -> Object:
    """The pass that holds the context: the top level adds passes together."""
    for one in reversed(passes(usage)):
        if one.get("type") in ("message", "fallback_message"):
            return one
    return usage


def request(record: Object, make: Callable[..., R]) -> R | None:
    """The request that a record answers, built by `make` from the fields of `Request`."""
    message = obj(record.get("message"))
    usage, model = message.get("usage"), text(message.get("model"))
    if type(usage) is not dict or record.get("type") != "assistant" or model == SYNTHETIC:
        return None
    last = last_pass(usage)
    plain, write, write_1h, read, output = tokens(last)
    if not (plain or write or read or output):
        return None
    write_5m = count(obj(last.get("cache_creation")).get("ephemeral_5m_input_tokens"))
    return make(
        request_id(record),
        model,
        text(record.get("version")),
        "" if record.get("perTurnEffort") else text(record.get("effort")),
        usage.get("speed") == FAST,
        usage.get("inference_geo") == US_ONLY,
        ttl_of(write, write_5m, write_1h, text(record.get("promptCacheRequested"))),
        plain,
        write,
        write_1h,
        read,
        output,
        time_of(record),
    )


def ttl_of(write: int, write_5m: int, write_1h: int, requested: str) -> int:
    """By what was written, else by what was asked for; 0 if neither says."""
    if write_1h and write_1h * 2 >= write:
        return 3600
    return 300 if write_1h or (write and write_5m) else TTL_SECONDS.get(requested, 0)


def main_request(record: Object) -> Request | None:
    """The request, if it shows the context of the main conversation."""
    found = None if record.get("isSidechain") else request(record, Request)
    return found if found and found.context else None


def request_id(record: Object) -> str:
    """The same on every line of one reply, and on its copies in other files."""
    found = obj(record.get("message")).get("id") or record.get("requestId") or record.get("uuid")
    return text(found) or text(record.get("timestamp"))


def start_time(logged: float, asked: float, first_block: float) -> float:
    """When a request left: as the client logged it, else at the user record before it."""
    if 0 <= first_block - logged < _LONGEST_WAIT:
        return logged
    return asked if 0 <= first_block - asked < _LONGEST_WAIT else first_block


def is_copy(record: Object, logged: bool) -> bool:
    """Whether a reply was copied from the conversation that this one was forked from.

    A copy keeps the old `session_id`, but so does a reply after `/clear`. Only the
    copy lacks the `api-request` line that it refers to.
    """
    if record.get("forkedFrom"):
        return True
    if logged or not record.get("requestRef"):
        return False
    return bool(record.get("session_id", record.get("sessionId")) != record.get("sessionId"))


def blocks(record: Object) -> list[Any]:
    content = obj(record.get("message")).get("content")
    if type(content) is str:
        return [{"type": "text", "text": content}]
    return content if type(content) is list else []


def user_text(record: Object) -> str:
    content = obj(record.get("message")).get("content")
    return text(content) or "".join(text(obj(block).get("text")) for block in blocks(record))


def user_kind(record: Object) -> str:
    prompt = obj(record.get("message")).get("content")
    if type(prompt) is not str:
        if any(obj(block).get("type") == "tool_result" for block in blocks(record)):
            return RESULT
        prompt = user_text(record)
    origin = obj(record.get("origin")).get("kind", "human")
    if record.get("isMeta") or record.get("isCompactSummary") or origin != "human":
        return OTHER
    if prompt[:1] not in ("<", "["):
        return TYPED
    return next((kind for opening, kind in _BY_OPENING if prompt.startswith(opening)), TYPED)


def is_compaction(record: Object) -> bool:
    return record.get("subtype") == COMPACTION


def event(record: Object) -> Since:
    """What a record that is no request says about the next one."""
    if record.get("type") == "user":
        return user_event(record, user_kind(record))
    if is_compaction(record):
        summary = count(obj(record.get("compactMetadata")).get("postTokens"))
        return {"compacted": time_of(record), "summary": summary}
    if record.get("subtype") == RECAP:
        return {"recap": time_of(record)}
    return {"busy": False} if record.get("type") == "assistant" else {}  # an API error


def user_event(record: Object, kind: str) -> Since:
    since: Since = {"asked": time_of(record), "busy": kind in (TYPED, RESULT)}
    if (version := text(record.get("version"))) and version.isascii():
        since["version"] = version
    if kind == EXIT:
        since["exited"] = True
    elif kind == OUTPUT:
        _, found, label = user_text(record)[:200].partition(">Set model to ")
        if found and (model := prices.model_in(label)) in prices.LIST:
            since["model"] = model
    return since


def version_tuple(version: str) -> tuple[int, ...]:
    """(2, 1, 358) for "2.1.358"; empty if it is no version."""
    parts = version.partition("-")[0].split(".")
    valid = all(part.isdecimal() and len(part) < 9 for part in parts)
    return tuple(map(int, parts)) if valid else ()
