"""The part of the report that says how well the cache forecast did. A share of nothing is None."""

from __future__ import annotations

from typing import Optional

from msgspec import Struct

from ctxcore.audit.names import Own

# The forecast, and two simpler rules to compare it with.
OURS = Own("ctxcore")
TTL_ALONE = Own("ttl")
ONE_HOUR = Own("guide")
RULES = (OURS, TTL_ALONE, ONE_HOUR)


class RuleScore(Struct, kw_only=True):
    rule: Own
    accuracy: Optional[float]
    cold_calls: int
    false_alarms: int
    cold_calls_true_share: Optional[float]
    misses_caught: int
    misses_caught_share: Optional[float]
    miss_usd_caught_share: Optional[float]
    rewrite_cost_median_error: Optional[float]
    compacted_size_median_error: Optional[float]


class Scores(Struct, kw_only=True):
    prompts: int
    misses: int
    miss_usd: float  # what they cost above reading the same tokens
    compactions: int
    rules: list[RuleScore]


class ClientScores(Scores, kw_only=True):
    clients: Own


class CauseScore(Struct):
    cause: Own
    cold_calls: int
    false_alarms: int


class InsideTurns(Struct):
    """Misses with no typed prompt before them, at which a forecast could have been read."""

    misses: int
    miss_usd: float
    share_of_all_miss_usd: Optional[float]


class Backtest(Scores, kw_only=True):
    by_client: list[ClientScores]
    by_cause: list[CauseScore]
    inside_turns: InsideTurns
