"""Runs tasks on every core when there is enough to read.

The workers begin with the largest tasks and this process with the smallest, until none is
missing. So it never waits, and whatever a worker does not deliver is still read. Workers are
plain processes with a pipe each: a pool would need semaphores, which some sandboxes refuse.
"""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any, Union

from ctxcore.index import scan
from ctxcore.index.scan import Result, Summarise, Task

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

Outcome = tuple[Task, Union[Result, OSError]]
Share = dict[int, list[Task]]  # batches, by their number
Pipe = Any  # its class differs between systems

WORTH_WORKERS = 32 << 20
# Forking spares each worker the imports. On other systems it is missing or unsafe.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_MOST_WORKERS = 4
_BATCH_BYTES = 8 << 20
_PIPE_BYTES = 1 << 20
_F_SETPIPE_SZ = 1031  # `fcntl` has this name from Python 3.10


def outcomes(tasks: list[Task], summarise: Summarise | None) -> Generator[Outcome, None, None]:
    """One for each task, in any order."""
    missing = dict(enumerate(_batches(tasks)))
    is_much = sum(task.size for task in tasks) >= WORTH_WORKERS
    with _started(_shared_out(missing) if is_much else [], summarise) as pipes:
        while missing:
            for number, results in _arrived(pipes):
                yield from zip(missing.pop(number, []), results)
            if missing:
                _, batch = missing.popitem()
                yield from zip(batch, scan.run(batch, summarise))


def _batches(tasks: list[Task]) -> Iterator[list[Task]]:
    """The largest tasks first."""
    batch = []
    size = 0
    for task in sorted(tasks, key=lambda task: task.size, reverse=True):
        batch.append(task)
        size += task.size
        if size >= _BATCH_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _shared_out(batches: Share) -> list[Share]:
    count = min(_cores() - 1, _MOST_WORKERS, len(batches) - 1)
    numbered = list(batches.items())
    return [dict(numbered[first::count]) for first in range(count)]


@contextmanager
def _started(shares: list[Share], summarise: Summarise | None) -> Iterator[list[Pipe]]:
    workers: dict[Pipe, BaseProcess] = {}
    try:
        with suppress(OSError, ImportError):  # a sandbox or a limit allows no more processes
            for share in shares:
                _start(workers, share, summarise)
        yield list(workers)
    finally:
        for worker in workers.values():
            worker.kill()
        for pipe, worker in workers.items():
            worker.join()
            pipe.close()


def _start(workers: dict[Pipe, BaseProcess], share: Share, summarise: Summarise | None) -> None:
    import multiprocessing

    context: Any = multiprocessing.get_context(START_METHOD)
    receiver, sender = context.Pipe(duplex=False)
    _widen(sender)
    arguments = (share, summarise, sender, [receiver, *workers])
    worker = context.Process(target=_work, args=arguments, daemon=True)
    with sender, _ctrl_c_put_off():
        worker.start()
        workers[receiver] = worker


def _widen(pipe: Pipe) -> None:
    """A worker can then go on while this process is busy with a task of its own."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # over the user's limit
            fcntl.fcntl(pipe.fileno(), _F_SETPIPE_SZ, _PIPE_BYTES)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """A worker that is started now ignores Ctrl-C from its first moment. We get it afterwards."""
    with ExitStack() as afterwards:
        if sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            afterwards.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        afterwards.callback(signal.signal, signal.SIGINT, handler)
        yield


def _arrived(pipes: list[Pipe]) -> Iterator[tuple[int, list[Result | OSError]]]:
    for pipe in pipes.copy():
        try:
            while pipe.poll():
                yield pipe.recv()
        except (EOFError, OSError):  # it has finished, or was killed
            pipes.remove(pipe)


def _work(share: Share, summarise: Summarise | None, sender: Pipe, others: list[Pipe]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # With no other reader left, sending fails once the main process is gone.
    for pipe in others:
        pipe.close()
    # The main process does the remaining tasks again, and reports an error that comes back.
    with suppress(Exception):
        for number, batch in share.items():
            sender.send((number, scan.run(batch, summarise)))
