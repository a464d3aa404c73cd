"""A row per request, as CSV.

There may be a million rows, but neighbours share most of their cells. Those are written once
for each run of rows, and a line is one f-string; `csv.writer` would look at every cell again.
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

from ctxcore.audit import local_time
from ctxcore.audit.anonymous import Anonymiser
from ctxcore.audit.names import Conversation, File, Model, Name, Purpose, Version
from ctxcore.audit.scope import Scope
from ctxcore.audit.spend import added_up
from ctxcore.audit.tally import Tally, cells_of
from ctxcore.display.formats import printable
from ctxcore.index.entries import Entry
from ctxcore.index.rows import Row
from ctxcore.prices import Prices

HEADER = (
    "time,day,project,conversation,request_id,subagent,model,client_version,context,"
    "input_tokens,cache_write_tokens,cache_write_1h_tokens,cache_read_tokens,output_tokens,"
    "fast,usd,purpose,source"
)
_SHARED = attrgetter("directory", "side", "model", "version", "fast", "purpose")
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
    lines = []
    for row, request_id in zip(rows, ids):
        second = int(row.ended)
        hour, day = _hour_and_day(second // _QUARTER_HOUR)
        context = row.plain + row.write + row.read
        if row.passes or row.searches:
            counts, usd = _billed_in_parts(row, prices)
        else:
            counts = f"{row.plain},{row.write},{row.write_1h},{row.read},{row.output}"
            rates = prices.rates(row.model, context, row.ended, row.fast, row.us_only)
            usd = None
            if rates:
                usd = rates.usd(row.plain, row.write, row.write_1h, row.read, row.output)
        lines.append(
            f"{hour}{_PAST_THE_HOUR[second % 3600]},{day},{before_id},{request_id},{before_counts},"
            f"{context},{counts},{before_usd},{'' if usd is None else f'{usd:.8f}'},{ending}\n"
        )
    return "".join(lines)


@cache
def _hour_and_day(quarter: int) -> tuple[str, str]:
    """The time in UTC up to its minutes, and the local day."""
    start = quarter * _QUARTER_HOUR
    return time.strftime("%Y-%m-%dT%H:", time.gmtime(start)), str(local_time.day_of(start))


def _billed_in_parts(row: Row, prices: Prices) -> tuple[str, float | None]:
    tally = added_up(Tally, [cell.tally for cell in cells_of(row, prices)])
    counts = (
        f"{tally.input_tokens},{tally.cache_write_tokens},{tally.cache_write_1h_tokens},"
        f"{tally.cache_read_tokens},{tally.output_tokens}"
    )
    return counts, None if tally.unpriced_requests and not tally.usd else tally.usd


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
