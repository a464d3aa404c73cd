"""Adds up the replays of a period. `tune`, the audit's findings and the page all show this."""

from __future__ import annotations

from collections import defaultdict

import msgspec

from ctxcore import ttl
from ctxcore.audit import overrides, recommend
from ctxcore.audit.figures import Spend, dollars
from ctxcore.audit.in_effect import InEffect
from ctxcore.audit.names import Model, Own, Project
from ctxcore.audit.recommend import Costs
from ctxcore.audit.replay import results
from ctxcore.audit.replay.policy import NEVER
from ctxcore.audit.replay.results import Replayed
from ctxcore.audit.replay.scenarios import IN_EFFECT, REPLAYED, TTLS, TYPICAL, WINDOWS, Scenario
from ctxcore.audit.savings_figures import Habit, HabitSaving, Lever, Savings, Setting, WhatIf
from ctxcore.audit.scope import Scope

_TTL_NAMES = {seconds: Own(name) for name, seconds in ttl.BY_NAME.items()}
_NOTICEABLE_USD = 0.005


def of(scope: Scope, spent: Spend) -> Savings:
    """`spent` is the scope's total."""
    decided = {
        directory: {one.setting for one in some if one.left_out}
        for directory, some in overrides.by_directory(scope).items()
    }
    transcripts = []
    for part in scope.parts:
        days = [_without(decided[day.directory], day.replayed) for day in part.days if day.replayed]
        if days:
            transcripts.append(results.added_up(days, days[0].subagent))
    return build(transcripts, spent.usd, spent.subagent_usd, scope.history.in_effect)


def _without(decided: set[Setting], replayed: Replayed) -> Replayed:
    """Where a project decides a setting, no value of the user's makes a difference."""
    if not decided:
        return replayed
    own_ttl = Setting.SUBAGENT_TTL if replayed.subagent else Setting.TTL

    def position(scenario: Scenario) -> int:
        if Setting.WINDOW in decided:
            scenario = scenario._replace(window=None)
        if own_ttl in decided:
            scenario = scenario._replace(ttl=None)
        return scenario.position(subagent=False)  # `ttl` stands for either TTL in these lists

    return msgspec.structs.replace(
        replayed,
        usd=[replayed.usd[position(scenario)] for scenario in REPLAYED],
        compactions=[replayed.compactions[position(scenario)] for scenario in TYPICAL],
    )


def build(
    transcripts: list[Replayed], spent_usd: float, subagent_usd: float, in_effect: InEffect
) -> Savings:
    chats = [one for one in transcripts if not one.subagent]
    agents = [one for one in transcripts if one.subagent]
    main = results.added_up(chats, subagent=False)
    subagents = results.added_up(agents, subagent=True)
    costs = Costs(main, subagents, spent_usd)
    requests = sum(main.requests.values()) + sum(subagents.requests.values())
    enough_history = recommend.is_enough(len(chats), requests)
    chosen = recommend.choose(costs, len(chats)) if enough_history else IN_EFFECT
    models = sorted(main.requests, key=lambda model: (-main.requests[model], model))
    usual_model = models[0] if models else ""
    levers = _Levers(chats, agents, costs, chosen)
    return Savings(
        spend_usd=dollars(costs.spend_usd),
        saving_usd=dollars(costs.saving(chosen)),
        pessimistic_saving_usd=dollars(costs.pessimistic_saving(chosen)),
        levers=[
            *(levers.window(size, in_effect.threshold(usual_model, size)) for size in WINDOWS),
            *(levers.ttl(lifetime) for lifetime in TTLS),
            *(levers.subagent_ttl(lifetime) for lifetime in TTLS),
        ],
        habits=[_habit(habit, costs) for habit in Habit],
        enough_history=enough_history,
        main_usd=dollars(max(0.0, spent_usd - subagent_usd + main.usd_under(IN_EFFECT))),
        spent_usd=dollars(spent_usd),
        subagent_spent_usd=dollars(subagent_usd),
        chats=len(chats),
        requests=requests,
        models=[Model(model) for model in models],
        compacts_at=_if_any(in_effect.threshold(usual_model)),
        cold_returns=main.clears,
    )


