"""The SQLite file that keeps requests after their transcripts are gone. See docs/audit.md."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from ctxcore import system
from ctxcore.errors import UserError
from ctxcore.index import rows
from ctxcore.index.rows import Row

NAME = "history.sqlite"
FORMAT = 1
_SCHEMA = (
    """CREATE TABLE transcripts (
        id INTEGER PRIMARY KEY, root TEXT NOT NULL, path TEXT NOT NULL, session TEXT NOT NULL,
        stamp TEXT NOT NULL, offset INTEGER NOT NULL, checksum INTEGER NOT NULL,
        carry BLOB NOT NULL, unreadable INTEGER NOT NULL, unfinished INTEGER NOT NULL,
        revision INTEGER NOT NULL, family INTEGER NOT NULL, linked INTEGER NOT NULL,
        UNIQUE (root, path))""",
    "CREATE TABLE requests (transcript INTEGER PRIMARY KEY, rows BLOB NOT NULL)",
    "CREATE TABLE removed (transcript INTEGER NOT NULL, rows BLOB NOT NULL)",
    "CREATE TABLE fingerprints (transcript INTEGER PRIMARY KEY, ids BLOB NOT NULL)",
    "CREATE TABLE summaries (transcript INTEGER PRIMARY KEY, key TEXT, data BLOB)",
    f"PRAGMA user_version = {FORMAT}",
)


class Entry(msgspec.Struct, gc=False):
    """A row of `transcripts`."""

    id: int
    root: str
    path: str  # below <root>/projects, with forward slashes
    session: str = ""
    stamp: str = ""
    offset: int = 0
    checksum: int = 0
    carry: bytes = b"{}"
    unreadable: int = 0
    unfinished: int = 0
    revision: int = 0
    family: int = 0
    linked: int = 0

    @property
    def project(self) -> str:
        return self.path.partition("/")[0]

    @property
    def in_project(self) -> str:
        return self.path.partition("/")[2]

    @property
    def is_subagent(self) -> bool:
        return self.path.count("/") > 1 or "/agent-" in self.path

    @property
    def conversation(self) -> str:
        """A subagent's is its parent's: the folder it is in, or on old clients its session."""
        name = self.path.split("/")[:2][-1].removesuffix(".jsonl")
        return self.session or name if name.startswith("agent-") else name


class Index:
    def __init__(self, connection: sqlite3.Connection, folder: str, lasting: bool) -> None:
        self.sql, self.folder, self.lasting = connection, folder, lasting

    def root_key(self, config_dir: str) -> str:
        """The config folder that holds the index is named relatively, so that it can move."""
        root, folder = Path(config_dir).resolve(), Path(self.folder).resolve()
        key = os.path.relpath(root, folder) if root in folder.parents else str(root)
        return storable(key.replace("\\", "/"))

    def entries(self) -> list[Entry]:
        return [Entry(*row) for row in self.sql.execute("SELECT * FROM transcripts")]

    def rows(self, entry: Entry) -> list[Row]:
        found = self.sql.execute("SELECT rows FROM requests WHERE transcript = ?", [entry.id])
        return rows.decode((found.fetchone() or [b"[]"])[0])

    def store(self, entry: Entry, encoded_rows: bytes, fingerprints: bytes) -> None:
        places = ", ".join("?" * len(Entry.__struct_fields__))
        self.sql.execute(
            f"REPLACE INTO transcripts VALUES ({places})", msgspec.structs.astuple(entry)
        )
        self.sql.execute("REPLACE INTO requests VALUES (?, ?)", [entry.id, encoded_rows])
        self.sql.execute("REPLACE INTO fingerprints VALUES (?, ?)", [entry.id, fingerprints])

    def set_aside(self, entry: Entry, gone: list[Row]) -> None:
        self.sql.execute("INSERT INTO removed VALUES (?, ?)", [entry.id, rows.encode(gone)])

    def count_set_aside(self, entries: list[Entry]) -> int:
        """Requests that their transcripts once held, and hold no more."""
        gone: dict[int, set[str]] = {}
        for id, data in self.sql.execute("SELECT * FROM removed"):
            gone.setdefault(id, set()).update(row.id for row in rows.decode(data))
        back = {row.id for entry in entries if entry.id in gone for row in self.rows(entry)}
        return len({id for entry in entries for id in gone.get(entry.id, ())} - back)

    def store_summary(self, entry: Entry, key: str, data: bytes) -> None:
        self.sql.execute("REPLACE INTO summaries VALUES (?, ?, ?)", [entry.id, key, data])

    def summaries(self) -> dict[int, tuple[str, bytes]]:
        return {id: (key, data) for id, key, data in self.sql.execute("SELECT * FROM summaries")}

    def checkpoint(self) -> None:
        """What is stored so far survives a kill."""
        self.sql.execute("COMMIT")
        self.sql.execute("BEGIN")

    @contextmanager
    def exclusively(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """One run at a time changes the index; another waits its turn."""
        self.sql.execute("PRAGMA busy_timeout = 500")
        self.sql.execute("PRAGMA page_size = 16384")  # for a new file: its values are large
        while not self._begin():
            on_wait()
        self._prepare()
        self.sql.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the lock between checkpoints
        yield
        self.sql.execute("PRAGMA locking_mode = NORMAL")
        self.sql.execute("COMMIT")
        self.sql.execute("PRAGMA busy_timeout = 600000")

    def _begin(self) -> bool:
        try:
            self.sql.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            return False
        return True

    def _prepare(self) -> None:
        (version,) = self.sql.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise UserError(
                f"{self.folder}/{NAME} has format {version}; upgrade ctxcore to read it"
            )
        if version == 0 and self.sql.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise sqlite3.DatabaseError("it is another program's database")
        if version == 0:
            for statement in _SCHEMA:
                self.sql.execute(statement)


def storable(name: str) -> str:
    """A file name that is not UTF-8 cannot be bound as text."""
    return name.encode(errors="backslashreplace").decode()


@contextmanager
def opened(folder: str) -> Iterator[Index]:
    path = os.path.join(folder, NAME)
    try:
        connection, lasting = _connect(folder, path)
        with closing(connection):
            yield Index(connection, folder, lasting)
    except sqlite3.OperationalError as error:
        raise UserError(f"{path}: {error}; what it held is intact") from None
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise UserError(
            f"{path} cannot be read ({error}) and was left as it is. It holds your history:"
            " restore it from a backup, or move it away to start from the transcripts on disk"
        ) from None


def _connect(folder: str, path: str) -> tuple[sqlite3.Connection, bool]:
    """The index, or where it cannot be written a temporary copy."""
    try:
        system.make_folder(folder)
        if not os.path.isfile(path):
            os.close(system.open_file(path, os.O_RDWR | os.O_CREAT))
        if os.access(path, os.W_OK) and os.access(folder, os.W_OK):
            return sqlite3.connect(path, isolation_level=None), True
    except OSError:
        pass  # reported with the result, as history that is not being kept
    copy = sqlite3.connect("", isolation_level=None)
    if os.path.isfile(path):
        with closing(sqlite3.connect(Path(path).resolve().as_uri() + "?mode=ro", uri=True)) as kept:
            kept.backup(copy)
    return copy, False
