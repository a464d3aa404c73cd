"""The SQLite file: opening it, and taking turns with other runs."""

from __future__ import annotations

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ctxcore import state_folder, system
from ctxcore.errors import UserError
from ctxcore.index import marker

NAME = "history.sqlite"
RESTORE = "restore it from a backup, or move it away to start from the transcripts on disk"
# SQLite cannot be interrupted while it waits, so it waits briefly and is asked again.
_PATIENCE = 0.25
_BUSY = 5  # SQLite's status while another run has the file

OnWait = Callable[[], None]  # called now and then while another run has the ledger
Opened = TypeVar("Opened", bound="Database")


class Database:
    """`lasting` is false for a temporary copy of a file that cannot be written."""

    def __init__(self, sql: sqlite3.Connection, folder: str, lasting: bool, on_wait: OnWait):
        self.folder = folder
        self.lasting = lasting
        self._sql = sql
        self._on_wait = on_wait

    def query(self, statement: str, *values: object) -> Iterator[Any]:
        while True:
            try:
                return self._sql.execute(statement, values)
            except sqlite3.OperationalError as error:
                if "database is locked" not in str(error):
                    raise
            self._on_wait()
            time.sleep(0.01)

    def blob(self, statement: str, *values: object) -> bytes | None:
        results: list[tuple[bytes]] = list(self.query(statement, *values))
        return results[0][0] if results else None

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One run at a time changes the file. After an error, closing it takes the change back."""
        self.query("PRAGMA page_size = 16384")  # for a new file: its values are large
        self.query("BEGIN EXCLUSIVE")
        self.query("PRAGMA locking_mode = EXCLUSIVE")  # keeps the lock across checkpoints
        yield
        self.query("PRAGMA locking_mode = NORMAL")
        self.query("COMMIT")

    def checkpoint(self) -> None:
        """What is stored so far survives a kill."""
        self.query("COMMIT")
        self.query("BEGIN")

    @contextmanager
    def copy_of(self: Opened, folder: str) -> Iterator[Opened]:
        """A temporary copy of the file in another state folder."""
        with closing(_temporary_copy(os.path.join(folder, NAME), self._on_wait)) as sql:
            yield type(self)(sql, folder, False, self._on_wait)


@contextmanager
def opened(kind: type[Opened], folder: str, on_wait: OnWait) -> Iterator[Opened]:
    path = os.path.join(folder, NAME)
    try:
        with ExitStack() as stack:
            lasting = _can_write(folder, path)
            sql = _connect(stack, path, on_wait) if lasting else _temporary_copy(path, on_wait)
            with closing(sql):
                yield kind(sql, folder, lasting, on_wait)
    except sqlite3.OperationalError as error:
        raise UserError(f"{path}: {error}; what it held is intact") from None
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise UserError(
            f"{path} cannot be read ({error}) and was left as it is. It holds your history:"
            f" {RESTORE}"
        ) from None


def _can_write(folder: str, path: str) -> bool:
    try:
        state_folder.prepare(folder)
        if not os.path.isfile(path):
            os.close(system.open_file(path, os.O_RDWR | os.O_CREAT))  # private, unlike SQLite's
    except OSError:
        return False
    return os.access(path, os.W_OK) and os.access(folder, os.W_OK)


def _connect(stack: ExitStack, path: str, on_wait: OnWait) -> sqlite3.Connection:
    if marker.has_locks(path):
        return sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)
    stack.enter_context(marker.held(os.path.dirname(path), on_wait))
    return sqlite3.connect(_uri(path, "nolock=1"), uri=True, isolation_level=None)


def _temporary_copy(path: str, on_wait: OnWait) -> sqlite3.Connection:
    copy = sqlite3.connect("", isolation_level=None)
    try:
        if os.path.isfile(path):
            _fill(copy, path, on_wait)
    except BaseException:
        copy.close()
        raise
    return copy


def _fill(copy: sqlite3.Connection, path: str, on_wait: OnWait) -> None:
    def on_step(status: int, remaining: int, total: int) -> None:
        if status == _BUSY:
            on_wait()

    def back_up(file: str, options: str) -> None:
        options += "" if marker.has_locks(file) else "&nolock=1"
        with closing(connect(file, options)) as original:
            original.backup(copy, progress=on_step)

    try:
        back_up(path, "mode=ro")
    except sqlite3.OperationalError:
        if not os.path.isfile(path + "-journal"):
            raise
        # A killed run left half a change, and SQLite has to write to take that back.
        with tempfile.TemporaryDirectory() as scratch:
            spare = os.path.join(scratch, NAME)
            for suffix in "", "-journal":
                shutil.copyfile(path + suffix, spare + suffix)
            back_up(spare, "mode=rw")


def connect(path: str, options: str) -> sqlite3.Connection:
    """For reading, beside whatever run has the file."""
    return sqlite3.connect(_uri(path, options), uri=True, timeout=_PATIENCE)


def _uri(path: str, options: str) -> str:
    return f"{Path(path).resolve().as_uri()}?{options}"
