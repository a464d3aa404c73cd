"""Stands in for SQLite's locks on a file system that has none, such as some network homes.

SQLite takes the refusal of a lock for a busy file there, and would wait for ever.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ctxcore import locks, system
from ctxcore.errors import UserError

NAME = "history.held"
LONGEST_WAIT = 60.0
_POLL = 0.1
# No run takes this long, so the holder was killed on another machine or before a restart.
_ABANDONED_AFTER = 6 * 3600


def has_locks(path: str) -> bool:
    """Tries the kind of lock that SQLite uses."""
    if sys.platform != "win32":
        import fcntl

        with open(path, "rb") as file:
            try:
                fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except OSError as error:
                return isinstance(error, (BlockingIOError, PermissionError))  # another run has it
    return True


@contextmanager
def held(folder: str, on_wait: Callable[[], None]) -> Iterator[None]:
    """The marker is a file that names the machine and the process that has the ledger."""
    marker = Path(folder, NAME)
    give_up = time.monotonic() + LONGEST_WAIT
    while not _take(marker):
        on_wait()
        if time.monotonic() > give_up:
            raise UserError(f"another run has the history; if none is running, delete {marker}")
        time.sleep(_POLL)
    try:
        yield
    finally:
        marker.unlink(missing_ok=True)


def _take(marker: Path) -> bool:
    import socket

    machine = socket.gethostname()
    with locks.FolderLock(str(marker.parent)):
        if not _is_free(marker, machine):
            return False
        system.write_file(str(marker), f"{os.getpid()} {machine}".encode())
    return True


def _is_free(marker: Path, machine: str) -> bool:
    try:
        process, _, holder = marker.read_text(errors="replace").partition(" ")
        age = time.time() - marker.stat().st_mtime
    except FileNotFoundError:
        return True
    if age > _ABANDONED_AFTER or not process.isdecimal():
        return True
    return holder == machine and system.has_ended(int(process))
