"""Keeps two processes from changing the same files at once."""

from __future__ import annotations

import sys
import time

from ctxcore import system
from ctxcore.system import os

WAIT = 2.0
_POLL = 0.005
# A holder needs a millisecond or two, so a marker as old as this was left by a killed one.
_ABANDONED_AFTER = 1.0


class Unsupported(OSError):
    """The file system has no locks, as on some network homes."""


def try_lock(descriptor: int) -> bool:
    """Take the file's lock if it is free. It lasts until the file is closed."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except (OSError, ImportError) as error:
        if sys.platform == "win32" and getattr(error, "errno", None) == 0:  # Wine's "busy"
            return False
        raise Unsupported(str(error)) from None
    return True


class FolderLock:
    """Excludes other processes from a folder for a moment. A killed holder frees it."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._marker = ""  # set while a marker stands in for the lock

    def __enter__(self) -> None:
        self._descriptor = system.open_file(self._folder + "/.lock", os.O_RDWR | os.O_CREAT)
        for _ in range(int(WAIT / _POLL)):
            if self._take():
                return
            time.sleep(_POLL)
        os.close(self._descriptor)
        raise BlockingIOError(0, "Locked by another process", self._folder)

    def __exit__(self, *error: object) -> None:
        if self._marker:
            system.remove(self._marker)
        os.close(self._descriptor)

    def _take(self) -> bool:
        try:
            return try_lock(self._descriptor)
        except Unsupported:
            return self._take_marker(self._folder + "/.lock.held")

    def _take_marker(self, marker: str) -> bool:
        """Only one process can create a file, on any file system."""
        try:
            os.close(system.open_file(marker, os.O_WRONLY | os.O_CREAT | os.O_EXCL))
        except FileExistsError:
            if self._age(marker) > _ABANDONED_AFTER:
                system.remove(marker)
            return False
        self._marker = marker
        return True

    def _age(self, marker: str) -> float:
        """By the file server's clock, which may not be ours."""
        try:
            os.utime(self._folder + "/.lock")
            return os.stat(self._folder + "/.lock").st_mtime - os.stat(marker).st_mtime
        except FileNotFoundError:  # just freed
            return 0.0
