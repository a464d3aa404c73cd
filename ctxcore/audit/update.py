"""Brings the index up to date, reading only new bytes, on every core."""

from __future__ import annotations

import gc
import os
import signal
import stat
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Optional

import msgspec

from ctxcore import records
from ctxcore.audit import rows, scan, summary
from ctxcore.audit.index import Entry, Index, storable
from ctxcore.audit.rows import Row, Thread
from ctxcore.prices import Prices
from ctxcore.transcript import Transcript

Progress = Callable[[int, int], None]

PIECE = 32 << 20
BATCH = 8 << 20
_MOST_WORKERS = 4
_CHECKED_BYTES = 32 << 10
_CHECKPOINT_SECONDS = 2.0


class Task(msgspec.Struct):
    """A stretch of a transcript to read."""

    path: str
    start: int
    end: int
    carry: bytes = b"{}"
    whole: bool = False
    side: bool = False


class Result(msgspec.Struct):
    """Encoded in the worker, so that the main process only has to store it."""

    rows: bytes
    fingerprints: bytes
    summary: Optional[bytes]
    end: int
    checksum: int
    carry: bytes
    session: str
    unreadable: int
    unfinished: bool


class Change(msgspec.Struct):
    entry: Entry
    stamp: str
    tasks: list[Task]


class Update:
    """`skipped` and `set_aside` are for the report to mention."""

    def __init__(self, index: Index, table: Prices, key: Callable[[list[Entry]], str]) -> None:
        self._index, self._table, self._key = index, table, key
        self.entries = {(entry.root, entry.path): entry for entry in index.entries()}
        self._last_id = max((entry.id for entry in self.entries.values()), default=0)
        self.skipped: list[str] = []
        self.set_aside = 0

    def run(self, config_dirs: list[str], progress: Progress) -> None:
        changes = [change for folder in config_dirs for change in self._changes(folder)]
        # The largest first, so that no core is left alone with one at the end.
        changes.sort(key=lambda change: change.tasks[0].start - change.tasks[-1].end)
        tasks = [task for change in changes for task in change.tasks]
        total, done, saved = sum(task.end - task.start for task in tasks), 0, time.monotonic()
        with _results(tasks, total, self._table) as results:
            for change in changes:
                self._store(change, [next(results) for _ in change.tasks])
                done += change.tasks[-1].end - change.tasks[0].start
                progress(done, total)
                if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                    self._index.checkpoint()
                    saved = time.monotonic()

    def _changes(self, config_dir: str) -> Iterator[Change]:
        root, top = self._index.root_key(config_dir), os.path.join(config_dir, "projects")
        for path, status in self._transcripts(top, {os.path.realpath(top)}):
            name = storable(path[len(top) + 1 :].replace(os.sep, "/"))
            stamp = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
            entry = self.entries.get((root, name))
            if entry is None:
                self._last_id += 1
                entry = Entry(self._last_id, root, name, family=self._last_id)
            if entry.stamp != stamp:
                try:
                    yield Change(entry, stamp, _tasks(path, entry, status))
                except OSError as error:
                    self.skipped.append(f"{path}: {error.strerror}")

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
            self.set_aside += len(gone)
        return list(merged.values())


def _tasks(path: str, entry: Entry, status: os.stat_result) -> list[Task]:
    size, start, carry = status.st_size, 0, b"{}"
    if entry.stamp:
        inode, earlier_size = map(int, entry.stamp.split(":")[:2])
        grown = inode == status.st_ino and earlier_size < size
        if grown and _checksum(path, entry.offset) == entry.checksum:
            start, carry = entry.offset, entry.carry
    cuts = [start, *_cuts(path, start, size), size]
    tasks = [Task(path, low, high, side=entry.is_subagent) for low, high in zip(cuts, cuts[1:])]
    tasks[0].carry, tasks[0].whole = carry, start == 0 and len(tasks) == 1
    return tasks


def _cuts(path: str, start: int, size: int) -> Iterator[int]:
    """Places to split a large file: just after a reply, where a scan carries nothing over."""
    for target in range(start + PIECE, size - PIECE // 2, PIECE):
        with Transcript(path) as file:
            for offset, record in file.backwards(file.line_at(target)[0], target - PIECE // 8):
                if records.main_request(record):
                    yield file.line_at(offset)[1]
                    break


def _checksum(path: str, end: int) -> int:
    """Of both ends of what was read, to tell a rewritten file from a grown one."""
    with Transcript(path) as file:
        return zlib.crc32(
            file.read(0, min(end, _CHECKED_BYTES)) + file.read(end - _CHECKED_BYTES, end)
        )


def _work(table: Prices, batch: list[Task]) -> list[Result | str]:
    return [_read(task, table) for task in batch]


def _read(task: Task, table: Prices) -> Result | str:
    try:
        piece = scan.scan(task.path, task.start, task.end, task.carry)
        checksum = _checksum(task.path, piece.end)
    except OSError as error:
        return f"{task.path}: {error.strerror}"
    if task.side:
        for row in piece.rows:
            row.side = True
    encoded, ids = rows.encode(piece.rows), rows.fingerprints(piece.rows)
    summed = summary.encode(summary.summarise(Thread(0, piece.rows), table)) if task.whole else None
    return Result(
        encoded,
        ids,
        summed,
        piece.end,
        checksum,
        piece.carry,
        piece.session,
        piece.unreadable,
        piece.unfinished,
    )


@contextmanager
def _results(tasks: list[Task], size: int, table: Prices) -> Iterator[Iterator[Result | str]]:
    """In the order of the tasks."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    if size < PIECE or cores == 1:
        yield (_read(task, table) for task in tasks)
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(min(cores, _MOST_WORKERS), initializer=_start_worker)
    try:
        yield (
            result for batch in pool.map(partial(_work, table), _batches(tasks)) for result in batch
        )
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(tasks: list[Task]) -> Iterator[list[Task]]:
    batch, size = [], 0
    for task in tasks:
        batch.append(task)
        size += task.end - task.start
        if size >= BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _start_worker() -> None:
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    """Otherwise the workers of a killed run would wait for work forever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
