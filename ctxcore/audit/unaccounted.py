"""What the client's own running total holds, beyond the requests that were counted.

Titles, `/btw` and web searches leave no request in any file. Wherever it is unclear whether a
total includes a counted request, it is taken to, so the gap errs low and nothing counts twice.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import msgspec

from ctxcore import models, prices
from ctxcore.audit.tally import Cell
from ctxcore.index.entries import ClientTotal, Counts, Entry
from ctxcore.index.rows import Pass, Row
from ctxcore.prices import Prices

Usage = dict[str, Counts]  # by model


class Statement(msgspec.Struct, array_like=True, gc=False):
    """One of the client's totals, beside the requests of its transcript that it covers."""

    total: ClientTotal
    since: float  # when the count began, or the first request of its own if that is earlier
    until: float  # when the next session's first request started
    own: Usage
    inherited: Usage  # copied from the conversation that this one was forked from
    began: float  # the last inherited request, else the first of its own
    directory: str


class Gap(NamedTuple):
    """What one session spent, and no file has a request for."""

    entry: Entry
    time: float
    directory: str
    usd: float

    @property
    def conversation(self) -> str:
        return self.entry.conversation


# The usage of a conversation's subagents and side requests, between two times.
Helpers = Callable[[Entry, float, float], list[Usage]]


def statements(thread: list[Row], totals: list[ClientTotal]) -> list[Statement]:
    result: list[Statement] = []
    own: Usage = {}
    inherited: Usage = {}
    position = 0
    counter = 0.0
    began = 0.0
    since = 0.0
    next_counters = _next_counters(thread, totals)
    for total in totals:
        if total.counter != counter:
            counter = total.counter
            own = {}
            inherited = {}
            position = 0
            began = 0.0
            since = counter
        stop = _first_after(thread, position, total.time)
        covered = _covered(thread[position:stop], next_counters[position:stop], total)
        copies = [row for row in covered if row.is_copy]
        originals = [row for row in covered if not row.is_copy]
        own = added_up([own, usage_of_rows(originals)])
        inherited = added_up([inherited, usage_of_rows(copies)])
        since = min([since] + [row.started or row.ended for row in originals])
        if copies:
            began = copies[-1].ended
        elif not began:
            began = originals[0].ended if originals else total.time
        until = thread[stop].started if stop < len(thread) else math.inf
        directory = thread[max(stop - 1, 0)].directory if thread else ""
        result.append(Statement(total, since, until, own, inherited, began, directory))
        position = stop
    return result


def _next_counters(thread: list[Row], totals: list[ClientTotal]) -> list[float]:
    """For each row, the counter of the first total that was written after it."""
    counters: list[float] = []
    for total in totals:
        stop = _first_after(thread, len(counters), total.time)
        counters += [total.counter] * (stop - len(counters))
    return counters


def _covered(rows: list[Row], next_counters: list[float], total: ClientTotal) -> list[Row]:
    """A clock can be set back, so a time before the count began does not rule a request out."""
    possible = [
        row
        for row, next_counter in zip(rows, next_counters)
        if row.ended >= total.counter or next_counter == total.counter
    ]
    certain = [row for row in possible if row.ended >= total.counter or not row.is_copy]
    # /branch counts from zero, which shows in a total that is too small to hold the copies.
    if len(certain) < len(possible) and _size(usage_of_rows(possible)) > _size(total.usage):
        return certain
    return possible


def _first_after(thread: list[Row], start: int, time: float) -> int:
    """From the end, because a clock that steps back must not hide the requests after it."""
    stop = len(thread)
    while stop > start and thread[stop - 1].ended > time:
        stop -= 1
    return stop


def usage_of_rows(rows: list[Row]) -> Usage:
    passes: dict[str, list[Row | Pass]] = defaultdict(list)
    for row in rows:
        for one in row.passes or (row,):
            passes[one.model].append(one)
    usage: Usage = defaultdict(Counts)
    for model, some in passes.items():
        usage[model] = Counts(
            plain=sum([one.plain for one in some]),
            write=sum([one.write for one in some]),
            write_1h=sum([one.write_1h for one in some]),
            read=sum([one.read for one in some]),
            output=sum([one.output for one in some]),
        )
    for row in rows:
        if row.searches:
            usage[row.model].searches += row.searches
    return usage


