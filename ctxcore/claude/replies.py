"""Walks a conversation backwards, one whole reply at a time."""

from __future__ import annotations

from ctxcore.claude import events, records, requests
from ctxcore.claude.transcript import COMPACTION
from ctxcore.jsonio import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ctxcore.claude.transcript import Transcript
    from ctxcore.jsonio import Object

_REWIND_REACH = 32 << 20


class MainBranch:
    """Offset and content of the records that the main conversation still holds, newest first.

    A prompt continues from its parent, which after a rewind is far back. The other
    forks in the tree (parallel tools, hooks, progress) abandon nothing.
    """

    def __init__(self, file: Transcript, stop: int = 0) -> None:
        self._file = file
        self._stop = stop
        self.limit = file.size  # lines that start from here on were seen, or abandoned
        self.started_over = False  # the oldest prompt so far has no parent
        self.abandoned = 0.0  # when the newest abandoned reply came

    def __iter__(self) -> Iterator[tuple[int, Object]]:
        for offset, record in self._file.backwards(self._file.size, self._stop):
            if record.get("isSidechain"):
                continue
            # Some exporters leave out every parent. That is no rewind to the start.
            if self.started_over and record.get("parentUuid"):
                return
            if offset >= self.limit and not self.started_over and not _is_log_entry(record):
                self._pass_over(record)
                continue
            yield offset, record
            if _may_branch(record):
                self._continue_from(text(record["parentUuid"]), offset)

    def _pass_over(self, record: Object) -> None:
        if not self.abandoned and (request := requests.of_main_chat(record)):
            self.abandoned = request.ended

    def _continue_from(self, parent: str, offset: int) -> None:
        self.started_over = not parent
        if parent:
            self.limit = self._find(parent, offset) or offset + 1

    def _find(self, parent: str, end: int) -> int | None:
        """A place in the parent's line, if the conversation can continue from there."""
        needle = f'"{parent}"'.encode(errors="replace")
        place = end
        while (place := self._file.rfind(needle, end - _REWIND_REACH, place)) >= 0:
            if self._file.read(place - 9, place).rstrip().endswith(b'"uuid":'):
                # A parent behind a compaction is a message that the compaction kept.
                return place if self._file.find(COMPACTION, place, end) < 0 else None
        return None


def _is_log_entry(record: Object) -> bool:
    """The client's record of sending a request has no place in the tree, and may come early."""
    return record.get("type") == records.LOGGED_REQUEST


def _may_branch(record: Object) -> bool:
    if "parentUuid" not in record or record.get("isCompactSummary"):
        return False
    if record.get("type") == "user":
        return records.user_kind(record) != records.RESULT
    return record.get("subtype") == "local_command"


class Reply:
    """A request, and the records around its answer. Each list is newest first."""

    def __init__(self, request: requests.Request, offset: int, following: list[Object]) -> None:
        self.request = request
        self.offset = offset  # of its last line
        self.lines: list[Object] = []
        self.within: list[Object] = []  # between its lines, such as a parallel tool's result
        self.following = following  # up to the next request
        self.logged: Object = {}  # the client's record of sending the request

    def since(self) -> events.Since:
        """What happened between this request and the next."""
        since = events.Since()
        for record in self.following:
            since = events.of(record).updated(since)
            if since.compacted:  # nothing before it still matters
                break
        return since

    def ends_a_turn(self) -> bool:
        """Whether the next request answers a new prompt, typed or the client's own."""
        kinds = _user_kinds(self.following)
        return records.TYPED in kinds or (bool(kinds) and records.RESULT not in kinds)


def backwards(stream: Iterable[tuple[int, Object]]) -> Iterator[Reply]:
    """The replies among records that come newest first.

    The last one has no lines: it stands for the start, and is followed by the first prompt.
    """
    reply: Reply | None = None
    first_line = requests.Request()
    between: list[Object] = []
    for offset, record in stream:
        line = requests.of(record)
        if line is None:
            if reply and _logs(record, reply):
                reply.logged = record
                yield _with_start(reply, first_line, between)
                reply = None
            between.append(record)
            continue
        if reply and requests.is_same_reply(line, reply.request, _separator(between)):
            reply.request = requests.final_usage(line, reply.request)
            reply.within += between
        else:
            if reply:
                yield _with_start(reply, first_line, between)
            reply = Reply(line, offset, between)
        reply.lines.append(record)
        first_line = line
        between = []
    if reply:
        yield _with_start(reply, first_line, between)
    yield Reply(requests.Request(), 0, between)


def _logs(record: Object, reply: Reply) -> bool:
    reference = reply.lines[0].get("requestRef")
    return bool(reference) and record.get("id") == reference


def _user_kinds(some: list[Object]) -> list[str]:
    return [records.user_kind(record) for record in some if record.get("type") == "user"]


def _separator(between: list[Object]) -> str:
    kinds = _user_kinds(between)
    if records.TYPED in kinds:
        return records.TYPED
    return records.RESULT if kinds else ""


def _with_start(reply: Reply, first_line: requests.Request, before: list[Object]) -> Reply:
    asked = next((records.time_of(one) for one in before if one.get("type") == "user"), 0.0)
    logged = records.time_of(reply.logged)
    reply.request.started = requests.start_time(logged, asked, first_line.ended)
    reply.request.thinking = requests.thinking_of(reply.logged)
    return reply
