"""When Claude Code compacts a conversation by itself, where that can be known."""

from __future__ import annotations

from ctxcore import models, prices, ttl
from ctxcore.claude import records
from ctxcore.config import parse_number
from ctxcore.fields import Fields
from ctxcore.jsonio import count, obj

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.settings import Layer
    from ctxcore.config import Config
    from ctxcore.live.facts import Facts

NEAR = 25_000
SMALLEST_WINDOW = 100_000
STANDARD_WINDOW = 200_000
DEFAULT_WINDOW = 400_000  # on a model with a large one
LARGE_WINDOW = 1_000_000
_OUTPUT_RESERVE = 20_000
_BUFFER = 13_000
_DEFAULT_SINCE = (2, 1, 334)
_GAUGE_SINCE = (2, 1, 336)
# Seen to compact at no set size: Haiku 4.5, and the 4.6 models on a 1M window.
_NO_THRESHOLD = ("haiku-4-5",)
_NO_DEFAULT = ("-4", "-4-5", "-4-6")

# A large chat that sits idle on the 1-hour cache is compacted just before the cache expires,
# unless a subscriber is close to the 5-hour limit.
IDLE_FROM = 200_000
IDLE_AFTER = 54 * 60
IDLE_SOON = 5 * 60  # from this long before, it is worth a mention
IDLE_SINCE = (2, 1, 286)
_IDLE_BELOW_PERCENT = 90


class Choices(Fields):
    """What the user has set, for one model."""

    enabled: bool = True
    when_idle: bool = True
    window: int = 0
    percent: float = 0.0
    largest_output: float = 0.0


def choices(config: Config, layers: list[Layer], model: str) -> Choices:
    chosen = Choices(
        percent=_amount(config, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
        largest_output=_amount(config, "CLAUDE_CODE_MAX_OUTPUT_TOKENS"),
    )
    for layer in layers:
        chosen.enabled = layer.values.get("autoCompactEnabled", chosen.enabled) is not False
        chosen.when_idle = layer.values.get("idleCompaction", chosen.when_idle) is not False
        per_model = obj(layer.values.get("modelSettings"))
        for_model = [obj(per_model[name]) for name in per_model if models.same(name, model)]
        for values in [layer.values, *for_model]:
            if "autoCompactWindow" in values:
                chosen.window = count(values["autoCompactWindow"])  # "auto" is none
    if config.client_switch("DISABLE_AUTO_COMPACT") or config.client_switch("DISABLE_COMPACT"):
        chosen.enabled = False
    chosen.window = int(_amount(config, "CLAUDE_CODE_AUTO_COMPACT_WINDOW")) or chosen.window
    if chosen.window:
        chosen.window = max(chosen.window, SMALLEST_WINDOW)
    return chosen


def threshold(chosen: Choices, facts: Facts) -> int | None:
    """The context at which it compacts. None if that is off, or its rule is not known here."""
    window = _window(chosen, facts) if chosen.enabled else None
    if not window or (facts.context > window and not facts.compacted):
        return None
    return threshold_in(window, chosen)


def threshold_in(window: int, chosen: Choices) -> int:
    usable = window - min(chosen.largest_output or window, _OUTPUT_RESERVE)
    return int(min(usable * (chosen.percent or 100) / 100, usable - _BUFFER))


def compacts_when_idle(chosen: Choices, facts: Facts, five_hour_percent: float = 0) -> bool:
    """Whether it will, `IDLE_AFTER` seconds into a pause."""
    return (
        chosen.enabled
        and chosen.when_idle
        and facts.ttl == ttl.ONE_HOUR
        and facts.context >= IDLE_FROM
        and five_hour_percent < _IDLE_BELOW_PERCENT
        and records.version_tuple(facts.version) >= IDLE_SINCE
    )


def _window(chosen: Choices, facts: Facts) -> int | None:
    largest = facts.window
    if not largest and facts.context > STANDARD_WINDOW:
        largest = LARGE_WINDOW
    if not largest:
        return None
    version = records.version_tuple(facts.version)
    expected = min(chosen.window, largest) or _default(chosen, facts.model, largest, version)
    if version < _GAUGE_SINCE or facts.gauge in (0, expected):
        return expected
    # The gauge shows what no file does, such as --autocompact. At the model's whole
    # window it may mean that compaction is off.
    return facts.gauge if SMALLEST_WINDOW <= facts.gauge < largest else None


def _default(chosen: Choices, model: str, largest: int, version: tuple[int, ...]) -> int | None:
    if largest == LARGE_WINDOW and version < _DEFAULT_SINCE:
        return None
    return default_window(chosen, model, largest)


def default_window(chosen: Choices, model: str, largest: int) -> int | None:
    """On today's client. `largest` is the model's own window."""
    name = models.canonical(model)
    if name not in prices.LIST or name.endswith(_NO_THRESHOLD):
        return None
    if largest == STANDARD_WINDOW:
        return STANDARD_WINDOW
    if largest != LARGE_WINDOW or name.endswith(_NO_DEFAULT):
        return None
    return LARGE_WINDOW if chosen.percent else DEFAULT_WINDOW


def _amount(config: Config, name: str) -> float:
    """One of the client's numeric variables. Like the client, ignore one that is not."""
    value = config.env.get(name, "").strip()
    return (parse_number(value) or 0) if value else 0
