"""`audit --window`: how a limit rose in its current window, and what ran meanwhile."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec

from ctxcore.audit import limit_windows, local_time
from ctxcore.audit.figures import dollars
from ctxcore.audit.history import History
from ctxcore.audit.limit_figures import (
    ChatInWindow,
    CurrentLimit,
    Interval,
    LimitWindow,
    Overage,
    RebuildInWindow,
    WindowUse,
)
from ctxcore.audit.limit_rises import Kind, Request, Rise, Timeline
from ctxcore.audit.names import Conversation, Diagnosis, Own
from ctxcore.audit.scope import Scope
from ctxcore.audit.tally import usd_of
from ctxcore.claude.payload import LIMIT_SECONDS, SEVEN_DAYS

_FULL = 100
_HALF_HOUR = 1800
# Enough to hold the week before the current one, which tells whose the current one is.
_LOOK_BACK = 2 * LIMIT_SECONDS[SEVEN_DAYS]


def over_time(scope: Scope) -> list[LimitWindow]:
    selection = scope.selection
    readings = scope.history.limit_readings(selection.start, selection.end)
    return limit_windows.of(readings, limit_windows.Accounts(readings))


class Current:
    """The windows of one limit that are still running: one for each account."""

    def __init__(self, history: History, name: str, now: float) -> None:
        readings = history.limit_readings(now - _LOOK_BACK, math.inf)
        self._name = name
        self._now = now
        self._accounts = limit_windows.Accounts(readings)
        windows = [one for one in limit_windows.of(readings, self._accounts) if one.window == name]
        latest = {window.account: window for window in windows}.values()
        self._running = [window for window in latest if window.resets_at > now]
        self._running.sort(key=lambda window: -window.points[-1].time)
        self._ended = [window for window in windows if window.resets_at <= now]

    @property
    def start(self) -> float:
        """Of the period to report on. Without a reading, the earliest that a window can be."""
        if self._running:
            return min(window.opened_at for window in self._running)
        resets = [window.resets_at for window in self._ended]
        return max([(self._now - LIMIT_SECONDS[self._name]) // 60 * 60, *resets])

    def figures(self, scope: Scope) -> CurrentLimit:
        requests = list(self._requests(scope)) if self._running else []
        accounts = [_use(window, self._timeline(window, requests)) for window in self._running]
        return CurrentLimit(Own(self._name), accounts, self._ended[-1] if self._ended else None)

    def _timeline(self, window: LimitWindow, requests: list[Request]) -> Timeline:
        """A chat that never saw a reading may be any account's."""
        ours = (window.account, None)
        return Timeline(
            [
                request
                for request in requests
                if request.ended >= window.opened_at
                and self._accounts.of_request(request.conversation, request.started) in ours
            ]
        )

    def _requests(self, scope: Scope) -> Iterator[Request]:
        history = scope.history
        rebuilds = {
            (part.entry.id, rebuild.time): rebuild
            for part in scope.parts
            for day in part.days
            for rebuild in day.rebuilds
        }
        for entry, thread in history.threads(scope.entries):
            conversation = Conversation(entry.conversation)
            for row in history.counted(scope.selection, entry, thread):
                yield Request(
                    started=row.started,
                    ended=row.ended,
                    conversation=conversation,
                    project=scope.project_of(entry, row.directory),
                    usd=usd_of(row, history.prices),
                    on_the_side=bool(row.purpose),
                    watched=self._accounts.was_watched(conversation, row.started),
                    rebuild=rebuilds.pop((entry.id, row.ended), None),
                )


def _use(window: LimitWindow, timeline: Timeline) -> WindowUse:
    rises = timeline.rises(window.points)
    first = window.points[0]
    last = window.points[-1]
    unread = timeline.requests[timeline.count_by(last.time) :]
    return WindowUse(
        **msgspec.structs.asdict(window),
        percent=last.percent,
        read_at=last.time,
        first_percent=first.percent,
        requests_before_first_reading=timeline.count_by(first.time),
        working_rise=_total(rises, Kind.WORKING),
        idle_rise=_total(rises, Kind.IDLE),
        return_rise=_total(rises, Kind.RETURN),
        fall=abs(_total(rises, Kind.FALL)),
        requests_after_last_reading=len(unread),
        overage=_overage(window, timeline),
        intervals=_intervals(window, rises, timeline.requests),
        chats=_chats(rises, timeline.requests),
        rebuilds=_rebuilds(rises, timeline.requests),
    )


