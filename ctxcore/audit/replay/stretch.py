"""Requests that follow each other with nothing in between, and what came before the first."""

from __future__ import annotations

from enum import Enum

import msgspec

from ctxcore import ttl
from ctxcore.audit.replay.tariffs import Tariff
from ctxcore.live import autocompact
from ctxcore.prices import Rates

# The local day and the directory, by which the audit adds requests up.
DayKey = tuple[str, str]
NOT_COUNTED: DayKey = ("", "")  # for requests that belong to another chat or period


class Compaction(Enum):
    """Why the real chat was compacted."""

    MANUAL = "manual"
    IDLE = "idle"
    AT_SETTING = "at the threshold now in effect"
    # A 200k model, a project's own setting or an earlier one: no lever of ours lifts it.
    AT_OTHER_LIMIT = "at another limit"


class Stretch(msgspec.Struct, gc=False, kw_only=True):
    """Each request after the first reads all that the one before it held, at the same prices."""

    start: int
    stop: int
    day: DayKey
    model: str
    tariff: Tariff
    rates: Rates
    uses_cache: bool
    ttl: int  # 0 where Anthropic's cache is not in use
    write_5m: int
    write_1h: int

    # The first request
    context: int
    read: int
    typed: bool  # it follows a prompt of the user's
    uneventful: bool = False  # only a short pause, or a change of day or price, came before it
    lost_cache: bool = True  # it did not find all that had been cached

    # The request before it
    context_before: int = 0
    pause: float = 0.0
    left_idle: bool = False  # between two turns, for as long as the client waits to compact
    compaction: Compaction | None = None
    was_closed: bool = False  # there is a sign that the client was not open during the pause

    # The request whose cache it could read: the last one on the same model
    cached_at: int = 0
    cached_before: int = 0
    cache_age: float = 0.0
    ttl_before: int = 0
    lapsed: bool = False  # the TTL had passed, and the cache was gone
    only_lapsed: bool = False  # with a longer TTL it would have been there

    @property
    def compacts_on_return(self) -> bool:
        """A full chat is compacted as the next request is due, when its cache may be cold."""
        return self.compaction in (Compaction.AT_SETTING, Compaction.AT_OTHER_LIMIT)

    def carrying(self, rates: Rates) -> float:
        """What a token of old context costs in each request."""
        return rates.read if self.uses_cache else rates.plain

    def idles_long(self, context: int, lifetime: int) -> bool:
        """Whether an open client compacts a chat of this size during the pause."""
        return self.left_idle and lifetime == ttl.ONE_HOUR and context >= autocompact.IDLE_FROM

    def usd_of_other_ttl(self, lifetime: int) -> float:
        """What the same writes cost more, or less, under a TTL."""
        if not self.ttl:
            return 0.0
        tokens = self.write_5m if lifetime == ttl.ONE_HOUR else -self.write_1h
        return tokens * (self.rates.write_1h - self.rates.write_5m)
