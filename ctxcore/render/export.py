"""A row per request, as CSV.

There may be a million rows, but they repeat few names and minutes. So each of those is made
into a cell once, and a line is one f-string; `csv.writer` would look at every cell again.
"""

from __future__ import annotations

import csv
import io
import re
from functools import cache
from typing import IO

from ctxcore import log
from ctxcore.audit import local_time
from ctxcore.audit.anonymous import Anonymiser
from ctxcore.audit.names import Conversation, File, Model, Name, Purpose, Version
from ctxcore.audit.scope import Scope
from ctxcore.audit.spend import added_up
from ctxcore.audit.tally import Tally, cells_of, rates_of
from ctxcore.display.formats import printable
from ctxcore.index.entries import Entry
from ctxcore.index.rows import Row
from ctxcore.prices import Prices

HEADER = (
    "time,day,project,conversation,request_id,subagent,model,client_version,context,"
    "input_tokens,cache_write_tokens,cache_write_1h_tokens,cache_read_tokens,output_tokens,"
    "fast,usd,purpose,source"
)
_is_harmless = re.compile(r"\w[\w-]*", re.ASCII).fullmatch


def write(out: IO[str], scope: Scope, anonymiser: Anonymiser | None) -> None:
    lines = _Lines(scope, anonymiser)
    out.write(HEADER + "\n")
    for entry, thread in scope.history.threads(scope.entries):
        out.write(lines.of(entry, scope.history.counted(scope.selection, entry, thread)))


class _Lines:
    def __init__(self, scope: Scope, anonymiser: Anonymiser | None) -> None:
        self._scope = scope
        self._anonymiser = anonymiser
        self._minute = cache(_minute)
        self._model_cells = cache(self._model_and_version)

    def of(self, entry: Entry, rows: list[Row]) -> str:
        prices = self._scope.history.prices
        places = {one: self._place(entry, one) for one in {row.directory for row in rows}}
        endings = {one: self._ending(entry, one) for one in {row.purpose for row in rows}}
        lines = []
        for row in rows:
            minute, second = divmod(int(row.ended), 60)
            up_to_seconds, day = self._minute(minute)
            tally = _tally(row, prices)
            usd = tally.usd
            lines.append(
                f"{up_to_seconds}{second:02}Z,{day},{places[row.directory]},{self._id(row)},"
                f"{row.side:d},{self._model_cells(row.model, row.version)},{row.context},"
                f"{tally.input_tokens},{tally.cache_write_tokens},{tally.cache_write_1h_tokens},"
                f"{tally.cache_read_tokens},{tally.output_tokens},{row.fast:d},"
                f"{'' if tally.unpriced_requests and not usd else format(usd, '.8f')},"
                f"{endings[row.purpose]}\n"
            )
        return "".join(lines)

    def _id(self, row: Row) -> str:
        if self._anonymiser:
            return ""
        return row.id if _is_harmless(row.id) else _cell(row.id)

    def _place(self, entry: Entry, directory: str) -> str:
        project = self._scope.project_of(entry, directory)
        return self._cells(project, Conversation(entry.conversation))

    def _model_and_version(self, model: str, version: str) -> str:
        return self._cells(Model.of(model), Version(version))

    def _ending(self, entry: Entry, purpose: str) -> str:
        return self._cells(Purpose(purpose), File(entry.root))

    def _cells(self, *names: Name) -> str:
        if self._anonymiser:
            names = tuple(map(self._anonymiser.name, names))
        return ",".join(map(_cell, names))


def _minute(minute: int) -> tuple[str, str]:
    """The time in UTC without its seconds, and the local day."""
    start = minute * 60
    return log.stamp(start).removesuffix("00Z"), str(local_time.day_of(start))


def _tally(row: Row, prices: Prices) -> Tally:
    if row.passes or row.searches:
        return added_up(Tally, [cell.tally for cell in cells_of(row, prices)])
    tally = Tally(1, row.plain, row.write, row.write_1h, row.read, row.output)
    tally.price(rates_of(row, prices))
    return tally


def _cell(text: str) -> str:
    if not text:
        return ""
    text = printable(text)
    if text.lstrip().startswith(("=", "+", "-", "@")):  # a spreadsheet would run it as a formula
        text = "'" + text
    quoted = io.StringIO()
    csv.writer(quoted, lineterminator="").writerow([text])
    return quoted.getvalue()
