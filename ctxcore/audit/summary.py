"""Adds up one transcript's requests by local day. Reports merge these, never the requests."""

from __future__ import annotations

from collections import defaultdict
from itertools import compress
from typing import NamedTuple, Optional

import msgspec

from ctxcore.audit import days, misses, unaccounted
from ctxcore.audit.in_effect import InEffect
from ctxcore.audit.replay import results
from ctxcore.audit.replay.results import Replayed
from ctxcore.audit.replay.stretch import DayKey
from ctxcore.audit.runs import CLOSE, Run, Thread
from ctxcore.audit.selection import EVERYTHING, Selection
from ctxcore.audit.tally import Cell, cells_of_runs, rates_of, usd_of
from ctxcore.audit.unaccounted import Statement
from ctxcore.index.entries import ClientTotal
from ctxcore.index.rows import Row, in_sequence
from ctxcore.live import cache, floor
from ctxcore.live.reading import LONG_PAUSE
from ctxcore.prices import Prices

# A conversation is active in each five minutes that have a request. A run skips none.
SLOT = int(CLOSE)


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
    if not floor.is_sample(first.context, first.is_copy, first.summary is not None):
        return None
    return Opening(
        day=days.local_day(first.ended),
        time=first.ended,
        tokens=first.context,
        model=first.model,
        version=first.version,
        directory=first.directory,
    )


def days_of(rows: list[Row], basis: Basis, period: Selection) -> list[Day]:
    """The rows that are outside the period, or counted elsewhere, only give the context."""
    start = period.start
    end = period.end
    thread = Thread(rows, [not row.foreign and start <= row.ended < end for row in rows])
    runs_by_day: dict[DayKey, list[Run]] = defaultdict(list)
    for run in thread.runs:
        if run.counted:
            runs_by_day[run.day, run.first.directory].append(run)
    by_day = {key: _day_of(thread, runs, basis.prices) for key, runs in runs_by_day.items()}
    sequence = list(compress(thread.runs, in_sequence([run.first for run in thread.runs])))
    for before, run in zip(sequence, sequence[1:]):
        if run.counted:
            day = by_day[run.day, run.first.directory]
            _note_events(day, before.last, run.first, basis.prices)
    for key, replayed in results.by_day(thread, basis.prices, basis.in_effect).items():
        by_day[key].replayed = replayed
    return list(by_day.values())


def _day_of(thread: Thread, runs: list[Run], table: Prices) -> Day:
    slots: set[int] = set()
    for run in runs:
        slots.update(range(int(run.first.ended // SLOT), int(run.last.ended // SLOT) + 1))
    return Day(
        day=runs[0].day,
        directory=runs[0].first.directory,
        first=min([run.first.ended for run in runs]),
        last=max([run.last.ended for run in runs]),
        cells=cells_of_runs(thread, runs, table),
        slots=list(slots),
        peak=max([run.last.context if run.last.in_chat else 0 for run in runs]),
    )


def _note_events(day: Day, before: Row, row: Row, table: Prices) -> None:
    lost = cache.rebuilt_tokens(before, row)
    if lost > cache.LARGE_REBUILD:
        rates = rates_of(row, table)
        extra = rates.rebuild_extra(lost, row.ttl) if rates else 0.0
        cause = misses.cause_of(before, row)
        day.rebuilds.append(Rebuild(row.ended, cause, row.diagnosis, lost, extra))
    pause = row.started - before.ended
    if pause >= LONG_PAUSE and not row.side:
        usd = usd_of(row, table)
        day.returns.append(Return(row.ended, pause, before.context, row.context, usd))
