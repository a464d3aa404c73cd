"""Adds up one transcript's requests by local day. Reports merge these, never the requests."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple, Optional

import msgspec

from ctxcore import prices
from ctxcore.audit import days, misses, unaccounted
from ctxcore.audit.in_effect import InEffect
from ctxcore.audit.replay import results
from ctxcore.audit.replay.results import Replayed
from ctxcore.audit.selection import EVERYTHING, Selection
from ctxcore.audit.tally import Cell, Tally, band, cells_of, rates_of, usd_of
from ctxcore.audit.unaccounted import Statement
from ctxcore.index.entries import ClientTotal
from ctxcore.index.rows import Row, in_sequence
from ctxcore.live import cache, floor
from ctxcore.live.reading import LONG_PAUSE
from ctxcore.prices import Prices

SLOT = 300  # a conversation is active in each five minutes that have a request


class Basis(NamedTuple):
    """What a summary depends on, besides the requests."""

    prices: Prices
    in_effect: InEffect

    def key(self) -> object:
        return self.prices.own, self.prices.long_multiplier, self.in_effect, days.zone()


class Rebuild(msgspec.Struct, array_like=True, gc=False):
    time: float
    cause: str
    diagnosis: str
    tokens: int
    extra_usd: float

    @property
    def detail(self) -> str | None:
        """The API's diagnosis, where it is the only cause known."""
        return self.diagnosis if self.cause == cache.DIAGNOSIS else None


class Return(msgspec.Struct, array_like=True, gc=False):
    """The first request after a long pause."""

    time: float
    pause_seconds: float
    context_before: int
    context_after: int
    usd: float


class Day(msgspec.Struct, array_like=True, gc=False):
    """A transcript's requests of one local day, in one directory."""

    day: str
    directory: str
    first: float
    last: float
    cells: list[Cell] = []
    slots: list[int] = []
    peak: int = 0
    rebuilds: list[Rebuild] = []
    returns: list[Return] = []
    replayed: Optional[Replayed] = None
    project: str = ""  # `History` sets it, from the directory


class Opening(msgspec.Struct, array_like=True, gc=False):
    """A sample of the floor."""

    day: str
    time: float
    tokens: int
    model: str
    version: str
    directory: str
    project: str = ""  # `History` sets it, from the directory


class Summary(msgspec.Struct, array_like=True, gc=False):
    opening: Optional[Opening]
    days: list[Day]
    statements: list[Statement]


decode = msgspec.msgpack.Decoder(Summary).decode


def encoded(basis: Basis, thread: list[Row], totals: list[ClientTotal]) -> bytes:
    """What the ledger stores beside a transcript's rows."""
    every_day = days_of(thread, basis, EVERYTHING)
    summary = Summary(opening_of(thread), every_day, unaccounted.statements(thread, totals))
    return msgspec.msgpack.encode(summary)


def opening_of(thread: list[Row]) -> Opening | None:
    first = next((row for row in thread if row.in_chat), None)
    if first is None:
        return None
    if not floor.is_sample(first.context, first.copied or first.foreign, first.summary is not None):
        return None
    return Opening(
        day=days.local_day(first.ended),
        time=first.ended,
        tokens=first.context,
        model=first.model,
        version=first.version,
        directory=first.directory,
    )


def days_of(thread: list[Row], basis: Basis, period: Selection) -> list[Day]:
    """The rows that are outside the period, or counted elsewhere, only give the context."""
    start = period.start
    end = period.end
    counted = [not row.foreign and start <= row.ended < end for row in thread]
    calendar = _Calendar()
    for run in _runs(list(compress(thread, counted))):
        _count(calendar.day_of(run[0]), run, basis.prices)
    for before, row in _eventful(thread):
        if not row.foreign and period.has_time(row.ended):
            _note_events(calendar.day_of(row), before, row, basis.prices)
    for key, replayed in results.by_day(thread, counted, basis.prices, basis.in_effect).items():
        calendar.days[key].replayed = replayed
    return list(calendar.days.values())


class _Calendar:
    def __init__(self) -> None:
        self.days: dict[tuple[str, str], Day] = {}  # by day and directory

    def day_of(self, row: Row) -> Day:
        name = days.local_day(row.ended)
        key = (name, row.directory)
        if key not in self.days:
            self.days[key] = Day(name, row.directory, first=row.ended, last=row.ended)
        return self.days[key]


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Consecutive requests of one day, band and price, which are added up together."""
    start = 0
    while start < len(rows):
        stop = _end_of_run(rows, start)
        yield rows[start:stop]
        start = stop


def _end_of_run(rows: list[Row], start: int) -> int:
    """Every request passes through this loop, so it calls nothing."""
    first = rows[start]
    # Bands and price tiers all change at multiples of this. A request on the edge stands alone.
    small = first.context - first.context % prices.TIER
    large = small + prices.TIER
    if first.passes or first.searches or first.context == small:
        return start + 1
    early, late = days.span(first.ended)
    for index in range(start + 1, len(rows)):
        row = rows[index]
        if not (
            small < row.plain + row.write + row.read < large
            and early <= row.ended < late
            and row.model == first.model
            and row.directory == first.directory
            and row.purpose == first.purpose
            and row.side is first.side
            and row.fast is first.fast
            and row.us_only is first.us_only
            and not (row.passes or row.searches)
        ):
            return index
    return len(rows)


def _count(day: Day, run: list[Row], table: Prices) -> None:
    first = run[0]
    if first.passes or first.searches:
        day.cells += cells_of(first, table)
    else:
        tally = Tally(
            requests=len(run),
            input_tokens=sum([row.plain for row in run]),
            cache_write_tokens=sum([row.write for row in run]),
            cache_write_1h_tokens=sum([row.write_1h for row in run]),
            cache_read_tokens=sum([row.read for row in run]),
            output_tokens=sum([row.output for row in run]),
        )
        tally.price(rates_of(first, table))
        day.cells.append(Cell(first.model, band(first.context), first.side, first.purpose, tally))
    times = [row.ended for row in run]
    day.first = min(day.first, *times)
    day.last = max(day.last, *times)
    day.slots += map(int, {when // SLOT for when in times})
    if first.in_chat:
        day.peak = max(day.peak, *[row.plain + row.write + row.read for row in run])


def _eventful(thread: list[Row]) -> list[tuple[Row, Row]]:
    """Each request that wrote much or came after a long pause, with the one before it."""
    sequence = list(compress(thread, in_sequence(thread)))
    return [
        (before, row)
        for before, row in zip(sequence, sequence[1:])
        if row.write > cache.LARGE_REBUILD or row.started - before.ended >= LONG_PAUSE
    ]


def _note_events(day: Day, before: Row, row: Row, table: Prices) -> None:
    lost = misses.rebuilt_tokens(before, row)
    if lost > cache.LARGE_REBUILD:
        rates = rates_of(row, table)
        extra = rates.rebuild_extra(lost, row.ttl) if rates else 0.0
        cause = misses.cause_of(before, row)
        day.rebuilds.append(Rebuild(row.ended, cause, row.diagnosis, lost, extra))
    pause = row.started - before.ended
    if pause >= LONG_PAUSE and not row.side:
        usd = usd_of(row, table)
        day.returns.append(Return(row.ended, pause, before.context, row.context, usd))
