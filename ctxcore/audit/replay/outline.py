"""Reduces a chat's requests to stretches. This is the replay's only pass over every request."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from ctxcore import models, ttl
from ctxcore.audit import days, misses
from ctxcore.audit.replay.policy import AS_IT_RAN
from ctxcore.audit.replay.stretch import NOT_COUNTED, Compaction, DayKey, Stretch
from ctxcore.audit.replay.tariff import Tariff
from ctxcore.claude import records
from ctxcore.index.rows import Row
from ctxcore.live import autocompact, cache, floor
from ctxcore.prices import Prices, Rates

# The end of a request is often sent outside the cache. Missing this much of it is no loss.
UNCACHED_TAIL = 2_000
# The client estimates what a request adds, so one can end a little above its threshold.
_OVERSHOOT = 10_000
_write = attrgetter("write")
_write_1h = attrgetter("write_1h")


class _RunningTotals(NamedTuple):
    plain: list[int]
    write: list[int]
    write_1h: list[int]
    read: list[int]
    output: list[int]


class Outline:
    """`rows` are one chat's priced requests in order, and there is at least one.

    Those that are not `counted` still shape the chat. `threshold_now` gives the
    context at which the settings in effect compact a model.
    """

    def __init__(
        self,
        rows: list[Row],
        counted: list[bool],
        table: Prices,
        threshold_now: Callable[[str], int],
    ) -> None:
        self.rows = rows
        self.contexts = [row.plain + row.write + row.read for row in rows]
        first = rows[0]
        self.subagent = first.side
        # A fork begins with a copy of its original's first request, which shows the floor too.
        is_clean = floor.is_sample(first.context, False, first.summary is not None)
        self.floor = first.context if is_clean else floor.DEFAULT
        # The system prompt and tools that other chats keep warm.
        self.prefix = min(first.read, self.floor)
        self.counted = counted
        self._table = table
        self._threshold_now = threshold_now
        self.stretches = list(self._stretches())

    def usd(self, start: int, stop: int, rates: Rates, lifetime: int) -> float:
        """What some requests cost at other rates, and with another TTL if one is given."""
        plain, write, write_1h, read, output = (
            totals[stop] - totals[start] for totals in self._totals
        )
        if lifetime:
            write_1h = write if lifetime == ttl.ONE_HOUR else 0
        return rates.usd(plain, write, write_1h, read, output)

    def usd_by_day(self) -> dict[DayKey, float]:
        spent: dict[DayKey, float] = defaultdict(float)
        for stretch in self.stretches:
            spent[stretch.day] += self.usd(stretch.start, stretch.stop, stretch.rates, AS_IT_RAN)
        return spent

    @cached_property
    def _totals(self) -> _RunningTotals:
        columns = (map(attrgetter(name), self.rows) for name in _RunningTotals._fields)
        return _RunningTotals(*(list(accumulate(column, initial=0)) for column in columns))

    def _stretches(self) -> Iterator[Stretch]:
        last_on_model: dict[str, int] = {}
        tariffs: dict[object, Tariff] = {}
        early = 0.0
        late = 0.0
        start = 0
        while start < len(self.rows):
            row = self.rows[start]
            if not early <= row.ended < late:
                day = days.local_day(row.ended)
                early, late = days.span(row.ended)
                tariffs.clear()
            kind = (row.model, row.fast, row.us_only)
            if kind not in tariffs:
                tariffs[kind] = Tariff(row, self._table)
            stop = self._end_of_stretch(start, tariffs[kind], early, late)
            stretch = self._stretch(start, stop, day, tariffs[kind])
            if row.summary is not None:
                last_on_model.clear()
            if start:
                self._add_pause(stretch)
                self._add_cache(stretch, last_on_model.get(row.model, start - 1))
            yield stretch
            last_on_model[row.model] = stop - 1
            start = stop

    def _end_of_stretch(self, start: int, tariff: Tariff, early: float, late: float) -> int:
        """Every request passes through this loop, so it calls nothing."""
        rows = self.rows
        contexts = self.contexts
        counted = self.counted
        first = rows[start]
        context = contexts[start]
        started = first.started
        top = tariff.at(context).top
        is_uncached = first.plain == context
        for index in range(start + 1, len(rows)):
            row = rows[index]
            if is_uncached:
                follows_on = row.plain == contexts[index]
            else:
                follows_on = row.read >= context - UNCACHED_TAIL and row.read > 0
            if not (
                follows_on
                and context <= contexts[index] <= top
                and row.started - started < ttl.FIVE_MINUTES
                and early <= row.ended < late
                and row.summary is None
                and row.model == first.model
                and row.ttl == first.ttl
                and row.fast == first.fast
                and row.us_only == first.us_only
                and row.directory == first.directory
                and counted[index] == counted[start]
            ):
                return index
            context = contexts[index]
            started = row.started
        return len(rows)

    def _stretch(self, start: int, stop: int, day: str, tariff: Tariff) -> Stretch:
        rows = self.rows[start:stop]
        first = rows[0]
        context = self.contexts[start]
        write_1h = sum(map(_write_1h, rows))
        return Stretch(
            start=start,
            stop=stop,
            day=(day, first.directory) if self.counted[start] else NOT_COUNTED,
            model=first.model,
            tariff=tariff,
            rates=tariff.at(context).rates,
            uses_cache=first.plain < context,
            ttl=_ttl_of(first),
            write_5m=sum(map(_write, rows)) - write_1h,
            write_1h=write_1h,
            context=context,
            read=first.read,
            typed=first.prompt is not None and not self.subagent,
        )

    def _add_pause(self, stretch: Stretch) -> None:
        row = self.rows[stretch.start]
        before = self.rows[stretch.start - 1]
        stretch.context_before = self.contexts[stretch.start - 1]
        stretch.pause = row.started - before.started
        idled = stretch.idles_long(stretch.context_before, _ttl_of(before))
        if row.summary is not None:
            stretch.compaction = self._reason(row, before, idled)
        # A client that compacts when idle would have done so, had it been open.
        missed = idled and records.version_tuple(before.version) >= autocompact.IDLE_SINCE
        restarted = row.version != before.version or bool(row.prompt and row.since().exited)
        stretch.was_closed = restarted or (missed and not stretch.compaction)

    def _reason(self, row: Row, before: Row, idled: bool) -> Compaction:
        if not row.automatic:
            return Compaction.MANUAL
        if idled:
            return Compaction.IDLE
        above_threshold = before.context - self._threshold_now(before.model)
        if -autocompact.NEAR <= above_threshold <= _OVERSHOOT:
            return Compaction.AT_SETTING
        return Compaction.AT_OTHER_LIMIT

    def _add_cache(self, stretch: Stretch, cached_at: int) -> None:
        row = self.rows[stretch.start]
        before = self.rows[cached_at]
        stretch.cached_at = cached_at
        stretch.cached_before = before.read + before.write
        stretch.cache_age = row.started - before.started
        stretch.ttl_before = _ttl_of(before)
        stretch.lost_cache = row.read < self.contexts[cached_at] - UNCACHED_TAIL
        stretch.uneventful = (
            cached_at == stretch.start - 1
            and stretch.context >= stretch.context_before
            and stretch.pause < autocompact.IDLE_AFTER
            and not (stretch.lost_cache or stretch.compaction)
        )
        if not (stretch.lost_cache and 0 < stretch.ttl_before <= stretch.cache_age):
            return
        cause = misses.cause_of(before, row)
        stretch.lapsed = bool(cause) or row.summary is not None
        is_unchanged = (row.model, row.version) == (before.model, before.version)
        stretch.only_lapsed = cause == cache.EXPIRED and is_unchanged


def _ttl_of(row: Row) -> int:
    """Clients that record no TTL had only the short one."""
    if not (row.read or row.write):
        return 0
    if row.ttl:
        return row.ttl
    return ttl.FIVE_MINUTES if models.is_claude(row.model) else 0
