"""The sentences about a subscription's limits."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from ctxcore.audit import local_time
from ctxcore.audit.limit_figures import CurrentLimit, WindowUse
from ctxcore.claude.payload import FIVE_HOURS, SEVEN_DAYS
from ctxcore.display.formats import duration, usd
from ctxcore.render.audit_words import counted

_NAMES = {FIVE_HOURS: "5-hour limit", SEVEN_DAYS: "7-day limit"}


def limit_name(window: str) -> str:
    return _NAMES[window]


def level(percent: float) -> str:
    return f"{percent:g}%"


def rise(percent: float) -> str:
    return f"{percent:+g}%" if percent else ""


def moment(when: float, now: float) -> str:
    """With its day, unless that is today."""
    is_today = local_time.day_of(when) == local_time.day_of(now)
    return datetime.fromtimestamp(when).strftime("%H:%M" if is_today else "%a %d %H:%M")


def interval_name(start: float, window: str) -> str:
    return datetime.fromtimestamp(start).strftime("%a %d" if window == SEVEN_DAYS else "%H:%M")


def times(use: WindowUse, now: float) -> str:
    left = duration(use.resets_at - now, exact=True)
    return f" at {moment(use.read_at, now)}. It resets at {moment(use.resets_at, now)}, in {left}."


def parts(use: WindowUse, now: float) -> Iterator[tuple[str, str]]:
    """Amounts that add up to what is used, each with when it came."""
    if use.first_percent:
        before = use.requests_before_first_reading
        ran = counted(before, "request") if before else "no request"
        first = moment(use.points[0].time, now)
        yield level(use.first_percent), f"at the first reading ({first}), after {ran} here"
    if use.working_rise:
        yield rise(use.working_rise), "while chats ran here"
    if use.idle_rise:
        yield rise(use.idle_rise), "while nothing ran here: perhaps claude.ai, or another machine"
    if use.return_rise:
        yield rise(use.return_rise), "over a pause and the cache rebuild after it; it may be either"
    if use.fall:
        yield rise(-use.fall), "given back before the reset, as when a plan changes"


def since_last_change(use: WindowUse, now: float) -> str:
    if use.overage:
        sentence = f"It has been full since {moment(use.overage.since, now)}."
        if not use.overage.requests:
            return sentence
        return (
            f"{sentence} {counted(use.overage.requests, 'request')} ran after that, probably as"
            f" extra usage: {usd(use.overage.usd)} at list prices."
        )
    if use.requests_after_last_reading:
        ran = counted(use.requests_after_last_reading, "request")
        return f"{ran} ran after that, with no change recorded."
    return ""


def no_reading(limit: CurrentLimit, now: float) -> list[str]:
    name = limit_name(limit.window)
    ended = limit.last_ended
    if ended is None:
        return [
            f"No reading of the {name} yet. On a subscription, the status line records one"
            " with each reply that changes it."
        ]
    period = f"--since '{_minute(ended.opened_at)}' --until '{_minute(ended.resets_at)}'"
    return [
        f"No reading of the {name} since it reset at {moment(ended.resets_at, now)}."
        f" It had reached {level(ended.points[-1].percent)}. To see what ran then:",
        f"ctxcore audit {period}",
    ]


def _minute(when: float) -> str:
    return local_time.clock(when // 60 * 60)
