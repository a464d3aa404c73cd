"""Adds up one transcript's requests by local day. Reports merge these, never the requests."""

from __future__ import annotations

import time
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from operator import attrgetter
from typing import Optional

import msgspec

from ctxcore import alerts, cache, facts, floor, prices
from ctxcore.audit.rows import Pass, Row, Thread
from ctxcore.prices import Prices, Rates

BANDS = ("under 100k", "100k to 200k", "200k to 400k", "400k and above")
LARGE_REBUILD = 50_000
FLOOR_CUT = 10_000
HEAVY = 100_000
SLOT = 300  # a conversation is active in each five minutes that have a request
DIAGNOSIS, UNKNOWN = "diagnosis", "unknown"
_TOKENS = attrgetter("plain", "write", "write_1h", "read", "output")


class Tally(msgspec.Struct, array_like=True, gc=False):
    requests: int = 0
    input_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0
    cache_read_tokens: int = 0
    output_tokens: int = 0
    input_usd: float = 0.0
    cache_write_usd: float = 0.0
    cache_read_usd: float = 0.0
    output_usd: float = 0.0
    web_search_usd: float = 0.0
    unpriced_requests: int = 0

    @property
    def usd(self) -> float:
        cached = self.cache_write_usd + self.cache_read_usd
        return self.input_usd + cached + self.output_usd + self.web_search_usd

    def price(self, rates: Rates | None) -> None:
        if rates is None:
            self.unpriced_requests = self.requests or 1
            return
        short = self.cache_write_tokens - self.cache_write_1h_tokens
        self.input_usd = self.input_tokens * rates.plain
        self.cache_write_usd = short * rates.write_5m + self.cache_write_1h_tokens * rates.write_1h
        self.cache_read_usd = self.cache_read_tokens * rates.read
        self.output_usd = self.output_tokens * rates.output


class Cell(msgspec.Struct, array_like=True, gc=False):
    model: str
    band: int
    side: bool
    tally: Tally


class Rebuild(msgspec.Struct, array_like=True, gc=False):
    time: float
    cause: str
    diagnosis: str
    tokens: int
    extra_usd: float


class Return(msgspec.Struct, array_like=True, gc=False):
    time: float
    pause_seconds: float
    context_before: int
    context_after: int
    usd: float


class WhatIf(msgspec.Struct, array_like=True, gc=False):
    """Dollars, for main conversations."""

    change_5m: float = 0.0  # had every cache been of 5 minutes
    change_1h: float = 0.0
    clean_returns: float = 0.0  # saved by starting clean at each cold return
    cold_returns: int = 0
    smaller_floor: float = 0.0
    above_heavy: float = 0.0  # spent on re-reading what lay above 100k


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
    try:
        return max(utc, midnight.timestamp()), min(
            utc + 86400, (midnight + timedelta(1)).timestamp()
        )
    except (OverflowError, OSError, ValueError):
        return when, when


def band(context: int) -> int:
    return (context >= 100_000) + (context >= 200_000) + (context >= 400_000)


def rates_of(row: Row, table: Prices) -> Rates | None:
    return table.rates(row.model, row.context, row.ended, row.fast, row.us_only)


def cells_of(row: Row, table: Prices) -> Iterator[Cell]:
    """One request, priced pass by pass: an advisor's pass has its own model."""
    passes: list[Pass] = row.billed()
    for index, (model, plain, write, write_1h, read, output) in enumerate(passes):
        tally = Tally(int(index == 0), plain, write, write_1h, read, output)
        tally.price(table.rates(model, plain + write + read, row.ended, row.fast, row.us_only))
        tally.web_search_usd = row.searches * prices.WEB_SEARCH_USD * (index == 0)
        yield Cell(model, band(row.context), row.side, tally)


def usd_of(row: Row, table: Prices) -> float:
    return sum(cell.tally.usd for cell in cells_of(row, table))


def opening_of(thread: Thread) -> Opening | None:
    first = next((row for row in thread.rows if not row.side and row.context), None)
    if first is None:
        return None
    copied = first.copied or first.id in thread.foreign
    if not floor.is_sample(first.context, copied, first.summary is not None):
        return None
    return Opening(local_day(first.ended), first.ended, first.context, first.model, first.version)


def rebuilt_tokens(before: Row, row: Row) -> int:
    """What the request before had cached, and this one wrote again."""
    return max(0, min(row.write, before.read + before.write - row.read))


def cause_of(before: Row, row: Row) -> str:
    """Why a request missed the cache, by the rules of the live reading."""
    if row.summary is not None or row.trimmed:
        return cache.COMPACTED
    known = facts.from_transcript(before.as_request(), row.prompt or {})  # type: ignore[arg-type]
    known.update({"model": row.model, "version": row.version, "effort": row.effort})
    known["ttl"] = before.ttl or 300  # no TTL is recorded by clients that had only this one
    cause = cache.Cache(known, row.started).cause
    if cause in (cache.EXPIRED, cache.MODEL, cache.UPGRADE):
        return cause
    # "unavailable" mostly accompanies hits.
    return DIAGNOSIS if row.diagnosis not in ("", "unavailable") else cause or UNKNOWN


