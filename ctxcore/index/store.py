"""The tables of the ledger. docs/history.md describes them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ctxcore.index import rows
from ctxcore.index.database import Database
from ctxcore.index.entries import Entry
from ctxcore.index.rows import Row

FORMAT = 2
SCHEMA = (
    "CREATE TABLE roots (path TEXT PRIMARY KEY, holds_ledger INTEGER, owner TEXT)",
    "CREATE TABLE transcripts (id INTEGER PRIMARY KEY, entry BLOB NOT NULL)",
    "CREATE TABLE requests (transcript INTEGER PRIMARY KEY, carry BLOB, rows BLOB NOT NULL)",
    "CREATE TABLE projects (directory TEXT PRIMARY KEY, project TEXT NOT NULL)",
    """CREATE TABLE limits (
        time REAL, week INTEGER, session TEXT, five_hours REAL, resets_at REAL, seven_days REAL)""",
    """CREATE UNIQUE INDEX each_reading_once
        ON limits (time, week, session, ifnull(five_hours, -1), ifnull(seven_days, -1))""",
    "CREATE TABLE limit_logs (week INTEGER PRIMARY KEY, size INTEGER)",
    "CREATE TABLE other_histories (folder TEXT PRIMARY KEY, stamp TEXT)",
    # The rest is derived from `requests`.
    "CREATE TABLE fingerprints (transcript INTEGER PRIMARY KEY, ids BLOB NOT NULL)",
    "CREATE TABLE shares (transcript INTEGER PRIMARY KEY, key TEXT, data BLOB)",
    "CREATE TABLE summaries (transcript INTEGER PRIMARY KEY, key TEXT, data BLOB)",
    f"PRAGMA user_version = {FORMAT}",
)

_decode_entry = msgspec.json.Decoder(Entry).decode

GUEST = ""  # the owner of a folder that was only ever read with --config-dir


class Root(NamedTuple):
    path: str
    holds_ledger: bool  # the state folder was inside it at the last run
    # The config folder of the user who last had this one among their own, which is mostly itself.
    owner: str


class Index(Database):
    def roots(self) -> list[Root]:
        stored = self.query("SELECT path, holds_ledger, owner FROM roots")
        return [Root(path, bool(holds), owner) for path, holds, owner in stored]

    def store_roots(self, roots: list[Root]) -> None:
        self.query("DELETE FROM roots")
        for root in roots:
            self.query("INSERT INTO roots VALUES (?, ?, ?)", *root)

    def format(self) -> int:
        (version,) = next(self.query("PRAGMA user_version"))
        return int(version)

    def taken(self) -> dict[str, str]:
        """The stamp that the history in each other state folder had when it was taken in."""
        if self.format() != FORMAT:
            return {}
        return dict(self.query("SELECT folder, stamp FROM other_histories"))

    def store_taken(self, folder: str, stamp: str) -> None:
        self.query("REPLACE INTO other_histories VALUES (?, ?)", folder, stamp)

    def entries(self) -> list[Entry]:
        return [_decode_entry(data) for (data,) in self.query("SELECT entry FROM transcripts")]

    def store_entry(self, entry: Entry) -> None:
        self.query("REPLACE INTO transcripts VALUES (?, ?)", entry.id, msgspec.json.encode(entry))

    def rows(self, entry: Entry) -> list[Row]:
        data = self.blob("SELECT rows FROM requests WHERE transcript = ?", entry.id)
        return rows.decode(data) if data else []

    def carry(self, entry: Entry) -> bytes:
        return self.blob("SELECT carry FROM requests WHERE transcript = ?", entry.id) or b""

    def store_rows(self, entry: Entry, data: bytes, fingerprints: bytes, carry: bytes) -> None:
        self.query("REPLACE INTO requests VALUES (?, ?, ?)", entry.id, carry, data)
        self.query("REPLACE INTO fingerprints VALUES (?, ?)", entry.id, fingerprints)

    def fingerprints(self, entry: Entry) -> bytes:
        return self.blob("SELECT ids FROM fingerprints WHERE transcript = ?", entry.id) or b""

    def all_fingerprints(self) -> Iterator[tuple[int, bytes]]:
        return self.query("SELECT transcript, ids FROM fingerprints")

    def share(self, entry: Entry, key: str) -> bytes | None:
        return self.blob("SELECT data FROM shares WHERE transcript = ? AND key = ?", entry.id, key)

    def store_share(self, entry: Entry, key: str, data: bytes) -> None:
        self.query("REPLACE INTO shares VALUES (?, ?, ?)", entry.id, key, data)

    def summary(self, entry: Entry, key: str) -> bytes | None:
        statement = "SELECT data FROM summaries WHERE transcript = ? AND key = ?"
        return self.blob(statement, entry.id, key)

    def store_summary(self, entry: Entry, key: str, data: bytes) -> None:
        self.query("REPLACE INTO summaries VALUES (?, ?, ?)", entry.id, key, data)

    def projects(self) -> dict[str, str]:
        return dict(self.query("SELECT directory, project FROM projects"))

    def store_project(self, directory: str, project: str) -> None:
        self.query("REPLACE INTO projects VALUES (?, ?)", directory, project)
