"""Decides which of the ledger's config folders a run is about, also after folders have moved.

One ledger can hold several: a second account that shares the state folder, or a colleague's
folder that was read with `--config-dir`. A root is such a folder, named by its real path.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from ctxcore.index.discovery import Listing
from ctxcore.index.entries import Entry, storable
from ctxcore.index.store import Index, Root


class Folders(NamedTuple):
    chosen: list[str]  # to be read now
    own: list[str]  # those that are read without `--config-dir`; the first holds the settings


def name_of(folder: str) -> str:
    return storable(os.path.realpath(folder))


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
        for path, listing in listings.items():
            if listing.files or path in self._own:
                self._known.setdefault(path, Root(path, holds_ledger=False, is_guest=True))
        after = sorted(
            Root(path, self._holds_ledger(path), root.is_guest and path not in self._own)
            for path, root in self._known.items()
        )
        self._known = {root.path: root for root in after}
        if after != before:
            self._index.store_roots(after)

    def counted(self, listings: dict[str, Listing]) -> set[str]:
        """The chosen folders and, with the user's own, those that it used to be."""
        counted = set(listings)
        if self._own[0] in listings:
            present = {entry.path for entry in self._entries if entry.root == self._own[0]}
            for path in self.other_own(counted):
                if _is_gone(path) or not present.isdisjoint(self._paths_in(path)):
                    counted.add(path)
        return counted

    def other_own(self, counted: set[str]) -> list[str]:
        """Folders that were the user's own in some run, and are not among these."""
        roots = self._known.values()
        return [root.path for root in roots if not root.is_guest and root.path not in counted]

    def _holds_ledger(self, path: str) -> bool:
        return Path(path) in Path(name_of(self._index.folder)).parents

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
        for entry in self._entries:
            if entry.root == old:
                entry.root = new
                self._index.store_entry(entry)


def _is_gone(path: str) -> bool:
    return not os.path.isdir(os.path.join(path, "projects"))
