"""Replays a transcript under every scenario. The audit stores the result with each day's sums."""

from __future__ import annotations

from collections import defaultdict
from typing import TypeVar

import msgspec

from ctxcore.audit.in_effect import InEffect
from ctxcore.audit.replay import scenarios, uncached
from ctxcore.audit.replay.engine import Outcome, Replay
from ctxcore.audit.replay.outline import Outline
from ctxcore.audit.replay.scenarios import IN_EFFECT, REPLAYED, TYPICAL, Scenario
from ctxcore.audit.replay.stretch import NOT_COUNTED, DayKey
from ctxcore.audit.runs import Thread
from ctxcore.audit.savings_figures import Habit
from ctxcore.index import rows
from ctxcore.index.rows import Row
from ctxcore.prices import Prices

Number = TypeVar("Number", int, float)

_CLEARING = Scenario(habit=Habit.CLEAR_WHEN_COLD)
_CACHING = Scenario(habit=Habit.USE_CACHE)


class Replayed(msgspec.Struct, array_like=True, gc=False):
    """How each replay of some requests differs from what happened."""

    subagent: bool
    requests: dict[str, int]  # by model
    usd: list[float]  # for each of `REPLAYED`
    compactions: list[int]  # for each of `TYPICAL`
    clears: int  # with the habit of clearing a cold chat

    def usd_under(self, scenario: Scenario) -> float:
        return self.usd[scenario.position(self.subagent)]

    def compactions_under(self, scenario: Scenario) -> int:
        return self.compactions[scenario.position(self.subagent)]


def by_day(thread: Thread, table: Prices, in_effect: InEffect) -> dict[DayKey, Replayed]:
    """Replays a whole transcript, and reports on the requests that are counted."""
    chat = thread.only(_priced_in_sequence([run.first for run in thread.runs], table))
    if not any(chat.counted):
        return {}
    outline = Outline(chat, table, in_effect.threshold)
    plan = scenarios.plan(outline, in_effect)
    replays = [Replay(outline, policy).by_day for policy in plan.policies]
    days = {}
    for day, requests in _requests_by_day(outline).items():
        outcomes = [replay[day] for replay in replays]
        typical = [outcomes[index] for index in plan.typical]
        at_worst = [outcomes[index] for index in plan.at_worst]
        days[day] = Replayed(
            subagent=outline.subagent,
            requests=dict(requests),
            usd=[one.usd for one in typical] + [one.usd_with_margin for one in at_worst],
            compactions=[one.compactions for one in typical],
            clears=outcomes[plan.index_of(_CLEARING)].clears,
        )
    if not all(stretch.uses_cache for stretch in outline.stretches):
        _add_caching(days, _with_cache(chat, outline, table, in_effect))
    return days


def _priced_in_sequence(some: list[Row], table: Prices) -> list[bool]:
    marked = zip(some, rows.in_sequence(some))
    return [is_marked and bool(table.rates(row.model, 1, row.ended)) for row, is_marked in marked]


def _with_cache(
    chat: Thread, real: Outline, table: Prices, in_effect: InEffect
) -> dict[DayKey, Outcome]:
    """The chat as it would have run with the cache, replayed under the settings in effect."""
    rewritten = Thread(uncached.with_cache(chat.rows), chat.counted)
    cached = Outline(rewritten, table, in_effect.threshold)
    plan = scenarios.plan(cached, in_effect)
    outcomes = Replay(cached, plan.policies[plan.index_of(IN_EFFECT)]).by_day
    spent = real.usd_by_day()
    for day, usd in cached.usd_by_day().items():
        outcomes[day].usd += usd - spent[day]
    return outcomes


def _add_caching(days: dict[DayKey, Replayed], outcomes: dict[DayKey, Outcome]) -> None:
    for day, replayed in days.items():
        usual = _CACHING.position(replayed.subagent)
        change = outcomes[day].usd - replayed.usd[usual]
        replayed.usd[usual] += change
        replayed.usd[_CACHING.at_worst().position(replayed.subagent)] += change


def _requests_by_day(outline: Outline) -> dict[DayKey, dict[str, int]]:
    requests: dict[DayKey, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for stretch in outline.stretches:
        if stretch.day != NOT_COUNTED:
            requests[stretch.day][stretch.model] += stretch.stop - stretch.start
    return requests


def added_up(parts: list[Replayed], subagent: bool) -> Replayed:
    """The parts are all of main chats, or all of subagents."""
    if len(parts) == 1:
        return parts[0]
    requests: dict[str, int] = defaultdict(int)
    for part in parts:
        for model, count in part.requests.items():
            requests[model] += count
    return Replayed(
        subagent=subagent,
        requests=dict(requests),
        usd=_column_sums([part.usd for part in parts]) or [0.0] * len(REPLAYED),
        compactions=_column_sums([part.compactions for part in parts]) or [0] * len(TYPICAL),
        clears=sum(part.clears for part in parts),
    )


def _column_sums(lists: list[list[Number]]) -> list[Number]:
    return list(map(sum, zip(*lists)))
