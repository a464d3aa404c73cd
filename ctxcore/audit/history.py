"""The requests and summaries of the chosen config folders, up to date."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ctxcore import prices
from ctxcore.audit import misses, summary, tally, what_if
from ctxcore.audit.summary import Summary
from ctxcore.claude import projects
from ctxcore.index import families, rows
from ctxcore.index.rows import Row, Thread
from ctxcore.index.store import Entry, Index
from ctxcore.index.update import Progress, Update
from ctxcore.live import cache, facts, floor
from ctxcore.prices import Prices


class Selection(NamedTuple):
    """Which requests count. Days are local and inclusive."""

    since: str | None = None
    until: str | None = None
    project: str | None = None

    def has_day(self, day: str) -> bool:
        return (self.since or "") <= day <= (self.until or "9999-99")

    def has_row(self, row: Row) -> bool:
        return self.has_day(summary.local_day(row.ended))

    def projects(self, names: set[str]) -> set[str]:
        """A directory's own project, else one of that name, else all that contain the name."""
        if not self.project:
            return names
        directory = os.path.abspath(os.path.expanduser(self.project))
        part = projects.folder_name(self.project).lower()
        exact = {name for name in names if projects.is_folder_of(name, directory)}
        if exact or not part.strip("-"):
            return exact
        named = {name for name in names if ("-" + name.lower()).endswith("-" + part.lstrip("-"))}
        return named or {name for name in names if part in projects.folder_name(name).lower()}


class History:
    def __init__(self, index: Index, config_dirs: list[str], table: Prices) -> None:
        self.index, self.prices = index, table
        self.roots = {index.root_key(folder): folder for folder in config_dirs}
        self.entries: list[Entry] = []
        self.summaries: dict[int, Summary] = {}
        self.skipped: list[str] = []
        self._families: list[list[Entry]] = []
        self._rules = _rules(table)

    def refresh(self, progress: Progress, on_wait: Callable[[], None]) -> None:
        with self.index.exclusively(on_wait):
            update = Update(self.index, self.prices, self._key)
            update.run(list(self.roots.values()), progress)
            self.skipped = update.skipped
            families.link(self.index, list(update.entries.values()))
            chosen = [entry for entry in update.entries.values() if entry.root in self.roots]
            self._families = families.grouped(chosen)
            self.entries = sorted(chosen, key=lambda entry: (entry.path, entry.root))
            self._summarise()

    def _key(self, family: list[Entry]) -> str:
        """A stored summary holds while the rules and its family are as they were."""
        members = repr([(entry.id, entry.revision) for entry in family]).encode()
        return f"{self._rules:x}-{zlib.crc32(members):x}-{sum(e.revision for e in family)}"

    def _summarise(self) -> None:
        stored = self.index.summaries()
        for family in self._families:
            key = self._key(family)
            if all(stored.get(entry.id, ("",))[0] == key for entry in family):
                self.summaries.update((e.id, summary.decode(stored.pop(e.id)[1])) for e in family)
                continue
            for entry, thread in zip(family, families.threads(self.index, family)):
                found = self.summaries[entry.id] = summary.summarise(thread, self.prices)
                self.index.store_summary(entry, key, summary.encode(found))

    def selected(self, selection: Selection) -> list[Entry]:
        """The transcripts that have a request in the selection."""
        wanted = selection.projects({entry.project for entry in self.entries})
        return [
            entry
            for entry in self.entries
            if entry.project in wanted
            and any(selection.has_day(day.day) for day in self.summaries[entry.id].days)
        ]

    def threads(self, entries: list[Entry]) -> Iterator[tuple[Entry, Thread]]:
        """Their requests, loaded one family at a time."""
        wanted = {entry.id for entry in entries}
        for family in self._families:
            if any(entry.id in wanted for entry in family):
                for entry, thread in zip(family, families.threads(self.index, family)):
                    if entry.id in wanted:
                        summary.carry_forward(thread.rows)
                        yield entry, thread

    def path_of(self, entry: Entry) -> str:
        return f"{self.roots[entry.root]}/projects/{entry.path}"


def _rules(table: Prices) -> int:
    """Changes with whatever a summary depends on: its code, the prices and the time zone."""
    modules = (summary, tally, misses, what_if, rows, prices, cache, facts, floor)
    code = b"".join(Path(module.__file__ or "").read_bytes() for module in modules)
    weeks = range(1_700_000_000, 2_000_000_000, 7 * 86400)
    zone = [time.localtime(when).tm_gmtoff for when in weeks]
    return zlib.crc32(code + ascii([table.own, table.long_multiplier, zone]).encode())
