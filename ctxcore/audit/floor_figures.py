"""The report of `floor`, which the page shows too. The field names are documented keys."""

from __future__ import annotations

from typing import Optional

from msgspec import Struct, field

from ctxcore.audit.names import Model, Name, Own, Project, Version
from ctxcore.audit.period_figures import Period


class Sample(Struct):
    time: float
    tokens: int


class Level(Struct):
    """The floor between two steps."""

    start: float = field(name="from")
    end: float = field(name="to")
    tokens: int


class FirstRequest(Struct):
    """Of the chat that stands for a level."""

    day: Own
    measured_tokens: int
    model: Model
    version: Version
    transcript_found: bool
    unrecorded: list[Own]  # the kinds of part that its client did not write down


class Change(Struct):
    kind: Own
    name: Optional[Name]
    change: Own
    tokens: int


class Step(Struct):
    day: Own
    time: float
    tokens: int
    before: FirstRequest
    after: FirstRequest
    changes: list[Change]
    unattributed_tokens: int


class Item(Struct):
    name: Name
    tokens: int


class Part(Struct):
    kind: Own
    tokens: int
    items: list[Item]


class Split(FirstRequest):
    """A measured total, as estimated parts and a remainder that is never negative."""

    parts: list[Part]
    scaled_down: bool
    unattributed_tokens: int


class ProjectHistory(Struct):
    project: Project
    smaller_floor_saving_usd: float
    floor: int
    chats: int
    samples: list[Sample]
    levels: list[Level]
    steps: list[Step]
    steps_left_out: int
    current: Split


class FloorHistory(Struct):
    projects: list[ProjectHistory]
    projects_left_out: int


class FloorReport(Struct):
    period: Period
    smaller_floor_tokens: int
    smaller_floor_saving_usd: float
    main_usd: float
    projects: list[ProjectHistory]
    notes: list[Name]
