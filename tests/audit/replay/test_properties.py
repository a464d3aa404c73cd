"""The replay works from events. These hold it to a walk through every request."""

from unittest import mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxcore import ttl
from ctxcore.audit import savings
from ctxcore.audit.in_effect import InEffect
from ctxcore.audit.replay import results, scenarios
from ctxcore.audit.replay.outline import Outline
from ctxcore.audit.replay.policy import Idle, Policy
from ctxcore.audit.replay.scenarios import REPLAYED
from ctxcore.audit.runs import Thread
from ctxcore.audit.savings_figures import Habit, Setting
from tests.audit.replay import plain
from tests.audit.replay.chats import (
    HAIKU,
    SONNET,
    TABLE,
    Requests,
    outline_of,
    policy_of,
    thread_of,
    totals,
)
from tests.chat import DAY, HOUR, MINUTE, OPUS

thorough = settings(max_examples=100, deadline=None, suppress_health_check=list(HealthCheck))
TTLS = (ttl.FIVE_MINUTES, ttl.ONE_HOUR)
PAUSES = (4 * MINUTE, 6 * MINUTE, 40 * MINUTE, 56 * MINUTE, 2 * HOUR, DAY)
MODELS = (OPUS, SONNET, HAIKU)
USUAL = ("work", "work", "work", "pause", "pause", "compact")
RARE = ("automatic", "rewind", "miss", "model", "ttl")

policies = st.builds(
    policy_of,
    compact_at=st.sampled_from([None, 120_000, 150_000, 200_000, 367_000]),
    ttl=st.sampled_from([0, *TTLS]),
    idle=st.sampled_from(Idle),
    clears_when_cold=st.booleans(),
    floor_cut=st.sampled_from([0, 10_000]),
    pessimistic=st.booleans(),
)


@st.composite
def chats(draw, events=USUAL + RARE, lifetimes=(0, *TTLS)):
    chat = Requests(draw(st.sampled_from(lifetimes)), draw(st.sampled_from([OPUS, HAIKU])))
    for event in draw(st.lists(st.sampled_from(events), min_size=4, max_size=25)):
        if event == "work":
            step = draw(st.sampled_from([3_000, 10_000, 45_000]))
            chat.grow(chat.context + step * draw(st.integers(1, 12)), step)
        elif event == "pause":
            chat.come_back(draw(st.sampled_from(PAUSES)), draw(st.sampled_from([0, 5_000])))
        elif event in ("compact", "automatic"):
            chat.compact(event == "automatic", draw(st.sampled_from([10, *PAUSES])))
        elif event == "rewind":
            chat.send(draw(st.integers(chat.floor, chat.context)))
        elif event == "miss":
            chat.send(chat.context, miss=True)
        elif event == "model":
            chat.model = draw(st.sampled_from(MODELS))
        else:
            chat.lifetime = draw(st.sampled_from(lifetimes))
    return chat.rows


@thorough
@given(chats())
def test_a_replay_that_changes_nothing_gives_what_was_spent(rows):
    assert totals(outline_of(rows), Policy()) == (pytest.approx(0, abs=1e-9), 0)


@thorough
@given(chats(USUAL, TTLS), policies)
def test_it_equals_a_plain_replay(rows, policy):
    expected = plain.PlainReplay(rows, policy)
    change, compactions = totals(outline_of(rows), policy)
    assert plain.spent(rows) + change == pytest.approx(expected.usd)
    assert compactions == expected.compactions


@thorough
@given(chats(), policies, st.sampled_from([200_000, 367_000]))
def test_taking_requests_together_changes_nothing(rows, policy, threshold_now):
    together = totals(outline_of(rows, threshold_now), policy)
    with mock.patch.object(Thread, "_end_of_run", lambda self, start, *_: start + 1):
        one_by_one = outline_of(rows, threshold_now)
    for stretch in one_by_one.stretches:
        stretch.uneventful = False
    assert len(one_by_one.stretches) == len(rows)
    assert together == pytest.approx(totals(one_by_one, policy), abs=1e-9)


@thorough
@given(chats(), st.integers(0, 100))
def test_the_parts_of_a_chat_add_up_to_the_whole(rows, cut):
    def replayed(counted):
        days = results.by_day(thread_of(rows, counted), TABLE, InEffect())
        return results.added_up(list(days.values()), subagent=False)

    early = replayed([index < cut for index in range(len(rows))])
    late = replayed([index >= cut for index in range(len(rows))])
    whole = replayed([True] * len(rows))
    assert results.added_up([early, late], subagent=False).usd == pytest.approx(whole.usd, abs=1e-9)


@thorough
@given(chats(), st.sampled_from([0, 233_000]), st.sampled_from([0, *TTLS]))
def test_scenarios_share_a_replay_only_where_they_come_to_the_same(rows, window, lifetime):
    in_effect = InEffect(window=window, ttl=lifetime)
    outline = Outline(thread_of(rows), TABLE, in_effect.threshold)
    plan = scenarios.plan(outline, in_effect)
    for scenario, index in zip(REPLAYED, plan.typical + plan.at_worst):
        limits = [(name, in_effect.threshold(name, scenario.window)) for name in MODELS]
        in_full = Policy(
            compact_at=tuple(limits),
            ttl=scenario.ttl or lifetime,
            idle=Idle.ON,
            clears_when_cold=scenario.habit is Habit.CLEAR_WHEN_COLD,
            floor_cut=scenarios.FLOOR_CUT if scenario.habit is Habit.SMALLER_FLOOR else 0,
            pessimistic=scenario.pessimistic,
        )
        shared = totals(outline, plan.policies[index])
        assert shared == pytest.approx(totals(outline, in_full), abs=1e-9), scenario


@thorough
@given(st.lists(chats(USUAL, TTLS), min_size=1, max_size=3))
def test_once_the_advice_is_taken_the_spend_is_what_was_promised(threads):
    def figures(in_effect):
        days = [results.by_day(thread_of(rows), TABLE, in_effect) for rows in threads]
        replayed = [results.added_up(list(one.values()), subagent=False) for one in days]
        return savings.build(replayed * 20, 20 * sum(map(plain.spent, threads)), 0, in_effect)

    before = figures(InEffect())
    advice = {lever.setting: lever.value for lever in before.recommended}
    lifetime = ttl.BY_NAME.get(advice.get(Setting.TTL), 0)
    after = figures(InEffect(window=advice.get(Setting.WINDOW, 0), ttl=lifetime))
    assert after.spend_usd == pytest.approx(before.spend_usd - before.saving_usd, abs=1e-5)
    assert before.saving_usd >= max(0, before.pessimistic_saving_usd)


@thorough
@given(chats())
def test_no_replay_costs_less_than_nothing_and_no_saving_exceeds_the_spend(rows):
    spent = sum(outline_of(rows).usd_by_day().values())
    days = results.by_day(thread_of(rows), TABLE, InEffect())
    replayed = results.added_up(list(days.values()), subagent=False)
    assert len(replayed.usd) == len(REPLAYED)
    figures = savings.build([replayed] * 60, spent * 60, 0, InEffect())
    for one in figures, *figures.levers, *figures.habits:
        assert one.saving_usd <= figures.spend_usd
    if not any(row.summary for row in rows):  # whose summary requests are not in `spent`
        assert spent + min(replayed.usd) > 0
