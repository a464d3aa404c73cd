"""Finds the last request of the main conversation, and what has happened since."""

from __future__ import annotations

from ctxcore import models, system, ttl
from ctxcore.claude import replies, requests
from ctxcore.claude.events import Since
from ctxcore.claude.requests import Request
from ctxcore.fields import Fields
from ctxcore.jsonio import obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ctxcore.claude.transcript import Transcript

TTL_REACH = 50  # requests
WORTH_A_BOOKMARK = 200 << 10


class Tail(Fields):
    """The end of a transcript. Without a request, `request.context` is 0."""

    request: Request = Request()
    since: Since = Since()
    offset: int = 0  # of the request's last line
    asked_as: str = ""  # the model that the client asked for; a gateway may answer with another
    summed: int = 0  # the context as its passes add up, if it took several


class Bookmark(Fields):
    """The tail as it was when the file ended at `end`."""

    end: int = 0
    check: int = 0
    tail: Tail = Tail()


def read(file: Transcript, bookmark: Bookmark) -> tuple[Tail, Bookmark]:
    """The tail, and the bookmark to keep. A long search leaves one, so that it is not repeated."""
    before = file.bytes_read
    tail = _from_bookmark(file, bookmark)
    if tail is None:
        tail = _search(file)
        bookmark = Bookmark()  # or each later run would try it first
    if file.bytes_read - before > WORTH_A_BOOKMARK:
        bookmark = Bookmark(end=file.size, check=_check(file, tail, file.size), tail=tail)
    return tail, bookmark


def on_model(file: Transcript, model: str, last: Request) -> Request:
    """The last request that this model answered, if its cache can still hold the conversation."""
    older = replies.backwards(replies.MainBranch(file))
    for reply in older:
        request = reply.request
        if reply.since().compacted or last.started - request.ended > ttl.ONE_HOUR + ttl.GRACE:
            break
        if request.context and models.same(request.model, model):
            request.ttl = request.ttl or _earlier_ttl(request, older)
            return request
    return Request()


def _search(file: Transcript) -> Tail:
    branch = replies.MainBranch(file)
    older = replies.backwards(branch)
    since = Since()
    for reply in older:
        if not since.compacted:
            since = _turn_state(reply).updated(reply.since()).updated(since)
        if reply.request.context:
            if branch.abandoned > reply.request.ended:
                since.abandoned = branch.abandoned
            reply.request.ttl = reply.request.ttl or _earlier_ttl(reply.request, older)
            return _tail_of(reply, since)
        if reply.lines and not since.compacted:
            since.unmetered = True
    return Tail(since=since)


def _turn_state(reply: replies.Reply) -> Since:
    return Since(busy=reply.request.stop_reason == requests.TOOL_USE)


def _tail_of(reply: replies.Reply, since: Since) -> Tail:
    line = reply.lines[0]
    usage = obj(line["message"].get("usage"))
    return Tail(
        request=reply.request,
        since=since,
        offset=reply.offset,
        asked_as=text(line.get("requestedModel")),
        summed=requests.tokens(usage).context if requests.passes(usage) else 0,
    )


def _earlier_ttl(request: Request, older: Iterator[replies.Reply]) -> int:
    """A request that wrote nothing has the TTL of the last one that did, at the same vendor."""
    is_claude = models.is_claude(request.model)
    for _, reply in zip(range(TTL_REACH if is_claude else 1), older):
        if reply.request.ttl and models.is_claude(reply.request.model) == is_claude:
            return reply.request.ttl
    return 0


def _from_bookmark(file: Transcript, bookmark: Bookmark) -> Tail | None:
    """The bookmark's tail with the lines added since, unless they change its request."""
    if not _fits(file, bookmark):
        return None
    branch = replies.MainBranch(file, stop=bookmark.end)
    added = next(replies.backwards(branch))
    if added.lines or _rewound_past(file, branch, bookmark.end):
        return None
    tail = bookmark.tail.copy()
    newer = added.since()
    tail.since = newer if newer.compacted else tail.since.updated(newer)
    return tail


def _fits(file: Transcript, bookmark: Bookmark) -> bool:
    end = bookmark.end
    if not bookmark.tail.offset < end <= file.size:
        return False
    in_mid_line = end < file.size and b"\n" not in file.read(end - 1, end + 1)
    return not in_mid_line and bookmark.check == _check(file, bookmark.tail, end)


def _rewound_past(file: Transcript, branch: replies.MainBranch, end: int) -> bool:
    """Whether a rewind has abandoned something that lies before `end`."""
    if branch.started_over:
        return True
    if branch.limit >= end:
        return False
    abandoned = file.backwards(end, file.line_at(branch.limit)[1])
    return any(record.get("type") in ("user", "assistant", "system") for _, record in abandoned)


def _check(file: Transcript, tail: Tail, end: int) -> int:
    """Changes if the file was rewritten around the request or the bookmark."""
    request = file.read(tail.offset, min(end, tail.offset + 2048))
    return system.digest(request + file.read(end - 512, end))
