"""This machine's time zone, so that the page's times agree with its days wherever it is read."""

from __future__ import annotations

import time

from ctxcore.render.page.packing import Shape

_DAY = 86_400
_QUARTER_HOUR = 900  # every zone changes on one
_MARGIN = 8 * _DAY  # a weekly limit resets that long after the last request


class Offset(Shape):
    since: int
    seconds: int  # east of UTC


def offsets(first: float, last: float) -> list[Offset]:
    """The offset at the first time, and each change of it up to the last."""
    start = max(int(first // _DAY) - 1, 2) * _DAY  # Windows knows no earlier local time
    changes = [Offset(start, _offset_at(start))]
    for midnight in range(start + _DAY, int(last) + _MARGIN, _DAY):
        seconds = _offset_at(midnight)
        if seconds != changes[-1].seconds:
            day_before = range(midnight - _DAY, midnight + 1, _QUARTER_HOUR)
            since = next(when for when in day_before if _offset_at(when) == seconds)
            changes.append(Offset(since, seconds))
    return changes


def _offset_at(when: int) -> int:
    return time.localtime(when).tm_gmtoff
