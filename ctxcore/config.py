"""The user's choices, from the environment. A bad value falls back and is reported."""

from __future__ import annotations

import sys

from ctxcore import jsonio, prices, system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

LANGUAGES = ("en", "es")
PREFIX = "CTX_GUARD_"
_YES = ("1", "true", "yes", "on")
_NO = ("0", "false", "no", "off")
_SCALES = {"k": 1e3, "m": 1e6}


def default_state_dir(config_dir: str) -> str:
    return config_dir + "/.ctx-guard"


class Config:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.problems: list[str] = []
        self.names: list[str] = []  # every variable of ours, for spotting misspelt ones
        self.home = env.get("USERPROFILE" if sys.platform == "win32" else "HOME") or _home()
        self.config_dirs = self._config_dirs()
        self.config_dir = self.config_dirs[0]
        self.state_dir = self._own_path("STATE_DIR") or default_state_dir(self.config_dir)
        self.warn = self._number("WARN") or 200_000
        self.urgent = self._number("URGENT") or 400_000
        self.hours = self._number("HOURS") or 8
        self.floor = int(self._number("FLOOR", least=1) or 0)
        self.hold_usd = self._number("HOLD_USD", off="0")
        self.quiet = self._switch("QUIET", default=False)
        self.notify = self._switch("NOTIFY", default=True)
        self.history = self._switch("HISTORY", default=True)
        self.ascii = self._switch("ASCII", default=False)
        self.colour = not env.get("NO_COLOR")
        self.segments = self._text("SEGMENTS").replace(",", " ").split()
        self.language = self._language()
        chosen_prices = self._own_path("PRICES")
        self.prices_path = chosen_prices or self.state_dir + "/prices.json"
        self.prices = self._prices(file_required=bool(chosen_prices))

    def client_switch(self, name: str) -> bool:
        """One of Claude Code's own on/off variables."""
        return self.env.get(name, "").strip().lower() in _YES

    def _text(self, name: str) -> str:
        self.names.append(PREFIX + name)
        return self.env.get(PREFIX + name, "").strip()

    def _reject(self, name: str, value: str, expected: str) -> None:
        self.problems.append(f"{PREFIX}{name} is {value[:40]!r}; expected {expected}")

    def _path(self, path: str) -> str:
        # The `env` block of settings.json passes through no shell.
        if path == "~" or path.startswith(("~/", "~\\")):
            return self.home + path[1:]
        return path

    def _own_path(self, name: str) -> str:
        """A relative one starts at the home folder, so that it is the same from any directory."""
        path = self._path(self._text(name))
        is_absolute = path.startswith(("/", "\\")) or path[1:2] == ":"
        return path if is_absolute or not path else f"{self.home}/{path}"

    def _config_dirs(self) -> list[str]:
        """Other tools take a list with commas here. The first is where settings and state go."""
        value = self.env.get("CLAUDE_CONFIG_DIR") or "~/.claude"
        if "," not in value or system.exists(self._path(value)):
            return [self._path(value)]
        listed = [self._path(part.strip()) for part in value.split(",") if part.strip()]
        is_list = any(system.exists(folder) for folder in listed)
        return listed if is_list else [self._path(value)]

    def _number(self, name: str, least: float = 0, off: str = "") -> float | None:
        value = self._text(name)
        if value in ("", off):
            return None
        number = parse_number(value)
        if number and number >= least:
            return number
        self._reject(name, value, "a positive number, such as 0.5, 200000 or 200k")
        return None

    def _switch(self, name: str, default: bool) -> bool:
        value = self._text(name).lower()
        if value in _YES or value in _NO:
            return value in _YES
        if value:
            self._reject(name, value, "1 or 0")
        return default

    def _language(self) -> str:
        chosen = self._text("LANG")
        if _language_of(chosen) in LANGUAGES:
            return _language_of(chosen)
        if chosen:
            self._reject("LANG", chosen, " or ".join(LANGUAGES))
        locale = self.env.get("LC_ALL") or self.env.get("LC_MESSAGES") or self.env.get("LANG")
        language = _language_of(locale or _windows_locale())
        return language if language in LANGUAGES else "en"

    def _prices(self, file_required: bool) -> prices.Prices:
        problems_before = len(self.problems)
        long_multiplier = self._number("LONG_MULT") or 1.0
        own = {}
        try:
            own = prices.load_own(self.prices_path, file_required)
        except OSError as error:
            self.problems.append(f"{self.prices_path}: {error.strerror}")
        except ValueError as error:
            self.problems.append(f"{self.prices_path}: {error}")
        return prices.Prices(own, long_multiplier, doubtful=len(self.problems) > problems_before)


def parse_number(value: str) -> float | None:
    """Reads 200000, 200k and 1m."""
    scale = _SCALES.get(value[-1:].lower())
    try:
        return jsonio.number(float(value[:-1]) * scale if scale else float(value))
    except ValueError:
        return None


def _language_of(locale: str) -> str:
    return locale.lower().replace("-", "_").replace(".", "_").partition("_")[0]


def _windows_locale() -> str:
    """Windows has no LANG, and names its locales in full: "Spanish_Mexico.1252"."""
    if sys.platform != "win32":
        return ""
    try:
        import _locale as locale  # the C module behind `locale`, which is slow to import
    except ImportError:
        import locale  # type: ignore[no-redef]
    return locale.setlocale(locale.LC_CTYPE).replace("Spanish", "es")


def _home() -> str:
    import os.path

    return os.path.expanduser("~")
