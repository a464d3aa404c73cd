"""Prices carrying on, /compact and /clear, and picks one. docs/numbers.md has the model."""

from __future__ import annotations

from ctxcore.fields import Fields
from ctxcore.live import autocompact, cache, fresh_start, steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.reading import Reading
    from ctxcore.prices import Rates

CONTINUE = "continue"
COMPACT = "compact"
CLEAR = "clear"
UNDO = "undo the change"  # of model, effort or thinking, while the old cache is alive
# Two more things to advise, for a cache that is about to expire.
COMPACT_BEFORE_LEAVING = "compact before leaving"
LEAVE_IT_TO_THE_CLIENT = "leave it to the client"

# Compacting is advised where most chats go on long enough to gain by it: three in four
# of this size have more requests than this still to come.
_COMPACT_FROM = 150_000
REQUESTS_TO_COME = 35
_COMPACT_UNPRICED_FROM = 200_000
# A smaller heavy chat gains if it takes no more than one usual turn, as where nothing is cached.
_REQUESTS_IN_A_TURN = 10
_UNDOABLE = (cache.MODEL, cache.EFFORT, cache.THINKING)


class Option(Fields):
    name: str = ""
    context: int = 0  # straight after the step
    saves: bool = False  # later requests cost less
    now_usd: float | None = None  # the step, and the request after it
    reread_usd: float | None = None  # what the model then spends on reading things again
    later_usd: float | None = None  # each further request
    payback: int | None = None  # requests until it has paid for itself, the next one included


class Advice(Fields):
    """What to do if the task goes on. For a new topic it is always /clear."""

    action: str = CONTINUE
    cold: bool = False  # whether the options are priced for a cold cache
    carry_on: Option = Option()
    compact: Option = Option()
    clear: Option = Option()

    @property
    def options(self) -> list[Option]:
        return [self.carry_on, self.compact, self.clear]


def of(reading: Reading, rewarmed: bool = False) -> Advice:
    """`rewarmed` advises for after a request that is already on its way."""
    cold = reading.cache.state == cache.COLD and not rewarmed
    advice = _priced(reading, cold)
    if cold and _can_be_undone(reading):
        advice.action = UNDO
    elif cold and not reading.compacted:
        is_large = advice.carry_on.context >= fresh_start.CLEAR_WHEN_COLD_FROM
        advice.action = CLEAR if is_large and advice.clear.saves else CONTINUE
    elif not rewarmed and _client_compacts_soon(reading):
        advice.action = LEAVE_IT_TO_THE_CLIENT
    elif not rewarmed and reading.expiring and advice.compact.saves:
        advice.action = COMPACT_BEFORE_LEAVING
    elif is_worth_compacting(advice):
        advice.action = COMPACT
    return advice


def once_expired(reading: Reading) -> Advice:
    """The prices as they will be when the cache has gone."""
    return _priced(reading, cold=True)


def rewrite_usd(reading: Reading) -> float | None:
    """The likely cost of a cold request, where `cold_usd` is the most that it can cost."""
    return once_expired(reading).carry_on.now_usd


def _can_be_undone(reading: Reading) -> bool:
    is_alive = (reading.cache.seconds_left or 0) > 0
    return reading.heavy and reading.cache.cause in _UNDOABLE and is_alive


def _client_compacts_soon(reading: Reading) -> bool:
    return reading.compacts_in is not None and reading.compacts_in <= autocompact.IDLE_SOON


def is_worth_compacting(advice: Advice) -> bool:
    context = advice.carry_on.context
    if not advice.compact.saves:
        return False
    if advice.compact.payback is None:  # the model has no price
        return context >= _COMPACT_UNPRICED_FROM
    if context >= _COMPACT_FROM:
        return advice.compact.payback <= REQUESTS_TO_COME
    return context >= steps.HEAVY and advice.compact.payback <= _REQUESTS_IN_A_TURN


def _priced(reading: Reading, cold: bool) -> Advice:
    carry_on = _carry_on(reading, cold)
    summarised = reading.floor + fresh_start.TYPICAL_SUMMARY
    compact = _fresh_start(reading, COMPACT, summarised, fresh_start.COMPACT)
    clear = _fresh_start(reading, CLEAR, reading.floor, fresh_start.CLEAR)
    rates = reading.rates(carry_on.context)
    if rates and compact.now_usd is not None:
        compact.now_usd += _summary_usd(reading, rates, cold)
    if reading.compacted:
        compact.saves = False
    compact.payback = _payback(compact, carry_on)
    clear.payback = _payback(clear, carry_on)
    return Advice(cold=cold, carry_on=carry_on, compact=compact, clear=clear)


def _carry_on(reading: Reading, cold: bool) -> Option:
    context = reading.context or 0
    option = Option(name=CONTINUE, context=context)
    rates = reading.rates(context)
    if rates:
        write = rates.write(reading.cache.ttl)
        option.now_usd = _written(reading, context, rates, write) if cold else reading.warm_usd
        option.reread_usd = 0.0
        option.later_usd = _read(reading, context, rates)
    return option


def _fresh_start(reading: Reading, name: str, context: int, penalty: fresh_start.Penalty) -> Option:
    settled = context + penalty.reread_tokens
    option = Option(name=name, context=context, saves=settled < (reading.context or 0))
    rates = reading.rates(settled)
    if rates:
        write = rates.plain if reading.facts.uncached else rates.write(reading.cache.ttl)
        option.now_usd = _written(reading, context, rates, write)
        option.later_usd = _read(reading, settled, rates)
        extra_request = option.later_usd + fresh_start.TYPICAL_OUTPUT * rates.output
        option.reread_usd = penalty.reread_tokens * write + penalty.extra_requests * extra_request
    return option


def _summary_usd(reading: Reading, rates: Rates, cold: bool) -> float:
    """The summary request reads everything, with a 5-minute cache whatever the chat's is."""
    context = reading.context or 0
    output = fresh_start.COMPACT.summary_output * rates.output
    if cold:
        return _written(reading, context, rates, rates.write_5m) + output
    return _read(reading, context, rates) + output


def _read(reading: Reading, context: int, rates: Rates) -> float:
    return context * (rates.plain if reading.facts.uncached else rates.read)


def _written(reading: Reading, context: int, rates: Rates, write: float) -> float:
    """A request that finds only the prefix which all chats share."""
    if reading.facts.uncached:
        return context * rates.plain
    shared = min(reading.start.prefix, reading.floor, context)
    return shared * rates.read + (context - shared) * write


def _payback(option: Option, carry_on: Option) -> int | None:
    saving = (carry_on.later_usd or 0) - (option.later_usd or 0)
    if not option.saves or saving <= 0:
        return None
    extra = (option.now_usd or 0) + (option.reread_usd or 0) - (carry_on.now_usd or 0)
    return 1 + _rounded_up(max(0.0, extra) / saving)


def _rounded_up(value: float) -> int:
    return int(-(-value // 1))  # `math` is one more import for the hook
