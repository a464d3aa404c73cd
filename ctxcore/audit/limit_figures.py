"""The part of the report about a subscription's limits. Every percent in it was measured."""

from __future__ import annotations

from typing import Optional

from msgspec import Struct

from ctxcore.audit.names import Conversation, Diagnosis, Own, Project


class LimitPoint(Struct):
    time: float
    percent: float


class LimitWindow(Struct, kw_only=True):
    """One run of a limit, up to its reset."""

    window: Own  # "5h" or "7d"
    account: int  # from 1, in the order of their first readings
    opened_at: float
    resets_at: float
    readings: int  # that showed a change; on the page, `points` may hold fewer
    points: list[LimitPoint]  # they fall only if the limit was raised, as by a change of plan


class Interval(Struct, kw_only=True):
    """Half an hour, or a day, in which the limit changed or a request was made."""

    start: float
    percent: Optional[float]  # at its end; None before the first reading
    rise: float
    idle_rise: float  # the part of it while nothing ran here
    requests: int
    rebuilds: int
    conversations: list[Conversation]  # the costliest first


class ChatInWindow(Struct, kw_only=True):
    conversation: Conversation
    project: Project
    requests: int
    usd: float
    rise_alone: float  # while no other chat ran here
    rise_shared: float  # while others ran too; it is in their rows as well


class RebuildInWindow(Struct, kw_only=True):
    time: float
    conversation: Conversation
    cause: Own
    diagnosis: Optional[Diagnosis]
    tokens: int
    extra_usd: float
    rise: Optional[float]  # between the readings either side of it, if any was seen


class Overage(Struct):
    """From the first reading of 100%."""

    since: float
    requests: int
    usd: float


class WindowUse(LimitWindow, kw_only=True):
    """`first_percent` and the three rises, less `fall`, add up to `percent`."""

    percent: float
    read_at: float
    first_percent: float
    requests_before_first_reading: int
    working_rise: float  # while chats ran here
    idle_rise: float  # while nothing ran here
    return_rise: float  # across pauses that ended in a large rebuild: it may be either
    fall: float
    requests_after_last_reading: int
    overage: Optional[Overage]
    intervals: list[Interval]
    chats: list[ChatInWindow]
    rebuilds: list[RebuildInWindow]


class CurrentLimit(Struct):
    """`audit --window`."""

    window: Own
    accounts: list[WindowUse]  # the one that was read last comes first; none without a reading
    last_ended: Optional[LimitWindow]
