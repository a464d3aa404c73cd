"""The settings and habits under which a chat is replayed."""

from __future__ import annotations

from enum import IntEnum

import msgspec

NEVER = 10**12  # a context that no chat reaches
AS_IT_RAN = 0  # in place of a TTL


class Idle(IntEnum):
    """Whether the client compacts a large chat shortly before its cache expires."""

    OFF = 0
    AS_IT_RAN = 1
    ON = 2


class Policy(msgspec.Struct, frozen=True):
    """The defaults change nothing."""

    # Each model with the context at which the client compacts it. One left out has none.
    compact_at: tuple[tuple[str, int], ...] = ()
    ttl: int = AS_IT_RAN
    idle: Idle = Idle.AS_IT_RAN
    clears_when_cold: bool = False
    floor_cut: int = 0
    pessimistic: bool = False