def carry_forward(rows: list[Row]) -> None:
    """A request that wrote nothing has the TTL before it; one without a time, its neighbour's."""
    ttls, when = [0, 0], next((row.ended for row in rows if row.ended), 0.0)
    for row in rows:
        row.ttl = ttls[row.side] = row.ttl or ttls[row.side]
        when = row.ended = row.ended or when
        row.started = row.started or when


class _Sums(msgspec.Struct, gc=False):
    """Requests of one day that share their rates, so that they are priced once."""

    day: Day
    cell: Cell
    rates: Rates | None


class _Summariser:
    def __init__(self, thread: Thread, table: Prices) -> None:
        self.table, self.opening = table, opening_of(thread)
        self.floor = self.opening.tokens if self.opening else floor.DEFAULT
        self.prefix = min(self.floor, thread.rows[0].read) if thread.rows else 0
        self.days: dict[str, Day] = {}
        self.spared = 0  # context that a clean start at the last cold return would have shed
        self._add_all(thread)

    def _add_all(self, thread: Thread) -> None:
        # Subagents that share the main file run side by side, so they make no sequence.
        only_side = all(row.side for row in thread.rows)
        before: Row | None = None
        for run in _runs(thread):
            in_sequence = run[0].side == only_side
            if run[0].id not in thread.foreign:
                sums = self._count(run)
                if in_sequence:
                    self._follow(before, run, sums)
            if in_sequence:
                before = run[-1]

    def _count(self, run: list[Row]) -> _Sums:
        first = run[0]
        name = local_day(first.ended)
        day = self.days.setdefault(name, Day(name))
        plain, write, write_1h, read, output = zip(*map(_TOKENS, run))
        tally = Tally(len(run), sum(plain), sum(write), sum(write_1h), sum(read), sum(output))
        sums = _Sums(
            day,
            Cell(first.model, band(first.context), first.side, tally),
            rates_of(first, self.table),
        )
        tally.price(sums.rates)
        day.cells += cells_of(first, self.table) if first.passes or first.searches else [sums.cell]
        day.slots += map(int, {row.ended // SLOT for row in run})
        if not first.side:
            day.peak = max(day.peak, *map(sum, zip(plain, write, read)))
        if sums.rates and not first.side:
            found, dearer = day.what_if, sums.rates.write_1h - sums.rates.write_5m
            found.change_5m -= tally.cache_write_1h_tokens * dearer
            found.change_1h += (tally.cache_write_tokens - tally.cache_write_1h_tokens) * dearer
            found.above_heavy += (
                sum(size - HEAVY for size in read if size > HEAVY) * sums.rates.read
            )
            found.smaller_floor += len(run) * FLOOR_CUT * sums.rates.read
        return sums

    def _follow(self, before: Row | None, run: list[Row], sums: _Sums) -> None:
        """Most requests read what the one before had cached, at once. Look at the others."""
        spared = 0
        for row in run:
            if (
                not before
                or row.read < before.read + before.write
                or row.started - before.started >= 300
            ):
                self._unusual(before, row, sums)
            if self.spared:
                spared += self.spared if self.spared < row.read else row.read
            before = row
        sums.day.what_if.clean_returns += spared * sums.rates.read if sums.rates else 0

    def _unusual(self, before: Row | None, row: Row, sums: _Sums) -> None:
        """A first request, a miss or a pause."""
        day, rates = sums.day, sums.rates
        premium = rates.write(row.ttl) - rates.read if rates else 0.0
        if not row.side and row.write and row.read < self.floor - FLOOR_CUT:
            day.what_if.smaller_floor += min(FLOOR_CUT, row.write) * premium
        if before is None:
            return
        lost = rebuilt_tokens(before, row)
        cause = cause_of(before, row) if lost > before.context // 10 or lost > LARGE_REBUILD else ""
        if lost > LARGE_REBUILD:
            day.rebuilds.append(Rebuild(row.ended, cause, row.diagnosis, lost, lost * premium))
        if row.side:
            return
        if (pause := row.started - before.ended) >= alerts.LONG_PAUSE:
            usd = usd_of(row, self.table)
            day.returns.append(Return(row.ended, pause, before.context, row.context, usd))
        if rates:
            self._other_ttl(before, row, cause, rates, day.what_if)
            self._clean_start(before, row, cause, rates, sums)

    def _other_ttl(self, before: Row, row: Row, cause: str, rates: Rates, found: WhatIf) -> None:
        """Between the two TTLs, a pause is a miss with one and a hit with the other."""
        if not 300 <= row.started - before.started < 3600:
            return
        if cause == cache.EXPIRED:
            found.change_1h -= rebuilt_tokens(before, row) * (rates.write_1h - rates.read)
        elif not cause and before.ttl == 3600:
            found.change_5m += max(0, row.read - self.prefix) * (rates.write_5m - rates.read)

    def _clean_start(self, before: Row, row: Row, cause: str, rates: Rates, sums: _Sums) -> None:
        if cause == cache.EXPIRED:
            sums.day.what_if.cold_returns += 1
            self.spared = max(0, min(before.context, row.context) - self.floor)
        elif row.summary is not None:
            self.spared = 0
        self.spared = min(self.spared, max(0, row.context - self.floor))
        if cause:
            # What was spared would not have been written; the shared prefix is still read.
            written = min(self.spared, row.write)
            saved = written * rates.write(row.ttl) - min(written, row.read) * rates.read
            sums.day.what_if.clean_returns += saved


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
