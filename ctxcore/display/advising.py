"""Advice in at most two lines: what to do first, then the number that justifies it."""

from __future__ import annotations

from ctxcore.claude.payload import TOOLS
from ctxcore.display import formats, words
from ctxcore.display import message_words as phrases
from ctxcore.live import advice, cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.display.words import Words
    from ctxcore.live.reading import Reading


def lines(reading: Reading, advised: advice.Advice, say: Words) -> list[str]:
    if advised.action == advice.COMPACT:
        return _compact(reading, advised.compact, say)
    if advised.action == advice.UNDO:
        return [say(phrases.UNDO, cost=rewrite_cost(reading, say)), say(phrases.COMPACT_FIRST)]
    if advised.action == advice.CLEAR:
        return _clear(reading, advised, say)
    if advised.action == advice.COMPACT_BEFORE_LEAVING:
        return [_leaving(reading, advised.compact, say), say(phrases.STAYING)]
    if advised.action == advice.LEAVE_IT_TO_THE_CLIENT:
        time = formats.duration(reading.compacts_in or 0)
        return [say(phrases.CLIENT_COMPACTS_IDLE, time=time), say(phrases.STAYING)]
    return [_carry_on(reading, advised, say), say(phrases.NEW_TOPIC_OR_SUBAGENTS)]


def _leaving(reading: Reading, compact: advice.Option, say: Words) -> str:
    """For a cache that is about to expire."""
    if compact.now_usd is None:
        return say(phrases.LEAVING_UNPRICED, cost=rewrite_cost(reading, say))
    later = advice.once_expired(reading).compact
    return say(
        phrases.LEAVING, now=whole_price(reading, compact), later=whole_price(reading, later)
    )


def rewrite_cost(reading: Reading, say: Words) -> str:
    """The most that writing the whole context again can cost: in dollars, or else in tokens."""
    if reading.cold_usd is None:
        return say(words.TOKENS, size=formats.tokens(reading.context or 0, reading.estimated))
    return formats.estimate(formats.usd(reading.cold_usd), reading.rewrite_estimated)


def usd(reading: Reading, amount: float | None) -> str:
    return formats.estimate(formats.usd(amount or 0), reading.price_estimated)


def whole_price(reading: Reading, option: advice.Option) -> str:
    """With what the model then spends on reading things again, which can only be estimated."""
    if not option.reread_usd:
        return usd(reading, option.now_usd)
    return formats.estimate(formats.usd((option.now_usd or 0) + option.reread_usd), True)


def _compact(reading: Reading, option: advice.Option, say: Words) -> list[str]:
    opening = phrases.ESC_THEN if reading.occasion.event == TOOLS else phrases.SAME_TASK
    reason = []
    if option.payback == 1:
        reason.append(say(phrases.PAYS_AT_ONCE))
    elif option.payback:
        reason.append(say(phrases.PAYS_OFF, count=option.payback))
    return [say(opening, command=say(phrases.KEEP)), " ".join([*reason, say(phrases.NEW_TOPIC)])]


def _clear(reading: Reading, advised: advice.Advice, say: Words) -> list[str]:
    clear = advised.clear
    cost = rewrite_cost(reading, say)
    if clear.now_usd is None or advised.compact.now_usd is None:
        return [say(phrases.CLEAR_UNPRICED, cost=cost), say(phrases.RENAME_FIRST)]
    first = say(phrases.CLEAR, fresh=whole_price(reading, clear), cost=cost)
    if advice.is_worth_compacting(advised):
        return [first, say(phrases.OR_COMPACT, cost=whole_price(reading, advised.compact))]
    return [first, say(phrases.RENAME_FIRST)]


def _carry_on(reading: Reading, advised: advice.Advice, say: Words) -> str:
    if reading.occasion.event == TOOLS:
        return say(phrases.CARRY_ON_OR_ESC)
    if advised.cold and reading.cache.cause != cache.COMPACTED:
        return say(phrases.CARRY_ON_COLD, cost=rewrite_cost(reading, say))
    return say(phrases.CARRY_ON)
