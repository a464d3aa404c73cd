"""List prices in USD per million tokens."""

from __future__ import annotations

import time

from ctxcore import jsonio, models, system, ttl
from ctxcore.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.jsonio import Object

    # Input, 5-minute write, 1-hour write, cache read and output.
    Row = tuple[float, float, float, float, float]

CHECKED = "2027-01-02"

# Input and cache read. On every model a 5-minute write is 1.25x input, a 1-hour
# write 2x and output 5x.
LIST = {
    "claude-fable-5-2": (8, 0.20),
    "claude-mythos-5-2": (8, 0.20),
    "claude-fable-5-1": (10, 0.25),
    "claude-mythos-5-1": (10, 0.25),
    "claude-fable-5": (10, 1),
    "claude-mythos-5": (10, 1),
    "claude-mythos-preview": (25, 2.50),
    "claude-opus-5-6": (4, 0.20),
    "claude-opus-5-5": (4, 0.20),
    "claude-opus-5": (5, 0.50),
    "claude-opus-4-8": (5, 0.50),
    "claude-opus-4-7": (5, 0.50),
    "claude-opus-4-6": (5, 0.50),
    "claude-opus-4-5": (5, 0.50),
    "claude-opus-4-1": (15, 1.50),
    "claude-opus-4": (15, 1.50),
    "claude-sonnet-5-6": (2, 0.10),
    "claude-sonnet-5-5": (2, 0.10),
    "claude-sonnet-5": (2, 0.20),
    "claude-sonnet-4-6": (3, 0.30),
    "claude-sonnet-4-5": (3, 0.30),
    "claude-sonnet-4": (3, 0.30),
    "claude-3-7-sonnet": (3, 0.30),
    "claude-3-5-sonnet": (3, 0.30),
    "claude-haiku-5-5": (0.10, 0.01),
    "claude-haiku-4-5": (1, 0.10),
    "claude-3-5-haiku": (0.80, 0.08),
}
WRITE_5M = 1.25
WRITE_1H = 2.0
OUTPUT = 5.0
US_ONLY = 1.1
WEB_SEARCH_USD = 0.01
# Every surcharge begins at a multiple of this context.
TIER = 100_000
_USER_SURCHARGE_ABOVE = 200_000
_OWN_FIELDS = ("input", "cache_write_5m", "cache_write_1h", "cache_read", "output")


class _Surcharge(Fields):
    """Above a context, the whole request costs so many times more."""

    until: str = ""
    above: int = 0
    input: float = 1.0
    output: float = 1.0


# In the tables below, a rule holds before its date (UTC).
_ONGOING = "9999"
_EARLIER = {"claude-sonnet-5-5": ("2026-10-07", (2, 0.20))}
_LONG_CONTEXT = {
    "claude-haiku-5-5": _Surcharge(until=_ONGOING, above=100_000, input=5.0, output=5.0),
    "claude-sonnet-4-5": _Surcharge(until="2026-05-01", above=200_000, input=2.0, output=1.5),
    "claude-sonnet-4-6": _Surcharge(until="2026-03-13", above=200_000, input=2.0, output=1.5),
    "claude-opus-4-6": _Surcharge(until="2026-03-13", above=200_000, input=2.0, output=1.5),
}
# Rates change only just above one of these contexts, and at midnight UTC.
TIER_TOPS = sorted({_USER_SURCHARGE_ABOVE, *(rule.above for rule in _LONG_CONTEXT.values())})
_FAST = {
    "claude-fable-5-2": (_ONGOING, 2.0),
    "claude-mythos-5-2": (_ONGOING, 2.0),
    "claude-opus-5-6": (_ONGOING, 2.0),
    "claude-opus-5-5": (_ONGOING, 2.0),
    "claude-opus-5": (_ONGOING, 2.0),
    "claude-opus-4-8": ("2026-12-01", 2.0),
    "claude-opus-4-7": ("2026-08-22", 6.0),
    "claude-opus-4-6": ("2026-08-22", 6.0),
}
# Models before 4.6 have no residency premium.
_BEFORE_RESIDENCY = ("-4", "-4-1", "-4-5", "-sonnet", "-haiku")


