"""The parts of the line. Each returns its text, or None when it has nothing to show."""

from __future__ import annotations

from ctxcore import system
from ctxcore.display import formats
from ctxcore.display.words import Words
from ctxcore.jsonio import number, obj, text
from ctxcore.live import autocompact, cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ctxcore.jsonio import Object
    from ctxcore.live.reading import Reading

# Ends a segment that needs attention. The line highlights it; it also shows without colour.
URGENT = "!"
_HIGH_LIMIT = 80
_BAR_CELLS = 10
_LIMITS = {"5h": "five_hour", "7d": "seven_day"}


class View:
    """All that a segment may look at."""

    def __init__(self, reading: Reading, payload: Object, project_dir: str, blind: bool) -> None:
        self.reading, self.payload, self.project_dir = reading, payload, project_dir
        self.blind = blind  # the input was bad, so an unknown context is not a new chat
        self.say = Words(reading.config.language)

    @property
    def directory(self) -> str:
        workspace = obj(self.payload.get("workspace"))
        return text(workspace.get("current_dir")) or text(self.payload.get("cwd"))


def context(view: View) -> str:
    if view.reading.context:
        return formats.tokens(view.reading.context, view.reading.estimated)
    return view.say("no_data" if view.blind else "new")


def factor(view: View) -> str | None:
    return formats.factor(view.reading.x_factor) if view.reading.x_factor else None


def cache_state(view: View) -> str | None:
    return cache_text(view.reading, view.say) if view.reading.context else None


def cache_text(reading: Reading, say: Words) -> str:
    state, left = reading.cache.state, reading.cache.seconds_left
    if reading.compacted:
        return say("compacted")
    if state == cache.COLD:
        if reading.cache.cause == cache.EXPIRED and reading.idle is not None:
            return say("cold", why=say("idle", time=formats.duration(reading.idle)))
        return say("cold", why=say(reading.cache.cause or cache.EXPIRED))
    if state != cache.WARM or left is None:
        return say(state)
    expiring = reading.heavy and left <= (300 if reading.cache.ttl == 3600 else 60)
    return say("left", time=formats.duration(left)) + (URGENT if expiring else "")


def price(view: View) -> str | None:
    reading, say = view.reading, view.say
    if not reading.context or reading.compacted:
        return None
    cold = reading.cache.state == cache.COLD
    usd = reading.cold_usd if cold else reading.warm_usd
    cost = say("tokens", size=context(view)) if usd is None else formats.usd(usd)
    # Without a TTL the write price is a guess; without a cache state, so is the read price.
    guess = not reading.cache.ttl if cold else reading.cache.state == cache.UNKNOWN
    return say("rewrite" if cold else "per_call", cost="~" * (guess and usd is not None) + cost)


def compaction(view: View) -> str | None:
    room = autocompact.room(view.reading, view.project_dir)
    if room is None:
        return None
    return (
        view.say("compacts_in", size=formats.tokens(room, True))
        if room
        else view.say("compacts_next")
    )


def bar(view: View) -> str | None:
    limit = autocompact.threshold(view.reading, view.project_dir)
    if not limit or not view.reading.context:
        return None
    share = min(1.0, view.reading.context / limit)
    full, empty = "#-" if view.reading.config.ascii else "█░"
    return (full * round(share * _BAR_CELLS)).ljust(_BAR_CELLS, empty) + f" {int(share * 100)}%"


def model(view: View) -> str | None:
    name = text(obj(view.payload.get("model")).get("display_name")) or view.reading.model
    return name and f"{name} {view.reading.facts.get('effort', '')}".strip()


def directory(view: View) -> str | None:
    path = view.directory.rstrip("/\\") or view.directory
    return "~" if path == view.reading.config.home else system.split(path)[1] or path


def branch(view: View) -> str | None:
    from ctxcore.claude import git

    return git.branch(view.directory) if view.directory else None


def cost(view: View) -> str | None:
    spent = number(obj(view.payload.get("cost")).get("total_cost_usd"))
    return view.say("spent", cost=formats.usd(spent)) if spent else None


def _limit(view: View, window: str, least: float = 0) -> str | None:
    limit = obj(obj(view.payload.get("rate_limits")).get(_LIMITS[window]))
    percent, resets = number(limit.get("used_percentage")), number(limit.get("resets_at"))
    if percent is None or percent < least:
        return None
    if not resets:
        return f"{window} {int(percent)}%"
    left = resets - view.reading.now
    if left <= 0:  # the figure is of a window that has ended
        return None
    return view.say(
        "resets", window=window, percent=int(percent), time=formats.duration(left, True)
    )


def high_limit(view: View) -> str | None:
    shown = chosen(view.reading.config.segments)[0]
    high = (_limit(view, window, _HIGH_LIMIT) for window in _LIMITS if window not in shown)
    return " / ".join(filter(None, high))


def miss(view: View) -> str | None:
    causes = obj(obj(view.payload.get("prompt_cache")).get("last_miss_cause")).get("causes")
    names = ", ".join(map(text, causes)).replace("_", " ") if isinstance(causes, list) else ""
    return view.say("miss", why=names) if names else None


# Most important first: a narrow terminal drops segments from the end of this table.
REGISTRY: dict[str, Callable[[View], str | None]] = {
    "context": context,
    "cache": cache_state,
    "autocompact": compaction,
    "price": price,
    "factor": factor,
    "limit": high_limit,
    "5h": lambda view: _limit(view, "5h"),
    "7d": lambda view: _limit(view, "7d"),
    "bar": bar,
    "model": model,
    "branch": branch,
    "dir": directory,
    "cost": cost,
    "miss": miss,
}
DEFAULT = ("context", "factor", "cache", "price", "autocompact", "limit")
# These take the colour of the level; the others stay in the client's grey.
COLOURED = (*DEFAULT, "bar")
_GROUPS = {"default": DEFAULT, "all": (*DEFAULT, *REGISTRY)}


def chosen(names: list[str]) -> tuple[list[str], list[str]]:
    """The segments that a CTX_GUARD_SEGMENTS list picks, and what is wrong with it."""
    spelled = dict.fromkeys(
        each for name in names for each in _GROUPS.get(name.lower(), [name.lower()])
    )
    problems = [
        f"CTX_GUARD_SEGMENTS has {name[:40]!r}; expected default, all, {', '.join(REGISTRY)}"
        for name in spelled
        if name not in REGISTRY
    ]
    return [name for name in spelled if name in REGISTRY] or list(DEFAULT), problems
