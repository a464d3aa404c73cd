"""A row per request, as CSV.

There may be a million rows, but neighbours share most of their cells. Those are written once
for each run of rows, and the others a column at a time; `csv.writer` would look at every cell.
"""

from __future__ import annotations

import csv
import io
import re
import time
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import IO, NamedTuple

import msgspec

from ctxcore.audit import days, local_time
from ctxcore.audit.anonymous import Anonymiser
from ctxcore.audit.names import Conversation, File, Model, Name, Purpose, Version
from ctxcore.audit.scope import Scope
from ctxcore.audit.spend import added_up
from ctxcore.audit.tally import Tally, cells_of
from ctxcore.display.formats import printable
from ctxcore.index.entries import Entry
from ctxcore.index.rows import Row
from ctxcore.prices import TIER, Prices

HEADER = (
    "time,day,project,conversation,request_id,subagent,model,client_version,context,"
    "input_tokens,cache_write_tokens,cache_write_1h_tokens,cache_read_tokens,output_tokens,"
    "fast,usd,purpose,source"
)
_SHARED = attrgetter("directory", "side", "model", "version", "fast", "us_only", "purpose")
_QUARTER_HOUR = 900  # in every time zone, the day changes on one
_PAST_THE_HOUR = [f"{minute:02}:{second:02}Z" for minute in range(60) for second in range(60)]
_is_harmless = re.compile(r"[\w-]*", re.ASCII).fullmatch


class _Shared(NamedTuple):
    """The cells that a run of rows has in common, as they stand between the others."""

    before_id: str
    before_counts: str
    before_usd: str
    ending: str


def write(out: IO[str], scope: Scope, anonymiser: Anonymiser | None) -> None:
    out.write(HEADER + "\n")
    history = scope.history
    for entry, thread in history.threads(scope.entries):
        for _, alike in groupby(history.counted(scope.selection, entry, thread), _SHARED):
            rows = list(alike)
            shared = _shared(scope, entry, rows[0], anonymiser)
            ids = [""] * len(rows) if anonymiser else _ids(rows)
            out.write(_lines(rows, ids, shared, history.prices))


def _shared(scope: Scope, entry: Entry, row: Row, anonymiser: Anonymiser | None) -> _Shared:
    def cells(*names: Name) -> str:
        return ",".join(_cell(anonymiser.name(name) if anonymiser else name) for name in names)

    return _Shared(
        before_id=cells(scope.project_of(entry, row.directory), Conversation(entry.conversation)),
        before_counts=f"{row.side:d},{cells(Model.of(row.model), Version(row.version))}",
        before_usd=f"{row.fast:d}",
        ending=cells(Purpose(row.purpose), File(entry.root)),
    )


def _ids(rows: list[Row]) -> list[str]:
    ids = [row.id for row in rows]
    # All at once. If an id opens with a dash, the first in order does.
    if _is_harmless("".join(ids)) and min(ids)[:1].isalnum():
        return ids
    return list(map(_cell, ids))


def _lines(rows: list[Row], ids: list[str], shared: _Shared, prices: Prices) -> str:
    before_id, before_counts, before_usd, ending = shared
    columns = zip(_times(rows), ids, _counts(rows), _dollars(rows, prices))
    return "".join(
        [
            f"{when},{before_id},{request_id},{before_counts},{counts},{before_usd},{usd},{ending}\n"
            for when, request_id, counts, usd in columns
        ]
    )


def _times(rows: list[Row]) -> list[str]:
    """The time in UTC, and the local day."""
    cells = []
    quarter = -1
    for row in rows:
        second = int(row.ended)
        if second // _QUARTER_HOUR != quarter:
            quarter = second // _QUARTER_HOUR
            hour, day = _hour_and_day(quarter)
        cells.append(f"{hour}{_PAST_THE_HOUR[second % 3600]},{day}")
    return cells


def _counts(rows: list[Row]) -> list[str]:
    """msgspec writes numbers several times faster than Python, with the commas between them."""
    numbers = [
        (row.plain + row.write + row.read, row.plain, row.write, row.write_1h, row.read, row.output)
        if row.passes is None
        else _counts_of_all_passes(row)
        for row in rows
    ]
    nested = msgspec.json.encode(numbers).decode()  # [[1,2],[3,4]]
    return nested.removeprefix("[[").removesuffix("]]").split("],[")


def _counts_of_all_passes(row: Row) -> tuple[int, ...]:
    counts = [(one.plain, one.write, one.write_1h, one.read, one.output) for one in row.billed()]
    return row.context, *map(sum, zip(*counts))


def _dollars(rows: list[Row], prices: Prices) -> list[str]:
    """Empty for a request without a price. Rates are looked up only where they can change."""
    cells = []
    tier = None
    early = 0.0
    late = 0.0
    for row in rows:
        context = row.plain + row.write + row.read
        if (context - 1) // TIER != tier or not early <= row.ended < late:
            tier = (context - 1) // TIER
            early, late = days.span(row.ended)
            rates = prices.rates(row.model, context, row.ended, row.fast, row.us_only)
        if row.passes or row.searches:
            cells.append(_dollars_in_parts(row, prices))
        elif rates:
            cells.append(
                f"{rates.usd(row.plain, row.write, row.write_1h, row.read, row.output):.8f}"
            )
        else:
            cells.append("")
    return cells


def _dollars_in_parts(row: Row, prices: Prices) -> str:
    tally = added_up(Tally, [cell.tally for cell in cells_of(row, prices)])
    return "" if tally.unpriced_requests and not tally.usd else f"{tally.usd:.8f}"


@cache
def _hour_and_day(quarter: int) -> tuple[str, str]:
    """The time in UTC up to its minutes, and the local day."""
    start = quarter * _QUARTER_HOUR
    return time.strftime("%Y-%m-%dT%H:", time.gmtime(start)), str(local_time.day_of(start))


@cache
def _cell(text: str) -> str:
    if not text:
        return ""
    text = printable(text)
    if text.lstrip().startswith(("=", "+", "-", "@")):  # a spreadsheet would run it as a formula
        text = "'" + text
    quoted = io.StringIO()
    csv.writer(quoted, lineterminator="").writerow([text])
    return quoted.getvalue()
