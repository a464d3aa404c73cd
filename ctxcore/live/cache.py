"""Whether a request finds the conversation in the prompt cache, and if not, why."""

from __future__ import annotations

from ctxcore import models, ttl
from ctxcore.claude import records
from ctxcore.fields import Fields
from ctxcore.live import facts as fact_sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from ctxcore.claude.events import Since
    from ctxcore.claude.requests import Request
    from ctxcore.live.facts import Facts

    class Cached(Protocol):
        """A request, or the ledger's row of one."""

        read: int
        write: int


WARM = "warm"
COLD = "cold"
OFF = "off"
UNKNOWN = "unknown"

# Why a cache is cold, or why a request missed it.
EXPIRED = "expired"
COMPACTED = "compaction"
MODEL = "model"
UPGRADE = "upgrade"
EFFORT = "effort"
THINKING = "thinking"
RESTART = "restart"
FAST = "fast"  # told only afterwards: just the first fast request of a chat misses
DIAGNOSIS = "diagnosis"  # only the API's own explanation is known

LARGE_REBUILD = 50_000
# Earlier clients build a new system prompt, with a new git status, when they resume.
_KEEPS_SYSTEM_PROMPT = (2, 1, 267)
_CLOCK_SLACK = 60


class Cache(Fields):
    state: str = UNKNOWN
    cause: str | None = None  # set if it is cold
    ttl: int | None = None
    age: float | None = None  # from the start of the last request, as the API counts
    expires_at: float | None = None
    # After a switch back to a model, how much of the context its cache holds.
    holds: int | None = None

    @property
    def seconds_left(self) -> float | None:
        """Negative once expired."""
        if not self.ttl or self.age is None:
            return None
        return self.ttl - self.age

    @property
    def just_expired(self) -> bool:
        """Past its TTL by so little that it may well still be there."""
        left = self.seconds_left
        return left is not None and -ttl.GRACE < left <= 0


def forecast(facts: Facts, now: float) -> Cache:
    """The cache that the next request will meet. Each model has one of its own."""
    cache = _cache_of(facts, now)
    if facts.earlier.context and not facts.compacted:
        own = _cache_of(facts.updated(fact_sources.cache_written_by(facts.earlier)), now)
        if own.state != COLD:
            own.holds = facts.earlier.read + facts.earlier.write
            return own
    return cache


def rebuilt_tokens(before: Cached, after: Cached) -> int:
    """What one request had cached, and a later one wrote again."""
    return max(0, min(after.write, before.read + before.write - after.read))


def cause_of_miss(before: Request, since: Since, after: Request, diagnosis: str = "") -> str:
    """Why `after` did not find what `before` had cached, by the rules of the forecast."""
    facts = fact_sources.of_request(before, since)
    facts.model = after.model
    facts.version = after.version
    facts.effort = after.effort
    facts.thinking = after.thinking
    facts.cached_thinking = before.thinking
    if models.is_claude(before.model):
        # Clients that record no TTL had only this one.
        facts.ttl = facts.ttl or ttl.FIVE_MINUTES
    cache = _cache_of(facts, after.started)
    # The benefit of the doubt is over: this request did miss.
    cause = cache.cause or (EXPIRED if cache.just_expired else UNKNOWN)
    if cause in (COMPACTED, EXPIRED, MODEL, UPGRADE, THINKING):
        return cause
    if after.fast and not before.fast:
        return FAST
    # "unavailable" mostly comes with hits.
    return DIAGNOSIS if diagnosis not in ("", "unavailable") else cause


def _cache_of(facts: Facts, now: float) -> Cache:
    cache = Cache(ttl=facts.ttl or None)
    # A request from the future means that the clock was set back.
    if 0 < facts.started < now + _CLOCK_SLACK:
        cache.age = max(0.0, now - facts.started)
    cache.cause = _why_cold(facts, cache)
    cache.state = COLD if cache.cause else _state_if_not_cold(facts, cache)
    if facts.started and facts.ttl and cache.state != OFF:
        cache.expires_at = facts.started + facts.ttl
    return cache


def _rules_are_known(facts: Facts) -> bool:
    """Another vendor's cache follows rules of its own, unless its replies name a TTL."""
    return models.is_claude(facts.cached_model or facts.model) or facts.ttl > 0


def _why_cold(facts: Facts, cache: Cache) -> str | None:
    if facts.compacted:
        return COMPACTED
    if not facts.context or facts.unmetered or facts.model_unsure:
        return None
    switched = _differ(facts.model, facts.cached_model)
    switched = switched and not models.same(facts.model, facts.cached_model)
    if not _rules_are_known(facts):
        return MODEL if switched else None
    if facts.uncached:
        return None
    if _has_expired(facts, cache):
        return EXPIRED
    return MODEL if switched else _what_else_changed(facts)


def _has_expired(facts: Facts, cache: Cache) -> bool:
    if cache.just_expired:
        return False
    longest = cache.ttl or ttl.ONE_HOUR
    return facts.expired or (cache.age or 0) >= longest + ttl.GRACE


def _what_else_changed(facts: Facts) -> str | None:
    if _differ(facts.version, facts.cached_version):
        return UPGRADE
    if _differ(facts.effort, facts.cached_effort):
        return EFFORT
    if _differ(facts.thinking, facts.cached_thinking):
        return THINKING
    if facts.restarted and () < records.version_tuple(facts.version) < _KEEPS_SYSTEM_PROMPT:
        return RESTART
    return None


def _state_if_not_cold(facts: Facts, cache: Cache) -> str:
    if not facts.context or facts.unmetered or facts.model_unsure:
        return UNKNOWN
    if facts.uncached:
        # Another vendor may cache without reporting that it wrote.
        return OFF if _rules_are_known(facts) else UNKNOWN
    # Only a conversation's first fast request misses, and this may not be the first.
    if facts.fast and facts.cached_at_normal_speed:
        return UNKNOWN
    if cache.age is not None and cache.age < (cache.ttl or ttl.FIVE_MINUTES):
        return WARM
    return UNKNOWN


def _differ(now: str, then: str) -> bool:
    return bool(now and then) and now != then
