"""Tokens and their dollars, for one request or many."""

from __future__ import annotations

from bisect import bisect_right

import msgspec

from ctxcore import prices
from ctxcore.audit.runs import Run, Thread
from ctxcore.index.entries import Counts
from ctxcore.index.rows import Row
from ctxcore.prices import Prices, Rates

BANDS = ("under 100k", "100k to 200k", "200k to 400k", "400k and above")
_BAND_EDGES = (100_000, 200_000, 400_000)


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

    def add(self, requests: int, tokens: Counts) -> None:
        self.requests += requests
        self.input_tokens += tokens.plain
        self.cache_write_tokens += tokens.write
        self.cache_write_1h_tokens += tokens.write_1h
        self.cache_read_tokens += tokens.read
        self.output_tokens += tokens.output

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
    """Requests that every table of the report puts in the same row."""

    model: str
    band: int  # an index into BANDS
    side: bool  # a subagent's
    purpose: str  # set for side requests
    tally: Tally


def band(context: int) -> int:
    return bisect_right(_BAND_EDGES, context)


def rates_of(row: Row, table: Prices) -> Rates | None:
    return table.rates(row.model, row.context, row.ended, row.fast, row.us_only)


def cells_of(row: Row, table: Prices) -> list[Cell]:
    """One request, priced pass by pass: an advisor's pass has its own model."""
    cells = []
    for one in row.billed():
        tally = Tally(
            input_tokens=one.plain,
            cache_write_tokens=one.write,
            cache_write_1h_tokens=one.write_1h,
            cache_read_tokens=one.read,
            output_tokens=one.output,
        )
        if not one.free:
            context = one.plain + one.write + one.read
            tally.price(table.rates(one.model, context, row.ended, row.fast, row.us_only))
        cells.append(Cell(one.model, band(row.context), row.side, row.purpose, tally))
    cells[0].tally.requests = 1
    cells[0].tally.web_search_usd = row.searches * prices.WEB_SEARCH_USD
    return cells


def cells_of_runs(thread: Thread, runs: list[Run], table: Prices) -> list[Cell]:
    """As few as the tables allow."""
    unusual = []
    cells: dict[tuple[str, int, bool, str, Rates | None], Cell] = {}
    for run in runs:
        row = run.first
        if row.passes or row.searches:
            unusual += cells_of(row, table)
            continue
        for start, stop in thread.cut(run, _top_of_band_and_tier):
            context = thread.contexts[start]
            rates = table.rates(row.model, context, row.ended, row.fast, row.us_only)
            key = (row.model, band(context), row.side, row.purpose, rates)
            if key not in cells:
                cells[key] = Cell(*key[:-1], Tally())
            cells[key].tally.add(stop - start, thread.tokens(start, stop))
    for (*_, rates), cell in cells.items():
        cell.tally.price(rates)
    return [*cells.values(), *unusual]


def _top_of_band_and_tier(context: int) -> int:
    """A band changes at a multiple of the tier's size, and a price just above one."""
    above_edge = context % prices.TIER
    return context - above_edge + prices.TIER - 1 if above_edge else context


def usd_of(row: Row, table: Prices) -> float:
    return sum(cell.tally.usd for cell in cells_of(row, table))
