"""Puts the hook's alerts into one message: what has happened, then what to do."""

from __future__ import annotations

from ctxcore.claude.payload import PROMPT, STOP, TOOLS
from ctxcore.display import advising, formats, words
from ctxcore.display import message_words as phrases
from ctxcore.display.words import Words
from ctxcore.live import advice, alerts, cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ctxcore.live.reading import Reading
    from ctxcore.live.turn import Turn

PREFIX = "[ctx-guard] "


def warning(reading: Reading, due: list[str], turn: Turn | None = None) -> str:
    say = Words(reading.config.language)
    sentences = _what_happened(reading, due, say)
    if turn:
        sentences += _turn(reading, turn, say)
    return "\n".join([PREFIX + " ".join(sentences).strip(), *_what_to_do(reading, due, say)])


def hold(reading: Reading) -> str:
    say = Words(reading.config.language)
    advised = advice.of(reading)
    rows = [
        say(
            phrases.OPTION,
            step=say(phrases.SEND) if option.name == advice.CONTINUE else "/" + option.name,
            now=advising.whole_price(reading, option),
            later=advising.usd(reading, option.later_usd),
        )
        for option in advised.options
        if option.now_usd is not None and (option.saves or option.name == advice.CONTINUE)
    ]
    head = f"{PREFIX}{_sized(phrases.SIZE_BRIEFLY, reading, say)} {_cache(reading, say)}"
    first_advice = advising.lines(reading, advised, say)[0]
    return "\n".join([head, first_advice, *rows, say(phrases.HELD), say(phrases.EMPTY_THE_BOX)])


def history_stopped(language: str) -> str:
    return PREFIX + Words(language)(phrases.HISTORY_STOPPED)


def limit_share(turn: Turn) -> str:
    """Such as "~4%"."""
    points = turn.limit_points or 0
    return formats.estimate(f"{points:.1f}".removesuffix(".0") + "%", turn.limit_estimated)


def _what_happened(reading: Reading, due: list[str], say: Words) -> list[str]:
    if due == [alerts.OLD]:
        return [_sized(phrases.OLD, reading, say, time=formats.duration(reading.alive or 0))]
    news = [_NEWS[alert](reading, say) for alert in due if alert != alerts.STEP]
    if due == [alerts.REBUILD]:
        return news
    if reading.occasion.event == STOP and reading.cache.cause:  # the advice will depend on it
        news.append(_cache(reading, say))
    if alerts.RESUME in due:
        opening = phrases.RESUMED
    elif news or reading.occasion.event == TOOLS:
        opening = phrases.STEP_BRIEFLY if alerts.STEP in due else phrases.SIZE_BRIEFLY
    else:
        opening = phrases.STEP
    return [_sized(opening, reading, say), *filter(None, news)]


def _sized(phrase: words.Phrase, reading: Reading, say: Words, **values: str) -> str:
    price = ""
    if reading.warm_usd:
        price = say(phrases.PRICE, cost=advising.usd(reading, reading.warm_usd))
    return say(
        phrase,
        level=say(phrases.LEVELS.get(reading.level, ("", ""))),
        size=formats.tokens(reading.context or 0, reading.estimated),
        factor=formats.estimate(formats.factor(reading.x_factor or 0), reading.factor_estimated),
        price=price,
        **values,
    )


def _cache(reading: Reading, say: Words) -> str:
    left = reading.cache.seconds_left
    if reading.cache.state == cache.WARM and left:
        return say(phrases.WARM_FOR, time=formats.duration(left))
    if reading.cache.cause is None:
        return ""
    if left is not None and left <= 0:
        return say(phrases.EXPIRED_AGO, time=formats.duration(-left, exact=True))
    if reading.cache.cause == cache.EXPIRED:
        return say(phrases.EXPIRED)
    return say(phrases.COLD, why=say.cause(reading.cache.cause))


def _old(reading: Reading, say: Words) -> str:
    return say(phrases.OLD_BRIEFLY, time=formats.duration(reading.alive or 0))


def _compacting(reading: Reading, say: Words) -> str:
    phrase = phrases.CLIENT_COMPACTS_IN if reading.room else phrases.CLIENT_COMPACTS_NEXT
    return say(phrase, size=formats.tokens(reading.room or 0))


def _rebuild(reading: Reading, say: Words) -> str:
    rebuild = reading.occasion.rebuild
    assert rebuild is not None
    size = formats.tokens(rebuild.tokens)
    cost = say(words.TOKENS, size=size)
    if rebuild.extra_usd is not None:
        cost = say(phrases.EXTRA, size=size, cost=advising.usd(reading, rebuild.extra_usd))
    why = formats.printable(say.cause(rebuild.cause, rebuild.diagnosis[:40]))
    return say(phrases.REBUILT, why=why, cost=cost)


# The sentence of each alert. Those of all that are due follow the size, which is the step's.
_NEWS: dict[str, Callable[[Reading, Words], str]] = {
    alerts.RESUME: _cache,
    alerts.COLD_RETURN: _cache,
    alerts.REBUILD: _rebuild,
    alerts.OLD: _old,
    alerts.COMPACTING: _compacting,
}


def _turn(reading: Reading, turn: Turn, say: Words) -> list[str]:
    if reading.occasion.event == TOOLS and turn.cost.usd:
        rough = turn.cost.incomplete or reading.config.prices.doubtful
        cost = formats.estimate(formats.usd(turn.cost.usd), rough)
        phrase = phrases.TURN_SO_FAR_WITH_LIMIT if turn.limit_points else phrases.TURN_SO_FAR
        return [say(phrase, cost=cost, share=limit_share(turn))]
    return [say(phrases.LAST_TURN_LIMIT, share=limit_share(turn))] if turn.limit_points else []


def _what_to_do(reading: Reading, due: list[str], say: Words) -> list[str]:
    """One piece of advice for the whole message: the first that fits."""
    rebuild = reading.occasion.rebuild
    if due == [alerts.REBUILD] and rebuild:
        return [say(phrases.AFTER_A_REBUILD.get(rebuild.cause, phrases.IF_IT_REPEATS))]
    if alerts.COLD_RETURN in due:
        # It is too late for this request.
        cost = advising.rewrite_cost(reading, say)
        return [say(phrases.REWRITING, cost=cost), say(phrases.NEW_TOPIC)]
    if reading.left_to_the_client:
        return [say(phrases.LET_IT), say(phrases.NEW_TOPIC_OR_SUBAGENTS)]
    if alerts.COMPACTING in due and alerts.RESUME not in due:
        return [say(phrases.SAME_TASK, command=say(phrases.KEEP)), say(phrases.YOUR_CHOICE)]
    request_follows = reading.occasion.event in (PROMPT, TOOLS)
    return advising.lines(reading, advice.of(reading, rewarmed=request_follows), say)
