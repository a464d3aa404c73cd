"""Scores the cache forecast on the user's own history."""

from __future__ import annotations

import statistics
from collections import Counter

import msgspec

from ctxcore.audit import backtest_trials
from ctxcore.audit.backtest_figures import (
    RULES,
    Backtest,
    CauseScore,
    ClientScores,
    InsideTurns,
    RuleScore,
    Scores,
)
from ctxcore.audit.backtest_trials import Compaction, Prompt, Trials
from ctxcore.audit.figures import dollars
from ctxcore.audit.names import Own
from ctxcore.audit.scope import Scope
from ctxcore.claude import records
from ctxcore.config import Config

# Earlier clients often lost their cache for no reason that a transcript shows.
_FIRST_STEADY_CLIENT = (2, 1, 50)
_OLD = Own("before 2.1.50")
_RECENT = Own("from 2.1.50")


def run(scope: Scope, config: Config) -> Backtest:
    trials = backtest_trials.of(scope, config)
    overall = _scores(trials.prompts, trials.compactions)
    inside_usd = sum(trials.usd_of_misses_inside_turns)
    return Backtest(
        **msgspec.structs.asdict(overall),
        by_client=_by_client(trials),
        by_cause=_by_cause(trials.prompts),
        inside_turns=InsideTurns(
            misses=len(trials.usd_of_misses_inside_turns),
            miss_usd=dollars(inside_usd),
            share_of_all_miss_usd=_share(inside_usd, inside_usd + overall.miss_usd),
        ),
    )


def _by_client(trials: Trials) -> list[ClientScores]:
    groups = []
    for clients in _OLD, _RECENT:
        prompts = [one for one in trials.prompts if _age_of(one.version) == clients]
        compactions = [one for one in trials.compactions if _age_of(one.version) == clients]
        if prompts:
            scores = msgspec.structs.asdict(_scores(prompts, compactions))
            groups.append(ClientScores(clients=clients, **scores))
    return groups


def _age_of(version: str) -> Own:
    return _RECENT if records.version_tuple(version) >= _FIRST_STEADY_CLIENT else _OLD


def _by_cause(prompts: list[Prompt]) -> list[CauseScore]:
    cold = [prompt for prompt in prompts if prompt.cause]
    calls = Counter(prompt.cause for prompt in cold)
    false_alarms = Counter(prompt.cause for prompt in cold if not prompt.missed)
    return [
        CauseScore(Own(cause), count, false_alarms[cause]) for cause, count in calls.most_common()
    ]


def _scores(prompts: list[Prompt], compactions: list[Compaction]) -> Scores:
    misses = [prompt for prompt in prompts if prompt.missed]
    return Scores(
        prompts=len(prompts),
        misses=len(misses),
        miss_usd=dollars(_lost_usd(misses)),
        compactions=len(compactions),
        rules=[_rule_score(rule, prompts, compactions) for rule in RULES],
    )


def _rule_score(rule: Own, prompts: list[Prompt], compactions: list[Compaction]) -> RuleScore:
    misses = [prompt for prompt in prompts if prompt.missed]
    cold = [prompt for prompt in prompts if prompt.calls[rule].cold]
    caught = [prompt for prompt in cold if prompt.missed]
    right = [prompt for prompt in prompts if prompt.calls[rule].cold == prompt.missed]
    return RuleScore(
        rule=rule,
        accuracy=_share(len(right), len(prompts)),
        cold_calls=len(cold),
        false_alarms=len(cold) - len(caught),
        cold_calls_true_share=_share(len(caught), len(cold)),
        misses_caught=len(caught),
        misses_caught_share=_share(len(caught), len(misses)),
        miss_usd_caught_share=_share(_lost_usd(caught), _lost_usd(misses)),
        rewrite_cost_median_error=_median_error(
            [(prompt.calls[rule].usd, prompt.input_usd) for prompt in caught]
        ),
        compacted_size_median_error=_median_error(
            [(compaction.guesses.get(rule), compaction.context) for compaction in compactions]
        ),
    )


def _lost_usd(prompts: list[Prompt]) -> float:
    return sum(prompt.lost_usd for prompt in prompts)


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def _median_error(pairs: list[tuple[float | None, float]]) -> float | None:
    """Of each guess, as a share of the real figure beside it."""
    errors = [abs(guess / real - 1) for guess, real in pairs if guess and real]
    return round(statistics.median(errors), 4) if errors else None
