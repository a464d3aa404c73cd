"""Puts the hook's alerts into one message: what has happened, then what to do."""

from __future__ import annotations

from ctxcore.claude.payload import PROMPT, TOOLS
from ctxcore.display import advising, formats, words
from ctxcore.display import message_words as phrases
from ctxcore.display.words import Words
from ctxcore.live import advice, alerts, cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.reading import Reading
    from ctxcore.live.rebuilds import Rebuild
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


def limit_share(turn: Turn) -> str:
    """Such as "~4%"."""
    points = turn.limit_points or 0
    return formats.estimate(f"{points:.1f}".removesuffix(".0") + "%", turn.limit_estimated)


def _what_happened(reading: Reading, due: list[str], say: Words) -> list[str]:
    if alerts.RESUME in due:
        return [_sized(phrases.RESUMED, reading, say), _cache(reading, say)]
    more = []
    if alerts.COLD_RETURN in due:
        more.append(_cache(reading, say))
    if alerts.REBUILD in due and reading.occasion.rebuild:
        more.append(_rebuild(reading, reading.occasion.rebuild, say))
    if due == [alerts.REBUILD]:
        return more
    if alerts.OLD in due:
        alive = formats.duration(reading.alive or 0)
        if alerts.STEP not in due and not more:
            return [_sized(phrases.OLD, reading, say, time=alive)]
        more.append(say(phrases.OLD_BRIEFLY, time=alive))
    if more or reading.occasion.event == TOOLS:
        opening = phrases.STEP_BRIEFLY if alerts.STEP in due else phrases.SIZE_BRIEFLY
    else:
        opening = phrases.STEP if alerts.STEP in due else phrases.SIZE
    return [_sized(opening, reading, say), *more]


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


def _rebuild(reading: Reading, rebuild: Rebuild, say: Words) -> str:
    size = formats.tokens(rebuild.tokens)
    cost = say(words.TOKENS, size=size)
    if rebuild.extra_usd is not None:
        cost = say(phrases.EXTRA, size=size, cost=advising.usd(reading, rebuild.extra_usd))
    why = formats.printable(say.cause(rebuild.cause, rebuild.diagnosis[:40]))
    return say(phrases.REBUILT, why=why, cost=cost)


def _turn(reading: Reading, turn: Turn, say: Words) -> list[str]:
    if reading.occasion.event == TOOLS and turn.cost.usd:
        rough = turn.cost.incomplete or reading.config.prices.doubtful
        cost = formats.estimate(formats.usd(turn.cost.usd), rough)
        phrase = phrases.TURN_SO_FAR_WITH_LIMIT if turn.limit_points else phrases.TURN_SO_FAR
        return [say(phrase, cost=cost, share=limit_share(turn))]
    return [say(phrases.LAST_TURN_LIMIT, share=limit_share(turn))] if turn.limit_points else []


def _what_to_do(reading: Reading, due: list[str], say: Words) -> list[str]:
    rebuild = reading.occasion.rebuild
    if due == [alerts.REBUILD] and rebuild:
        waited = rebuild.cause == cache.EXPIRED
        return [say(phrases.AFTER_A_WAIT if waited else phrases.IF_IT_REPEATS)]
    if alerts.COLD_RETURN in due:
        # It is too late for this request.
        cost = advising.rewrite_cost(reading, say)
        return [say(phrases.REWRITING, cost=cost), say(phrases.NEW_TOPIC)]
    if alerts.COMPACTING in due:
        return advising.before_the_client_compacts(reading, say)
    request_follows = reading.occasion.event in (PROMPT, TOOLS)
    return advising.lines(reading, advice.of(reading, rewarmed=request_follows), say)
