"""Sorts the readings of a subscription's limits into accounts and windows."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ctxcore.audit.limit_figures import LimitPoint, LimitWindow
from ctxcore.audit.names import Own
from ctxcore.claude.payload import FIVE_HOURS, LIMIT_SECONDS, SEVEN_DAYS
from ctxcore.index.limits import LimitReading
from ctxcore.live.limit_log import SAME_RESET
from ctxcore.live.limits import same_window

_WEEK = LIMIT_SECONDS[SEVEN_DAYS]


class _Level(NamedTuple):
    """What one reading says of one of the two limits."""

    time: float
    percent: float
    resets_at: float


class Accounts:
    """The client names no account. But an account has one week at a time, so weeks tell."""

    def __init__(self, readings: list[LimitReading]) -> None:
        self._number_of_week: dict[float, int] = {}
        self._latest_week: dict[int, float] = {}
        self._of_chat: dict[str, list[LimitReading]] = defaultdict(list)
        for reading in readings:
            if reading.week not in self._number_of_week:
                self._number_of_week[reading.week] = self._owner_of_new_week(reading)
            self._of_chat[reading.session].append(reading)
        self._times = {
            chat: [reading.time for reading in seen] for chat, seen in self._of_chat.items()
        }

    def of(self, reading: LimitReading) -> int:
        return self._number_of_week[reading.week]

    def of_request(self, chat: str, started: float) -> int | None:
        """By the next reading that its chat saw, else the last; None if it saw none."""
        seen = self._of_chat.get(chat)
        if not seen:
            return None
        following = bisect_left(self._times[chat], started)
        return self.of(seen[min(following, len(seen) - 1)])

    def was_watched(self, chat: str, started: float) -> bool:
        """Whether a status line was recording the limits in that chat by then."""
        return chat in self._times and self._times[chat][0] <= started

    def _owner_of_new_week(self, first: LimitReading) -> int:
        weeks = self._latest_week
        same = [number for number in weeks if same_window(weeks[number], first.week)]
        free = [number for number in weeks if weeks[number] <= first.time + SAME_RESET]
        # An account's week usually resets at the same time each week.
        in_step = [number for number in free if _are_in_step(weeks[number], first.week)]
        owner = next(iter(same + in_step + free), len(weeks) + 1)
        weeks[owner] = first.week
        return owner


def of(readings: list[LimitReading], accounts: Accounts) -> list[LimitWindow]:
    """In the order in which they opened."""
    by_limit = defaultdict(list)
    for reading in readings:
        for name, level in _levels(reading):
            # An idle chat goes on showing a window that is over.
            if level.time < level.resets_at:
                by_limit[name, accounts.of(reading)].append(level)
    windows = [
        _window(name, account, run)
        for (name, account), alike in by_limit.items()
        for run in _by_reset(alike)
    ]
    return sorted(windows, key=lambda window: window.opened_at)


def _levels(reading: LimitReading) -> Iterator[tuple[str, _Level]]:
    if reading.five_hours is not None:
        yield FIVE_HOURS, _Level(reading.time, reading.five_hours, reading.resets_at)
    if reading.seven_days is not None:
        yield SEVEN_DAYS, _Level(reading.time, reading.seven_days, reading.week)


def _are_in_step(earlier: float, later: float) -> bool:
    return same_window(earlier + round((later - earlier) / _WEEK) * _WEEK, later)


def _by_reset(readings: list[_Level]) -> list[list[_Level]]:
    runs: list[list[_Level]] = []
    for reading in sorted(readings, key=lambda reading: reading.resets_at):
        if not (runs and same_window(runs[-1][0].resets_at, reading.resets_at)):
            runs.append([])
        runs[-1].append(reading)
    return [sorted(run, key=lambda reading: reading.time) for run in runs]


def _window(name: str, account: int, readings: list[_Level]) -> LimitWindow:
    resets_at = readings[-1].resets_at
    points = _changes(readings)
    return LimitWindow(
        window=Own(name),
        account=account,
        opened_at=min(resets_at - LIMIT_SECONDS[name], points[0].time),
        resets_at=resets_at,
        readings=len(points),
        points=points,
    )


def _changes(readings: list[_Level]) -> list[LimitPoint]:
    points = [LimitPoint(readings[0].time, readings[0].percent)]
    for reading, following in zip(readings[1:], [*readings[2:], None]):
        level = points[-1].percent
        # Two chats' replies can arrive out of order. A real fall lasts.
        is_stale = following is not None and reading.percent < level <= following.percent
        if reading.percent != level and not is_stale:
            points.append(LimitPoint(reading.time, reading.percent))
    return points
