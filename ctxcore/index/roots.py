"""Decides which of the ledger's config folders a run is about, also after folders have moved.

One ledger can hold several: a second account that shares the state folder, or a colleague's
folder that was read with `--config-dir`. A root is such a folder, named by its real path.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from ctxcore.claude import folders as config_folders
from ctxcore.config import Config
from ctxcore.index import whereabouts
from ctxcore.index.discovery import Listing
from ctxcore.index.entries import Entry, storable
from ctxcore.index.store import GUEST, Index, Root


class Folders(NamedTuple):
    chosen: list[str]  # to be read now
    own: list[str]  # those that are read without `--config-dir`; the first holds the settings
    other_state: list[str]  # the state folders that the user has had, but for the one in use


def folders_for(config: Config, chosen: list[str]) -> Folders:
    """With none chosen, all the user's own."""
    own = config_folders.of_user(config)
    return Folders(chosen or own, own, whereabouts.others(config))


def name_of(folder: str) -> str:
    return storable(os.path.realpath(folder))


def holds_ledger(path: str, index: Index) -> bool:
    return Path(path) in Path(name_of(index.folder)).parents


def transcripts_by_root(entries: list[Entry]) -> dict[str, set[str]]:
    paths: dict[str, set[str]] = {}
    for entry in entries:
        paths.setdefault(entry.root, set()).add(entry.path)
    return paths


class Roots:
    def __init__(self, index: Index, entries: list[Entry], folders: Folders) -> None:
        self._index = index
        self._entries = entries
        self._own = [name_of(folder) for folder in folders.own]
        self._known = {root.path: root for root in index.roots()}

    def follow_moves(self, listings: dict[str, Listing]) -> None:
        """Give the entries of a folder that has moved to the folder as it is now."""
        before = sorted(self._known.values())
        holder = next((path for path in self._own if self._holds_ledger(path)), None)
        for root in before:
            if root.holds_ledger and holder and not self._holds_ledger(root.path):
                self._move(root.path, holder)  # the ledger came here with it, or out of it
            elif root.path not in listings and _is_gone(root.path):
                self._move_if_found(root.path, listings)
        if self._own[0] in listings and self._own[0] not in self._known:
            self._inherit(listings[self._own[0]])
        for path, listing in listings.items():
            if listing.files or path in self._own:
                self._known.setdefault(path, Root(path, holds_ledger=False, owner=GUEST))
        after = sorted(
            Root(path, self._holds_ledger(path), self._own[0] if path in self._own else root.owner)
            for path, root in self._known.items()
        )
        self._known = {root.path: root for root in after}
        if after != before:
            self._index.store_roots(after)

    def counted(self, listings: dict[str, Listing]) -> set[str]:
        """The chosen folders and, with the user's own, those that it used to be or to own."""
        counted = set(listings)
        if self._own[0] in listings:
            originals = self._sharing(self._paths_in(self._own[0]), self.other_own(counted))
            owners = {self._own[0], *originals}
            owned = [root.path for root in self._known.values() if root.owner in owners]
            counted.update(originals, filter(_is_gone, owned))
        return counted

    def other_own(self, counted: set[str]) -> list[str]:
        """Folders that were the user's own in some run, and are not among these."""
        roots = self._known.values()
        return [root.path for root in roots if root.owner != GUEST and root.path not in counted]

    def _sharing(self, transcripts: set[str], roots: list[str]) -> list[str]:
        """Those of the roots that have had one of these transcripts."""
        return [root for root in roots if not transcripts.isdisjoint(self._paths_in(root))]

    def _inherit(self, listing: Listing) -> None:
        """The user's folder, if it is new to the ledger, may be one that has vanished.

        Later it cannot be: the two were then in use side by side, as two accounts are.
        """
        others = self.other_own(set(self._own))
        if self._sharing(set(listing.files), others):
            return  # it is a copy of that one
        vanished = [path for path in others if self._known[path].owner == path and _is_gone(path)]
        if vanished:
            self._hand_over(max(vanished, key=self._likeness), self._own[0])

    def _likeness(self, path: str) -> tuple[bool, float]:
        """A folder keeps its name when the home moves. Failing that, the last in use is meant."""
        times = [entry.seniority for entry in self._entries if entry.root == path]
        return Path(path).name == Path(self._own[0]).name, max(times, default=0.0)

    def _hand_over(self, old: str, new: str) -> None:
        for path, root in self._known.items():
            if root.owner == old:
                self._known[path] = root._replace(owner=new)

    def _holds_ledger(self, path: str) -> bool:
        return holds_ledger(path, self._index)

    def _paths_in(self, root: str) -> set[str]:
        return {entry.path for entry in self._entries if entry.root == root}

    def _move_if_found(self, gone: str, listings: dict[str, Listing]) -> None:
        """A folder that is new to the ledger and has the same transcripts is the same folder."""
        paths = self._paths_in(gone)
        for path, listing in listings.items():
            if path not in self._known and not paths.isdisjoint(listing.files):
                self._move(gone, path)
                return

    def _move(self, old: str, new: str) -> None:
        self._known.setdefault(new, self._known.pop(old)._replace(path=new))
        self._hand_over(old, new)
        for entry in self._entries:
            if entry.root == old:
                entry.root = new
                self._index.store_entry(entry)


def _is_gone(path: str) -> bool:
    return not os.path.isdir(os.path.join(path, "projects"))
