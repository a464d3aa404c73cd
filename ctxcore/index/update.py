"""Adds what is new in the transcripts to the ledger. No request is ever taken out."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing
from typing import Union

import msgspec

from ctxcore.index import copies, rows, scan, tasks, workers
from ctxcore.index.discovery import File, Listing, Skipped, skipped_for
from ctxcore.index.entries import ClientTotal, Entry
from ctxcore.index.families import Linker
from ctxcore.index.rows import Row
from ctxcore.index.scan import Contents, Result, Task
from ctxcore.index.store import Index
from ctxcore.index.summaries import Summariser

Progress = Callable[[int, int], None]  # bytes read, and bytes to read

_CHECKPOINT_SECONDS = 2.0


class _Change(msgspec.Struct):
    entry: Entry
    stamp: str
    tasks: list[Task]
    outcomes: dict[int, Union[Result, OSError]]  # by where each task starts


class Update:
    def __init__(self, index: Index, entries: list[Entry], summariser: Summariser | None) -> None:
        """New transcripts are added to `entries`."""
        self.skipped: list[Skipped] = []
        self._index = index
        self._entries = entries
        self._summariser = summariser
        self._linker = Linker(index)
        self._changes: dict[int, _Change] = {}
        self._last_id = max((entry.id for entry in entries), default=0)

    def look_at(self, root: str, listing: Listing) -> None:
        known = {entry.path: entry for entry in self._entries if entry.root == root}
        gone = {
            entry.in_folder: entry for name, entry in known.items() if name not in listing.files
        }
        self.skipped += listing.skipped
        for name, file in listing.files.items():
            try:
                entry = known.get(name) or self._moved_or_new(root, name, file, gone)
                stamp = tasks.stamp_of(file.status)
                if entry.stamp != stamp:
                    planned = tasks.plan(self._index, entry, file.path, file.status)
                    self._changes[entry.id] = _Change(entry, stamp, planned, {})
            except OSError as error:
                self.skipped.append(skipped_for(file.path, error))

    def _moved_or_new(self, root: str, name: str, file: File, gone: dict[str, Entry]) -> Entry:
        """A file that has come from another project's folder keeps its entry."""
        new = Entry(self._last_id + 1, root, name, family=self._last_id + 1)
        old = gone.get(new.in_folder)
        if old and old.offset and scan.checksum_of(file.path, old.offset) == old.checksum:
            del gone[new.in_folder]
            old.path = name
            self._index.store_entry(old)
            return old
        self._last_id = new.id
        return new

    def run(self, progress: Progress) -> None:
        planned = [task for change in self._changes.values() for task in change.tasks]
        total = sum(task.size for task in planned)
        done = 0
        saved_at = time.monotonic()
        summarise = self._summariser.run if self._summariser else None
        with closing(workers.outcomes(planned, summarise)) as outcomes:
            for task, outcome in outcomes:
                self._receive(task, outcome)
                done += task.size
                progress(done, total)
                if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                    self._index.checkpoint()
                    saved_at = time.monotonic()
        self._linker.finish(self._entries)

    def _receive(self, task: Task, outcome: Result | OSError) -> None:
        change = self._changes[task.entry.id]
        change.outcomes[task.start] = outcome
        if len(change.outcomes) < len(change.tasks):
            return
        del self._changes[task.entry.id]
        results = []
        for _, one in sorted(change.outcomes.items()):
            if isinstance(one, OSError):
                self.skipped.append(skipped_for(task.file, one))
                return
            results.append(one)
        self._store(change, results)

    def _store(self, change: _Change, results: list[Result]) -> None:
        entry = change.entry
        first = change.tasks[0]
        last = results[-1]
        if first.start == 0:
            entry.unreadable = 0
            entry.compared = 0
        if not entry.revision:
            self._entries.append(entry)
        contents = last.contents if first.is_all else self._merged(entry, results, first.start > 0)
        entry.session = results[0].session or entry.session
        entry.stamp = change.stamp
        entry.offset = last.end
        entry.checksum = last.checksum
        entry.unreadable += sum(result.unreadable for result in results)
        entry.unfinished = last.unfinished
        new_totals = [one for part in results for one in part.totals]
        entry.totals = distinct_totals(entry.totals + new_totals)
        entry.revision += 1
        entry.linked = False
        entry.seniority = entry.seniority or contents.last_time
        entry.reused_ids = contents.reused_ids
        entry.directories = contents.directories
        self._index.store_entry(entry)
        self._index.store_rows(entry, contents.rows, contents.fingerprints, last.carry)
        self._linker.add(entry, contents.fingerprints)
        # The summary is right unless the transcript turns out to have a family.
        if last.summary and self._summariser:
            self._index.store_summary(entry, self._summariser.key(entry), last.summary)

    def _merged(self, entry: Entry, results: list[Result], appended: bool) -> Contents:
        earlier = self._index.rows(entry)
        present = _joined(results, earlier[-1].directory if appended and earlier else "")
        if not appended:
            thread = copies.after_rewrite(earlier, copies.without_repeats(present))
            return scan.contents_of(thread)
        # A row that the new lines repeat may gain from them, and is then compared again.
        repeated = {row.id for row in present}
        before = {n: rows.encode(row) for n, row in enumerate(earlier) if row.id in repeated}
        thread = copies.without_repeats(earlier + present)
        changed = [n for n, encoded in before.items() if rows.encode(thread[n]) != encoded]
        entry.compared = min([entry.compared, *changed])
        return scan.contents_of(thread)


def _joined(results: list[Result], directory: str) -> list[Row]:
    joined = [row for result in results for row in rows.decode(result.contents.rows)]
    for row in joined:
        if row.directory == tasks.AS_BEFORE:
            row.directory = directory
        directory = row.directory
    return joined


def distinct_totals(totals: list[ClientTotal]) -> list[ClientTotal]:
    """The client writes the same total several times over."""
    by_content: dict[bytes, ClientTotal] = {}
    for total in totals:
        by_content.setdefault(msgspec.json.encode([total.counter, total.usage]), total)
    return sorted(by_content.values(), key=lambda total: total.time)
