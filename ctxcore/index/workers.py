"""Reads stretches of transcripts, on every core when there is enough to read."""

from __future__ import annotations

import gc
import os
import signal
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Optional

import msgspec

from ctxcore.audit import summary
from ctxcore.claude.transcript import Transcript
from ctxcore.index import rows, scan
from ctxcore.index.rows import Thread
from ctxcore.prices import Prices

PIECE = 32 << 20
BATCH = 8 << 20
_MOST_WORKERS = 4
_CHECKED_BYTES = 32 << 10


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


def checksum_of(path: str, end: int) -> int:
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
        checksum = checksum_of(task.path, piece.end)
    except OSError as error:
        return f"{task.path}: {error.strerror}"
    if task.side:
        for row in piece.rows:
            row.side = True
    encoded, ids = rows.encode(piece.rows), rows.fingerprints(piece.rows)
    summed = summary.encode(summary.summarise(Thread(piece.rows), table)) if task.whole else None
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
def results(tasks: list[Task], size: int, table: Prices) -> Iterator[Iterator[Result | str]]:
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
