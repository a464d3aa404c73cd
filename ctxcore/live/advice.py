"""Prices carrying on, /compact and /clear. docs/numbers.md has the model."""

from __future__ import annotations

from ctxcore.live.cache import COLD, OFF
from ctxcore.live.reading import TYPICAL_SUMMARY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.reading import Reading
    from ctxcore.prices import Rates

CONTINUE, COMPACT, CLEAR = "continue", "compact", "clear"
SUMMARY_OUTPUT = 3_500
# A step must save more than its estimate can be off by: nine summaries in ten are
# under 20k, and floors differ by a few thousand from chat to chat.
_MARGIN = {COMPACT: 20_000 - TYPICAL_SUMMARY, CLEAR: 5_000}


class Option:
    """`now_usd` is the step and the request after it; `later_usd` each further request."""

    def __init__(self, name: str, context: int, saves: bool = False) -> None:
        self.name, self.context, self.saves = name, context, saves
        self.now_usd: float | None = None
        self.later_usd: float | None = None
        self.payback: int | None = None  # requests, the next one included


def options(reading: Reading, rewarmed: bool = False) -> list[Option]:
    """Continue, compact and clear, in that order; nothing if the context is unknown.

    `rewarmed` prices them for after a request that is already on its way.
    """
    if not reading.context:
        return []
    found = [Option(CONTINUE, reading.context)]
    for name, size in (COMPACT, reading.floor + TYPICAL_SUMMARY), (CLEAR, reading.floor):
        saves = reading.context - size > _MARGIN[name]
        found.append(Option(name, size, saves and not (reading.compacted and name == COMPACT)))
    for option in found:
        if rates := reading.rates(option.context):
            _price(option, reading, rates, reading.cache.state == COLD and not rewarmed)
            _compare(option, found[0])
    return found


def rewrite_usd(reading: Reading) -> float | None:
    """The likely cost of a cold request, where `cold_usd` is the most that it can cost."""
    context = reading.context or 0
    rates = reading.rates(context)
    return _request(reading, context, rates, rates.write(reading.cache.ttl)) if rates else None


def _request(reading: Reading, context: int, rates: Rates, write: float | None) -> float:
    """A request's input: all read from the cache, or else written after the shared prefix."""
    if reading.cache.state == OFF:
        return context * rates.plain
    cached = context if write is None else min(reading.start.prefix, reading.floor, context)
    return cached * rates.read + (context - cached) * (write or 0)


def _price(option: Option, reading: Reading, rates: Rates, cold: bool) -> None:
    rewritten = cold or option.name != CONTINUE
    write = rates.write(reading.cache.ttl) if rewritten else None
    option.now_usd = _request(reading, option.context, rates, write)
    option.later_usd = _request(reading, option.context, rates, None)
    if option.name == COMPACT and reading.context and (whole := reading.rates(reading.context)):
        # The summary request reads everything, with a 5-minute cache whatever the chat's is.
        option.now_usd += _request(
            reading, reading.context, whole, whole.write_5m if cold else None
        )
        option.now_usd += SUMMARY_OUTPUT * whole.output


def _compare(option: Option, carry_on: Option) -> None:
    saving = (carry_on.later_usd or 0) - (option.later_usd or 0)
    option.saves = option.saves and saving > 0
    if option.saves:
        extra = max(0.0, (option.now_usd or 0) - (carry_on.now_usd or 0))
        option.payback = 1 + int(-(-extra // saving))
