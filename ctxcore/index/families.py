"""Groups the transcripts that may share requests: forks, copies and /btw replays.

Nearly every transcript is alone in its family. Only the others need comparing request by
request, which `shares` does. So two ids with one fingerprint cost a little time, and no more.
"""

from __future__ import annotations

import zlib
from array import array
from collections.abc import Iterator
from itertools import repeat

from ctxcore.index.entries import Entry
from ctxcore.index.rows import Row
from ctxcore.index.store import Index

_32_BITS = "I"
_64_BITS = "Q"
_IN_MEMORY = 200_000


def fingerprints(rows: list[Row]) -> bytes:
    """64 bits for each row. With 32, a year of history would have a hundred chance meetings."""
    ids = [row.id.encode() for row in rows]
    halves = array(_32_BITS, [0, 0]) * len(ids)
    halves[0::2] = array(_32_BITS, map(zlib.crc32, ids))
    halves[1::2] = array(_32_BITS, map(zlib.adler32, ids))
    return halves.tobytes()


def link(index: Index, entries: list[Entry]) -> None:
    """Look for each new request in every other transcript, and merge the families that meet."""
    by_id = {entry.id: entry for entry in entries}
    changed = [entry for entry in entries if not entry.linked]
    leaders = _Leaders()
    met = set()
    waiting = changed.copy()
    while waiting:
        for one, other in _meetings(index, waiting):
            leaders.merge(by_id[one].family, by_id[other].family)
            met.add(one)
    for entry in entries:
        family = leaders.of(entry.family)
        if not entry.linked or family != entry.family:
            entry.family = family
            entry.linked = True
            if entry.id in met:
                entry.sharing += 1
            index.store_entry(entry)


def grouped(entries: list[Entry]) -> dict[int, list[Entry]]:
    families: dict[int, list[Entry]] = {}
    for entry in entries:
        families.setdefault(entry.family, []).append(entry)
    return families


def _meetings(index: Index, waiting: list[Entry]) -> Iterator[tuple[int, int]]:
    """Pairs of a changed transcript and another. Takes as many off `waiting` as fit in memory."""
    holders: dict[int, int] = {}
    whole = set()
    while waiting and len(holders) < _IN_MEMORY:
        entry = waiting.pop()
        every = array(_64_BITS, index.fingerprints(entry))
        new = every[entry.compared :].tolist()
        for other in _holders_of(new, holders):
            yield entry.id, other
            yield other, entry.id
        holders.update(zip(new, repeat(entry.id)))
        if not entry.compared:
            whole.add(entry.id)
        entry.compared = len(every)
    for other, data in index.all_fingerprints():
        if other not in whole:
            for holder in _holders_of(array(_64_BITS, data).tolist(), holders) - {other}:
                yield holder, other


def _holders_of(wanted: list[int], holders: dict[int, int]) -> set[int]:
    return {holders[shared] for shared in holders.keys() & wanted}


class _Leaders:
    """The number that each family goes by, after any merges."""

    def __init__(self) -> None:
        self._joined: dict[int, int] = {}

    def of(self, family: int) -> int:
        while family in self._joined:
            family = self._joined[family]
        return family

    def merge(self, one: int, other: int) -> None:
        first, second = sorted([self.of(one), self.of(other)])
        if first != second:
            self._joined[second] = first
        for family in {one, other} - {first}:
            self._joined[family] = first
