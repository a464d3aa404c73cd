"""Whether the history can be read. Importing this needs msgspec, which `doctor` does not."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec

from ctxcore.index import database, store
from ctxcore.setup.checks.finding import Finding, failure

# What a reader is told while a run has the file, and after one was killed in mid-change.
_IN_USE = ("database is locked", "readonly database")


def fault(state_dir: str) -> Finding | None:
    """Creates nothing, changes nothing, and does not wait for a run to end."""
    path = Path(state_dir, database.NAME)
    if not os.path.exists(path):
        return None
    try:
        with closing(database.connect(str(path), "mode=ro")) as sql:
            version = _checked_format(sql, state_dir)
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        if any(sign in str(error) for sign in _IN_USE):
            return None
        return failure(f"{path} cannot be read ({error}), so no history is kept", database.RESTORE)
    if version > store.FORMAT:
        return failure(f"{path} has format {version}, so no history is kept", "upgrade ctxcore")
    return None


def _checked_format(sql: sqlite3.Connection, state_dir: str) -> int:
    sql.execute("BEGIN")  # the first read then keeps writers out, so the others never wait
    tables = sql.execute("SELECT name FROM sqlite_master").fetchall()
    if sql.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("it is damaged")
    index = store.Index(sql, state_dir, lasting=False, on_wait=lambda: None)
    version = index.format()
    if version < 1 and tables:
        raise sqlite3.DatabaseError("it is another program's database")
    if version == store.FORMAT:
        index.entries()
    return version
