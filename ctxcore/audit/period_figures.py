"""Which requests a report covers, and how they compare with earlier ones."""

from __future__ import annotations

from typing import Optional

from msgspec import Struct

from ctxcore.audit.names import Own, Project


class Period(Struct, omit_defaults=True):
    """A day is included whole. A time of day in `until` is the first moment left out."""

    since: Optional[Own]
    until: Optional[Own]
    # With `--project`: what it chose, and the days of the first and last request there.
    projects: list[Project] = []
    first_day: Optional[Own] = None
    last_day: Optional[Own] = None


class Stretch(Struct):
    """One side of a comparison."""

    period: Period
    days: float  # without any time before the history begins, or still to come
    requests: int
    usd: float
    usd_per_day: float
    usd_per_request: float  # of those that have a price


class Comparison(Struct):
    """A change is a share of the figure before: -0.2 is a fifth less."""

    before: Stretch
    after: Stretch
    spend_change: Optional[float]  # None where the history is too short for that
    per_request_change: float
