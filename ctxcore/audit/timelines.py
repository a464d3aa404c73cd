"""The context of every conversation, request by request, with what happened along the way."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import attrgetter

from ctxcore.audit import thinning
from ctxcore.audit.figures import Report, dollars
from ctxcore.audit.names import Conversation, Diagnosis, Own
from ctxcore.audit.scope import Scope
from ctxcore.audit.summary import Day
from ctxcore.audit.tally import usd_of
from ctxcore.audit.timeline_figures import Compaction, MarkCounts, Pause, Point, Rebuild, Timeline
from ctxcore.index.rows import Row
from ctxcore.prices import Prices

POINTS = 120_000  # in all timelines together, besides those around marks
_FEWEST_STRETCHES = 6  # so that a short conversation keeps its shape too


def build(scope: Scope, report: Report) -> list[Timeline]:
    """In the order of `by_conversation`. One that only has subagents' requests has none."""
    stretch = math.ceil((report.totals.requests - report.totals.subagent_requests) / POINTS)
    days: dict[str, list[Day]] = defaultdict(list)
    for part in scope.parts:
        if not part.entry.is_subagent:
            days[part.entry.conversation] += part.days
    timelines = {
        name: _timeline(Conversation(name), rows, days[name], stretch, scope.history.prices)
        for name, rows in _main_requests(scope)
        if rows
    }
    names = (row.conversation for row in report.by_conversation)
    return [timelines[name] for name in names if name in timelines]


def _main_requests(scope: Scope) -> Iterator[tuple[str, list[Row]]]:
    """Each conversation as soon as all its transcripts are read, so that few are in memory."""
    entries = [entry for entry in scope.entries if not entry.is_subagent]
    unread = Counter(entry.conversation for entry in entries)
    requests: dict[str, list[Row]] = defaultdict(list)
    for entry, thread in scope.history.threads(entries):
        name = entry.conversation
        counted = scope.history.counted(scope.selection, entry, thread)
        requests[name] += [row for row in counted if row.in_chat]
        unread[name] -= 1
        if not unread[name]:
            yield name, sorted(requests.pop(name), key=attrgetter("ended"))


def _timeline(
    name: Conversation, rows: list[Row], days: list[Day], stretch: int, table: Prices
) -> Timeline:
    # Pauses and rebuilds are the report's own, found again by their time.
    times = [row.ended for row in rows]
    pauses = _pauses(days, times)
    rebuilds = _rebuilds(days, times, rows)
    compactions = _compactions(rows)
    stretch = max(1, min(stretch, len(rows) // _FEWEST_STRETCHES))
    positions = thinning.outline([row.context for row in rows], stretch)
    marked = thinning.around([*pauses, *rebuilds, *compactions])
    numbers = marked | {position + 1 for position in positions}
    return Timeline(
        conversation=name,
        requests=len(rows),
        points=[_point(number, rows[number - 1], table) for number in sorted(numbers)],
        counts=MarkCounts(len(pauses), len(rebuilds), len(compactions)),
        pauses=pauses,
        rebuilds=rebuilds,
        compactions=compactions,
    )


def _point(number: int, row: Row, table: Prices) -> Point:
    return Point(number, row.ended, row.context, dollars(usd_of(row, table)))


def _requests_at(when: float, times: list[float]) -> range:
    return range(bisect_left(times, when) + 1, bisect_right(times, when) + 1)


def _pauses(days: list[Day], times: list[float]) -> list[Pause]:
    seconds = {}
    for day in days:
        for back in day.returns:
            if numbers := _requests_at(back.time, times):
                seconds[numbers[0]] = round(back.pause_seconds, 3)
    return [Pause(number, seconds[number]) for number in sorted(seconds)]


def _rebuilds(days: list[Day], times: list[float], rows: list[Row]) -> list[Rebuild]:
    marks: dict[int, Rebuild] = {}
    for rebuild in (rebuild for day in days for rebuild in day.rebuilds):
        # Of the requests that share a time, it is one that wrote enough.
        for number in _requests_at(rebuild.time, times):
            if number not in marks and rows[number - 1].write >= rebuild.tokens:
                marks[number] = Rebuild(
                    request=number,
                    cause=Own(rebuild.cause),
                    diagnosis=Diagnosis(rebuild.detail) if rebuild.detail else None,
                    tokens=rebuild.tokens,
                    extra_usd=dollars(rebuild.extra_usd),
                )
                break
    return [marks[number] for number in sorted(marks)]


def _compactions(rows: list[Row]) -> list[Compaction]:
    return [
        Compaction(index + 1, rows[index - 1].context if index else 0)
        for index, row in enumerate(rows)
        if row.summary is not None
    ]
