"""The sentences about savings, the same in `tune`, in the audit and on the page."""

from __future__ import annotations

from ctxcore.audit import findings, recommend
from ctxcore.audit.overrides import Override
from ctxcore.audit.savings_figures import Lever, Savings, Setting
from ctxcore.display.formats import percent, usd
from ctxcore.render.audit_words import counted

LOSES_DETAIL = "A compaction loses detail from the chat, which dollars do not show."
APPLIED = "This holds for new chats. `ctxcore tune --undo` gives back what was there."
EACH_ALONE = "Each amount is for that change alone. The total is for all of them together."
FOR_ONE_PROJECT = "For one project, put this into its .claude/settings.local.json."
_CENT = 0.01
_OVERRIDES_NAMED = 3
_WHY_TTL = {
    (Setting.TTL, "1h"): "you often return in 5-60 min",
    (Setting.TTL, "5m"): "you seldom return in 5-60 min",
    (Setting.SUBAGENT_TTL, "1h"): "they often wait 5-60 min",
    (Setting.SUBAGENT_TTL, "5m"): "they seldom wait over 5 min",
}


def headline(savings: Savings, period: str = "with other settings") -> str:
    """`period` opens the sentence: "over 30 days", "in all history"."""
    if not savings.enough_history:
        return "It is too early to tell which settings suit you."
    if not savings.recommended:
        return "Leave your settings as they are: no other value would clearly have saved."
    return (
        f"{period[:1].upper()}{period[1:]} you would have spent"
        f" {usd(savings.spend_usd - savings.saving_usd)} instead of {usd(savings.spend_usd)}"
        f" ({percent(savings.saving_usd / savings.spend_usd)} less)."
    )


def compacts_sooner(savings: Savings) -> bool:
    return any(map(savings.compacts_sooner_with, savings.recommended))


def basis(savings: Savings, period: str, has_unpriced: bool = False) -> str:
    """What the figures rest on, or what is missing for any."""
    chats = counted(savings.chats, "chat")
    if not savings.enough_history:
        needed = f"{recommend.FEWEST_REQUESTS} requests in {recommend.FEWEST_CHATS} chats"
        have = f"{counted(savings.requests, 'request')} in {chats}" if savings.requests else "none"
        if has_unpriced:
            needed += " on models with a known price"
            have += " on those"
        return f"It takes {needed}; {period} you have {have}."
    sentence = f"Estimated at list prices, by replaying {chats}."
    if usd(savings.spent_usd) == usd(savings.spend_usd):
        return f"{sentence} They cost {usd(savings.spent_usd)}."
    return (
        f"{sentence} They cost {usd(savings.spent_usd)} as they ran, and would cost"
        f" {usd(savings.spend_usd)} with today's Claude Code and your present settings."
    )


def why(lever: Lever, savings: Savings) -> str:
    if lever.setting is Setting.WINDOW:
        return findings.threshold_words(lever, savings)
    return _WHY_TTL[lever.setting, str(lever.value)]


def side_effects(lever: Lever) -> str:
    noun = "subagent" if lever.setting is Setting.SUBAGENT_TTL else "chat"
    losers = f"no {noun} costs more"
    if lever.chats_costing_more:
        verb = "costs" if lever.chats_costing_more == 1 else "cost"
        some = counted(lever.chats_costing_more, noun)
        losers = f"{some} of {lever.chats_affected:,} {verb} more"
        losers += f" ({usd(lever.their_extra_usd)})"
    if lever.more_compactions > 0:
        return f"{counted(lever.more_compactions, 'more compaction')}; {losers}"
    return losers


def not_chosen(savings: Savings, setting: Setting) -> list[str]:
    """What the other values would have done, where they make a difference."""
    levers = [lever for lever in savings.levers_of(setting) if not lever.recommended]
    return [_result(lever, savings) for lever in levers if abs(lever.saving_usd) >= _CENT]


def _result(lever: Lever, savings: Savings) -> str:
    if lever.saving_usd < 0:
        return f"{lever.value} costs {usd(-lever.saving_usd)} more"
    return f"{lever.value} saves {usd(lever.saving_usd)}{_drawback(lever, savings)}"


def _drawback(lever: Lever, savings: Savings) -> str:
    """Why a value that saves is not the one recommended."""
    is_short_ttl = (lever.setting, lever.value) == (Setting.TTL, "5m")
    if lever.pessimistic_saving_usd <= 0:
        return ", but nothing at worst"
    if lever.saving_usd < recommend.least_saving(savings.spend_usd):
        return ", too little to count on"
    if lever.added_saving_usd < recommend.least_saving(savings.spend_usd - savings.saving_usd):
        return " by itself, but little beside the advice above"
    if is_short_ttl and savings.chats < recommend.FEWEST_CHATS_FOR_SHORT_TTL:
        return f", but it is too early to tell before {recommend.FEWEST_CHATS_FOR_SHORT_TTL} chats"
    if lever.more_compactions > 0:
        return f", with {counted(lever.more_compactions, 'more compaction')}"
    return ", but the gain is not certain"


def obstacles(overrides: list[Override]) -> list[str]:
    """All that keep a setting from working, and the first few that hold only in places."""
    blocking = [one for one in overrides if one.everywhere]
    partial = [one for one in overrides if not one.everywhere]
    sentences = [
        f"{_cause(one)}. Take that out first; until then, --apply leaves this setting alone."
        for one in blocking
    ]
    sentences += [_in_places(one) for one in partial[:_OVERRIDES_NAMED]]
    if unnamed := partial[_OVERRIDES_NAMED:]:
        sentences.append(f"--json lists {counted(len(unnamed), 'more override')}.")
    return sentences


def _in_places(override: Override) -> str:
    if override.left_out:
        return f"{_cause(override)}, so no saving from it is counted for the chats there."
    return f"{_cause(override)} where it applies, so you would get only part of the saving."


def _cause(override: Override) -> str:
    if override.name == override.setting.value:
        return f"{override.place} has its own {override.name}, which overrides yours"
    return f"{override.name} in {override.place} overrides {override.setting.value}"