def usage_of_cell(cell: Cell) -> Usage:
    tally = cell.tally
    counts = Counts(
        plain=tally.input_tokens,
        write=tally.cache_write_tokens,
        write_1h=tally.cache_write_1h_tokens,
        read=tally.cache_read_tokens,
        output=tally.output_tokens,
        searches=round(tally.web_search_usd / prices.WEB_SEARCH_USD),
    )
    return {cell.model: counts}


def added_up(parts: Iterable[Usage]) -> Usage:
    """Under one spelling of each model."""
    whole: Usage = {}
    for part in parts:
        for model, counts in part.items():
            name = models.canonical(model)
            whole[name] = whole[name].plus(counts) if name in whole else counts
    return whole


def gaps(stated: list[tuple[Entry, list[Statement]]], helpers: Helpers, table: Prices) -> list[Gap]:
    """A fork goes on counting from its original's total, so the two are worked out together."""
    chains: dict[tuple[float, int], list[Statement]] = defaultdict(list)
    entries = {entry.id: entry for entry, _ in stated}
    for entry, some in stated:
        for statement in some:
            chains[statement.total.counter, entry.id].append(statement)
    earlier: dict[float, list[ClientTotal]] = defaultdict(list)  # by counter
    result: list[Gap] = []
    for (counter, entry_id), chain in sorted(chains.items(), key=lambda item: _age(item[1])):
        new = [one for one in chain if not _is_among(one.total, earlier[counter])]
        if new:
            base = _continued_by(new[0], earlier[counter])
            result += _gaps_of(entries[entry_id], new, base, helpers, table)
            earlier[counter] += [one.total for one in new]
    return result


def _age(chain: list[Statement]) -> tuple[float, bool]:
    return chain[0].began, bool(chain[0].inherited)


def _is_among(total: ClientTotal, others: list[ClientTotal]) -> bool:
    return any(other.usage == total.usage for other in others)


def _continued_by(statement: Statement, others: list[ClientTotal]) -> ClientTotal | None:
    """The total of another transcript that this one went on counting from."""
    smaller = [other for other in others if _size(other.usage) <= _size(statement.total.usage)]
    before_the_fork = [other for other in smaller if other.time <= statement.began]
    return max(before_the_fork or smaller, key=lambda other: _size(other.usage), default=None)


def _size(usage: Usage) -> int:
    return sum(one.plain + one.write + one.read + one.output for one in usage.values())


def _gaps_of(
    entry: Entry, chain: list[Statement], base: ClientTotal | None, helpers: Helpers, table: Prices
) -> Iterator[Gap]:
    """Each total includes those before it, so the latest has the last word on the sum."""
    since = base.time if base else chain[0].since
    running = []
    for statement in chain:
        before = base.usage if base else statement.inherited
        counted = added_up([before, statement.own, *helpers(entry, since, statement.until)])
        running.append(_excess_usd(statement.total, counted, table))
    reported = 0.0
    for position, statement in enumerate(chain):
        so_far = min(running[position:])
        if so_far > reported:
            yield Gap(entry, statement.total.time, statement.directory, so_far - reported)
            reported = so_far


def _excess_usd(total: ClientTotal, counted: Usage, table: Prices) -> float:
    client = added_up([total.usage])
    if counted and counted.keys().isdisjoint(client):
        return 0.0  # a gateway answered with other models than the client thinks
    usd = 0.0
    for model, counts in _excess(client, counted).items():
        usd += counts.searches * prices.WEB_SEARCH_USD
        if rates := table.rates(model, 1, total.time):
            write_1h = min(counts.write_1h, counts.write)
            usd += rates.usd(counts.plain, counts.write, write_1h, counts.read, counts.output)
    return usd


def _excess(client: Usage, counted: Usage) -> Usage:
    """Tokens that were counted under another model's name are no excess."""
    left = _of_all_models(client).less(_of_all_models(counted))
    excess = {}
    for model, counts in client.items():
        excess[model] = counts.less(counted.get(model, Counts())).at_most(left)
        left = left.less(excess[model])
    return excess


def _of_all_models(usage: Usage) -> Counts:
    return reduce(Counts.plus, usage.values(), Counts())
