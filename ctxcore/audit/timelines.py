"""The context of the costliest conversations, request by request, thinned for drawing."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TypeVar

from ctxcore.audit.figures import Report, dollars
from ctxcore.audit.history import History, Selection
from ctxcore.audit.names import Conversation, Diagnosis, Own
from ctxcore.audit.summary import Day
from ctxcore.audit.tally import usd_of
from ctxcore.audit.timeline_figures import (
    Compaction,
    Mark,
    MarkCounts,
    Pause,
    Point,
    Rebuild,
    Timeline,
)
from ctxcore.index.rows import Row
from ctxcore.index.store import Entry
from ctxcore.prices import Prices

CHARTED = 7
STRETCHES = 120  # each keeps its highest and its lowest request
MARKS = 150  # of one kind; more cannot be told apart, so the largest are kept

SomeMark = TypeVar("SomeMark", bound=Mark)


def build(
    history: History, selection: Selection, entries: list[Entry], report: Report
) -> list[Timeline]:
    names = [
        row.conversation for row in report.by_conversation if row.requests > row.subagent_requests
    ][:CHARTED]
    chosen = [entry for entry in entries if entry.conversation in names and not entry.is_subagent]
    rows: dict[str, list[Row]] = defaultdict(list)
    days: dict[str, list[Day]] = defaultdict(list)
    for entry, thread in history.threads(chosen):
        own = (row for row in thread.rows if not row.side and row.id not in thread.foreign)
        rows[entry.conversation] += (row for row in own if row.context and selection.has_row(row))
        all_days = history.summaries[entry.id].days
        days[entry.conversation] += (day for day in all_days if selection.has_day(day.day))
    return [_timeline(name, rows[name], days[name], history.prices) for name in names if rows[name]]


def _timeline(name: Conversation, rows: list[Row], days: list[Day], table: Prices) -> Timeline:
    rows.sort(key=lambda row: row.ended)
    # Pauses and rebuilds are the report's own, found again by their time.
    numbers: dict[float, int] = {}
    for number, row in enumerate(rows, 1):
        numbers.setdefault(row.ended, number)
    pauses = _pauses(days, numbers)
    rebuilds = _rebuilds(days, numbers)
    compactions = _compactions(rows)
    counts = MarkCounts(len(pauses), len(rebuilds), len(compactions))
    pauses = _largest(pauses, lambda mark: mark.seconds)
    rebuilds = _largest(rebuilds, lambda mark: mark.tokens)
    compactions = _largest(compactions, lambda mark: mark.context_before)
    points = _points(rows, [*pauses, *rebuilds, *compactions], table)
    return Timeline(name, len(rows), points, counts, pauses, rebuilds, compactions)


def _points(rows: list[Row], marks: list[Mark], table: Prices) -> list[Point]:
    kept = {0, len(rows) - 1, *_extremes([row.context for row in rows])}
    for mark in marks:
        # The marked request and the one before it, so that each edge is where it was.
        kept.add(mark.request - 1)
        kept.add(max(0, mark.request - 2))
    return [_point(index + 1, rows[index], table) for index in sorted(kept)]


def _point(number: int, row: Row, table: Prices) -> Point:
    return Point(number, row.ended, row.context, dollars(usd_of(row, table)))


def _pauses(days: list[Day], numbers: dict[float, int]) -> list[Pause]:
    return [
        Pause(numbers[back.time], round(back.pause_seconds, 3))
        for day in days
        for back in day.returns
        if back.time in numbers
    ]


def _rebuilds(days: list[Day], numbers: dict[float, int]) -> list[Rebuild]:
    return [
        Rebuild(
            request=numbers[rebuild.time],
            cause=Own(rebuild.cause),
            diagnosis=Diagnosis(rebuild.detail) if rebuild.detail else None,
            tokens=rebuild.tokens,
            extra_usd=dollars(rebuild.extra_usd),
        )
        for day in days
        for rebuild in day.rebuilds
        if rebuild.time in numbers
    ]


def _compactions(rows: list[Row]) -> list[Compaction]:
    return [
        Compaction(index + 1, rows[index - 1].context if index else 0)
        for index, row in enumerate(rows)
        if row.summary is not None
    ]


def _largest(marks: list[SomeMark], weight: Callable[[SomeMark], float]) -> list[SomeMark]:
    kept = sorted(marks, key=weight, reverse=True)[:MARKS]
    return sorted(kept, key=lambda mark: mark.request)


def _extremes(values: list[int]) -> Iterator[int]:
    length = math.ceil(len(values) / STRETCHES)
    for start in range(0, len(values), length):
        stretch = values[start : start + length]
        yield start + stretch.index(max(stretch))
        yield start + stretch.index(min(stretch))
