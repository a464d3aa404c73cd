"""One run's way through the ledger: migrate, read what is new, find the copies, sum up."""

from __future__ import annotations

from typing import NamedTuple

from ctxcore.index import limits, migration, other_histories, roots, summaries
from ctxcore.index.discovery import Listing, Skipped
from ctxcore.index.entries import Entry
from ctxcore.index.other_histories import Others
from ctxcore.index.places import Places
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
    places: Places
    summaries: dict[int, bytes]  # by the entry's id
    skipped: list[Skipped]


def add_news(index: Index, folders: Folders, now: float) -> None:
    """All that is needed for no request to be lost."""
    with other_histories.copied(index, folders) as others, index.changing():
        entries, _ = _take_in(index, folders, others, None, now, lambda done, total: None)
        Places(index, entries)


def brought_up_to_date(
    index: Index, folders: Folders, summariser: Summariser, now: float, progress: Progress
) -> Ledger:
    with other_histories.copied(index, folders) as others, index.changing():
        entries, skipped = _take_in(index, folders, others, summariser, now, progress)
        places = Places(index, entries)
        threads = Threads(index, entries)
        sums = dict(summaries.up_to_date(index, entries, threads, summariser))
    return Ledger(entries, threads, places, sums, skipped)


def _take_in(
    index: Index,
    folders: Folders,
    others: Others,
    summariser: Summariser | None,
    now: float,
    progress: Progress,
) -> tuple[list[Entry], list[Skipped]]:
    """Gives the entries of the chosen folders, and what could not be read."""
    migration.prepare(index, folders.own[0])
    entries = index.entries()
    listings = {roots.name_of(folder): Listing(folder) for folder in folders.chosen}
    known_roots = Roots(index, entries, folders)
    known_roots.follow_moves(listings)
    if others.take_in(listings, now):
        entries = index.entries()
        known_roots = Roots(index, entries, folders)

    update = Update(index, entries, summariser)
    for root, listing in listings.items():
        update.look_at(root, listing)
    update.run(progress)
    limits.take_in(index, now)

    counted = known_roots.counted(listings)
    chosen = [entry for entry in entries if entry.root in counted]
    chosen.sort(key=lambda entry: (entry.path, entry.root))
    skipped = others.skipped + update.skipped
    if folders.chosen == folders.own:
        skipped += [Skipped(path, _ANOTHER_FOLDER) for path in known_roots.other_own(counted)]
    return chosen, skipped
