"""Takes in what the histories in the user's other state folders hold, and changes none of them."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import msgspec

from ctxcore.errors import UserError
from ctxcore.index import copies, database, limits, migration, rows, scan, tasks, update
from ctxcore.index.discovery import Listing, Skipped
from ctxcore.index.entries import Entry, storable
from ctxcore.index.roots import Folders, Roots
from ctxcore.index.rows import Row
from ctxcore.index.store import Index

_UNREADABLE = (OSError, sqlite3.DatabaseError, msgspec.DecodeError, UserError)


class Others:
    """Copies of those that have changed since they were last taken in."""

    def __init__(self, index: Index, folders: Folders, stack: ExitStack) -> None:
        self.skipped: list[Skipped] = []
        self._index = index
        self._folders = folders
        self._copies: list[tuple[Index, str]] = []
        for folder, stamp in _changed(index, folders.other_state):
            try:
                self._copies.append((stack.enter_context(index.copy_of(folder)), stamp))
            except _UNREADABLE:
                self._skip(folder)

    def take_in(self, listings: dict[str, Listing], now: float) -> bool:
        """Within `index.changing()`. Tells whether there was anything to look at."""
        for other, stamp in self._copies:
            self._index.query("SAVEPOINT other")
            try:
                migration.prepare(other, self._folders.own[0])
                Roots(other, other.entries(), self._folders).follow_moves(listings)
                limits.take_in(other, now)
                _merge(self._index, other)
                self._index.store_taken(storable(other.folder), stamp)
            except _UNREADABLE:
                self._index.query("ROLLBACK TO other")
                self._skip(other.folder)
            self._index.query("RELEASE other")
        return bool(self._copies)

    def _skip(self, folder: str) -> None:
        path = storable(os.path.join(folder, database.NAME))
        self.skipped.append(Skipped(path, "an earlier history that cannot be read"))


@contextmanager
def copied(index: Index, folders: Folders) -> Iterator[Others]:
    """Before `index.changing()`, or two runs could each wait for the other's file."""
    with ExitStack() as stack:
        yield Others(index, folders, stack)


def _changed(index: Index, state_folders: list[str]) -> list[tuple[str, str]]:
    stamps = {}
    for folder in state_folders:
        with suppress(OSError):  # it was moved or deleted
            stamps[folder] = tasks.stamp_of(os.stat(os.path.join(folder, database.NAME)))
    taken = index.taken() if stamps else {}
    return [(one, stamp) for one, stamp in stamps.items() if taken.get(storable(one)) != stamp]


def _merge(index: Index, other: Index) -> None:
    _merge_roots(index, other)
    _merge_transcripts(index, other)
    for directory, project in {**other.projects(), **index.projects()}.items():
        index.store_project(directory, project)
    limits.copy(other, index)


def _merge_roots(index: Index, other: Index) -> None:
    known = {root.path: root for root in index.roots()}
    for theirs in other.roots():
        ours = known.get(theirs.path, theirs._replace(holds_ledger=False))
        known[theirs.path] = ours._replace(owner=ours.owner or theirs.owner)
    index.store_roots(list(known.values()))


def _merge_transcripts(index: Index, other: Index) -> None:
    entries = index.entries()
    known = {(entry.root, entry.path): entry for entry in entries}
    last_id = max((entry.id for entry in entries), default=0)
    for theirs in other.entries():
        if ours := known.get((theirs.root, theirs.path)):
            _complete(index, ours, other, theirs)
        else:
            last_id += 1
            entry = msgspec.structs.replace(theirs, id=last_id, family=last_id)
            _store(index, entry, other.rows(theirs), other.carry(theirs))


def _complete(index: Index, ours: Entry, other: Index, theirs: Entry) -> None:
    our_rows = index.rows(ours)
    before = rows.encode(our_rows)
    # Rows of format 1 know less about a request, so they give way.
    earlier, later = sorted([other.rows(theirs), our_rows], key=_is_of_this_format)
    thread = copies.after_rewrite(earlier, later)
    totals = update.distinct_totals(ours.totals + theirs.totals)
    if rows.encode(thread) != before or totals != ours.totals:
        ours.totals = totals
        ours.session = ours.session or theirs.session
        ours.seniority = min(filter(None, [ours.seniority, theirs.seniority]), default=0.0)
        ours.stamp = ""  # the rows no longer end where the reading did, so it starts again
        _store(index, ours, thread, scan.NO_CARRY)


def _is_of_this_format(thread: list[Row]) -> bool:
    return any(row.line for row in thread)


def _store(index: Index, entry: Entry, thread: list[Row], carry: bytes) -> None:
    contents = scan.contents_of(thread)
    entry.revision += 1
    entry.linked = False
    entry.compared = 0
    entry.reused_ids = contents.reused_ids
    entry.directories = contents.directories
    index.store_entry(entry)
    index.store_rows(entry, contents.rows, contents.fingerprints, carry)
