"""The user's choices, from the environment. A bad value falls back and is reported."""

from __future__ import annotations

import sys

from ctxcore import jsonio, prices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

LANGUAGES = ("en", "es")
_YES, _NO = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")


class Config:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.problems: list[str] = []
        self.names: list[str] = []  # every variable of ours, for spotting misspelt ones
        self.home = env.get("USERPROFILE" if sys.platform == "win32" else "HOME") or _home()
        self.config_dir = self._path(env.get("CLAUDE_CONFIG_DIR") or "~/.claude")
        self.state_dir = self._path(self._text("STATE_DIR") or self.config_dir + "/.ctx-guard")
        self.warn = self._number("WARN") or 200_000
        self.urgent = self._number("URGENT") or 400_000
        self.hours = self._number("HOURS") or 8
        self.floor = int(self._number("FLOOR", least=1) or 0)
        self.hold_usd = self._number("HOLD_USD")
        self.quiet = self._switch("QUIET")
        self.ascii = self._switch("ASCII")
        self.colour = not env.get("NO_COLOR")
        self.segments = self._text("SEGMENTS").replace(",", " ").split()
        self.language = self._language()
        self.prices_path = self._path(self._text("PRICES") or self.state_dir + "/prices.json")
        self.prices = prices.Prices(self._own_prices(), self._number("LONG_MULT") or 1.0)

    def client_switch(self, name: str) -> bool:
        """One of Claude Code's own on/off variables."""
        return self.env.get(name, "").strip().lower() in _YES

    def _text(self, name: str) -> str:
        self.names.append("CTX_GUARD_" + name)
        return self.env.get("CTX_GUARD_" + name, "").strip()

    def _reject(self, name: str, value: str, expected: str) -> None:
        self.problems.append(f"CTX_GUARD_{name} is {value[:40]!r}; expected {expected}")

    def _path(self, path: str) -> str:
        # The `env` block of settings.json passes through no shell.
        return self.home + path[1:] if path.startswith(("~/", "~\\")) else path

    def _number(self, name: str, least: float = 0) -> float | None:
        value = self._text(name)
        if not value or (name, value) == ("HOLD_USD", "0"):
            return None
        found = parse_number(value)
        if found and found >= least:
            return found
        self._reject(name, value, "a positive number, such as 0.5, 200000 or 200k")
        return None

    def _switch(self, name: str) -> bool:
        value = self._text(name).lower()
        if value not in _YES + _NO:
            self._reject(name, value, "1 or 0")
        return value in _YES

    def _language(self) -> str:
        chosen = self._text("LANG")
        if (language := _language_of(chosen)) in LANGUAGES:
            return language
        if chosen:
            self._reject("LANG", chosen, " or ".join(LANGUAGES))
        locale = self.env.get("LC_ALL") or self.env.get("LC_MESSAGES") or self.env.get("LANG")
        if sys.platform == "win32" and not locale:
            import _locale

            locale = _locale.setlocale(_locale.LC_CTYPE).replace("Spanish", "es")
        language = _language_of(locale or "")
        return language if language in LANGUAGES else "en"

    def _own_prices(self) -> dict[str, prices.Row]:
        try:
            return prices.load_own(self.prices_path)
        except (OSError, ValueError) as error:
            self.problems.append(f"{self.prices_path}: {error}")
            return {}


def parse_number(value: str) -> float | None:
    """Reads 200000, 200k and 1m."""
    scale = {"k": 1e3, "m": 1e6}.get(value[-1:].lower())
    try:
        return jsonio.number(float(value[:-1]) * scale if scale else float(value))
    except ValueError:
        return None


def _language_of(locale: str) -> str:
    return locale.lower().replace("-", "_").replace(".", "_").partition("_")[0]


def _home() -> str:
    import os.path

    return os.path.expanduser("~")
