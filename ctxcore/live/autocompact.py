"""The context at which Claude Code compacts by itself, where that can be known."""

from __future__ import annotations

from ctxcore import prices
from ctxcore.claude import records, settings
from ctxcore.config import parse_number
from ctxcore.jsonio import count, obj

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.config import Config
    from ctxcore.live.reading import Reading

NEAR = 25_000
SMALLEST_WINDOW = 100_000
_STANDARD, _DEFAULT, _LARGE = 200_000, 400_000, 1_000_000
_OUTPUT_RESERVE, _BUFFER = 20_000, 13_000
_DEFAULT_SINCE, _GAUGE_SINCE = (2, 1, 334), (2, 1, 336)
# Seen to compact at no set size: Haiku 4.5, and the 4.6 models on a 1M window.
_NO_THRESHOLD = ("haiku-4-5",)
_NO_DEFAULT = ("-4", "-4-5", "-4-6")


def threshold(reading: Reading, project_dir: str) -> int | None:
    """None if automatic compaction is off, or its rule is not known here."""
    config, context = reading.config, reading.context or 0
    if config.client_switch("DISABLE_AUTO_COMPACT") or config.client_switch("DISABLE_COMPACT"):
        return None
    model = prices.canonical(reading.model or "")
    enabled, chosen = _settings(config, project_dir, model)
    percent = _amount(config, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")
    window = _window(reading, model, chosen, bool(percent)) if enabled else None
    if not window or context > window:
        return None
    reserve = min(_amount(config, "CLAUDE_CODE_MAX_OUTPUT_TOKENS") or window, _OUTPUT_RESERVE)
    usable = window - reserve
    return int(min(usable * (percent or 100) / 100, usable - _BUFFER))


def room(reading: Reading, project_dir: str) -> int | None:
    """Tokens left before automatic compaction, if it is near."""
    limit = reading.context and not reading.compacted and threshold(reading, project_dir)
    if not limit or not reading.context or limit - reading.context > NEAR:
        return None
    return max(0, limit - reading.context)


def _window(reading: Reading, model: str, chosen: int, has_percent: bool) -> int | None:
    facts = reading.facts
    version = records.version_tuple(facts.get("version", ""))
    largest = facts.get("window") or (_LARGE if (reading.context or 0) > _STANDARD else 0)
    if not largest:
        return None
    expected = min(chosen, largest) or _default(model, largest, version, has_percent)
    gauge = facts.get("gauge") if version >= _GAUGE_SINCE else None
    if not gauge or gauge == expected:
        return expected
    # The gauge shows what no file does, such as --autocompact. At the model's whole
    # window it may mean that compaction is off.
    return gauge if SMALLEST_WINDOW <= gauge < largest else None


def _default(model: str, largest: int, version: tuple[int, ...], has_percent: bool) -> int | None:
    if model not in prices.LIST or model.endswith(_NO_THRESHOLD):
        return None
    if largest == _STANDARD:
        return _STANDARD
    if largest != _LARGE or version < _DEFAULT_SINCE or model.endswith(_NO_DEFAULT):
        return None
    return _LARGE if has_percent else _DEFAULT


def _settings(config: Config, project_dir: str, model: str) -> tuple[bool, int]:
    """Whether it is on, and the window that the user chose (0 for none)."""
    enabled, window = True, 0
    for path in settings.paths(config.config_dir, project_dir).values():
        layer = settings.read(path)
        enabled = layer.get("autoCompactEnabled", enabled) is not False
        for name, values in [("", layer), *obj(layer.get("modelSettings")).items()]:
            if "autoCompactWindow" in obj(values) and prices.canonical(name) in ("", model):
                window = count(values["autoCompactWindow"])  # "auto" is none
    window = int(_amount(config, "CLAUDE_CODE_AUTO_COMPACT_WINDOW")) or window
    return enabled, window and max(window, SMALLEST_WINDOW)


def _amount(config: Config, name: str) -> float:
    """One of the client's numeric variables. Like the client, ignore one that is not."""
    return parse_number(config.env.get(name, "").strip()) or 0
