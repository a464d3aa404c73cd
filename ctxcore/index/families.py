"""Groups the transcripts that may share requests: forks, copies and /btw replays.

Nearly every transcript is alone in its family. Only the others need comparing request by
request, which `shares` does. So two ids with one fingerprint cost a little time, and no more.
"""

from __future__ import annotations

import zlib
from array import array
from itertools import repeat

from ctxcore.index.entries import Entry
from ctxcore.index.store import Index

_32_BITS = "I"
_64_BITS = "Q"
_IN_MEMORY = 200_000


def fingerprints(ids: list[str]) -> bytes:
    """64 bits for each id. With 32, a year of history would have a hundred chance meetings."""
    encoded = list(map(str.encode, ids))
    halves = array(_32_BITS, [0, 0]) * len(ids)
    halves[0::2] = array(_32_BITS, map(zlib.crc32, encoded))
    halves[1::2] = array(_32_BITS, map(zlib.adler32, encoded))
    return halves.tobytes()


class Linker:
    """Looks for each new request in every other transcript, and merges the families that meet."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._meetings: set[tuple[int, int]] = set()  # a changed transcript, and another
        self._added: set[int] = set()
        # Since the last comparison with the ledger:
        self._holders: dict[int, int] = {}  # the transcript of each new fingerprint
        self._whole: set[int] = set()  # transcripts with all their fingerprints in `_holders`

    def add(self, entry: Entry, fingerprints: bytes) -> None:
        """For a changed transcript, once it is stored."""
        every = array(_64_BITS, fingerprints)
        new = every[entry.compared :]
        for other in set(map(self._holders.setdefault, new, repeat(entry.id))) - {entry.id}:
            self._meetings |= {(entry.id, other), (other, entry.id)}
        if not entry.compared:
            self._whole.add(entry.id)
        entry.compared = len(every)
        self._added.add(entry.id)
        if len(self._holders) > _IN_MEMORY:
            self._compare_with_the_ledger()

    def finish(self, entries: list[Entry]) -> None:
        """Also links whatever an interrupted run or a migration has left."""
        for entry in entries:
            if not entry.linked and entry.id not in self._added:
                self.add(entry, self._index.fingerprints(entry))
        self._compare_with_the_ledger()
        family_of = {entry.id: entry.family for entry in entries}
        leaders = _Leaders()
        for one, other in self._meetings:
            leaders.merge(family_of[one], family_of[other])
        met = {one for one, _ in self._meetings}
        for entry in entries:
            family = leaders.of(entry.family)
            if not entry.linked or family != entry.family:
                entry.family = family
                entry.linked = True
                if entry.id in met:
                    entry.sharing += 1
                self._index.store_entry(entry)

    def _compare_with_the_ledger(self) -> None:
        if self._holders:
            for other, data in self._index.all_fingerprints():
                if other not in self._whole:
                    shared = self._holders.keys() & array(_64_BITS, data)
                    holders = {self._holders[one] for one in shared} - {other}
                    self._meetings.update(zip(holders, repeat(other)))
        self._holders = {}
        self._whole = set()


def grouped(entries: list[Entry]) -> dict[int, list[Entry]]:
    families: dict[int, list[Entry]] = {}
    for entry in entries:
        families.setdefault(entry.family, []).append(entry)
    return families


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
