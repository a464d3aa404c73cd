"""Runs tasks on every core when there is enough to read.

The workers are plain processes with a pipe each. A pool would need semaphores, which some
sandboxes refuse. Whatever a worker does not deliver, for any reason, this process reads itself.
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

Outcome = tuple[int, Union[Result, OSError]]  # with the number of its task
Pipe = Any  # its class differs between systems

WORTH_WORKERS = 32 << 20
# Forking spares each worker the imports. On other systems it is missing or unsafe.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_MOST_WORKERS = 4
# Opening, summing up and storing a transcript takes about as long as reading this much.
_BYTES_PER_TASK = 200_000


def outcomes(tasks: list[Task], summarise: Summarise | None) -> Generator[Outcome, None, None]:
    """One for each task, in any order."""
    missing = dict(enumerate(tasks))
    count = min(_cores(), _MOST_WORKERS, len(tasks))
    if count > 1 and sum(task.end - task.start for task in tasks) >= WORTH_WORKERS:
        for number, outcome in _from_workers(_shared_out(tasks, count), summarise):
            del missing[number]
            yield number, outcome
    for number, task in missing.items():
        yield number, scan.run(task, summarise)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _shared_out(tasks: list[Task], count: int) -> list[dict[int, Task]]:
    """Each task, from the largest down, goes to the worker that has least to read."""
    shares: list[dict[int, Task]] = [{} for _ in range(count)]
    loads = [0] * count
    for number, task in sorted(enumerate(tasks), key=lambda pair: pair[1].start - pair[1].end):
        lightest = loads.index(min(loads))
        shares[lightest][number] = task
        loads[lightest] += task.end - task.start + _BYTES_PER_TASK
    return shares


def _from_workers(shares: list[dict[int, Task]], summarise: Summarise | None) -> Iterator[Outcome]:
    workers: dict[Pipe, BaseProcess] = {}
    try:
        with suppress(OSError, ImportError):  # a sandbox or a limit allows no more processes
            for share in shares:
                _start(workers, share, summarise)
        yield from _received(list(workers))
    finally:
        for worker in workers.values():
            worker.kill()
        for pipe, worker in workers.items():
            worker.join()
            pipe.close()


def _start(
    workers: dict[Pipe, BaseProcess], share: dict[int, Task], summarise: Summarise | None
) -> None:
    import multiprocessing

    context: Any = multiprocessing.get_context(START_METHOD)
    receiver, sender = context.Pipe(duplex=False)
    arguments = (share, summarise, sender, [receiver, *workers])
    worker = context.Process(target=_work, args=arguments, daemon=True)
    with sender, _ctrl_c_put_off():
        worker.start()
        workers[receiver] = worker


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


def _received(pipes: list[Pipe]) -> Iterator[Outcome]:
    while pipes:
        from multiprocessing.connection import wait

        ready: list[Pipe] = wait(pipes)
        for pipe in ready:
            try:
                yield pipe.recv()
            except (EOFError, OSError):  # it has finished, or was killed
                pipes.remove(pipe)


def _work(
    share: dict[int, Task], summarise: Summarise | None, sender: Pipe, others: list[Pipe]
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # With no other reader left, sending fails once the main process is gone.
    for pipe in others:
        pipe.close()
    # The main process does the remaining tasks again, and reports an error that comes back.
    with suppress(Exception):
        for number, task in share.items():
            sender.send((number, scan.run(task, summarise)))
