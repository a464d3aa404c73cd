"""`audit --backtest` in the terminal."""

from __future__ import annotations

from ctxcore.audit.backtest_figures import ONE_HOUR, OURS, TTL_ALONE, Backtest, RuleScore, Scores
from ctxcore.display.formats import percent, usd
from ctxcore.render import audit_words
from ctxcore.render.audit_words import counted
from ctxcore.render.screen import Screen

_RULES = {OURS: "ctxcore", TTL_ALONE: "TTL alone", ONE_HOUR: "always 1 h"}
_TERMS = (
    "A cold call is a forecast that the next request will miss the cache."
    " A miss reads under 90% of what was cached, and its dollars are its cost above a warm read."
)


def show(screen: Screen, backtest: Backtest) -> None:
    if not backtest.prompts:
        screen.heading("Backtest")
        screen.say("No prompt was typed at 30k of context or more, so there is nothing to test.")
        return
    title = (
        f"Backtest: {counted(backtest.prompts, 'typed prompt')} at 30k or more, of which"
        f" {backtest.misses:,} missed the cache"
    )
    _side_by_side(screen, title, {_RULES[one.rule]: _measures(one) for one in backtest.rules})
    if len(backtest.by_client) > 1:
        groups = {str(group.clients): _our_measures(group) for group in backtest.by_client}
        _side_by_side(screen, "ctxcore, by version of Claude Code", groups)
    _causes(screen, backtest)
    screen.say()
    screen.say(_inside_turns(backtest))
    screen.say((_TERMS, "dim"))


def _side_by_side(screen: Screen, title: str, columns: dict[str, dict[str, str]]) -> None:
    measures = next(iter(columns.values()))
    rows = [(name, *(column[name] for column in columns.values())) for name in measures]
    screen.table(title, ("", *columns), [row for row in rows if any(row[1:])])


def _measures(score: RuleScore) -> dict[str, str]:
    return {
        "cold calls": f"{score.cold_calls:,}",
        "cold calls true": _share(score.cold_calls_true_share),
        "false alarms": f"{score.false_alarms:,}",
        "misses caught": _with_share(f"{score.misses_caught:,}", score.misses_caught_share),
        "miss dollars caught": _share(score.miss_usd_caught_share),
        "warm or cold right": _share(score.accuracy),
        "rewrite cost, median error": _share(score.rewrite_cost_median_error),
        "compacted size, median error": _share(score.compacted_size_median_error),
    }


def _our_measures(scores: Scores) -> dict[str, str]:
    ours = next(score for score in scores.rules if score.rule == OURS)
    return {"prompts": f"{scores.prompts:,}", "misses": f"{scores.misses:,}", **_measures(ours)}


def _causes(screen: Screen, backtest: Backtest) -> None:
    rows = [
        (
            audit_words.cause_label(row.cause),
            f"{row.cold_calls:,}",
            f"{row.false_alarms:,}" if row.false_alarms else "",
        )
        for row in backtest.by_cause
    ]
    screen.table("ctxcore's cold calls", ("cause", "calls", "false alarms"), rows)


def _inside_turns(backtest: Backtest) -> str:
    inside = backtest.inside_turns
    if not inside.misses:
        return "No request missed the cache inside a turn."
    sentence = (
        f"Inside turns, where no prompt is typed, {counted(inside.misses, 'more request')} missed"
    )
    if not inside.miss_usd:
        return sentence + "."
    share = percent(inside.share_of_all_miss_usd)
    return f"{sentence}: {usd(inside.miss_usd)}, or {share} of all miss dollars."


def _share(share: float | None) -> str:
    return "" if share is None else percent(share, 1)


def _with_share(count: str, share: float | None) -> str:
    return "" if share is None else f"{count} ({_share(share)})"
