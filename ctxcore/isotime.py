"""Reads ISO 8601 times. Even the C half of `datetime` is slow to load, so the scripts avoid it."""

from __future__ import annotations

# The only form that Claude Code writes.
_USUAL = b"0000-00-00T00:00:00.000Z"
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_DAYS_BEFORE_MONTH = (0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334)
_OFFSET = len("+00:00")

_days_by_date: dict[str, int] = {}


def seconds(stamp: str) -> float:
    """Since the epoch. Raises ValueError."""
    raw = stamp.encode()
    if raw.translate(_DIGITS_TO_ZERO) != _USUAL or not "1970" <= stamp < "2100":
        return _by_datetime(stamp)
    date = stamp[:10]
    if date not in _days_by_date:
        _days_by_date[date] = _days(int(date[:4]), int(date[5:7]), int(date[8:]))
    minutes = (_days_by_date[date] * 24 + int(raw[11:13])) * 60 + int(raw[14:16])
    milliseconds = (minutes * 60 + int(raw[17:19])) * 1000 + int(raw[20:23])
    return milliseconds / 1000


def _days(year: int, month: int, day: int) -> int:
    """Since the epoch. Until 2100, every fourth year is a leap year."""
    if not (1 <= month <= 12 and 1 <= day <= 31):
        raise ValueError("no such day")
    last_february = year if month > 2 else year - 1
    leap_days = (last_february - 1968) // 4
    return (year - 1970) * 365 + leap_days + _DAYS_BEFORE_MONTH[month - 1] + day - 1


def _by_datetime(stamp: str) -> float:
    from datetime import datetime

    try:
        return datetime.fromisoformat(_with_six_decimals(stamp.replace("Z", "+00:00"))).timestamp()
    except (OverflowError, OSError):
        raise ValueError("no such time") from None


def _with_six_decimals(stamp: str) -> str:
    """Before 3.11, Python reads only three or six."""
    whole, point, rest = stamp.partition(".")
    offset = rest[-_OFFSET:]
    if not point or not offset.startswith(("+", "-")):
        return stamp
    decimals = rest.removesuffix(offset).ljust(6, "0")[:6]
    return f"{whole}.{decimals}{offset}"
