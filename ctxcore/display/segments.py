"""The parts of the line. Each function returns its part, or None if it has nothing to show."""

from __future__ import annotations

from ctxcore import system, ttl
from ctxcore.claude.payload import FIVE_HOURS, SEVEN_DAYS
from ctxcore.display import formats, words
from ctxcore.live import autocompact, cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ctxcore.claude.payload import Payload
    from ctxcore.live.limits import Standing
    from ctxcore.live.reading import Reading

# Ends a part that needs attention now. The line highlights it; it also shows without colour.
ALARM = "!"
_HIGH_LIMIT = 80
_BAR_CELLS = 10


class Part:
    """On a narrow line `short` stands in for the text, and what is `urgent` is dropped last."""

    def __init__(self, text: str, short: str = "", urgent: bool = False) -> None:
        self.text = text
        self.short = short or text
        self.urgent = urgent


class View:
    """All that a segment may look at."""

    def __init__(self, reading: Reading, payload: Payload, blind: bool = False) -> None:
        self.reading = reading
        self.payload = payload
        self.blind = blind  # the input was bad, so an unknown context is not a new chat
        self.say = words.Words(reading.config.language)


def context(view: View) -> Part:
    reading = view.reading
    if reading.context:
        return Part(formats.tokens(reading.context, reading.estimated), urgent=True)
    is_new = not (view.blind or reading.facts.unmetered)
    return Part(view.say(words.NEW_CHAT if is_new else words.NO_CONTEXT), urgent=True)


def factor(view: View) -> Part | None:
    value = view.reading.x_factor
    if not value:
        return None
    return Part(formats.estimate(formats.factor(value), view.reading.factor_estimated))


def cache_state(view: View) -> Part | None:
    return cache_part(view.reading, view.say) if view.reading.context else None


def cache_part(reading: Reading, say: words.Words) -> Part:
    state = reading.cache.state
    left = reading.cache.seconds_left
    if reading.compacted:
        return Part(say(words.COMPACTED))
    if reading.cache.cause:
        why = say.cause(reading.cache.cause)
        idle = reading.idle or 0  # short, if it was a long reply that outlasted the cache
        if reading.cache.cause == cache.EXPIRED and idle >= ttl.FIVE_MINUTES:
            why = say(words.IDLE, time=formats.duration(idle))
        return Part(say(words.COLD, why=why), say(words.COLD_SHORT), reading.heavy)
    if state != cache.WARM or left is None:
        return Part(say({cache.WARM: words.WARM, cache.OFF: words.OFF}.get(state, words.UNKNOWN)))
    time = formats.duration(left)
    mark = ALARM if reading.expiring else ""
    short = say(words.LEFT_SHORT, time=time) + mark
    return Part(say(words.LEFT, time=time) + mark, short, reading.expiring)


def price(view: View) -> Part | None:
    reading = view.reading
    if not reading.context or reading.compacted:
        return None
    if reading.cache.state == cache.COLD or reading.at_stake:
        phrase = words.REWRITE if reading.cache.state == cache.COLD else words.AT_STAKE
        cost = _cost(view, reading.cold_usd, reading.rewrite_estimated)
        return Part(view.say(phrase, cost=cost), cost, reading.heavy)
    # Without a cache state, the read price is a guess.
    guess = reading.price_estimated or reading.cache.state == cache.UNKNOWN
    return Part(view.say(words.PER_REQUEST, cost=_cost(view, reading.warm_usd, guess)))


def _cost(view: View, usd: float | None, estimated: bool) -> str:
    if usd is None:
        return view.say(words.TOKENS, size=context(view).text)
    return formats.estimate(formats.usd(usd), estimated)


def leaving(view: View) -> Part | None:
    if not view.reading.expiring or view.reading.occasion.busy:
        return None
    from ctxcore.live import advice

    is_advised = advice.of(view.reading).action == advice.COMPACT_BEFORE_LEAVING
    return Part(view.say(words.LEAVING)) if is_advised else None


def compaction(view: View) -> Part | None:
    seconds = view.reading.compacts_in
    if seconds is not None and seconds <= autocompact.IDLE_SOON:
        return Part(view.say(words.COMPACTS_IN, amount=formats.duration(seconds)), urgent=True)
    room = view.reading.room
    if room is None:
        return None
    if not room:
        return Part(view.say(words.COMPACTS_NEXT), urgent=True)
    return Part(view.say(words.COMPACTS_IN, amount=formats.tokens(room, estimated=True)))


