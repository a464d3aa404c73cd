"""Puts the hook's alerts into a few plain sentences."""

from __future__ import annotations

from ctxcore.display import formats
from ctxcore.display.words import Words
from ctxcore.live import advice, alerts, cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.reading import Reading

PREFIX = "[ctx-guard] "


def warning(reading: Reading, due: list[str], room: int | None = None) -> str:
    say = Words(reading.config.language)
    sentences = [*_openings(reading, due, say), _factor(reading, say)]
    if alerts.RESUME in due:
        sentences.append(_cache(reading, "say_will_rewrite", say))
    elif alerts.COLD_RETURN in due:
        sentences.append(_cache(reading, "say_rewrites", say))
    if alerts.COMPACTING in due:
        key = "say_compacts_in" if room else "say_compacts_next"
        sentences.append(say(key, size=formats.tokens(room or 0)))
    sentences.append(verdict(advice.options(reading, rewarmed=alerts.RESUME not in due), say))
    return PREFIX + " ".join(filter(None, sentences))


def hold(reading: Reading) -> str:
    say = Words(reading.config.language)
    head = say("say_size", size=_size(reading)) + " " + _cache(reading, "say_will_rewrite", say)
    options = advice.options(reading)
    rows = [
        say(
            "option",
            step=_step(option, say),
            now=formats.usd(option.now_usd or 0),
            later=formats.usd(option.later_usd or 0),
        )
        for option in options
        if option.now_usd is not None and (option.saves or option.name == advice.CONTINUE)
    ]
    return "\n".join([PREFIX + head, *rows, verdict(options, say), say("held")])


def verdict(options: list[advice.Option], say: Words) -> str:
    _, compact, clear = options
    if not (compact.saves or clear.saves):
        return say("verdict_none")
    return say("verdict", same=_payoff(compact, say), new=_payoff(clear, say))


def _step(option: advice.Option, say: Words) -> str:
    return say("carry_on") if option.name == advice.CONTINUE else "/" + option.name


def _payoff(option: advice.Option, say: Words) -> str:
    if not option.saves:
        return say("carry_on")
    if option.payback is None:  # the model has no price
        return _step(option, say)
    key = "pays_at_once" if option.payback == 1 else "pays_in"
    return say(key, step=_step(option, say), count=option.payback)


def _size(reading: Reading) -> str:
    return formats.tokens(reading.context or 0, reading.estimated)


def _openings(reading: Reading, due: list[str], say: Words) -> list[str]:
    size, alive = _size(reading), formats.duration(reading.alive or 0)
    if alerts.RESUME in due and reading.alive:
        return [say("say_resume_age", size=size, time=alive)]
    if alerts.RESUME in due:  # a fork has no transcript yet to tell its age
        key = "say_resume" if reading.idle is None else "say_resume_idle"
        return [say(key, size=size, time=formats.duration(reading.idle or 0))]
    found = []
    if alerts.STEP in due:
        found.append(say("say_step", level=say(f"level_{reading.level}"), size=size))
    if alerts.OLD in due:
        found.append(say("say_old", time=alive, size=size))
    return found or [say("say_size", size=size)]


def _factor(reading: Reading, say: Words) -> str:
    price = say("say_price", cost=formats.usd(reading.warm_usd)) if reading.warm_usd else ""
    return say("say_factor", factor=formats.factor(reading.x_factor or 0), price=price)


def _cache(reading: Reading, key: str, say: Words) -> str:
    state, left = reading.cache.state, reading.cache.seconds_left
    if state == cache.WARM and left:
        return say("say_warm", time=formats.duration(left))
    if state != cache.COLD:
        return ""
    if left is not None and left <= 0:
        reason = say("say_expired_ago", time=formats.duration(-left, exact=True))
    elif reading.cache.cause == cache.EXPIRED:
        reason = say("say_expired")
    else:
        reason = say(
            "say_cold", why=say("compacted" if reading.compacted else reading.cache.cause or "")
        )
    if reading.cold_usd is None:
        return say(key, reason=reason, cost=say("tokens", size=_size(reading)))
    guess = reading.estimated or not reading.cache.ttl
    return say(key, reason=reason, cost="~" * guess + formats.usd(reading.cold_usd))
