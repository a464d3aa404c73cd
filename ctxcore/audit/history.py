"""The requests and summaries of the chosen config folders, up to date."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import ctxcore
from ctxcore.audit import in_effect, project_filter, summary, unaccounted
from ctxcore.audit.selection import Selection
from ctxcore.audit.summary import Basis, Day, Opening, Summary
from ctxcore.audit.unaccounted import Gap, Usage
from ctxcore.config import Config
from ctxcore.index import ledger, limits
from ctxcore.index.entries import Entry
from ctxcore.index.limits import LimitReading
from ctxcore.index.roots import Folders
from ctxcore.index.rows import Row
from ctxcore.index.store import Index
from ctxcore.index.summaries import Summariser
from ctxcore.index.update import Progress

# The code that a summary may depend on.
_RULES = ("*.py", "claude/*.py", "live/*.py", "index/*.py", "audit/**/*.py")


class Part(NamedTuple):
    """What one transcript has within a selection."""

    entry: Entry
    days: list[Day]
    opening: Opening | None


class History:
    def __init__(
        self,
        index: Index,
        folders: Folders,
        config: Config,
        directory: str,
        now: float,
        progress: Progress,
    ) -> None:
        """Adds what is new to the ledger. `directory` is the current one, for `--project`."""
        self.config = config
        self.prices = config.prices
        self.in_effect = in_effect.read(config)
        self.lasting = index.lasting
        self._index = index
        self._directory = directory
        self._basis = Basis(config.prices, self.in_effect)
        summariser = Summariser(partial(summary.encoded, self._basis), _rules(self._basis))
        kept = ledger.brought_up_to_date(index, folders, summariser, now, progress)
        self.entries = kept.entries
        self.skipped = kept.skipped
        self.project_of = kept.places.project_of
        self._threads = kept.threads
        self._summaries = {
            entry.id: self._placed(entry, summary.decode(kept.summaries[entry.id]))
            for entry in self.entries
        }
        self.projects = {day.project for one in self._summaries.values() for day in one.days}
        self._matching: dict[str, set[str]] = {}

    def matching(self, selection: Selection) -> set[str]:
        """The projects that the selection is about."""
        text = selection.project
        if not text:
            return self.projects
        if text not in self._matching:
            fitting = project_filter.matching(
                text, self.projects, self._directory, self.config.home
            )
            self._matching[text] = fitting or self._in_folder(text)
        return self._matching[text]

    def parts(self, selection: Selection) -> list[Part]:
        """One for each transcript that has a request in the selection."""
        wanted = self.matching(selection)
        parts = []
        for entry in self.entries:
            if days := [day for day in self._days(entry, selection) if day.project in wanted]:
                opening = self._summaries[entry.id].opening
                if opening and not (opening.project in wanted and selection.has_time(opening.time)):
                    opening = None
                parts.append(Part(entry, days, opening))
        return parts

    def threads(self, entries: list[Entry]) -> Iterator[tuple[Entry, list[Row]]]:
        """Every row of each transcript, in order, with those that are counted elsewhere."""
        for entry in entries:
            yield entry, self._threads.of(entry)

    def counted(self, selection: Selection, entry: Entry, thread: list[Row]) -> list[Row]:
        """The rows of a transcript that a report on the selection counts."""
        start = selection.start
        end = selection.end
        rows = [row for row in thread if not row.foreign and start <= row.ended < end]
        if not selection.project:
            return rows
        wanted = self.matching(selection)
        directories = {row.directory for row in rows}
        chosen = {one for one in directories if self.project_of(entry, one) in wanted}
        return [row for row in rows if row.directory in chosen]

    def spans(self) -> dict[str, tuple[float, float]]:
        """The times of each conversation's first and last request, in all history."""
        return self._spans

    def unaccounted(self, selection: Selection) -> list[Gap]:
        gaps = [gap for gap in self._gaps if selection.has_time(gap.time)]
        if not selection.project:
            return gaps
        wanted = self.matching(selection)
        return [gap for gap in gaps if self.project_of(gap.entry, gap.directory) in wanted]

    def limit_readings(self, start: float, end: float) -> list[LimitReading]:
        return limits.between(self._index, start, end)

    def _in_folder(self, name: str) -> set[str]:
        """The user may have named a transcript folder, with CLAUDE_CODE_PROJECT_DIR_NAME."""
        entries = [entry for entry in self.entries if entry.folder == name]
        return {day.project for entry in entries for day in self._summaries[entry.id].days}

    def _placed(self, entry: Entry, whole: Summary) -> Summary:
        self._place(entry, whole.days)
        if whole.opening:
            whole.opening.project = self.project_of(entry, whole.opening.directory)
        return whole

    def _place(self, entry: Entry, days: list[Day]) -> None:
        for day in days:
            day.project = self.project_of(entry, day.directory)

    def _stored_days(self, entry: Entry, period: Selection) -> list[Day] | None:
        """None if the period begins or ends among a day's requests."""
        start = period.start
        end = period.end
        stored = self._summaries[entry.id].days
        touched = [day for day in stored if day.last >= start and day.first < end]
        if all(start <= day.first and day.last < end for day in touched):
            return touched
        return None

    def _days(self, entry: Entry, period: Selection) -> list[Day]:
        days = self._stored_days(entry, period)
        if days is None:
            days = summary.days_of(self._threads.of(entry), self._basis, period)
            self._place(entry, days)
        return days

    def _usage(self, entry: Entry, period: Selection) -> list[Usage]:
        days = self._stored_days(entry, period)
        if days is None:
            return [unaccounted.usage_of_rows(self.counted(period, entry, self._threads.of(entry)))]
        return [unaccounted.usage_of_cell(cell) for day in days for cell in day.cells]

    @cached_property
    def _spans(self) -> dict[str, tuple[float, float]]:
        times: dict[str, list[float]] = defaultdict(list)
        for entry in self.entries:
            for day in self._summaries[entry.id].days:
                times[entry.conversation] += [day.first, day.last]
        return {name: (min(some), max(some)) for name, some in times.items()}

    @cached_property
    def _gaps(self) -> list[Gap]:
        helpers: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            if entry.is_subagent:
                helpers[entry.conversation].append(entry)

        def usage_of_helpers(entry: Entry, start: float, end: float) -> list[Usage]:
            period = Selection(start, end)
            return [
                part for one in helpers[entry.conversation] for part in self._usage(one, period)
            ]

        stated = [(entry, self._summaries[entry.id].statements) for entry in self.entries]
        return unaccounted.gaps(stated, usage_of_helpers, self.prices)


def _rules(basis: Basis) -> str:
    """Changes with whatever a summary depends on."""
    package = Path(ctxcore.__file__).parent
    checksum = zlib.crc32(ascii(basis.key()).encode())
    for path in sorted(path for pattern in _RULES for path in package.glob(pattern)):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{checksum:x}"
