"""The request as the index stores it, and how its duplicates become one."""

from __future__ import annotations

import zlib
from array import array
from collections.abc import Iterable
from typing import Any, Optional

import msgspec

from ctxcore.claude.records import Request

# Model, then the five token counts of `records.tokens`.
Pass = tuple[str, int, int, int, int, int]


class Row(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """The fields of `Request`, then the audit's own. Stored by position: only append."""

    id: str
    model: str
    version: str
    effort: str
    fast: bool
    us_only: bool
    ttl: int
    plain: int
    write: int
    write_1h: int
    read: int
    output: int
    ended: float
    started: float = 0.0
    side: bool = False  # a subagent's
    copied: bool = False
    # What had happened since the request before, when a prompt was typed (`records.Since`).
    prompt: Optional[dict[str, Any]] = None
    summary: Optional[int] = None  # set if a compaction came before
    trimmed: bool = False  # old tool results were cleared before it
    diagnosis: str = ""  # the API's reason for a cache miss
    searches: int = 0
    passes: Optional[list[Pass]] = None

    @property
    def context(self) -> int:
        return self.plain + self.write + self.read

    def billed(self) -> list[Pass]:
        return self.passes or [
            (self.model, self.plain, self.write, self.write_1h, self.read, self.output)
        ]

    def as_request(self) -> Request:
        return Request(*msgspec.structs.astuple(self)[:14])

    def absorb(self, other: Row) -> None:
        """Take the largest of each count: early lines of a reply hold a partial output."""
        for name in ("plain", "write", "write_1h", "read", "output", "searches", "ttl"):
            setattr(self, name, max(getattr(self, name), getattr(other, name)))
        self.fast, self.us_only = self.fast or other.fast, self.us_only or other.us_only
        self.diagnosis = self.diagnosis or other.diagnosis
        self.passes = max(self.passes, other.passes, key=_pass_total)


def _pass_total(passes: list[Pass] | None) -> int:
    return sum(sum(one[1:]) for one in passes or [])


encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(list[Row]).decode


def add(rows: dict[str, Row], row: Row) -> None:
    """Add a row of one transcript. A request keeps the times of its first line."""
    kept = rows.setdefault(row.id, row)
    if kept is not row:
        kept.absorb(row)
        kept.side = kept.side and row.side  # /btw replays the main thread


def fingerprints(rows: Iterable[Row]) -> bytes:
    """Eight bytes a request, for finding the transcripts that share some."""
    ids = [row.id.encode() for row in rows]
    halves = array("I", bytes(8 * len(ids)))
    halves[::2], halves[1::2] = array("I", map(zlib.crc32, ids)), array("I", map(zlib.adler32, ids))
    return halves.tobytes()


class Thread(msgspec.Struct):
    """The requests of one transcript. Those in `foreign` are counted in another."""

    rows: list[Row]
    foreign: set[str] = msgspec.field(default_factory=set)


def settle(threads: list[Thread]) -> None:
    """Give each shared request to one thread: main before subagent, original before copy.

    Where nothing marks the copy, the conversation that ended first is taken for the
    original. `threads` must come in a fixed order, which decides a tie.
    """
    owners: dict[str, tuple[Row, Thread]] = {}
    for thread in sorted(threads, key=lambda thread: thread.rows[-1].ended if thread.rows else 0):
        for row in thread.rows:
            kept, owner = owners.setdefault(row.id, (row, thread))
            if kept is row:
                continue
            if (row.side, row.copied) < (kept.side, kept.copied):
                row.absorb(kept)
                owner.foreign.add(row.id)
                owners[row.id] = row, thread
            else:
                kept.absorb(row)
                thread.foreign.add(row.id)
