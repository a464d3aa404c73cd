"""Gives each request that several transcripts hold to exactly one of them."""

from __future__ import annotations

import zlib
from itertools import compress

import msgspec

from ctxcore.index import copies, families, rows
from ctxcore.index.entries import Entry
from ctxcore.index.rows import Row
from ctxcore.index.store import Index


class Share(msgspec.Struct):
    """How a transcript's rows differ once its family is taken into account."""

    foreign: bytearray  # 1 for each row that is counted elsewhere; rows after its end are not
    fuller: dict[int, Row]  # by position: rows whose copies elsewhere have more of the usage


class Threads:
    """The rows of the chosen transcripts, with each request counted once among them.

    A family is settled only when what it shares has changed, so one more reply in one of a
    thousand forks costs no more than one in any other chat.
    """

    def __init__(self, index: Index, chosen: list[Entry]) -> None:
        self._index = index
        self._families = families.grouped(chosen)
        self._keys = {
            family: _key(members) for family, members in self._families.items() if len(members) > 1
        }
        self._settled: dict[int, Share] = {}

    def family_key(self, entry: Entry) -> str:
        """Changes whenever the entry's share may have; empty if it has no family."""
        return self._keys.get(entry.family, "")

    def of(self, entry: Entry) -> list[Row]:
        thread = self._index.rows(entry)
        if self.family_key(entry):
            share = self._share(entry)
            for position, row in share.fuller.items():
                thread[position].take_usage(row)
            for row in compress(thread, share.foreign):
                row.foreign = True
        rows.carry_forward(thread)
        return thread

    def store(self) -> None:
        """Keep what was settled for later runs."""
        for members in self._families.values():
            for entry in members:
                if entry.id in self._settled:
                    data = msgspec.msgpack.encode(self._settled[entry.id])
                    self._index.store_share(entry, self.family_key(entry), data)

    def _share(self, entry: Entry) -> Share:
        if entry.id not in self._settled:
            if stored := self._index.share(entry, self.family_key(entry)):
                return msgspec.msgpack.decode(stored, type=Share)
            self._settled.update(_settle(self._index, self._families[entry.family]))
        return self._settled[entry.id]


def _key(members: list[Entry]) -> str:
    state = sorted((entry.id, entry.sharing) for entry in members)
    return f"{len(state)}-{zlib.crc32(repr(state).encode()):x}"


class _Claim(msgspec.Struct, gc=False):
    """The row that a request is counted in, so far."""

    share: Share
    position: int
    rank: tuple[bool, bool, bool]


def _rank(row: Row) -> tuple[bool, bool, bool]:
    """The lowest wins: main before subagent, original before copy, then one with a directory."""
    return row.side, row.copied, not row.directory


def _settle(index: Index, members: list[Entry]) -> dict[int, Share]:
    """Where nothing marks a copy, the conversation that the ledger had first is the original.

    Among those that reached the ledger together, that is the one which had ended first.
    """
    reused = {name for entry in members for name in entry.reused_ids}
    register = copies.Register(reused)
    claims: dict[int, _Claim] = {}  # by the identity of the registered row
    shares = {}
    for entry in sorted(members, key=lambda entry: (entry.seniority, entry.path, entry.root)):
        thread = index.rows(entry)
        share = Share(bytearray(len(thread)), {})
        shares[entry.id] = share
        for position, row in enumerate(thread):
            kept = register.find_or_add(row)
            if kept is row:
                claims[id(row)] = _Claim(share, position, _rank(row))
            else:
                _contest(claims[id(kept)], kept, _Claim(share, position, _rank(row)), row)
    return shares


def _contest(claim: _Claim, kept: Row, challenger: _Claim, row: Row) -> None:
    """`kept` gathers the fullest usage, whichever of the two claims wins."""
    if copies.is_fuller(row, kept):
        kept.take_usage(row)
        claim.share.fuller[claim.position] = kept
    if challenger.rank < claim.rank:
        claim.share.foreign[claim.position] = 1
        claim.share = challenger.share
        claim.position = challenger.position
        claim.rank = challenger.rank
        if copies.is_fuller(kept, row):
            claim.share.fuller[claim.position] = kept
    else:
        challenger.share.foreign[challenger.position] = 1
