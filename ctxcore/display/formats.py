"""Numbers and foreign text, as people read them."""

from __future__ import annotations

_ROUNDING_ERROR = 1e-6


def estimate(figure: str, estimated: bool) -> str:
    return "~" + figure if estimated else figure


def tokens(count: float, estimated: bool = False) -> str:
    mark = "~" if estimated else ""
    if count >= 999_950_000:
        return f"{mark}{count / 1e9:.1f}B"
    if count >= 999_500:
        return f"{mark}{count / 1e6:.1f}M"
    return f"{mark}{count / 1e3:.0f}k" if count >= 1000 else f"{mark}{count:.0f}"


def factor(value: float) -> str:
    return f"{value:.1f}x"


def percent(share: float | None, places: int = 0) -> str:
    return "-" if share is None else f"{share:.{places}%}"


def usd(amount: float) -> str:
    """Small amounts keep a digit: nothing that costs shows as $0.00."""
    places = 2
    while places < 6 and 0 < amount < 0.95 * 10**-places:
        places += 1
    return f"${amount:,.{places}f}"


def duration(seconds: float, exact: bool = False) -> str:
    """Rounded down: "2h", or "2h 5m" if exact."""
    whole = int(seconds + _ROUNDING_ERROR)
    if whole < 3600:
        return f"{whole}s" if whole < 60 else f"{whole // 60}m"
    if whole < 48 * 3600:
        large = f"{whole // 3600}h"
        small = f"{whole % 3600 // 60}m"
    else:
        large = f"{whole // 86400}d"
        small = f"{whole % 86400 // 3600}h"
    return f"{large} {small}" if exact and not small.startswith("0") else large


def printable(text: str) -> str:
    """Without escapes, line breaks, direction overrides or lone surrogates."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in text)


def width(text: str) -> int:
    """Terminal cells."""
    if text.isascii() or all(char < "\u0300" or char in "█░…" for char in text):
        return len(text)
    return sum(map(_cells, text))


def _cells(char: str) -> int:
    from unicodedata import category, east_asian_width  # slow to import, and seldom needed

    if category(char) in ("Mn", "Me"):
        return 0
    return 2 if east_asian_width(char) in "WF" else 1


def cut(text: str, cells: int, ellipsis: str = "…") -> str:
    if width(text) <= cells:
        return text
    text = text[:cells]
    while text and width(text + ellipsis) > cells:
        text = text[:-1]
    return text + ellipsis[:cells]
