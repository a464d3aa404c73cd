"""What other settings and habits would have saved. `tune --json` prints these as they are."""

from __future__ import annotations

from enum import Enum
from typing import Optional, Union

from msgspec import Struct

from ctxcore.audit.names import Model, Own


class Setting(Enum):
    """The keys of Claude Code's settings that `tune` tries."""

    WINDOW = "autoCompactWindow"
    TTL = "promptCacheTtl"
    SUBAGENT_TTL = "subagentPromptCacheTtl"


class Habit(Enum):
    CLEAR_WHEN_COLD = "clear_when_cold"
    SMALLER_FLOOR = "smaller_floor"
    USE_CACHE = "use_cache"


class Lever(Struct, kw_only=True):
    """One value of one setting, with everything else as it is now. A saving can be negative."""

    setting: Setting
    value: Union[int, Own]
    saving_usd: float
    pessimistic_saving_usd: float
    added_saving_usd: float  # on top of what is recommended for the other settings
    recommended: bool
    compacts_at: Optional[int]  # for a window
    more_compactions: int
    chats_affected: int
    chats_costing_more: int
    their_extra_usd: float  # what those cost more, together; `saving_usd` allows for it


class HabitSaving(Struct, kw_only=True):
    habit: Habit
    saving_usd: float
    pessimistic_saving_usd: float
    recommended: bool


class Savings(Struct, kw_only=True):
    spend_usd: float  # under the settings now in effect
    saving_usd: float  # of the recommended levers together
    pessimistic_saving_usd: float
    levers: list[Lever]
    habits: list[HabitSaving]
    enough_history: bool
    main_usd: float  # the part of `spend_usd` that is not the subagents'
    spent_usd: float  # as the chats really ran
    subagent_spent_usd: float
    chats: int
    requests: int
    models: list[Model]  # of the main chats, the most used first
    compacts_at: Optional[int]  # now, on the most used model; None if at no set size
    cold_returns: int  # at which the habit of clearing would have applied

    @property
    def recommended(self) -> list[Lever]:
        return [lever for lever in self.levers if lever.recommended]

    def compacts_sooner_with(self, lever: Lever) -> bool:
        if lever.compacts_at is None:
            return False
        return self.compacts_at is None or lever.compacts_at < self.compacts_at

    def levers_of(self, setting: Setting) -> list[Lever]:
        return [lever for lever in self.levers if lever.setting is setting]

    def habit(self, habit: Habit) -> HabitSaving:
        return next(saving for saving in self.habits if saving.habit is habit)


class Finding(Struct):
    kind: Own
    usd: float
    what: Own
    change: Own
    is_saving: bool = True  # if not, `usd` is what was spent


class TtlVerdict(Struct):
    verdict: Own
    change: Optional[Own]  # None if there is nothing to set


class WhatIf(Struct):
    """Main conversations under the settings in effect, and with one thing changed."""

    main_usd: float
    ttl_5m_usd: float
    ttl_1h_usd: float
    cold_returns: int
    clean_returns_saving_usd: float
    smaller_floor_saving_usd: float
