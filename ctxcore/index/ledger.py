"""One run's way through the ledger: migrate, read what is new, find the copies, sum up."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ctxcore.index import families, migration, roots, summaries
from ctxcore.index.discovery import Listing, Skipped
from ctxcore.index.entries import Entry
from ctxcore.index.roots import Folders, Roots
from ctxcore.index.shares import Threads
from ctxcore.index.store import Index
from ctxcore.index.summaries import Summariser
from ctxcore.index.update import Progress, Update

_ANOTHER_FOLDER = "another config folder in this history; --config-dir reads it"


class Ledger(NamedTuple):
    """The part of the ledger that belongs to the chosen config folders."""

    entries: list[Entry]
    threads: Threads
    summaries: Iterator[tuple[Entry, bytes]]  # to be taken before the change ends
    skipped: list[Skipped]


def brought_up_to_date(
    index: Index, folders: Folders, summariser: Summariser, progress: Progress
) -> Ledger:
    """Within `index.changing()`."""
    migration.prepare(index, folders.own[0])
    entries = index.entries()
    listings = {roots.name_of(folder): Listing(folder) for folder in folders.chosen}
    known_roots = Roots(index, entries, folders)
    known_roots.follow_moves(listings)

    update = Update(index, entries, summariser)
    for root, listing in listings.items():
        update.look_at(root, listing)
    update.run(progress)
    families.link(index, entries)

    counted = known_roots.counted(listings)
    chosen = [entry for entry in entries if entry.root in counted]
    chosen.sort(key=lambda entry: (entry.path, entry.root))
    skipped = update.skipped
    if folders.chosen == folders.own:
        skipped += [Skipped(path, _ANOTHER_FOLDER) for path in known_roots.other_own(counted)]
    threads = Threads(index, chosen)
    return Ledger(chosen, threads, summaries.up_to_date(index, chosen, threads, summariser), skipped)