def bar(view: View) -> Part | None:
    limit = view.reading.compacts_at
    if not limit or not view.reading.context:
        return None
    share = min(1.0, view.reading.context / limit)
    full, empty = "#-" if view.reading.config.ascii else "█░"
    cells = (full * round(share * _BAR_CELLS)).ljust(_BAR_CELLS, empty)
    return Part(f"{cells} {int(share * 100)}%")


def model(view: View) -> Part | None:
    reading = view.reading
    # Behind a gateway, the client's label is not that of the model that answers.
    label = "" if reading.facts.alias else view.payload.model_label
    name = label or reading.model
    return Part(f"{name} {reading.facts.effort}".strip()) if name else None


def directory(view: View) -> Part | None:
    path = view.payload.directory.rstrip("/\\") or view.payload.directory
    if path == view.reading.config.home:
        return Part("~")
    return Part(system.split(path)[1] or path) if path else None


def branch(view: View) -> Part | None:
    from ctxcore.claude import git

    name = git.branch(view.payload.directory) if view.payload.directory else None
    return Part(name) if name else None


def cost(view: View) -> Part | None:
    spent = view.payload.spent_usd
    return Part(view.say(words.SPENT, cost=formats.usd(spent))) if spent else None


def limit_part(limit: Standing, now: float, say: words.Words) -> Part:
    short = f"{limit.window} {int(limit.percent)}%"
    if limit.full_in is not None:
        text = say(words.FULL, limit=short, time=formats.duration(max(60, limit.full_in)))
        return Part(text, short, urgent=True)
    text = short
    if limit.resets_at:
        text = say(words.RESETS, limit=short, time=formats.duration(limit.resets_at - now, True))
    return Part(text, short, urgent=limit.percent >= _HIGH_LIMIT)


def _limits(view: View, windows: list[str]) -> list[Part]:
    limits = (limit for limit in view.reading.occasion.limits if limit.window in windows)
    return [limit_part(limit, view.reading.now, view.say) for limit in limits]


def five_hours(view: View) -> Part | None:
    return next(iter(_limits(view, [FIVE_HOURS])), None)


def seven_days(view: View) -> Part | None:
    return next(iter(_limits(view, [SEVEN_DAYS])), None)


def pressing_limits(view: View) -> Part | None:
    shown, _ = chosen(view.reading.config.segments)
    hidden = [window for window in (FIVE_HOURS, SEVEN_DAYS) if window not in shown]
    parts = [part for part in _limits(view, hidden) if part.urgent]
    if not parts:
        return None
    text = " / ".join(part.text for part in parts)
    return Part(text, " / ".join(part.short for part in parts), urgent=True)


def miss(view: View) -> Part | None:
    causes = view.payload.cache.miss_causes if view.payload.cache else ()
    why = ", ".join(causes).replace("_", " ")
    return Part(view.say(words.MISS, why=why)) if why else None


# Most important first: a narrow line gives up the last ones first, unless they are urgent.
REGISTRY: dict[str, Callable[[View], Part | None]] = {
    "context": context,
    "cache": cache_state,
    "price": price,
    "limit": pressing_limits,
    "autocompact": compaction,
    "leaving": leaving,
    "factor": factor,
    FIVE_HOURS: five_hours,
    SEVEN_DAYS: seven_days,
    "bar": bar,
    "model": model,
    "branch": branch,
    "dir": directory,
    "cost": cost,
    "miss": miss,
}
DEFAULT = ("context", "factor", "cache", "price", "leaving", "autocompact", "limit")
# These take the colour of the level; the others stay in the client's grey.
COLOURED = (*DEFAULT, "bar")
_GROUPS = {"default": DEFAULT, "all": (*DEFAULT, *REGISTRY)}


def chosen(names: list[str]) -> tuple[list[str], list[str]]:
    """The segments that a CTX_GUARD_SEGMENTS list picks, and what is wrong with it."""
    picked: list[str] = []
    problems = []
    for name in map(str.lower, names):
        if name in _GROUPS or name in REGISTRY:
            picked += _GROUPS.get(name, [name])
        else:
            expected = ", ".join([*_GROUPS, *REGISTRY])
            problems.append(f"CTX_GUARD_SEGMENTS has {name[:40]!r}; expected {expected}")
    return list(dict.fromkeys(picked or DEFAULT)), problems
