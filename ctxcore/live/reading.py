"""One reading of a conversation. The line, the hook and the commands only present it."""

from __future__ import annotations

from ctxcore import ttl
from ctxcore.claude.payload import FIVE_HOURS, PROMPT, START, TOOLS
from ctxcore.fields import Fields
from ctxcore.live import autocompact, cache, fresh_start, steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ctxcore.config import Config
    from ctxcore.live.facts import Facts
    from ctxcore.live.limits import Standing
    from ctxcore.live.memory import Start
    from ctxcore.live.rebuilds import Rebuild
    from ctxcore.prices import Rates

LONG_PAUSE = 3600
# How long before it expires a heavy chat's cache is about to.
_LAST_SECONDS = {ttl.FIVE_MINUTES: 60, ttl.ONE_HOUR: 300}
# The client's timer for an idle compaction may be this late.
_IDLE_SLACK = 60


class Occasion(Fields):
    """What is going on around the chat as it is read."""

    event: str = ""  # the hook's; empty for the line and the commands
    anchor: str = ""  # names the last request
    has_replies: bool = False  # in the transcript
    context_on_disk: int = 0  # unless it has been compacted, or later replies gave no counts
    busy: bool = False  # a turn is running
    has_crons: bool = False
    prompt_comes_back: bool = False  # if it is held
    compaction: autocompact.Choices = autocompact.Choices()
    limits: Sequence[Standing] = ()
    rebuild: Rebuild | None = None  # a large one, just now, inside a turn


class Reading:
    """Context, x-factor, cache and dollars at one moment. None means unknown."""

    def __init__(
        self,
        facts: Facts,
        start: Start,
        config: Config,
        now: float,
        occasion: Occasion | None = None,
    ) -> None:
        self.facts = facts
        self.start = start
        self.config = config
        self.now = now
        self.occasion = occasion or Occasion()
        self.model = facts.model or None
        self.version = facts.version
        self.compacted = facts.compacted
        self.estimated = facts.compacted or facts.rough
        self.floor = config.floor or start.floor
        self.context = self._context()
        self.cache = cache.forecast(facts, now)

    def _context(self) -> int | None:
        context = self.facts.context
        if self.compacted:
            return self.floor + (self.facts.summary or fresh_start.TYPICAL_SUMMARY)
        # Of a compacted chat's fork, the client counts only the summary.
        if self.estimated and not self.facts.unmetered and context < self.start.floor // 2:
            return self.floor + context
        return context or None

    @property
    def level(self) -> int:
        return steps.level_of(self.context or 0, self.config)

    @property
    def heavy(self) -> bool:
        return (self.context or 0) >= steps.HEAVY and not self.compacted

    @property
    def idle(self) -> float | None:
        last_active = max(self.facts.ended, self.facts.started)
        return max(0.0, self.now - last_active) if last_active else None

    @property
    def alive(self) -> float | None:
        return max(0.0, self.now - self.start.born) if self.start.born else None

    @property
    def x_factor(self) -> float | None:
        if not self.context:
            return None
        rates = self.rates(self.context)
        surcharge = rates.surcharge if rates else self.config.prices.user_surcharge(self.context)
        return self.context / self.floor * surcharge

    def rates(self, context: int) -> Rates | None:
        facts = self.facts
        return self.config.prices.rates(facts.model, context, self.now, facts.fast, facts.us_only)

    @property
    def warm_usd(self) -> float | None:
        """The next request's input, if it finds its cache."""
        rates = self.rates(self.context or 0)
        if not self.context or rates is None:
            return None
        if self.facts.uncached:
            return self.context * rates.plain
        held = min(self.cache.holds or self.context, self.context)
        return held * rates.read + (self.context - held) * rates.write(self.cache.ttl)

    @property
    def cold_usd(self) -> float | None:
        """The most that the next request's input can cost."""
        if not self.context:
            return None
        rates = self.rates(self.context)
        if rates is None:
            return self.facts.client_usd * self.context / (self.facts.context or 1) or None
        return self.context * (rates.plain if self.facts.uncached else rates.write(self.cache.ttl))

    @property
    def price_estimated(self) -> bool:
        return self.estimated or self.config.prices.doubtful

    @property
    def rewrite_estimated(self) -> bool:
        """Without a TTL, the write price is a guess."""
        return self.price_estimated or not self.cache.ttl

    @property
    def factor_estimated(self) -> bool:
        return self.start.provisional and not self.config.floor

    @property
    def expiring(self) -> bool:
        """Whether a heavy chat's cache is about to expire."""
        left = self.cache.seconds_left
        if not self.heavy or self.cache.state != cache.WARM or left is None:
            return False
        return left <= _LAST_SECONDS.get(self.cache.ttl or 0, 0)

    @property
    def at_stake(self) -> bool:
        """Whether the price of a rewrite matters more, just now, than that of a warm request."""
        return self.expiring or (self.heavy and self.cache.just_expired)

    @property
    def compacts_at(self) -> int | None:
        """The context at which the client compacts by itself."""
        return autocompact.threshold(self.occasion.compaction, self.facts)

    @property
    def room(self) -> int | None:
        """Tokens left before the client compacts, if that is near."""
        limit = self.compacts_at
        if not limit or not self.context or self.compacted:
            return None
        return max(0, limit - self.context) if limit - self.context <= autocompact.NEAR else None

    @property
    def left_to_the_client(self) -> bool:
        """Whether it will compact before the user's next chance to, without being stopped."""
        if self.occasion.event == TOOLS:
            return self.room is not None
        return self.occasion.event == PROMPT and self.room == 0

    @property
    def compacts_in(self) -> float | None:
        """Seconds until the client compacts this chat by itself, if it stays idle."""
        occasion = self.occasion
        # Its timer starts with a request of its own, and does not interrupt a turn.
        if self.cache.state != cache.WARM or occasion.busy or occasion.event == START:
            return None
        percent = next((one.percent for one in occasion.limits if one.window == FIVE_HOURS), 0)
        if not autocompact.compacts_when_idle(occasion.compaction, self.facts, percent):
            return None
        left = autocompact.IDLE_AFTER - (self.cache.age or 0)
        # If its time has passed and the chat is still whole, something has stopped it.
        return max(0.0, left) if left > -_IDLE_SLACK else None
