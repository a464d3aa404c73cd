"""Chooses the points of a chart that are worth drawing, when there is no room for all."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import msgspec

from ctxcore.audit.timeline_figures import Mark, Timeline

SomeMark = TypeVar("SomeMark", bound=Mark)


def outline(values: Sequence[float], stretch: int) -> set[int]:
    """The positions of both ends, and of the high and the low of every so many values."""
    kept = {0, len(values) - 1}
    for start in range(0, len(values), stretch):
        part = values[start : start + stretch]
        kept.add(start + part.index(max(part)))
        # A value that only grew is lowest just after the high of the stretch before.
        if min(part) < part[0] or (start and part[0] < values[start - 1]):
            kept.add(start + part.index(min(part)))
    return kept


def around(marks: Iterable[Mark]) -> set[int]:
    """The numbers of each marked request and of the one before it, so that an edge stays sharp."""
    return {number for mark in marks for number in (mark.request - 1, mark.request) if number}


def thinner(timeline: Timeline, stretch: int, most_marks: int | None) -> Timeline:
    """With the outline of its points, and the largest marks of each kind (None keeps them all)."""
    thin = msgspec.structs.replace(
        timeline,
        pauses=_largest(timeline.pauses, most_marks, lambda mark: mark.seconds),
        rebuilds=_largest(timeline.rebuilds, most_marks, lambda mark: mark.tokens),
        compactions=_largest(timeline.compactions, most_marks, lambda mark: mark.context_before),
    )
    positions = outline([point.context for point in timeline.points], stretch)
    numbers = around(thin.marks) | {timeline.points[position].request for position in positions}
    thin.points = [point for point in timeline.points if point.request in numbers]
    return thin


def _largest(
    marks: list[SomeMark], most: int | None, weight: Callable[[SomeMark], float]
) -> list[SomeMark]:
    kept = sorted(marks, key=weight, reverse=True)[:most]
    return sorted(kept, key=lambda mark: mark.request)
