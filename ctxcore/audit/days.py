"""The local day that a request belongs to."""

from __future__ import annotations

import time
from datetime import date, datetime, timedelta

_DAY = 86400


def local_day(when: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(max(when, 0)))


def utc_midnight(when: float) -> float:
    """The start of the prices' day."""
    return when - when % _DAY


def span(when: float) -> tuple[float, float]:
    """The stretch around a time in which neither the local day nor the prices' day changes."""
    if when < 3 * _DAY:  # no time was recorded, and Windows knows no local day this early
        return when, when + 1
    midnight = datetime.combine(date.fromtimestamp(when), datetime.min.time())
    next_midnight = midnight + timedelta(days=1)
    prices_from = utc_midnight(when)
    start = max(prices_from, midnight.timestamp())
    return start, min(prices_from + _DAY, next_midnight.timestamp())


def zone() -> list[int]:
    """Differs between two time zones that could put a request on different days."""
    weeks = range(1_700_000_000, 2_000_000_000, 7 * _DAY)
    return [time.localtime(when).tm_gmtoff for when in weeks]
