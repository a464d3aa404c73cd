"""Between epoch seconds and the user's calendar, for the edges of a period."""

from __future__ import annotations

from datetime import date, datetime, time

# No request is older or newer than these, and some systems know no local time beyond them.
_EARLIEST = date(1971, 1, 1)
_LATEST = date(2999, 1, 1)


def instant(moment: datetime) -> float:
    return datetime.combine(_within_reach(moment.toordinal()), moment.timetz()).timestamp()


def midnight(day: date, days_later: int = 0) -> float:
    """When a day begins. It is not always 24 hours after the day before."""
    return instant(datetime.combine(_within_reach(day.toordinal() + days_later), time()))


def day_of(when: float) -> date:
    return datetime.fromtimestamp(when).date()


def starts_a_day(when: float) -> bool:
    return when == midnight(day_of(when))


def clock(when: float) -> str:
    """The day and the time, with seconds only if there are any."""
    return datetime.fromtimestamp(when).isoformat(" ", "seconds").removesuffix(":00")


def is_before_reach(when: float) -> bool:
    """Earlier days all come to the first one here, so it stands for no day in particular."""
    return when < midnight(_EARLIEST, days_later=1)


def is_beyond_reach(when: float) -> bool:
    return when >= midnight(_LATEST)


def _within_reach(ordinal: int) -> date:
    return date.fromordinal(min(max(ordinal, _EARLIEST.toordinal()), _LATEST.toordinal()))
