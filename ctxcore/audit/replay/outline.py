"""Turns a chat's runs into stretches, with what a replay must know about the pause before each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from ctxcore import models, ttl
from ctxcore.audit import misses
from ctxcore.audit.replay import tariffs
from ctxcore.audit.replay.stretch import NOT_COUNTED, Compaction, DayKey, Stretch
from ctxcore.audit.replay.tariffs import Tariff
from ctxcore.audit.runs import UNCACHED_TAIL, Run, Thread
from ctxcore.claude import records
from ctxcore.index.entries import Counts
from ctxcore.index.rows import Row
from ctxcore.live import autocompact, cache, floor
from ctxcore.prices import Prices

# The client estimates what a request adds, so one can end a little above its threshold.
_OVERSHOOT = 10_000


class Outline:
    """`thread` holds one chat's priced requests, and at least one.

    `threshold_now` gives the context at which the settings in effect compact a model.
    """

    def __init__(self, thread: Thread, table: Prices, threshold_now: Callable[[str], int]) -> None:
        self.rows = thread.rows
        self.contexts = thread.contexts
        first = thread.rows[0]
        self.subagent = first.side
        # A fork begins with a copy of its original's first request, which shows the floor too.
        is_clean = floor.is_sample(first.context, False, first.summary is not None)
        self.floor = first.context if is_clean else floor.DEFAULT
        # The system prompt and tools that other chats keep warm.
        self.prefix = min(first.read, self.floor)
        self._thread = thread
        self._table = table
        self._threshold_now = threshold_now
        self.stretches = list(self._stretches())

    def tokens(self, start: int, stop: int, lifetime: int) -> Counts:
        """Of some requests, with another TTL if one is given."""
        tokens = self._thread.tokens(start, stop)
        if lifetime:
            tokens.write_1h = tokens.write if lifetime == ttl.ONE_HOUR else 0
        return tokens

    def usd_by_day(self) -> dict[DayKey, float]:
        spent: dict[DayKey, float] = defaultdict(float)
        for stretch in self.stretches:
            tokens = self._thread.tokens(stretch.start, stretch.stop)
            spent[stretch.day] += tokens.usd_at(stretch.rates)
        return spent

    def _stretches(self) -> Iterator[Stretch]:
        last_on_model: dict[str, int] = {}
        for run in self._thread.runs:
            tariff = tariffs.of(run.first, self._table)
            if run.first.summary is not None:
                last_on_model.clear()
            for start, stop in self._thread.cut(run, tariff.top_for):
                stretch = self._stretch(run, start, stop, tariff)
                if start:
                    self._add_pause(stretch)
                    self._add_cache(stretch, last_on_model.get(stretch.model, start - 1))
                yield stretch
                last_on_model[stretch.model] = stop - 1

    def _stretch(self, run: Run, start: int, stop: int, tariff: Tariff) -> Stretch:
        first = self.rows[start]
        context = self.contexts[start]
        tokens = self._thread.tokens(start, stop)
        return Stretch(
            start=start,
            stop=stop,
            day=(run.day, first.directory) if run.counted else NOT_COUNTED,
            model=first.model,
            tariff=tariff,
            rates=tariff.at(context).rates,
            uses_cache=first.plain < context,
            ttl=_ttl_of(first),
            write_5m=tokens.write - tokens.write_1h,
            write_1h=tokens.write_1h,
            context=context,
            read=first.read,
            typed=first.prompt is not None and not self.subagent,
        )

    def _add_pause(self, stretch: Stretch) -> None:
        row = self.rows[stretch.start]
        before = self.rows[stretch.start - 1]
        stretch.context_before = self.contexts[stretch.start - 1]
        stretch.pause = row.started - before.started
        # The client does not compact while a dialog or a tool keeps one waiting.
        stretch.left_idle = stretch.typed and stretch.pause >= autocompact.IDLE_AFTER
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
