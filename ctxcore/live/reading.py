"""One reading of a conversation. The line, the hook and the commands only present it."""

from __future__ import annotations

from ctxcore.live import floor
from ctxcore.live.cache import OFF, Cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.config import Config
    from ctxcore.live.facts import Facts
    from ctxcore.prices import Rates

GREEN, YELLOW, RED = 0, 1, 2
HEAVY = 100_000
# What a compaction leaves on top of the floor, where the client does not record it.
TYPICAL_SUMMARY = 11_000


class Reading:
    """Context, x-factor, cache and dollars at one moment. None means unknown."""

    def __init__(self, facts: Facts, start: floor.Start, config: Config, now: float) -> None:
        self.facts, self.start, self.config, self.now = facts, start, config, now
        self.floor = config.floor or start.floor
        self.model = facts.get("model") or None
        self.version = facts.get("version", "")
        self.compacted = facts.get("compacted", False)
        self.estimated = self.compacted or facts.get("rough", False)
        self.context = self._context()
        self.cache = Cache(facts, now)
        last_active = max(facts.get("ended", 0), facts.get("started", 0))
        self.idle = max(0.0, now - last_active) if last_active else None
        self.alive = max(0.0, now - start.born) if start.born else None
        self.x_factor, self.warm_usd, self.cold_usd = self._prices()

    def rates(self, context: int) -> Rates | None:
        fast, us_only = self.facts.get("fast", False), self.facts.get("us_only", False)
        return self.config.prices.rates(self.model or "", context, self.now, fast, us_only)

    def _context(self) -> int | None:
        context = self.facts.get("context", 0)
        if self.compacted:
            return self.floor + (self.facts.get("summary") or TYPICAL_SUMMARY)
        # Of a compacted chat's fork, the client counts only the summary.
        only_summary = self.estimated and context < self.start.floor // 2
        return context + self.floor * only_summary or None

    def _prices(self) -> tuple[float | None, float | None, float | None]:
        if not (context := self.context):
            return None, None, None
        rates = self.rates(context)
        if rates is None:
            usd = self.facts.get("client_usd", 0) * context / (self.facts.get("context") or 1)
            return (
                context / self.floor * self.config.prices.user_surcharge(context),
                None,
                usd or None,
            )
        off = self.cache.state == OFF
        warm, cold = (rates.plain,) * 2 if off else (rates.read, rates.write(self.cache.ttl))
        return context / self.floor * rates.surcharge, context * warm, context * cold

    @property
    def level(self) -> int:
        context = self.context or 0
        if context >= self.config.urgent:
            return RED
        return YELLOW if context >= self.config.warn else GREEN

    @property
    def heavy(self) -> bool:
        return (self.context or 0) >= HEAVY and not self.compacted
