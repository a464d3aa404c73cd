"""Keeps each transcript's sums beside its rows, so that a repeat run need not read the rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ctxcore.index.entries import Entry
from ctxcore.index.scan import Summarise
from ctxcore.index.shares import Threads
from ctxcore.index.store import Index


class Summariser(NamedTuple):
    """The ledger does not know what a summary holds; the audit passes this in."""

    run: Summarise  # is sent to the workers
    rules: str  # changes whenever `run` might give another result for the same rows

    def key(self, entry: Entry, family_key: str = "") -> str:
        """A stored summary holds while this stays the same."""
        return f"{self.rules}:{entry.revision}:{family_key}"


def up_to_date(
    index: Index, entries: list[Entry], threads: Threads, summariser: Summariser
) -> Iterator[tuple[int, bytes]]:
    for entry in entries:
        key = summariser.key(entry, threads.family_key(entry))
        summary = index.summary(entry, key)
        if summary is None:
            summary = summariser.run(threads.of(entry), entry.totals)
            index.store_summary(entry, key, summary)
        yield entry.id, summary
    threads.store()