class Rates:
    """USD per token for one request."""

    def __init__(self, row: Row, scale: float, surcharge: float, output_surcharge: float) -> None:
        plain, write_5m, write_1h, read, output = row
        self.surcharge = surcharge
        self.plain = plain * scale * surcharge / 1e6
        self.write_5m = write_5m * scale * surcharge / 1e6
        self.write_1h = write_1h * scale * surcharge / 1e6
        self.read = read * scale * surcharge / 1e6
        self.output = output * scale * output_surcharge / 1e6

    def write(self, lifetime: int | None) -> float:
        return self.write_1h if lifetime == ttl.ONE_HOUR else self.write_5m

    def rebuild_extra(self, tokens: int, lifetime: int | None) -> float:
        """What writing tokens again costs above reading them."""
        return tokens * (self.write(lifetime) - self.read)

    def usd(self, plain: int, write: int, write_1h: int, read: int, output: int) -> float:
        """`write_1h` is part of `write`."""
        written = (write - write_1h) * self.write_5m + write_1h * self.write_1h
        return plain * self.plain + written + read * self.read + output * self.output


class Prices:
    """The list, under the user's own prices.

    `doubtful` means that the user has prices of their own which could not be read.
    """

    def __init__(
        self,
        own: dict[str, Row] | None = None,
        long_multiplier: float = 1.0,
        doubtful: bool = False,
    ) -> None:
        self.own = own or {}
        self.long_multiplier = long_multiplier
        self.doubtful = doubtful
        self._known: dict[object, Rates | None] = {}

    def rates(
        self, model: str, context: int, when: float, fast: bool = False, us_only: bool = False
    ) -> Rates | None:
        """None for an unknown model: a neighbour's price can be off by 2.5x."""
        key = (model, (context - 1) // TIER, when // 86400, fast, us_only)
        if key not in self._known:
            self._known[key] = self._look_up(model, context, when, fast, us_only)
        return self._known[key]

    def own_row(self, model: str) -> Row | None:
        return self.own.get(model) or self.own.get(models.canonical(model))

    def user_surcharge(self, context: int) -> float:
        return self.long_multiplier if context > _USER_SURCHARGE_ABOVE else 1.0

    def _look_up(
        self, model: str, context: int, when: float, fast: bool, us_only: bool
    ) -> Rates | None:
        name = models.canonical(model)
        day = "{:04d}-{:02d}-{:02d}".format(*time.gmtime(max(when, 0)))
        row = self.own_row(model) or _list_row(name, day)
        if row is None:
            return None
        scale = _premium(name, day, fast, us_only)
        surcharge = _LONG_CONTEXT.get(name)
        if surcharge and day < surcharge.until and context > surcharge.above:
            return Rates(row, scale, surcharge.input, surcharge.output)
        return Rates(row, scale, self.user_surcharge(context), 1.0)


def _premium(name: str, day: str, fast: bool, us_only: bool) -> float:
    until, fast_premium = _FAST.get(name, ("", 1.0))
    scale = fast_premium if fast and day < until else 1.0
    if us_only and not name.endswith(_BEFORE_RESIDENCY):
        scale *= US_ONLY
    return scale


def _list_row(name: str, day: str) -> Row | None:
    until, earlier = _EARLIER.get(name, ("", None))
    listed = earlier if day < until else LIST.get(name)
    if listed is None:
        return None
    plain, read = listed
    return plain, plain * WRITE_5M, plain * WRITE_1H, read, plain * OUTPUT


def load_own(path: str, required: bool) -> dict[str, Row]:
    """The user's price file. Raises ValueError or OSError with the cause."""
    try:
        entries = jsonio.load_object(system.read_file(path))
    except (FileNotFoundError, NotADirectoryError):
        if required or system.is_link(path):
            raise
        return {}
    return {model: _own_row(model, jsonio.obj(entry)) for model, entry in entries.items()}


def _own_row(model: str, entry: Object) -> Row:
    for name, value in entry.items():
        if name not in _OWN_FIELDS or jsonio.number(value) is None:
            raise ValueError(
                f"{model}: {name} must be a price, and one of {', '.join(_OWN_FIELDS)}"
            )
    if "input" not in entry or "cache_read" not in entry:
        raise ValueError(f"{model}: input and cache_read are required")
    plain = entry["input"]
    return (
        plain,
        entry.get("cache_write_5m", plain * WRITE_5M),
        entry.get("cache_write_1h", plain * WRITE_1H),
        entry["cache_read"],
        entry.get("output", plain * OUTPUT),
    )
