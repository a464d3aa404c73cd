"""Notices that a request of the present turn wrote a large cache again."""

from __future__ import annotations

from ctxcore.claude import replies, requests
from ctxcore.fields import Fields
from ctxcore.live import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ctxcore.claude.transcript import Transcript
    from ctxcore.prices import Prices

# The line shows any other cause before the prompt is sent.
_UNFORESEEN = (cache.UNKNOWN, cache.DIAGNOSIS, cache.FAST)


class Rebuild(Fields):
    time: float = 0.0
    tokens: int = 0
    cause: str = ""
    diagnosis: str = ""
    extra_usd: float | None = None  # above the price of reading it
    opened_the_turn: bool = False


def latest(file: Transcript, prices: Prices) -> Rebuild | None:
    older = replies.backwards(replies.MainBranch(file))
    return up_to(next(older), older, prices)


def up_to(reply: replies.Reply, older: Iterator[replies.Reply], prices: Prices) -> Rebuild | None:
    """Of the last two requests: the transcript may have been a reply behind at the last look."""
    for is_newest in (True, False):
        wrote_much = reply.request.write > cache.LARGE_REBUILD
        if not reply.lines or not (wrote_much or is_newest):
            break
        before = next(older)
        rebuild = _between(before, reply, prices) if wrote_much else None
        if before.ends_a_turn():
            if rebuild and rebuild.cause in _UNFORESEEN:
                return rebuild.updated(Rebuild(opened_the_turn=True))
            break
        if rebuild:
            return rebuild
        reply = before
    return None


def _between(before: replies.Reply, reply: replies.Reply, prices: Prices) -> Rebuild | None:
    request = reply.request
    tokens = cache.rebuilt_tokens(before.request, request)
    diagnosis = requests.diagnosis_of(reply.lines[0])
    before.request.ttl = before.request.ttl or request.ttl
    cause = cache.cause_of_miss(before.request, before.since(), request, diagnosis)
    if tokens <= cache.LARGE_REBUILD or cause == cache.COMPACTED:
        return None
    rebuild = Rebuild(time=request.started, tokens=tokens, cause=cause, diagnosis=diagnosis)
    rates = prices.rates(
        request.model, request.context, request.ended, request.fast, request.us_only
    )
    if rates:
        rebuild.extra_usd = rates.rebuild_extra(tokens, request.ttl)
    return rebuild
