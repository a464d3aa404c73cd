"""Groups the transcripts that share requests: forks, copies and /btw replays.

Nearly all are alone in their family. Only the others need comparing request by request.
"""

from __future__ import annotations

from collections.abc import Iterable

from ctxcore.index import rows
from ctxcore.index.rows import Thread
from ctxcore.index.store import Entry, Index

_IDS_IN_MEMORY = 200_000


def link(index: Index, entries: list[Entry]) -> None:
    """Compare each changed transcript with all others, and merge the families that meet."""
    by_id = {entry.id: entry for entry in entries}
    waiting = [entry.id for entry in entries if not entry.linked]
    leaders = {entry.family: entry.family for entry in entries}

    def leader(family: int) -> int:
        while leaders[family] != family:
            leaders[family] = leaders[leaders[family]]
            family = leaders[family]
        return family

    while waiting:
        for one, other in _overlaps(index, waiting):
            leaders[leader(by_id[one].family)] = leader(by_id[other].family)
    changed = [
        entry for entry in entries if not entry.linked or entry.family != leader(entry.family)
    ]
    for entry in changed:
        entry.family, entry.linked = leader(entry.family), 1
    index.sql.executemany(
        "UPDATE transcripts SET family = ?, linked = 1 WHERE id = ?",
        [(entry.family, entry.id) for entry in changed],
    )


def _overlaps(index: Index, waiting: list[int]) -> Iterable[tuple[int, int]]:
    """Takes as many transcripts off `waiting` as fit in memory."""
    holders: dict[int, int] = {}
    batch = set()
    while waiting and len(holders) < _IDS_IN_MEMORY:
        batch.add(id := waiting.pop())
        (data,) = index.sql.execute(
            "SELECT ids FROM fingerprints WHERE transcript = ?", [id]
        ).fetchone()
        yield from _meetings(holders, id, data)
        holders.update(dict.fromkeys(memoryview(data).cast("Q"), id))
    for id, data in index.sql.execute("SELECT * FROM fingerprints"):
        if id not in batch:
            yield from _meetings(holders, id, data)


def _meetings(holders: dict[int, int], id: int, data: bytes) -> set[tuple[int, int]]:
    ids = memoryview(data).cast("Q")
    if holders.keys().isdisjoint(ids):
        return set()
    return {(id, holders[shared]) for shared in ids if shared in holders}


def grouped(entries: list[Entry]) -> list[list[Entry]]:
    families: dict[int, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: (entry.path, entry.root)):
        families.setdefault(entry.family, []).append(entry)
    return list(families.values())


def threads(index: Index, family: list[Entry]) -> list[Thread]:
    """The family's requests, each counted in exactly one of its transcripts."""
    found = [Thread(index.rows(entry)) for entry in family]
    if len(found) > 1:
        rows.settle(found)
    return found
