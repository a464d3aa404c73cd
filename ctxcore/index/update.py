"""Brings the index up to date, reading only new bytes, on every core."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable, Iterator

import msgspec

from ctxcore.claude import records
from ctxcore.claude.transcript import Transcript
from ctxcore.index import rows, workers
from ctxcore.index.rows import Row
from ctxcore.index.store import Entry, Index, storable
from ctxcore.index.workers import Result, Task
from ctxcore.prices import Prices

Progress = Callable[[int, int], None]

_CHECKPOINT_SECONDS = 2.0


class Change(msgspec.Struct):
    entry: Entry
    name: str
    stamp: str
    tasks: list[Task]


class Update:
    """`skipped` is for the report to mention."""

    def __init__(self, index: Index, table: Prices, key: Callable[[list[Entry]], str]) -> None:
        self._index, self._table, self._key = index, table, key
        self.entries = {(entry.root, entry.path): entry for entry in index.entries()}
        self._last_id = max((entry.id for entry in self.entries.values()), default=0)
        self.skipped: list[str] = []

    def run(self, config_dirs: list[str], progress: Progress) -> None:
        changes = [change for folder in config_dirs for change in self._changes(folder)]
        # The largest first, so that no core is left alone with one at the end.
        changes.sort(key=lambda change: change.tasks[0].start - change.tasks[-1].end)
        tasks = [task for change in changes for task in change.tasks]
        total, done, saved = sum(task.end - task.start for task in tasks), 0, time.monotonic()
        with workers.results(tasks, total, self._table) as results:
            for change in changes:
                self._store(change, [next(results) for _ in change.tasks])
                done += change.tasks[-1].end - change.tasks[0].start
                progress(done, total)
                if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                    self._index.checkpoint()
                    saved = time.monotonic()

    def _changes(self, config_dir: str) -> Iterator[Change]:
        root, top = self._index.root_key(config_dir), os.path.join(config_dir, "projects")
        found = {
            storable(path[len(top) + 1 :].replace(os.sep, "/")): (path, status)
            for path, status in self._transcripts(top, {os.path.realpath(top)})
        }
        gone = {
            e.in_project: e for e in self.entries.values() if e.root == root and e.path not in found
        }
        for name, (path, status) in found.items():
            stamp = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
            try:
                entry = self.entries.get((root, name)) or self._new(root, name, path, gone)
                if entry.stamp != stamp or entry.path != name:
                    yield Change(entry, name, stamp, _tasks(path, entry, status))
            except OSError as error:
                self.skipped.append(f"{path}: {error.strerror}")

    def _new(self, root: str, name: str, path: str, gone: dict[str, Entry]) -> Entry:
        """An entry for a new file, or its old one if it has moved here from another project."""
        new = Entry(self._last_id + 1, root, name, family=self._last_id + 1)
        old = gone.get(new.in_project)
        if old and workers.checksum_of(path, old.offset) == old.checksum:
            return gone.pop(new.in_project)
        self._last_id += 1
        return new

    def _transcripts(self, folder: str, seen: set[str]) -> Iterator[tuple[str, os.stat_result]]:
        try:
            found = list(os.scandir(folder))
        except FileNotFoundError:
            return
        except OSError as error:
            self.skipped.append(f"{folder}: {error.strerror}")
            return
        for item in found:
            try:
                if item.is_dir():
                    # Links are followed, each target once.
                    if (real := os.path.realpath(item.path)) not in seen:
                        seen.add(real)
                        yield from self._transcripts(item.path, seen)
                elif item.name.endswith(".jsonl") and item.name != "journal.jsonl":
                    if not stat.S_ISREG((status := item.stat()).st_mode):
                        raise OSError(22, "Not a regular file")
                    yield item.path, status
            except OSError as error:
                self.skipped.append(f"{item.path}: {error.strerror}")

    def _store(self, change: Change, outcomes: list[Result | str]) -> None:
        results = [outcome for outcome in outcomes if isinstance(outcome, Result)]
        if len(results) < len(outcomes):
            self.skipped.append(next(outcome for outcome in outcomes if isinstance(outcome, str)))
            return
        entry, last, appended = change.entry, results[-1], change.tasks[0].start > 0
        encoded, fingerprints = last.rows, last.fingerprints
        if entry.revision or len(results) > 1:
            merged = self._merge(entry, results, appended)
            encoded, fingerprints = rows.encode(merged), rows.fingerprints(merged)
        entry.unreadable = entry.unreadable * appended + sum(r.unreadable for r in results)
        entry.session = results[0].session
        entry.stamp, entry.offset, entry.checksum = change.stamp, last.end, last.checksum
        entry.carry, entry.unfinished = last.carry, last.unfinished
        entry.revision, entry.linked = entry.revision + 1, 0
        self.entries.pop((entry.root, entry.path), None)
        entry.path = change.name
        self.entries[entry.root, entry.path] = entry
        self._index.store(entry, encoded, fingerprints)
        if last.summary:  # right unless the transcript turns out to have a family
            self._index.store_summary(entry, self._key([entry]), last.summary)

    def _merge(self, entry: Entry, results: list[Result], appended: bool) -> list[Row]:
        earlier = self._index.rows(entry)
        merged = {row.id: row for row in earlier} if appended else {}
        for result in results:
            for row in rows.decode(result.rows):
                rows.add(merged, row)
        if gone := [row for row in earlier if row.id not in merged]:
            self._index.set_aside(entry, gone)
        return list(merged.values())


def _tasks(path: str, entry: Entry, status: os.stat_result) -> list[Task]:
    size, start, carry = status.st_size, 0, b"{}"
    if entry.stamp:
        inode, earlier_size = map(int, entry.stamp.split(":")[:2])
        grown = inode == status.st_ino and earlier_size < size
        if grown and workers.checksum_of(path, entry.offset) == entry.checksum:
            start, carry = entry.offset, entry.carry
    cuts = [start, *_cuts(path, start, size), size]
    tasks = [Task(path, low, high, side=entry.is_subagent) for low, high in zip(cuts, cuts[1:])]
    tasks[0].carry, tasks[0].whole = carry, start == 0 and len(tasks) == 1
    return tasks


def _cuts(path: str, start: int, size: int) -> Iterator[int]:
    """Places to split a large file: just after a reply, where a scan carries nothing over."""
    for target in range(start + workers.PIECE, size - workers.PIECE // 2, workers.PIECE):
        with Transcript(path) as file:
            for offset, record in file.backwards(
                file.line_at(target)[0], target - workers.PIECE // 8
            ):
                if records.main_request(record):
                    yield file.line_at(offset)[1]
                    break
