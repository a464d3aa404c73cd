"""Readings of a subscription's usage limits, as the status line was told them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ctxcore.index.store import Index


class LimitReading(NamedTuple):
    time: float
    session: str
    window: str  # "5h" or "7d"
    percent: float
    resets_at: float


def add(index: Index, readings: Iterable[LimitReading]) -> None:
    """Within `index.changing()`. Adding a reading again changes nothing."""
    for reading in readings:
        index.query("INSERT OR IGNORE INTO limits VALUES (?, ?, ?, ?, ?)", *reading)


def between(index: Index, start: float, end: float) -> list[LimitReading]:
    """Oldest first, from `start` and before `end`."""
    statement = """SELECT time, session, window_name, percent, resets_at FROM limits
        WHERE time >= ? AND time < ? ORDER BY time"""
    return [LimitReading(*values) for values in index.query(statement, start, end)]
