"""What the ledger knows about a transcript, apart from its requests."""

from __future__ import annotations

import os
from operator import add, sub

import msgspec
from msgspec.structs import astuple

from ctxcore.claude import model_calls
from ctxcore.prices import Rates


class Counts(msgspec.Struct, array_like=True, gc=False):
    plain: int = 0
    write: int = 0
    write_1h: int = 0
    read: int = 0
    output: int = 0
    searches: int = 0

    def plus(self, other: Counts) -> Counts:
        return Counts(*map(add, astuple(self), astuple(other)))

    def less(self, other: Counts) -> Counts:
        """No count goes below zero."""
        return Counts(*map(sub, astuple(self), astuple(self.at_most(other))))

    def at_most(self, other: Counts) -> Counts:
        return Counts(*map(min, astuple(self), astuple(other)))

    def usd_at(self, rates: Rates) -> float:
        """Of the tokens; searches are priced apart."""
        return rates.usd(self.plain, self.write, self.write_1h, self.read, self.output)


class ClientTotal(msgspec.Struct, gc=False):
    """One reading of the client's own count; see `claude.cost_state`."""

    counter: float
    time: float  # of the last reply before it
    usage: dict[str, Counts]


class Entry(msgspec.Struct, omit_defaults=True, gc=False):
    id: int
    root: str  # the config folder
    path: str  # below <root>/projects, with forward slashes
    session: str = ""
    directories: list[str] = []  # of its rows, the earliest first
    # How far the file was read, and how to tell that it is still the same file.
    stamp: str = ""
    offset: int = 0
    checksum: int = 0
    unreadable: int = 0  # lines
    unfinished: int = 0  # half-written lines at its end, which are read again
    totals: list[ClientTotal] = []
    revision: int = 0  # goes up whenever its rows are stored
    # What `families` and `shares` need to count a copied request once.
    family: int = 0
    linked: bool = False
    compared: int = 0  # this many rows, from the first, were looked for in other transcripts
    sharing: int = 0  # goes up whenever the requests that it shares may have changed
    seniority: float = 0.0  # the time of its last request when the ledger first saw one
    reused_ids: list[str] = []

    @property
    def file(self) -> str:
        """Where it is, unless the client has deleted it."""
        return os.path.join(self.root, "projects", *self.path.split("/"))

    @property
    def folder(self) -> str:
        return self.path.partition("/")[0]

    @property
    def in_folder(self) -> str:
        return self.path.partition("/")[2]

    @property
    def holds_side_requests(self) -> bool:
        return self.path.endswith("/" + model_calls.FILE_NAME)

    @property
    def is_subagent(self) -> bool:
        """True for every file but a conversation's own."""
        return self.path.count("/") > 1 or "/agent-" in self.path

    @property
    def conversation(self) -> str:
        """A subagent's is its parent's: the folder it is in, or on old clients its session."""
        name = self.path.split("/", 2)[:2][-1].removesuffix(".jsonl")
        if name.startswith("agent-") and self.session:
            return self.session
        return name


def storable(name: str) -> str:
    """A file name that is not UTF-8 cannot be stored as text."""
    return name.encode(errors="backslashreplace").decode()
