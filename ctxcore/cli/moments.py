"""From `--days`, `--since` and `--until` to the two instants that bound a period."""

from __future__ import annotations

import argparse
import math
import re
from datetime import date, datetime, time
from typing import Union

from ctxcore.audit import local_time
from ctxcore.errors import UserError

Moment = Union[datetime, date, time]


def parse(text: str) -> Moment:
    """A day, a time of day, or both. Without an offset, a time is local."""
    # `fromisoformat` wants two digits for the hour, and before Python 3.11 it knows no Z.
    iso = re.sub(r"(^|[ T])(\d:)", r"\g<1>0\2", text.strip()).replace("Z", "+00:00")
    try:
        if ":" not in iso:
            return date.fromisoformat(iso)
        if iso[2:3] == ":":
            return time.fromisoformat(iso)
        return datetime.fromisoformat(iso)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a date or time like 2027-01-31, '2027-01-31 14:30' or 14:30"
        ) from None


def bounds(args: argparse.Namespace, now: float) -> tuple[float, float]:
    """The start, which belongs to the period, and the end, which does not."""
    end = _end(args.until, args.since, now)
    if local_time.is_before_reach(end):
        raise UserError(f"--until {args.until} is before any request can have been made")
    if local_time.is_beyond_reach(end):
        end = math.inf
    if args.all:
        return -math.inf, end
    if args.since is None:
        last_day = local_time.day_of(now if math.isinf(end) else end - 0.001)
        days = args.days or args.default_days
        start = local_time.midnight(last_day, days_later=1 - days)
    else:
        start = _start(args.since, now)
    if local_time.is_beyond_reach(start):
        raise UserError(f"--since {args.since} is too far in the future")
    if start >= end:
        raise UserError(f"--since {args.since} is not before the end of --until {args.until}")
    if local_time.is_before_reach(start):
        start = -math.inf
    return start, end


def _start(since: Moment, now: float) -> float:
    if isinstance(since, datetime):
        return local_time.instant(since)
    if isinstance(since, date):
        return local_time.midnight(since)
    # At one in the morning, `--since 22:00` means last night.
    today = _at(since, now)
    return today if today <= now else _at(since, now, days_later=-1)


def _end(until: Moment | None, since: Moment | None, now: float) -> float:
    if until is None:
        return math.inf
    if isinstance(until, datetime):
        return local_time.instant(until)
    if isinstance(until, date):
        return local_time.midnight(until, days_later=1)
    if not isinstance(since, time):
        return _at(until, now)
    # Two times of day make one stretch, which may run over midnight.
    start = _start(since, now)
    same_day = _at(until, start)
    return same_day if same_day > start else _at(until, start, days_later=1)


def _at(time_of_day: time, on_day_of: float, days_later: int = 0) -> float:
    day = date.fromordinal(local_time.day_of(on_day_of).toordinal() + days_later)
    return local_time.instant(datetime.combine(day, time_of_day))