def _total(rises: Iterable[Rise], *kinds: Kind) -> float:
    return round(math.fsum(rise.percent for rise in rises if rise.kind in kinds), 1)


def _usd(requests: Iterable[Request]) -> float:
    return dollars(sum(request.usd for request in requests))


def _overage(window: LimitWindow, timeline: Timeline) -> Overage | None:
    if window.points[-1].percent < _FULL:
        return None
    since = next(point.time for point in window.points if point.percent >= _FULL)
    beyond = timeline.requests[timeline.count_by(since) :]
    return Overage(since, len(beyond), _usd(beyond))


def _intervals(window: LimitWindow, rises: list[Rise], requests: list[Request]) -> list[Interval]:
    levels = {_interval_of(point.time, window): point.percent for point in window.points}
    rises_in = defaultdict(list)
    for rise in rises:
        rises_in[_interval_of(rise.time, window)].append(rise)
    requests_in = defaultdict(list)
    for request in requests:
        requests_in[_interval_of(request.ended, window)].append(request)
    intervals = []
    level = None
    for start in sorted({*levels, *requests_in}):
        level = levels.get(start, level)
        interval = Interval(
            start=start,
            percent=level,
            rise=_total(rises_in[start], *Kind),
            idle_rise=_total(rises_in[start], Kind.IDLE),
            requests=len(requests_in[start]),
            rebuilds=len([request for request in requests_in[start] if request.rebuild]),
            conversations=list(_by_chat(requests_in[start])),
        )
        intervals.append(interval)
    return intervals


def _interval_of(time: float, window: LimitWindow) -> float:
    if window.window == SEVEN_DAYS:
        return local_time.midnight(local_time.day_of(time))
    return time - (time - window.opened_at) % _HALF_HOUR


def _by_chat(requests: list[Request]) -> dict[Conversation, list[Request]]:
    """The costliest first."""
    grouped = defaultdict(list)
    for request in requests:
        grouped[request.conversation].append(request)
    return dict(sorted(grouped.items(), key=lambda chat: -_usd(chat[1])))


def _chats(rises: list[Rise], requests: list[Request]) -> list[ChatInWindow]:
    alone: dict[Conversation, list[Rise]] = defaultdict(list)
    shared: dict[Conversation, list[Rise]] = defaultdict(list)
    for rise in rises:
        running = {request.conversation for request in rise.requests}
        for conversation in running:
            (alone if len(running) == 1 else shared)[conversation].append(rise)
    chats = [
        ChatInWindow(
            conversation=conversation,
            project=own[-1].project,
            requests=len(own),
            usd=_usd(own),
            rise_alone=_total(alone[conversation], Kind.WORKING),
            rise_shared=_total(shared[conversation], Kind.WORKING),
        )
        for conversation, own in _by_chat(requests).items()
    ]
    return sorted(chats, key=lambda chat: -(chat.rise_alone + chat.rise_shared))


def _rebuilds(rises: list[Rise], requests: list[Request]) -> list[RebuildInWindow]:
    rises_during: dict[int, list[Rise]] = defaultdict(list)
    for rise in rises:
        for request in rise.requests:
            rises_during[id(request)].append(rise)
    return [
        RebuildInWindow(
            time=request.ended,
            conversation=request.conversation,
            cause=Own(rebuild.cause),
            diagnosis=Diagnosis(rebuild.detail) if rebuild.detail else None,
            tokens=rebuild.tokens,
            extra_usd=dollars(rebuild.extra_usd),
            rise=_total(rises_during[id(request)], *Kind) or None,
        )
        for request in requests
        if (rebuild := request.rebuild)
    ]