def what_if(savings: Savings) -> WhatIf:
    with_ttl = {
        lever.value: dollars(savings.main_usd - lever.saving_usd)
        for lever in savings.levers_of(Setting.TTL)
    }
    return WhatIf(
        main_usd=savings.main_usd,
        ttl_5m_usd=with_ttl[_TTL_NAMES[ttl.FIVE_MINUTES]],
        ttl_1h_usd=with_ttl[_TTL_NAMES[ttl.ONE_HOUR]],
        cold_returns=savings.cold_returns,
        clean_returns_saving_usd=savings.habit(Habit.CLEAR_WHEN_COLD).saving_usd,
        smaller_floor_saving_usd=savings.habit(Habit.SMALLER_FLOOR).saving_usd,
    )


def of_smaller_floor(scope: Scope) -> dict[Project, float]:
    now = IN_EFFECT.position(subagent=False)
    smaller = Scenario(habit=Habit.SMALLER_FLOOR).position(subagent=False)
    saved: dict[Project, float] = defaultdict(float)
    for part in scope.parts:
        for day in part.days:
            if day.replayed and not day.replayed.subagent:
                usd = day.replayed.usd
                saved[scope.project_names[day.project]] += usd[now] - usd[smaller]
    return saved


def _if_any(threshold: int) -> int | None:
    return None if threshold == NEVER else threshold


def _habit(habit: Habit, costs: Costs) -> HabitSaving:
    scenario = Scenario(habit=habit)
    return HabitSaving(
        habit=habit,
        saving_usd=dollars(costs.saving(scenario)),
        pessimistic_saving_usd=dollars(costs.pessimistic_saving(scenario)),
        recommended=costs.is_worthwhile(scenario),
    )


class _Levers:
    def __init__(
        self, chats: list[Replayed], subagents: list[Replayed], costs: Costs, chosen: Scenario
    ) -> None:
        self._chats = chats
        self._subagents = subagents
        self._costs = costs
        self._chosen = chosen

    def window(self, size: int, threshold: int) -> Lever:
        others = self._chosen._replace(window=None)
        lever = self._lever(Setting.WINDOW, size, Scenario(window=size), others)
        lever.compacts_at = threshold
        return lever

    def ttl(self, lifetime: int) -> Lever:
        others = self._chosen._replace(ttl=None)
        return self._lever(Setting.TTL, _TTL_NAMES[lifetime], Scenario(ttl=lifetime), others)

    def subagent_ttl(self, lifetime: int) -> Lever:
        others = self._chosen._replace(subagent_ttl=None)
        change = Scenario(subagent_ttl=lifetime)
        return self._lever(Setting.SUBAGENT_TTL, _TTL_NAMES[lifetime], change, others)

    def _lever(
        self, setting: Setting, value: int | Own, change: Scenario, others: Scenario
    ) -> Lever:
        """`others` is what was chosen for the other settings."""
        together = change.on_top_of(others)
        differences = _differences(self._chats, change) + _differences(self._subagents, change)
        losses = [usd for usd in differences if usd > 0]
        return Lever(
            setting=setting,
            value=value,
            saving_usd=dollars(self._costs.saving(change)),
            pessimistic_saving_usd=dollars(self._costs.pessimistic_saving(change)),
            added_saving_usd=dollars(self._costs.saving(together, against=others)),
            recommended=together == self._chosen,
            compacts_at=None,
            more_compactions=self._costs.more_compactions(change),
            chats_affected=len(differences),
            chats_costing_more=len(losses),
            their_extra_usd=dollars(sum(losses)),
        )


def _differences(transcripts: list[Replayed], scenario: Scenario) -> list[float]:
    """What a scenario adds to each one's cost, where that shows. They are all of one kind."""
    if not transcripts:
        return []
    now = IN_EFFECT.position(transcripts[0].subagent)
    changed = scenario.position(transcripts[0].subagent)
    differences = [one.usd[changed] - one.usd[now] for one in transcripts]
    return [usd for usd in differences if abs(usd) >= _NOTICEABLE_USD]
