"""A period beside the one before it, and the time since `tune --apply` beside the time before."""

from __future__ import annotations

import math

from ctxcore.audit import local_time, spend
from ctxcore.audit.figures import dollars
from ctxcore.audit.period_figures import Comparison, Stretch
from ctxcore.audit.scope import Scope

DAYS_BEFORE_TUNING = 30  # what `tune` replays by default

_DAY = 86400
# With more than this missing from the earlier period, its spend is no yardstick.
_MISSING_SHARE = 0.1


def with_period_before(scope: Scope, now: float) -> Comparison | None:
    """None for all history, and where either period has no priced request."""
    start = scope.selection.start
    if math.isinf(start) or not scope.parts or start >= now:
        return None
    earlier = _start_of_period_before(start, scope.selection.end, now)
    before = _stretch(scope.between(earlier, start), now)
    after = _stretch(scope, now)
    comparison = _compared(before, after)
    if comparison and before.days * _DAY >= (start - earlier) * (1 - _MISSING_SHARE):
        comparison.spend_change = _change(before.usd, after.usd)
    return comparison


def with_time_before_tuning(scope: Scope, applied: float | None, now: float) -> Comparison | None:
    """The two differ in length, so the change in spend is that of a day's spend."""
    end = scope.selection.end
    if applied is None or applied >= min(end, now):
        return None
    span = DAYS_BEFORE_TUNING * _DAY
    if applied < min(scope.selection.start, min(end, now) - span):  # old news
        return None
    before = _stretch(scope.between(applied - span, applied), now)
    after = _stretch(scope.between(applied, end), now)
    comparison = _compared(before, after)
    # Some hours of work, scaled up to a day, would count the night as work too.
    if comparison and min(before.days, after.days) >= 1:
        comparison.spend_change = _change(before.usd / before.days, after.usd / after.days)
    return comparison


def _start_of_period_before(start: float, end: float, now: float) -> float:
    """Whole days are compared with as many whole days; today counts as one."""
    in_days = local_time.starts_a_day(start) and (end > now or local_time.starts_a_day(end))
    if not in_days:
        return start - (min(end, now) - start)
    first_day = local_time.day_of(start)
    last_day = local_time.day_of(min(end - 1, now))
    days = (last_day - first_day).days + 1
    return local_time.midnight(first_day, days_later=-days)


def _stretch(scope: Scope, now: float) -> Stretch:
    total = spend.total(scope.parts)
    history_begins = min((first for first, _ in scope.history.spans().values()), default=now)
    seconds = min(scope.selection.end, now) - max(scope.selection.start, history_begins)
    days = max(seconds, 0) / _DAY
    return Stretch(
        period=scope.period(),
        days=round(days, 3),
        requests=total.requests,
        usd=total.usd,
        usd_per_day=dollars(total.usd / max(days, 1)),
        usd_per_request=total.usd_per_request,
    )


def _compared(before: Stretch, after: Stretch) -> Comparison | None:
    if not (before.usd_per_request and after.usd_per_request):
        return None
    per_request_change = _change(before.usd_per_request, after.usd_per_request)
    return Comparison(before, after, None, per_request_change)


def _change(before: float, after: float) -> float:
    return round(after / before - 1, 4)
