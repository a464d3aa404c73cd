"""Cuts a transcript into runs. This is the only pass over every request that compares them.

The sums and the replay then work on a few runs where there were thousands of requests.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import compress

import msgspec

from ctxcore import ttl
from ctxcore.audit import days
from ctxcore.index.entries import Counts
from ctxcore.index.rows import Row

# The end of a request is often sent outside the cache. Missing this much of it is no loss.
UNCACHED_TAIL = 2_000
CLOSE = float(ttl.FIVE_MINUTES)  # within a run, requests start and end less than this apart


class Run(msgspec.Struct, gc=False):
    """Requests of one day that differ only in size. Each reads all that the one before held."""

    start: int
    stop: int
    first: Row
    last: Row
    day: str
    counted: bool


class Thread:
    """A transcript's requests, in order. Those that are not `counted` only give the context."""

    def __init__(self, rows: list[Row], counted: list[bool]) -> None:
        self.rows = rows
        self.counted = counted
        self.contexts = [row.plain + row.write + row.read for row in rows]
        self._plain = [row.plain for row in rows]
        self._write = [row.write for row in rows]
        self._write_1h = [row.write_1h for row in rows]
        self._read = [row.read for row in rows]
        self._output = [row.output for row in rows]
        self.runs = list(self._runs())

    def only(self, wanted: list[bool]) -> Thread:
        """With a mark for each run."""
        if all(wanted):
            return self
        kept = [at for run in compress(self.runs, wanted) for at in range(run.start, run.stop)]
        return Thread([self.rows[at] for at in kept], [self.counted[at] for at in kept])

    def tokens(self, start: int, stop: int) -> Counts:
        return Counts(
            plain=sum(self._plain[start:stop]),
            write=sum(self._write[start:stop]),
            write_1h=sum(self._write_1h[start:stop]),
            read=sum(self._read[start:stop]),
            output=sum(self._output[start:stop]),
        )

    def cut(self, run: Run, top_for: Callable[[int], int]) -> Iterator[tuple[int, int]]:
        """The start and stop of each piece. `top_for` its first context gives its largest."""
        start = run.start
        while start < run.stop:
            stop = bisect_right(self.contexts, top_for(self.contexts[start]), start, run.stop)
            yield start, stop
            start = stop

    def _runs(self) -> Iterator[Run]:
        early = 0.0
        late = 0.0
        start = 0
        while start < len(self.rows):
            first = self.rows[start]
            if not early <= first.ended < late:
                day = days.local_day(first.ended)
                early, late = days.span(first.ended)
            stop = self._end_of_run(start, late)
            yield Run(start, stop, first, self.rows[stop - 1], day, self.counted[start])
            start = stop

    def _end_of_run(self, start: int, late: float) -> int:
        """Every request passes through this loop, so it calls nothing."""
        rows = self.rows
        contexts = self.contexts
        counted = self.counted
        first = rows[start]
        context = contexts[start]
        if first.passes or first.searches or not context:
            return start + 1
        is_uncached = first.plain == context
        is_counted = counted[start]
        started = first.started
        ended = first.ended
        for index in range(start + 1, len(rows)):
            row = rows[index]
            if is_uncached:
                follows_on = row.plain == contexts[index]
            else:
                follows_on = row.read >= context - UNCACHED_TAIL and row.read > 0
            if not (
                follows_on
                and context <= contexts[index]
                and row.started - started < CLOSE
                and 0.0 <= row.ended - ended < CLOSE
                and row.ended < late
                and row.summary is None
                and row.passes is None
                and row.searches == 0
                and row.model == first.model
                and row.ttl == first.ttl
                and row.fast is first.fast
                and row.us_only is first.us_only
                and row.side is first.side
                and row.purpose == first.purpose
                and row.directory == first.directory
                and counted[index] is is_counted
            ):
                return index
            context = contexts[index]
            started = row.started
            ended = row.ended
        return len(rows)
