"""Adds up one transcript's requests by local day. Reports merge these, never the requests."""

from __future__ import annotations

import time
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from operator import attrgetter
from typing import Optional

import msgspec

from ctxcore.audit import misses
from ctxcore.audit.tally import Cell, Tally, band, cells_of, rates_of, usd_of
from ctxcore.audit.what_if import Replay, WhatIf
from ctxcore.index.rows import Row, Thread
from ctxcore.live import alerts, floor
from ctxcore.prices import Prices, Rates

SLOT = 300  # a conversation is active in each five minutes that have a request
_TOKENS = attrgetter("plain", "write", "write_1h", "read", "output")


class Rebuild(msgspec.Struct, array_like=True, gc=False):
    time: float
    cause: str
    diagnosis: str
    tokens: int
    extra_usd: float

    @property
    def detail(self) -> str | None:
        """The API's diagnosis, where it is the only cause known."""
        return self.diagnosis if self.cause == misses.DIAGNOSIS else None


class Return(msgspec.Struct, array_like=True, gc=False):
    time: float
    pause_seconds: float
    context_before: int
    context_after: int
    usd: float


class Day(msgspec.Struct, array_like=True, gc=False):
    day: str
    cells: list[Cell] = []
    slots: list[int] = []
    peak: int = 0
    rebuilds: list[Rebuild] = []
    returns: list[Return] = []
    what_if: WhatIf = msgspec.field(default_factory=WhatIf)


class Opening(msgspec.Struct, array_like=True, gc=False):
    """A sample of the floor."""

    day: str
    time: float
    tokens: int
    model: str
    version: str


class Summary(msgspec.Struct, array_like=True, gc=False):
    first: float
    last: float
    opening: Optional[Opening]
    days: list[Day]


def local_day(when: float) -> str:
    return "{:04d}-{:02d}-{:02d}".format(*time.localtime(max(when, 0))[:3])


def _span(when: float) -> tuple[float, float]:
    """The stretch around a time in which neither the local day nor the prices' day changes."""
    midnight = datetime.combine(date.fromisoformat(local_day(when)), datetime.min.time())
    utc = when - when % 86400
    if when < 3 * 86400:  # no time was recorded, and Windows knows no local day this early
        return when, when
    return max(utc, midnight.timestamp()), min(utc + 86400, (midnight + timedelta(1)).timestamp())


def opening_of(thread: Thread) -> Opening | None:
    first = next((row for row in thread.rows if not row.side and row.context), None)
    if first is None:
        return None
    copied = first.copied or first.id in thread.foreign
    if not floor.is_sample(first.context, copied, first.summary is not None):
        return None
    return Opening(local_day(first.ended), first.ended, first.context, first.model, first.version)


def carry_forward(rows: list[Row]) -> None:
    """A request that wrote nothing has the TTL before it; one without a time, its neighbour's."""
    ttls, when = [0, 0], next((row.ended for row in rows if row.ended), 0.0)
    for row in rows:
        row.ttl = ttls[row.side] = row.ttl or ttls[row.side]
        when = row.ended = row.ended or when
        row.started = row.started or when


class _Summariser:
    def __init__(self, thread: Thread, table: Prices) -> None:
        self.table, self.opening = table, opening_of(thread)
        self.days: dict[str, Day] = {}
        clean = self.opening.tokens if self.opening else floor.DEFAULT
        self.replay = Replay(clean, thread.rows[0].read if thread.rows else 0)
        # Subagents that share the main file run side by side, so they make no sequence.
        only_side = all(row.side for row in thread.rows)
        before: Row | None = None
        for run in _runs(thread):
            in_sequence = run[0].side == only_side
            if run[0].id not in thread.foreign:
                name, rates = local_day(run[0].ended), rates_of(run[0], table)
                day = self.days.setdefault(name, Day(name))
                self._count(day, run, rates)
                if in_sequence:
                    self._follow(day, before, run, rates)
            if in_sequence:
                before = run[-1]

    def _count(self, day: Day, run: list[Row], rates: Rates | None) -> None:
        first = run[0]
        plain, write, write_1h, read, output = zip(*map(_TOKENS, run))
        tally = Tally(len(run), sum(plain), sum(write), sum(write_1h), sum(read), sum(output))
        tally.price(rates)
        if first.passes or first.searches:
            day.cells += cells_of(first, self.table)
        else:
            day.cells.append(Cell(first.model, band(first.context), first.side, tally))
        day.slots += map(int, {row.ended // SLOT for row in run})
        if not first.side:
            day.peak = max(day.peak, *map(sum, zip(plain, write, read)))
        if rates and not first.side:
            self.replay.run(day.what_if, run, tally, rates)

    def _follow(self, day: Day, before: Row | None, run: list[Row], rates: Rates | None) -> None:
        """Most requests read at once what the one before had cached. Look at the others."""
        shed_reads = 0
        for row in run:
            if (
                not before
                or row.read < before.read + before.write
                or row.started - before.started >= 300
            ):
                cause = misses.cause_of(before, row) if before else ""
                if before:
                    self._record(day, before, row, cause, rates)
                if rates and not row.side:
                    self.replay.turn(day.what_if, before, row, cause, rates)
            if shed := self.replay.shed:
                shed_reads += shed if shed < row.read else row.read
            before = row
        day.what_if.clean_returns += shed_reads * rates.read if rates else 0

    def _record(self, day: Day, before: Row, row: Row, cause: str, rates: Rates | None) -> None:
        if (lost := misses.rebuilt_tokens(before, row)) > misses.LARGE:
            extra = lost * (rates.write(row.ttl) - rates.read) if rates else 0.0
            day.rebuilds.append(Rebuild(row.ended, cause, row.diagnosis, lost, extra))
        if not row.side and (pause := row.started - before.ended) >= alerts.LONG_PAUSE:
            usd = usd_of(row, self.table)
            day.returns.append(Return(row.ended, pause, before.context, row.context, usd))


def _runs(thread: Thread) -> Iterator[list[Row]]:
    """Consecutive requests of one day, band and price, which are added up together."""
    run: list[Row] = []
    last, foreign = None, thread.foreign
    early = late = small = large = 0.0
    for row in thread.rows:
        context = row.plain + row.write + row.read
        alone = (row.passes or row.searches) and row.id
        kind = (row.model, row.fast, row.us_only, row.side, alone, foreign and row.id in foreign)
        # Bands and price tiers all change at multiples of 100k; one on the edge stands alone.
        if kind != last or not (early <= row.ended < late and small < context < large):
            if run:
                yield run
            run, last, (early, late) = [], kind, _span(row.ended)
            small = context - context % 100_000
            large = small + 100_000 * (context > small)
        run.append(row)
    if run:
        yield run


def summarise(thread: Thread, table: Prices) -> Summary:
    carry_forward(thread.rows)
    done = _Summariser(thread, table)
    times = [row.ended for row in thread.rows if row.id not in thread.foreign] or [0.0]
    return Summary(min(times), max(times), done.opening, list(done.days.values()))


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Summary).decode
