"""The part of the report that follows single conversations. Requests count from 1."""

from __future__ import annotations

from typing import Optional

from msgspec import Struct

from ctxcore.audit.names import Conversation, Diagnosis, Own


class Point(Struct):
    request: int
    time: float
    context: int
    usd: float


class Mark(Struct):
    """Something that happened at a request, or just before it."""

    request: int


class Pause(Mark):
    seconds: float


class Rebuild(Mark):
    cause: Own
    diagnosis: Optional[Diagnosis]
    tokens: int
    extra_usd: float


class Compaction(Mark):
    context_before: int


class MarkCounts(Struct):
    """How many there were. A timeline may hold only the largest."""

    pauses: int
    rebuilds: int
    compactions: int

    @property
    def total(self) -> int:
        return self.pauses + self.rebuilds + self.compactions


class Timeline(Struct):
    conversation: Conversation
    requests: int
    points: list[Point]
    counts: MarkCounts
    pauses: list[Pause]
    rebuilds: list[Rebuild]
    compactions: list[Compaction]

    @property
    def marks(self) -> list[Mark]:
        return [*self.pauses, *self.rebuilds, *self.compactions]
