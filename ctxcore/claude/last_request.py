"""Finds the last request of the live main conversation, and what happened since."""

from __future__ import annotations

from ctxcore.claude import records
from ctxcore.claude.records import Request
from ctxcore.jsonio import text
from ctxcore.live.state import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ctxcore.claude.records import Since
    from ctxcore.claude.transcript import Transcript
    from ctxcore.jsonio import Object
    from ctxcore.live.state import State


_REWIND_REACH = 32 << 20
_TTL_REACH = 50  # requests
_NO_PARENT = -1
WORTH_A_BOOKMARK = 200 << 10


class Tail:
    def __init__(self) -> None:
        self.request: Request | None = None
        self.alias = ""  # the model as the client named it, which a gateway may answer otherwise
        self.offset = 0  # of the request's line
        self.since: Since = {}


class LiveRecords:
    """The records of the live main conversation, newest first.

    A prompt continues from its parent, which after a rewind is far back. The other
    forks in the tree (parallel tools, hooks, progress) abandon nothing.
    """

    def __init__(self, file: Transcript, stop: int = 0) -> None:
        self._file, self._stop = file, stop
        self.limit = file.size  # lines that start from here on were seen, or abandoned
        self.abandoned = 0.0  # when the newest abandoned reply came

    def __iter__(self) -> Iterator[tuple[int, Object]]:
        for start, record in self._file.backwards(self._file.size, self._stop):
            if record.get("isSidechain"):
                continue
            # A prompt without a parent starts over, unless no record names a parent.
            if self.limit == _NO_PARENT and record.get("parentUuid"):
                return
            if self.limit != _NO_PARENT and start >= self.limit:
                if not self.abandoned and (request := records.main_request(record)):
                    self.abandoned = request.ended
                continue
            yield start, record
            if _may_branch(record):
                parent = text(record["parentUuid"])
                self.limit = (self._find(parent, start) or start + 1) if parent else _NO_PARENT

    def _find(self, parent: str, end: int) -> int | None:
        """A place in the parent's line, if the conversation can continue from there."""
        needle, found = f'"{parent}"'.encode(errors="replace"), end
        while (found := self._file.rfind(needle, end - _REWIND_REACH, found)) >= 0:
            if self._file.read(found - 9, found).rstrip().endswith(b'"uuid":'):
                # A parent behind a compaction is a message that the compaction kept.
                return found if self._file.find(b'"compact_boundary"', found, end) < 0 else None
        return None


def _may_branch(record: Object) -> bool:
    if "parentUuid" not in record or record.get("isCompactSummary"):
        return False
    if record.get("type") == "user":
        return records.user_kind(record) != records.RESULT
    return record.get("subtype") == "local_command"


def read(file: Transcript, state: State) -> Tail:
    """The tail. A long search leaves a bookmark, so that it is not repeated."""
    before = file.bytes_read
    tail = _from_bookmark(file, state.get("bookmark")) or _search(file, LiveRecords(file))
    if file.bytes_read - before > WORTH_A_BOOKMARK:
        state.set("bookmark", _bookmark(file, tail))
    return tail


def _search(file: Transcript, live: LiveRecords) -> Tail:
    tail = Tail()
    for start, record in live:
        tail.request = records.main_request(record)
        if tail.request:
            tail.offset, tail.alias = start, text(record.get("requestedModel"))
            tail.since.setdefault("busy", record["message"].get("stop_reason") == "tool_use")
            if records.passes(usage := record["message"]["usage"]):
                plain, write, _, read, _ = records.tokens(usage)
                tail.since["summed"] = plain + write + read
            if live.abandoned > tail.request.ended:
                tail.since["abandoned"] = live.abandoned
            _look_before(file, start, record, tail.request)
            break
        if "compacted" not in tail.since:
            tail.since = {**records.event(record), **tail.since}
    return tail


def _look_before(file: Transcript, offset: int, reply: Object, request: Request) -> None:
    """Fill in when the request started, and its TTL if it wrote nothing to the cache."""
    reference = reply.get("requestRef")
    first_block, asked, logged, earlier = request.ended, 0.0, 0.0, 0
    for _, record in file.backwards(offset):
        if record.get("isSidechain"):
            continue
        if other := records.main_request(record):
            if other.id == request.id and not earlier:
                # Tool results may stand between the lines of one reply.
                first_block, asked = other.ended, 0.0
            else:
                earlier += 1
            request.ttl = request.ttl or other.ttl
        elif reference and record.get("id") == reference:
            logged = records.time_of(record)
        elif record.get("type") == "user" and not (asked or earlier):
            asked = records.time_of(record)
        if ((logged or earlier) and request.ttl) or earlier > _TTL_REACH:
            break
    request.started = records.start_time(logged, asked, first_block)


def _bookmark(file: Transcript, tail: Tail) -> Object:
    return {
        "end": file.size,
        "check": _checksum(file, tail.offset, file.size),
        "offset": tail.offset,
        "alias": tail.alias,
        "request": tail.request and vars(tail.request),
        "since": tail.since,
    }


def _from_bookmark(file: Transcript, mark: Object) -> Tail | None:
    """The tail from the lines added since the bookmark, if the file still fits it."""
    end = mark.get("end", 0)
    if not 0 < end <= file.size or (end < file.size and b"\n" not in file.read(end - 1, end + 1)):
        return None
    if mark["check"] != _checksum(file, mark["offset"], end):
        return None
    live = LiveRecords(file, stop=end)
    tail = _search(file, live)
    if tail.request:
        return tail
    # A rewind to before the bookmark may have abandoned what it recorded.
    if live.limit < end and (
        live.limit == _NO_PARENT or _holds_conversation(file, live.limit, end)
    ):
        return None
    tail.offset, tail.alias = mark["offset"], mark["alias"]
    tail.request = Request(**mark["request"]) if mark["request"] else None
    if "compacted" not in tail.since:
        tail.since = {**mark["since"], **tail.since}
    return tail


def _holds_conversation(file: Transcript, parent: int, end: int) -> bool:
    return any(
        record.get("type") in ("user", "assistant", "system")
        for _, record in file.backwards(end, file.line_at(parent)[1])
    )


def _checksum(file: Transcript, offset: int, end: int) -> int:
    """Changes if the file was rewritten around the request or the bookmark."""
    return digest(file.read(offset, min(end, offset + 2048)) + file.read(end - 512, end))
