"""List prices in USD per million tokens, and the model ids that they belong to."""

from __future__ import annotations

import time

from ctxcore import jsonio, system

TYPE_CHECKING = False
if TYPE_CHECKING:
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
    "claude-mythos-preview": (10, 1),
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
WRITE_5M, WRITE_1H, OUTPUT = 1.25, 2.0, 5.0
US_ONLY = 1.1
WEB_SEARCH_USD = 0.01

# In the tables below, a rule holds before its date (UTC).
_ONGOING = "9999"
_EARLIER = {"claude-sonnet-5-5": ("2026-10-07", (2, 0.20))}
# Above this context the whole request costs more: input side, output.
_LONG_CONTEXT = {
    "claude-haiku-5-5": (_ONGOING, 100_000, 5.0, 5.0),
    "claude-sonnet-4-5": ("2026-05-01", 200_000, 2.0, 1.5),
    "claude-sonnet-4-6": ("2026-03-13", 200_000, 2.0, 1.5),
    "claude-opus-4-6": ("2026-03-13", 200_000, 2.0, 1.5),
}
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
_FAMILIES = ("opus", "sonnet", "haiku", "fable", "mythos")


class Rates:
    """USD per token for one request."""

    def __init__(self, row: Row, scale: float, surcharge: float, output_surcharge: float) -> None:
        self.surcharge = surcharge
        self.plain, self.write_5m, self.write_1h, self.read = (
            price * scale * surcharge / 1e6 for price in row[:4]
        )
        self.output = row[4] * scale * output_surcharge / 1e6

    def write(self, ttl: int | None) -> float:
        return self.write_1h if ttl == 3600 else self.write_5m


class Prices:
    """The list, under the user's own prices."""

    def __init__(self, own: dict[str, Row] | None = None, long_multiplier: float = 1.0) -> None:
        self.own = own or {}
        self.long_multiplier = long_multiplier
        self._known: dict[object, Rates | None] = {}

    def rates(
        self, model: str, context: int, when: float, fast: bool = False, us_only: bool = False
    ) -> Rates | None:
        """None for an unknown model: a neighbour's price can be off by 2.5x."""
        # Rates change only at midnight, and just above a multiple of 100k.
        key = (model, (context - 1) // 100_000, when // 86400, fast, us_only)
        if key not in self._known:
            self._known[key] = self._look_up(model, context, when, fast, us_only)
        return self._known[key]

    def _look_up(
        self, model: str, context: int, when: float, fast: bool, us_only: bool
    ) -> Rates | None:
        name, day = canonical(model), "%04d-%02d-%02d" % time.gmtime(max(when, 0))[:3]  # noqa: UP031
        row = self.own.get(model) or self.own.get(name) or _list_row(name, day)
        if row is None:
            return None
        until, premium = _FAST.get(name, ("", 1.0))
        scale = premium if fast and day < until else 1.0
        if us_only and not name.endswith(_BEFORE_RESIDENCY):
            scale *= US_ONLY
        until, above, surcharge, output_surcharge = _LONG_CONTEXT.get(name, ("", 0, 1.0, 1.0))
        if day >= until or context <= above:
            surcharge, output_surcharge = self.user_surcharge(context), 1.0
        return Rates(row, scale, surcharge, output_surcharge)

    def user_surcharge(self, context: int) -> float:
        return self.long_multiplier if context > 200_000 else 1.0


def _list_row(name: str, day: str) -> Row | None:
    until, earlier = _EARLIER.get(name, ("", None))
    listed = earlier if day < until else LIST.get(name)
    if listed is None:
        return None
    plain, read = listed
    return plain, plain * WRITE_5M, plain * WRITE_1H, read, plain * OUTPUT


def canonical(model: str) -> str:
    """One spelling for the API's, Bedrock's, Vertex's and gateways' ids of a Claude model."""
    name = model.lower().removesuffix("[1m]").rpartition("/")[2].rpartition("anthropic.")[2]
    if not name.startswith("claude-"):
        return model
    parts = name.partition("@")[0].removesuffix(":0").replace(".", "-").split("-")
    while parts[-1] in ("v1", "v2", "latest", "0") or (len(parts[-1]) == 8 and parts[-1].isdigit()):
        parts.pop()
    return "-".join(parts)


def model_in(label: str) -> str | None:
    """The listed model that a label such as "`Sonnet 5.6` (1M context)" names."""
    plain = label.lower().replace("\x1b[1m", " ")
    words = "".join(char if char.isalnum() else " " for char in plain).split()
    for index, word in enumerate(words):
        version = []
        for part in words[index + 1 : index + 3]:
            if not (part.isdigit() and len(part) < 3):
                break
            version.append(part)
        if word in _FAMILIES and version:
            name = "-".join(["claude", word, *version])
            return name if name in LIST else None
    return None


def load_own(path: str) -> dict[str, Row]:
    """The user's price file. Raises ValueError or OSError with the cause."""
    try:
        entries = jsonio.load_object(system.read_file(path))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return {model: _own_row(model, jsonio.obj(entry)) for model, entry in entries.items()}


def _own_row(model: str, entry: jsonio.Object) -> Row:
    fields = ("input", "cache_write_5m", "cache_write_1h", "cache_read", "output")
    for name, value in entry.items():
        if name not in fields or jsonio.number(value) is None:
            raise ValueError(f"{model}: {name} must be a price, and one of {', '.join(fields)}")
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
