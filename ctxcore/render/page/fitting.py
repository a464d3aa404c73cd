"""Fits the timelines into the room that the rest of the page leaves."""

from __future__ import annotations

import sys
from typing import NamedTuple

from markupsafe import Markup

from ctxcore.audit import thinning
from ctxcore.audit.timeline_figures import Timeline
from ctxcore.render.page import packing, timeline_tables
from ctxcore.render.page.words import Positions

# The costliest conversations are the ones that get opened, so they keep their shape.
FAVOURED = 50
_FAVOURED_STRETCHES = 100


class _Thinning(NamedTuple):
    stretch: int
    most_marks: int | None


# Each works on what the one before left.
_FEWER_POINTS = [_Thinning(stretch, None) for stretch in (2, 3, sys.maxsize)]
_FEWER_MARKS = [_Thinning(sys.maxsize, most) for most in (40, 12, 4, 1)]


class Fitted(NamedTuple):
    timelines: list[Timeline]
    packed: Markup


def fitted(timelines: list[Timeline], where: Positions, room: int) -> Fitted:
    """The costliest come first. `room` is in bytes."""
    with_every_mark = _thinned(_packed(timelines, where), _FEWER_POINTS, where, room)
    with_the_largest = _thinned(with_every_mark, _FEWER_MARKS, where, room)
    # Very many conversations fill the page by themselves. Then it is no use to drop marks.
    return with_the_largest if len(with_the_largest.packed) <= room else with_every_mark


def _thinned(result: Fitted, steps: list[_Thinning], where: Positions, room: int) -> Fitted:
    for step in steps:
        if len(result.packed) <= room:
            break
        favoured = [_gently_thinner(timeline, step) for timeline in result.timelines[:FAVOURED]]
        others = [thinning.thinner(timeline, *step) for timeline in result.timelines[FAVOURED:]]
        result = _packed(favoured + others, where)
    return result


def _packed(timelines: list[Timeline], where: Positions) -> Fitted:
    return Fitted(timelines, packing.compressed(timeline_tables.of(timelines, where)))


def _gently_thinner(timeline: Timeline, step: _Thinning) -> Timeline:
    longest = max(1, len(timeline.points) // _FAVOURED_STRETCHES)
    return thinning.thinner(timeline, min(step.stretch, longest), step.most_marks)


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
