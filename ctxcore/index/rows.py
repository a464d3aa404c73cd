"""The request as the ledger keeps it."""

from __future__ import annotations

from operator import attrgetter
from typing import Any, NamedTuple, Optional

import msgspec

from ctxcore import models
from ctxcore.claude import billing, requests
from ctxcore.claude.events import Since
from ctxcore.jsonio import Object, text


class Pass(NamedTuple):
    """One billed part of a request. An advisor or a fallback model adds a part of its own."""

    model: str
    plain: int
    write: int
    write_1h: int
    read: int
    output: int
    free: bool = False


class Row(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """Stored as an array in this order, so a new field goes at the end, with a default.

    The fields that `requests.Request` also has mean the same here, except for `ended`.
    """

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
    ended: float  # the time of the reply's first line, which later lines do not move
    started: float = 0.0
    side: bool = False  # a subagent's
    copied: bool = False  # marked as a copy from another conversation
    prompt: Optional[dict[str, Any]] = None  # the `Since` up to a typed prompt, if one came before
    summary: Optional[int] = None  # set if a compaction came before
    trimmed: bool = False  # old tool results were cleared before it
    diagnosis: str = ""  # the API's reason for a cache miss
    searches: int = 0
    passes: Optional[list[Pass]] = None  # set unless it was one pass, billed as usual
    line: str = ""  # the uuid of the reply's first line; empty in a row from format 1
    directory: str = ""  # where the client was started
    purpose: str = ""  # set for a side request, such as "compact"
    automatic: bool = False  # the client itself began the compaction before it
    foreign: bool = False  # counted in another transcript; worked out at each reading
    thinking: str = ""

    @property
    def context(self) -> int:
        return self.plain + self.write + self.read

    @property
    def cached(self) -> int:
        return self.write + self.read

    @property
    def is_copy(self) -> bool:
        return self.copied or self.foreign

    @property
    def in_chat(self) -> bool:
        """Whether it shows the context of the main conversation."""
        return not self.side and not self.purpose and self.context > 0

    def since(self) -> Since:
        return Since(**(self.prompt or {}))

    def as_request(self) -> requests.Request:
        return requests.Request(**dict(zip(_SHARED_WITH_REQUEST, _shared_values(self))))

    def billed(self) -> list[Pass]:
        if self.passes:
            return self.passes
        return [Pass(self.model, self.plain, self.write, self.write_1h, self.read, self.output)]

    def take_usage(self, other: Row) -> None:
        """Replace the counts, and whatever else decides their price."""
        self.plain = other.plain
        self.write = other.write
        self.write_1h = other.write_1h
        self.read = other.read
        self.output = other.output
        self.passes = other.passes
        self.ttl = other.ttl or self.ttl
        self.add_details(other)

    def add_details(self, other: Row) -> None:
        """These are on some of a reply's lines only."""
        self.searches = max(self.searches, other.searches)
        self.fast = self.fast or other.fast
        self.us_only = self.us_only or other.us_only
        self.diagnosis = self.diagnosis or other.diagnosis

    def continue_with(self, later: Row) -> None:
        """Take in a later line of the same reply."""
        output = max(self.output, later.output)
        if requests.states_input(later.plain, later.cached, self.plain):
            passes = later.passes or self.passes
            self.take_usage(later)
            self.passes = passes
        else:
            self.add_details(later)
        self.output = output


_SHARED_WITH_REQUEST = [name for name in Row.__struct_fields__ if hasattr(requests.Request, name)]
_shared_values = attrgetter(*_SHARED_WITH_REQUEST)

encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(list[Row]).decode


def of(record: Object, request: requests.Request) -> Row:
    """What one line says, without what only the lines before it can tell."""
    return Row(
        id=request.id,
        model=request.model,
        version=request.version,
        effort=request.effort,
        fast=request.fast,
        us_only=request.us_only,
        ttl=request.ttl,
        plain=request.plain,
        write=request.write,
        write_1h=request.write_1h,
        read=request.read,
        output=request.output,
        ended=request.ended,
        side=bool(record.get("isSidechain")),
        diagnosis=requests.diagnosis_of(record),
        searches=billing.web_searches(record),
        passes=_unusual_passes(record),
        line=text(record.get("uuid")) or f"{request.ended}:{request.context}",
    )


def _unusual_passes(record: Object) -> list[Pass] | None:
    passes = [Pass(**vars(one)) for one in billing.passes(record)]
    return passes if len(passes) > 1 or passes[0].free else None


def in_sequence(rows: list[Row]) -> list[bool]:
    """Marks the requests that build on each other.

    Subagents that share the main transcript run side by side, so they make no sequence.
    """
    side = all(row.side for row in rows)
    return [
        row.side is side and not row.purpose and row.plain + row.write + row.read > 0
        for row in rows
    ]


def carry_forward(rows: list[Row]) -> None:
    """Fills in what a request does not say itself.

    One that wrote nothing has the TTL of the last that did, at the same vendor. One without a
    time has its neighbour's.
    """
    if all(row.ttl and row.ended for row in rows):
        return
    is_claude = {model: models.is_claude(model) for model in {row.model for row in rows}}
    ttls: dict[tuple[bool, bool], int] = {}
    when = next((row.ended for row in rows if row.ended), 0.0)
    for row in rows:
        cache = (row.side, is_claude[row.model])
        if row.ttl:
            ttls[cache] = row.ttl
        else:
            row.ttl = ttls.get(cache, 0)
        if row.ended:
            when = row.ended
        else:
            row.ended = when
            row.started = when
