"""Creates the ledger's tables, or brings those of an earlier format up to date."""

from __future__ import annotations

import os
import sqlite3
from typing import Any

from ctxcore.errors import UserError
from ctxcore.index import copies, database, roots, rows, scan, store
from ctxcore.index.entries import Entry
from ctxcore.index.rows import Row
from ctxcore.index.store import GUEST, Index, Root


def prepare(index: Index, own_folder: str) -> None:
    """Part of the caller's transaction, so a killed migration leaves format 1 as it was."""
    version = index.format()
    if version > store.FORMAT:
        path = os.path.join(index.folder, database.NAME)
        raise UserError(f"{path} has format {version}; upgrade ctxcore to read it")
    if version == 1:
        _from_format_1(index, own_folder)
    elif version != store.FORMAT:
        if list(index.query("SELECT 1 FROM sqlite_master")):
            raise sqlite3.DatabaseError("it is another program's database")
        _create(index)


def _create(index: Index) -> None:
    for statement in store.SCHEMA:
        index.query(statement)


def _from_format_1(index: Index, own_folder: str) -> None:
    """The new entries have no stamp, so each transcript that still exists is read again."""
    for table in "transcripts", "requests":
        index.query(f"ALTER TABLE {table} RENAME TO old_{table}")
    for table in "fingerprints", "summaries":
        index.query(f"DROP TABLE {table}")
    _create(index)
    columns = "id, root, path, session, offset, checksum, unreadable, unfinished"
    entries = [
        Entry(**dict(zip(columns.split(", "), values)))
        for values in index.query(f"SELECT {columns} FROM old_transcripts")
    ]
    _convert_roots(index, entries, own_folder)
    for entry in entries:
        contents = scan.contents_of(_every_row(index, entry))
        entry.revision = 1
        entry.family = entry.id
        entry.seniority = contents.last_time
        index.store_entry(entry)
        index.store_rows(entry, contents.rows, contents.fingerprints, scan.NO_CARRY)
    for table in "old_transcripts", "old_requests", "removed":
        index.query(f"DROP TABLE {table}")


def _every_row(index: Index, entry: Entry) -> list[Row]:
    """Format 1 set aside the requests that vanished from a rewritten transcript."""
    thread: list[Row] = []
    for table in "old_requests", "removed":
        for (data,) in index.query(f"SELECT rows FROM {table} WHERE transcript = ?", entry.id):
            thread = copies.after_rewrite(rows.decode(data), thread)
    for row in thread:
        if row.prompt:
            row.prompt = _converted_since(row.prompt)
    return thread


def _converted_since(since: dict[str, Any]) -> dict[str, Any]:
    if "compacted" not in since:
        return since
    return {**since, "compacted": True, "compacted_at": since["compacted"]}


def _convert_roots(index: Index, entries: list[Entry], own_folder: str) -> None:
    """Format 1 named the config folder around the ledger by a relative path, such as `..`."""
    relative = {entry.root for entry in entries if entry.root.startswith("..")}
    paths = {name: _place_of(name, index, entries, own_folder) for name in relative}
    for entry in entries:
        entry.root = paths.get(entry.root) or os.path.normpath(entry.root)
    owners = _owners(index, entries, set(paths.values()), roots.name_of(own_folder))
    index.store_roots([Root(path, False, owner) for path, owner in owners.items()])


def _owners(index: Index, entries: list[Entry], around: set[str], own: str) -> dict[str, str]:
    """Format 1 did not record which folders were only read with `--config-dir`."""
    transcripts = roots.transcripts_by_root(entries)
    if not (around or own in transcripts or roots.holds_ledger(own, index)):
        # The user's folder has moved, and `Roots` works out which of these it was.
        return {path: path for path in transcripts}
    owners = {}
    for path, names in transcripts.items():
        is_own = path in around or not names.isdisjoint(transcripts.get(own, ()))
        owners[path] = path if is_own else GUEST
    return owners


def _place_of(name: str, index: Index, entries: list[Entry], own_folder: str) -> str:
    """Where the path leads, unless the ledger has been moved away from its config folder."""
    path = roots.name_of(os.path.join(index.folder, name))
    folders = {entry.folder for entry in entries if entry.root == name}
    if any(os.path.isdir(os.path.join(path, "projects", folder)) for folder in folders):
        return path
    return roots.name_of(own_folder)
