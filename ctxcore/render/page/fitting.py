"""Packs the timelines into the room that the rest of the page leaves."""

from __future__ import annotations

import sys
from typing import NamedTuple

from markupsafe import Markup

from ctxcore.audit import thinning
from ctxcore.audit.timeline_figures import Rebuild, Timeline
from ctxcore.render import audit_words
from ctxcore.render.page.packing import Columns, Shape, columns, compressed, steps
from ctxcore.render.page.words import Positions


class _Thinning(NamedTuple):
    stretch: int
    most_marks: int | None


# Tried in turn. Marks go only when there is nothing else left to drop.
_EVER_THINNER = (
    _Thinning(2, None),
    _Thinning(5, None),
    _Thinning(sys.maxsize, None),
    _Thinning(sys.maxsize, 40),
    _Thinning(sys.maxsize, 12),
    _Thinning(sys.maxsize, 4),
    _Thinning(sys.maxsize, 1),
)


class _Pause(Shape):
    request: int
    seconds: int


class _Rebuild(Shape):
    request: int
    cause: int
    tokens: int
    extra_usd: float


class _Compaction(Shape):
    request: int
    before: int


class _Counts(Shape):
    pauses: int
    rebuilds: int
    compactions: int


class _Timeline(Shape):
    chat: int
    requests: int
    counts: _Counts
    request_steps: list[int]
    time_steps: list[int]
    context_steps: list[int]
    usd: list[float]
    pauses: Columns
    rebuilds: Columns
    compactions: Columns


class Fitted(NamedTuple):
    timelines: list[Timeline]
    packed: Markup


def fitted(timelines: list[Timeline], where: Positions, room: int) -> Fitted:
    """`room` is in bytes."""
    result = _packed(timelines, where)
    for stretch, most_marks in _EVER_THINNER:
        if len(result.packed) <= room:
            break
        thinner = [thinning.thinner(timeline, stretch, most_marks) for timeline in timelines]
        result = _packed(thinner, where)
    return result


def left_out(timelines: list[Timeline]) -> str:
    """Says what the timelines do not hold; empty if they hold everything."""
    requests = sum(timeline.requests for timeline in timelines)
    points = sum(len(timeline.points) for timeline in timelines)
    events = sum(timeline.counts.total for timeline in timelines)
    marks = sum(len(timeline.marks) for timeline in timelines)
    if points == requests and marks == events:
        return ""
    if marks == events:
        kept = "Every pause, rebuild and compaction is kept."
    else:
        kept = f"Of {events:,} pauses, rebuilds and compactions, {marks:,} of the largest are kept."
    return (
        f"To keep this file small, the timelines draw {points:,} of {requests:,} requests. {kept}"
        " The sums leave nothing out, and a shorter period or one project gives more detail."
    )


def _packed(timelines: list[Timeline], where: Positions) -> Fitted:
    return Fitted(timelines, compressed([_timeline(timeline, where) for timeline in timelines]))


def _timeline(timeline: Timeline, where: Positions) -> _Timeline:
    points = timeline.points
    counts = timeline.counts
    pauses = [_Pause(mark.request, int(mark.seconds)) for mark in timeline.pauses]
    compactions = [_Compaction(mark.request, mark.context_before) for mark in timeline.compactions]
    return _Timeline(
        chat=where.chats[timeline.conversation],
        requests=timeline.requests,
        counts=_Counts(counts.pauses, counts.rebuilds, counts.compactions),
        request_steps=steps([point.request for point in points]),
        time_steps=steps([int(point.time) for point in points]),
        context_steps=steps([point.context for point in points]),
        usd=[point.usd for point in points],
        pauses=columns(_Pause, pauses),
        rebuilds=columns(_Rebuild, [_rebuild(mark, where) for mark in timeline.rebuilds]),
        compactions=columns(_Compaction, compactions),
    )


def _rebuild(mark: Rebuild, where: Positions) -> _Rebuild:
    cause = where.causes[audit_words.cause(mark)]
    return _Rebuild(mark.request, cause, mark.tokens, mark.extra_usd)
