"""Where a subscriber's limits stand, and how fast they are filling.

How tokens count toward a limit is not published, so every figure here is a measured change.
"""

from __future__ import annotations

from ctxcore.claude.payload import FIVE_HOURS, LIMIT_SECONDS, SEVEN_DAYS, Limit
from ctxcore.live import limit_log, state
from ctxcore.live.limit_log import SAME_RESET, Entry, Log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ctxcore.claude.payload import Payload
    from ctxcore.live.facts import Facts

# The pace is taken over so many seconds, once there is this much to go by. A week's must
# include a night, or every working morning would look like the end of it.
_PACE_OVER = {FIVE_HOURS: 1800, SEVEN_DAYS: 2 * 86400}
_PACE_NEEDS = {FIVE_HOURS: 300, SEVEN_DAYS: 86400}
# Below this, a short burst says too little about the hours to come.
_PACE_FROM_PERCENT = 25
_RECENT_REPLY = 60


class Standing(Limit):
    full_in: float | None = None  # seconds, if the recent pace fills it before it resets


def standing(state_dir: str, reported: Sequence[Limit], facts: Facts, now: float) -> list[Standing]:
    """The limits that are running. An idle window's figures give way to newer ones."""
    with Log(state_dir, facts.week) as log:
        latest = log.latest()
        seen = _entry(reported, now)
        if reported and (_is_news(seen, latest, facts) or _is_another_accounts(latest, seen)):
            latest = seen
        limits = [limit for limit in _limits(latest, facts.week) if _is_running(limit, now)]
        for limit in limits:
            limit.full_in = _full_in(limit, log, now)
    return limits


def record(state_dir: str, payload: Payload, facts: Facts, now: float) -> None:
    """Add the payload's limits to the log, if they are a change."""
    seen = _entry(payload.limits, now)
    with Log(state_dir, facts.week) as log:
        latest = log.latest()
    if not _is_news(seen, latest, facts):
        return
    # A window that has sat idle still shows what its last reply said.
    if not latest.time and 0 < facts.ended < now - _RECENT_REPLY:
        seen.time = facts.ended
    seen.session = payload.session if state.is_plain_name(payload.session) else ""
    limit_log.append(state_dir, facts.week, seen)


def recorded_since(state_dir: str, facts: Facts) -> bool:
    """Whether the log has a change from the chat's last reply, or a later one."""
    with Log(state_dir, facts.week) as log:
        return log.latest().time >= round(facts.ended)


def same_window(one: float, other: float) -> bool:
    """Of two reset times."""
    return abs(one - other) <= SAME_RESET


def _entry(reported: Sequence[Limit], now: float) -> Entry:
    entry = Entry(time=now)
    for limit in reported:
        if limit.window == SEVEN_DAYS:
            entry.seven_days = round(limit.percent, 1)
        else:
            entry.five_hours = round(limit.percent, 1)
            entry.resets_at = round(limit.resets_at) if _can_reset_at(limit, now) else 0
    return entry


def _limits(entry: Entry, week: float) -> list[Standing]:
    limits = []
    if entry.five_hours is not None:
        percent = entry.five_hours
        limits.append(Standing(window=FIVE_HOURS, percent=percent, resets_at=entry.resets_at))
    if entry.seven_days is not None:
        limits.append(Standing(window=SEVEN_DAYS, percent=entry.seven_days, resets_at=week))
        if not _can_reset_at(limits[-1], entry.time):
            limits[-1].resets_at = 0
    return limits


def _can_reset_at(limit: Limit, now: float) -> bool:
    """A time that is two windows away is not in seconds, or is no time at all."""
    return limit.resets_at <= now + LIMIT_SECONDS[limit.window] * 2


def _is_running(limit: Limit, now: float) -> bool:
    return not limit.resets_at or limit.resets_at > now


def _is_news(seen: Entry, latest: Entry, facts: Facts) -> bool:
    """Every open window repeats what its own last reply said, however long ago that was."""
    if not latest.time:
        return True
    in_one_window = same_window(seen.resets_at, latest.resets_at)
    if in_one_window and _usage(seen) == _usage(latest):
        return False
    # A limit can fall, as when the plan is changed. Only a newer request is believed on that.
    if facts.started > latest.time:
        return True
    if in_one_window:
        return _usage(seen) > _usage(latest)
    return latest.resets_at <= seen.time < seen.resets_at


def _is_another_accounts(latest: Entry, seen: Entry) -> bool:
    """One account has one five-hour window at a time."""
    return seen.resets_at > seen.time and not same_window(seen.resets_at, latest.resets_at)


def _usage(entry: Entry) -> tuple[float, float]:
    return entry.five_hours or 0, entry.seven_days or 0


def _full_in(limit: Standing, log: Log, now: float) -> float | None:
    if not limit.resets_at or not _PACE_FROM_PERCENT <= limit.percent < 100:
        return None
    opened = limit.resets_at - LIMIT_SECONDS[limit.window]
    since = max(now - _PACE_OVER[limit.window], opened)
    index = log.first_after(since)
    # The last reading before that stretch may be old, and the first one in it very recent.
    forecasts = (_at_the_pace_since(log.entry(one), limit, now) for one in (index - 1, index))
    return min(filter(None, forecasts), default=None)


def _percent_of(entry: Entry, limit: Limit) -> float | None:
    if limit.window == SEVEN_DAYS:
        return entry.seven_days
    return entry.five_hours if same_window(entry.resets_at, limit.resets_at) else None


def _at_the_pace_since(entry: Entry, limit: Limit, now: float) -> float | None:
    before = _percent_of(entry, limit)
    seconds = now - entry.time
    if before is None or before >= limit.percent or seconds < _PACE_NEEDS[limit.window]:
        return None
    full_in = (100 - limit.percent) / (limit.percent - before) * seconds
    return full_in if now + full_in < limit.resets_at else None
