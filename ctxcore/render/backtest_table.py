"""`audit --backtest` in the terminal."""

from __future__ import annotations

from ctxcore.audit.figures import Backtest, RuleScore
from ctxcore.display.formats import percent
from ctxcore.render.audit_words import counted
from ctxcore.render.screen import Screen

_RULES = {"ctxcore": "ctxcore", "ttl": "TTL alone", "guide": "always 1 h"}
_MEASURES = (
    "warm or cold right",
    "misses caught",
    "false alarms",
    "cold calls true",
    "rewrite cost, median error",
    "size after compaction, median error",
)


def show(screen: Screen, backtest: Backtest) -> None:
    title = (
        f"Backtest: {counted(backtest.prompts, 'typed prompt')} at 30k or more, of which"
        f" {backtest.misses:,} missed the cache; {counted(backtest.compactions, 'compaction')}"
    )
    header = ["", *(_RULES[score.rule] for score in backtest.rules)]
    screen.table(title, header, zip(_MEASURES, *map(_column, backtest.rules)))


def _column(score: RuleScore) -> tuple[str, ...]:
    return (
        percent(score.accuracy, 1),
        f"{score.misses_caught:,} ({percent(score.misses_caught_share, 1)})",
        f"{score.false_alarms:,}",
        percent(score.cold_calls_true_share, 1),
        percent(score.rewrite_cost_median_error, 1),
        percent(score.compacted_size_median_error, 1),
    )
