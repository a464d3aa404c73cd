"""A subscription's limits, as the page draws them."""

from __future__ import annotations

import math

from ctxcore.audit import thinning
from ctxcore.audit.limit_figures import LimitWindow
from ctxcore.render import limit_words
from ctxcore.render.page.packing import Shape, steps

MOST_READINGS = 20_000  # in all windows together, besides the two ends of each


class Window(Shape):
    name: str
    resets_at: int
    time_steps: list[int]
    percents: list[float]


def drawn(windows: list[LimitWindow]) -> list[Window]:
    stretch = math.ceil(_readings(windows) / MOST_READINGS)
    several_accounts = len({window.account for window in windows}) > 1
    return [_window(window, stretch, several_accounts) for window in windows]


def left_out(windows: list[LimitWindow], kept: list[Window]) -> str:
    """Says what the charts do not hold; empty if they hold everything."""
    count = sum(len(window.percents) for window in kept)
    if count == _readings(windows):
        return ""
    return (
        f"To keep this file small, the charts draw {count:,} of {_readings(windows):,} readings."
        " Every window keeps its highest."
    )


def _readings(windows: list[LimitWindow]) -> int:
    return sum(len(window.points) for window in windows)


def _window(window: LimitWindow, stretch: int, several_accounts: bool) -> Window:
    name = limit_words.limit_name(window.window)
    kept = thinning.outline([point.percent for point in window.points], stretch)
    points = [window.points[position] for position in sorted(kept)]
    return Window(
        name=f"{name}, account {window.account}" if several_accounts else name,
        resets_at=int(window.resets_at),
        time_steps=steps([int(point.time) for point in points]),
        percents=[point.percent for point in points],
    )
