"""Everything that `tune` and the audit compare, and the policy that each comes to for a chat."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from ctxcore import ttl
from ctxcore.audit.in_effect import CLIENT_DEFAULT, InEffect
from ctxcore.audit.replay.outline import Outline
from ctxcore.audit.replay.policy import AS_IT_RAN, NEVER, Idle, Policy
from ctxcore.audit.replay.stretch import Compaction
from ctxcore.audit.savings_figures import Habit
from ctxcore.live import autocompact, fresh_start

WINDOWS = (333_000, 233_000, 183_000)  # the gentlest first
TTLS = (ttl.FIVE_MINUTES, ttl.ONE_HOUR)
FLOOR_CUT = 10_000
_SIZE_STEP = 50_000


class Scenario(NamedTuple):
    """What differs from the settings in effect."""

    window: int | None = None
    ttl: int | None = None
    subagent_ttl: int | None = None
    habit: Habit | None = None
    pessimistic: bool = False

    def at_worst(self) -> Scenario:
        return self._replace(pessimistic=True)

    def on_top_of(self, other: Scenario) -> Scenario:
        """The settings of both. Where both choose one, this scenario wins."""
        return Scenario(
            window=other.window if self.window is None else self.window,
            ttl=self.ttl or other.ttl,
            subagent_ttl=self.subagent_ttl or other.subagent_ttl,
        )

    def position(self, subagent: bool) -> int:
        """In `REPLAYED`. Only one of the two TTLs bears on a transcript."""
        lifetime = self.subagent_ttl if subagent else self.ttl
        return _POSITIONS[self._replace(ttl=lifetime, subagent_ttl=None)]


IN_EFFECT = Scenario()
TYPICAL = (
    *(
        Scenario(window=window, ttl=lifetime)
        for window in (None, CLIENT_DEFAULT, *WINDOWS)
        for lifetime in (None, *TTLS)
    ),
    *(Scenario(habit=habit) for habit in Habit),
)
# Each transcript is replayed under these. For a subagent's, `ttl` stands for `subagent_ttl`.
REPLAYED = (*TYPICAL, *(scenario.at_worst() for scenario in TYPICAL))
_POSITIONS = {scenario: position for position, scenario in enumerate(REPLAYED)}


class Plan(NamedTuple):
    """Most scenarios come to the same for most chats, and those share one policy."""

    policies: list[Policy]
    typical: list[int]  # the index of the policy for each of `TYPICAL`
    at_worst: list[int]  # the same, with the pessimistic constants

    def index_of(self, scenario: Scenario) -> int:
        return self.typical[_POSITIONS[scenario]]


class _Traits(NamedTuple):
    """What decides whether a lever touches a chat at all."""

    subagent: bool
    models: frozenset[str]
    only_ttl: int | None  # None if the chat has used several
    stays_below: int
    compacted: bool
    pauses: bool  # for long enough to lose a cache, before a typed prompt


def plan(outline: Outline, in_effect: InEffect) -> Plan:
    stretches = outline.stretches
    ttls = {stretch.ttl for stretch in stretches}
    ttls |= {ttl.FIVE_MINUTES for stretch in stretches if stretch.write_5m}
    ttls |= {ttl.ONE_HOUR for stretch in stretches if stretch.write_1h}
    # Without its automatic compactions, a chat could have grown to any size.
    stays_below = NEVER
    if all(stretch.compaction in (None, Compaction.MANUAL) for stretch in stretches):
        stays_below = (max(outline.contexts) // _SIZE_STEP + 1) * _SIZE_STEP
    traits = _Traits(
        subagent=outline.subagent,
        models=frozenset(stretch.model for stretch in stretches),
        only_ttl=ttls.pop() if len(ttls) == 1 else None,
        stays_below=stays_below,
        compacted=any(stretch.compaction for stretch in stretches),
        pauses=any(one.typed and one.cache_age >= ttl.FIVE_MINUTES for one in stretches),
    )
    return _plan(traits, in_effect)


@lru_cache(maxsize=1024)
def _plan(traits: _Traits, in_effect: InEffect) -> Plan:
    typical = [_policy(scenario, traits, in_effect) for scenario in TYPICAL]
    at_worst = [_policy(scenario.at_worst(), traits, in_effect) for scenario in TYPICAL]
    policies = list(dict.fromkeys(typical + at_worst))
    return Plan(policies, list(map(policies.index, typical)), list(map(policies.index, at_worst)))


def _policy(scenario: Scenario, traits: _Traits, in_effect: InEffect) -> Policy:
    limits = [(name, in_effect.threshold(name, scenario.window)) for name in sorted(traits.models)]
    compact_at = tuple((name, limit) for name, limit in limits if limit < traits.stays_below)
    lifetime = scenario.ttl or (in_effect.subagent_ttl if traits.subagent else in_effect.ttl)
    if lifetime == traits.only_ttl:
        lifetime = AS_IT_RAN
    habit = None if traits.subagent else scenario.habit
    may_clear = traits.pauses and traits.stays_below > fresh_start.CLEAR_WHEN_COLD_FROM
    clears = may_clear and habit is Habit.CLEAR_WHEN_COLD
    may_compact = bool(compact_at) or traits.stays_below > autocompact.IDLE_FROM
    may_start_afresh = may_compact or clears or traits.compacted
    return Policy(
        compact_at=compact_at,
        ttl=lifetime,
        idle=Idle.ON if in_effect.compacts_when_idle else Idle.OFF,
        clears_when_cold=clears,
        floor_cut=FLOOR_CUT if habit is Habit.SMALLER_FLOOR else 0,
        pessimistic=scenario.pessimistic and may_start_afresh,
    )
