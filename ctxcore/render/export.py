"""A row per request, as CSV."""

from __future__ import annotations

import csv
import functools
from typing import IO

from ctxcore import log
from ctxcore.audit import summary
from ctxcore.audit.anonymous import Anonymiser
from ctxcore.audit.history import History, Selection
from ctxcore.audit.names import Conversation, Model, Name, Project, Version
from ctxcore.audit.tally import Tally, cells_of, rates_of
from ctxcore.display.formats import printable
from ctxcore.index.rows import Row
from ctxcore.index.store import Entry
from ctxcore.prices import Prices

COLUMNS = (
    "time", "day", "project", "conversation", "request_id", "subagent", "model", "client_version",
    "context", "input_tokens", "cache_write_tokens", "cache_write_1h_tokens", "cache_read_tokens",
    "output_tokens", "fast", "usd",
)  # fmt: skip


def as_text(value: str) -> str:
    """A spreadsheet takes a cell that opens with one of these for a formula."""
    value = printable(value)
    return "'" + value if value.lstrip()[:1] in ("=", "+", "-", "@") else value


def write(
    out: IO[str],
    history: History,
    selection: Selection,
    entries: list[Entry],
    names: Anonymiser | None,
) -> None:
    @functools.cache
    def cell(kind: type[Name], value: str) -> str:
        return as_text(names.name(kind(value)) if names else value)

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    for entry, thread in history.threads(entries):
        where = cell(Project, entry.project), cell(Conversation, entry.conversation)
        for row in thread.rows:
            day = summary.local_day(row.ended)
            if row.id not in thread.foreign and selection.has_day(day):
                what = "" if names else as_text(row.id), int(row.side), cell(Model, row.model)
                figures = cell(Version, row.version), *_figures(row, history.prices)
                writer.writerow((log.stamp(row.ended), day, *where, *what, *figures))


def _figures(row: Row, table: Prices) -> tuple[object, ...]:
    if row.passes or row.searches:
        tallies = [cell.tally for cell in cells_of(row, table)]
        tokens = tuple(map(sum, list(zip(*row.billed()))[1:]))
        usd = None if all(t.unpriced_requests for t in tallies) else sum(t.usd for t in tallies)
    else:
        tokens = row.plain, row.write, row.write_1h, row.read, row.output
        tally = Tally(1, *tokens)
        tally.price(rates_of(row, table))
        usd = None if tally.unpriced_requests else tally.usd
    return row.context, *tokens, int(row.fast), "" if usd is None else f"{usd:.8f}"
