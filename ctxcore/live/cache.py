"""Whether the next request will find the conversation in the prompt cache."""

from __future__ import annotations

from ctxcore import prices
from ctxcore.claude import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.facts import Facts

WARM, COLD, OFF, UNKNOWN = "warm", "cold", "off", "unknown"
# Why it is cold.
EXPIRED, COMPACTED, MODEL, UPGRADE = "expired", "compaction", "model", "upgrade"
EFFORT, RESTART = "effort", "restart"

_SHORTEST_TTL, _LONGEST_TTL = 300, 3600
# Earlier clients build a new system prompt, with a new git status, when they resume.
_KEEPS_SYSTEM_PROMPT = (2, 1, 267)
_CLOCK_SLACK = 60


class Cache:
    """`age` counts from the start of the last request, as the API does."""

    def __init__(self, facts: Facts, now: float) -> None:
        started = facts.get("started")
        self.ttl = facts.get("ttl") or None
        self.age: float | None = None
        # A request from the future means that the clock was set back.
        if started and started < now + _CLOCK_SLACK:
            self.age = max(0.0, now - started)
        self.expires_at = started + self.ttl if started and self.ttl else None
        self.state, self.cause = self._judge(facts)
        if self.state == OFF:
            self.expires_at = None

    @property
    def seconds_left(self) -> float | None:
        """Negative once expired."""
        return self.ttl - self.age if self.ttl and self.age is not None else None

    def _judge(self, facts: Facts) -> tuple[str, str | None]:
        if facts.get("compacted"):
            return COLD, COMPACTED
        if not facts.get("context"):
            return UNKNOWN, None
        if not facts.get("cached", True):
            return OFF, None
        if self.age is not None and self.age >= (self.ttl or _LONGEST_TTL):
            return COLD, EXPIRED
        if facts.get("expired"):
            return COLD, EXPIRED
        if cause := _what_changed(facts):
            return COLD, cause
        # Only a conversation's first fast request misses, and this may not be the first.
        if facts.get("fast") and not facts.get("cached_fast", True):
            return UNKNOWN, None
        if self.age is not None and self.age < (self.ttl or _SHORTEST_TTL):
            return WARM, None
        return UNKNOWN, None


def _what_changed(facts: Facts) -> str | None:
    model, cached_model = facts.get("model", ""), facts.get("cached_model", "")
    if _differ(model, cached_model) and prices.canonical(model) != prices.canonical(cached_model):
        return MODEL
    if _differ(facts.get("version"), facts.get("cached_version")):
        return UPGRADE
    if _differ(facts.get("effort"), facts.get("cached_effort")):
        return EFFORT
    if facts.get("restarted"):
        version = records.version_tuple(facts.get("version", ""))
        return RESTART if () < version < _KEEPS_SYSTEM_PROMPT else None
    return None


def _differ(now: str | None, then: str | None) -> bool:
    return bool(now and then and now != then)
