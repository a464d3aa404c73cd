"""A row per request, as CSV."""

from __future__ import annotations

import csv
import time
from typing import IO

from ctxcore.audit import summary
from ctxcore.audit.history import History, Selection
from ctxcore.audit.index import Entry
from ctxcore.audit.names import Anonymiser
from ctxcore.audit.rows import Row
from ctxcore.audit.tally import cells_of
from ctxcore.display.formats import printable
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
    def cell(key: str, value: str) -> str:
        return as_text(names.name(key, value) if names else value)

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    for entry, thread in history.threads(entries):
        where = cell("project", entry.project), cell("conversation", entry.conversation)
        for row in thread.rows:
            day = summary.local_day(row.ended)
            if row.id not in thread.foreign and selection.has_day(day):
                stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(row.ended))
                what = "" if names else as_text(row.id), int(row.side), cell("model", row.model)
                writer.writerow((stamp, day, *where, *what, *_figures(row, history.prices)))


def _figures(row: Row, table: Prices) -> tuple[object, ...]:
    tallies = [cell.tally for cell in cells_of(row, table)]
    tokens = map(sum, list(zip(*row.billed()))[1:])
    usd = "" if all(t.unpriced_requests for t in tallies) else f"{sum(t.usd for t in tallies):.8f}"
    return as_text(row.version), row.context, *tokens, int(row.fast), usd
