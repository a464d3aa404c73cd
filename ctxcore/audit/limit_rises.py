"""What ran on this machine between each two readings of a limit."""

from __future__ import annotations

from bisect import bisect_right
from enum import Enum, auto
from typing import NamedTuple

from ctxcore.audit.limit_figures import LimitPoint
from ctxcore.audit.names import Conversation, Project
from ctxcore.audit.summary import Rebuild

PAUSE = 15 * 60
# A limit is shown in whole percent at worst, so any request may tip it over by one.
_ONE_REQUEST_MAY_ADD = 1
# A reading this long after the last reply is not about that reply.
_LATEST_ECHO = 120
_CLOCK_ROUNDING = 0.5  # readings are timed to the second


class Request(NamedTuple):
    started: float
    ended: float
    conversation: Conversation
    project: Project
    usd: float
    on_the_side: bool  # the client made it for itself, as for a title
    watched: bool  # a status line would have recorded a change that came with it
    rebuild: Rebuild | None


class Kind(Enum):
    WORKING = auto()
    IDLE = auto()
    RETURN = auto()  # a pause and then a large rebuild, either of which may be the cause
    FALL = auto()


class Rise(NamedTuple):
    time: float
    percent: float  # the change
    kind: Kind
    requests: list[Request]  # that left, or were answered, since the reading before


class Timeline:
    def __init__(self, requests: list[Request]) -> None:
        self.requests = sorted(requests, key=lambda request: request.started)
        self._starts = [request.started for request in self.requests]
        self._by_reply = sorted(requests, key=lambda request: request.ended)
        self._replies = [request.ended for request in self._by_reply]

    def count_by(self, time: float) -> int:
        """The number of requests that had left when a reading was taken."""
        return bisect_right(self._starts, time + _CLOCK_ROUNDING)

    def rises(self, points: list[LimitPoint]) -> list[Rise]:
        return [self._rise(before, after) for before, after in zip(points, points[1:])]

    def _rise(self, before: LimitPoint, after: LimitPoint) -> Rise:
        change = round(after.percent - before.percent, 1)
        first = self.count_by(before.time)
        requests = self._under_way(before, after) + self.requests[first : self.count_by(after.time)]
        if change < 0:
            return Rise(after.time, change, Kind.FALL, requests)
        if requests:
            return Rise(after.time, change, _kind(change, requests, before.time), requests)
        echoed = [one for one in self.requests[first - 1 : first] if _is_echoed(one, after)]
        return Rise(after.time, change, Kind.WORKING if echoed else Kind.IDLE, echoed)

    def _under_way(self, before: LimitPoint, after: LimitPoint) -> list[Request]:
        """Those that had left by one reading, and were answered by the next."""
        since = before.time + _CLOCK_ROUNDING
        first = bisect_right(self._replies, since)
        end = bisect_right(self._replies, after.time + _CLOCK_ROUNDING)
        return [request for request in self._by_reply[first:end] if request.started <= since]


def _is_echoed(request: Request, reading: LimitPoint) -> bool:
    return reading.time - request.ended <= _LATEST_ECHO


def _kind(change: float, requests: list[Request], start: float) -> Kind:
    """A reading comes with a reply. So use elsewhere shows at the first request after a pause."""
    resumed = _first_after_pause(requests, start)
    if resumed is None or change <= _ONE_REQUEST_MAY_ADD:
        return Kind.WORKING
    if any(map(_may_have_gone_unseen, requests[:resumed])):
        return Kind.WORKING
    since = [request for request in requests[resumed:] if not request.on_the_side]
    if len(since) != 1:
        return Kind.WORKING
    return Kind.RETURN if since[0].rebuild else Kind.IDLE


def _may_have_gone_unseen(request: Request) -> bool:
    """A dialog stops the status line, so it can miss the last reply before a pause too.

    That matters only if the request was a large one.
    """
    return not request.watched or request.rebuild is not None


def _first_after_pause(requests: list[Request], start: float) -> int | None:
    """The index of the request that ended the last pause."""
    first = None
    busy_until = start
    for index, request in enumerate(requests):
        if request.started - busy_until >= PAUSE:
            first = index
        busy_until = max(busy_until, request.ended)
    return first
