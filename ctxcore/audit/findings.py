"""What would save most, each with its action. The savings overlap, so they do not add up."""

from __future__ import annotations

import json

from ctxcore.audit.names import Own
from ctxcore.audit.replay.scenarios import FLOOR_CUT
from ctxcore.audit.savings_figures import (
    Finding,
    Habit,
    HabitSaving,
    Lever,
    Savings,
    Setting,
    TtlVerdict,
)
from ctxcore.display.formats import percent, tokens, usd
from ctxcore.live.fresh_start import CLEAR_WHEN_COLD_FROM

SHOWN = 3
_CACHES = {"5m": "the 5-minute cache", "1h": "the 1-hour cache"}


def of(savings: Savings) -> list[Finding]:
    settings = [_of_lever(lever, savings) for lever in savings.recommended]
    return (about_subagents(savings) + _largest_first(settings + habits(savings)))[:SHOWN]


def habits(savings: Savings) -> list[Finding]:
    return _largest_first([_of_habit(one, savings) for one in savings.habits if one.recommended])


def _largest_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.usd)


def _of_lever(lever: Lever, savings: Savings) -> Finding:
    if lever.setting is Setting.WINDOW:
        kind = "compact_sooner" if savings.compacts_sooner_with(lever) else "compact_later"
        what = threshold_words(lever, savings).capitalize()
    elif lever.setting is Setting.TTL:
        kind = f"ttl_{lever.value}"
        what = f"Use {_CACHES[str(lever.value)]}"
    else:
        kind = f"subagent_ttl_{lever.value}"
        what = f"Use {_CACHES[str(lever.value)]} for subagents"
    return Finding(Own(kind), lever.saving_usd, Own(what), _change(lever))


def threshold_words(lever: Lever, savings: Savings) -> str:
    words = f"compact at {tokens(lever.compacts_at or 0)}"
    return f"{words}, not {tokens(savings.compacts_at)}" if savings.compacts_at else words


def _change(lever: Lever) -> Own:
    setting = f'"{lever.setting.value}": {json.dumps(lever.value)}'
    return Own(f"Set {setting} in settings.json, or see `ctxcore tune`.")


def _of_habit(saving: HabitSaving, savings: Savings) -> Finding:
    if saving.habit is Habit.CLEAR_WHEN_COLD:
        kind = "expired_cache"
        times = "once" if savings.cold_returns == 1 else f"{savings.cold_returns:,} times"
        size = tokens(CLEAR_WHEN_COLD_FROM)
        what = f"Clear chats over {size} when their cache has expired ({times})"
        change = "/clear after a long pause; /ctx handover picks up the thread."
    elif saving.habit is Habit.SMALLER_FLOOR:
        kind = "floor"
        what = f"Start each chat up to {tokens(FLOOR_CUT)} lighter"
        change = "Trim CLAUDE.md, unused skills and MCP servers; see `ctxcore floor`."
    else:
        kind = "uncached"
        what = "Use the prompt cache for the requests that went without it"
        change = "Unset DISABLE_PROMPT_CACHING, or check that your gateway caches."
    return Finding(Own(kind), saving.saving_usd, Own(what), Own(change))


def about_subagents(savings: Savings) -> list[Finding]:
    """Advice about the main chat cannot reach most of such a bill."""
    if savings.subagent_spent_usd <= savings.spent_usd / 2:
        return []
    share = percent(savings.subagent_spent_usd / savings.spent_usd)
    finding = Finding(
        kind=Own("subagents"),
        usd=savings.subagent_spent_usd,
        what=Own(f"Subagents are most of the spend ({share})"),
        change=Own("Start fewer, or give them a cheaper model in their definitions."),
        is_saving=False,
    )
    return [finding]


def ttl_verdict(savings: Savings) -> TtlVerdict:
    if not savings.enough_history:
        return TtlVerdict(Own("It is too early to tell which cache suits you."), None)
    worse, better = sorted(savings.levers_of(Setting.TTL), key=lambda lever: lever.saving_usd)
    if better.recommended:
        verdict = f"You would have saved {usd(better.saving_usd)} on {_CACHES[str(better.value)]}."
        return TtlVerdict(Own(verdict), _change(better))
    if worse.saving_usd < 0 and -worse.saving_usd > better.saving_usd:
        reason = f"{_CACHES[str(worse.value)]} would have cost {usd(-worse.saving_usd)} more"
    else:
        reason = "a change would not save enough to be sure of"
    return TtlVerdict(Own(f"Leave it as it is: {reason}."), None)
