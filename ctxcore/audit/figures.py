"""The audit's report. `--json` prints it as it is, so the field names are documented keys."""

from __future__ import annotations

from typing import Optional

from msgspec import Struct

from ctxcore.audit.backtest_figures import Backtest
from ctxcore.audit.floor_figures import FloorHistory
from ctxcore.audit.limit_figures import CurrentLimit, LimitWindow
from ctxcore.audit.names import (
    Conversation,
    Diagnosis,
    File,
    Model,
    Own,
    Project,
    Purpose,
    Skipped,
    Title,
)
from ctxcore.audit.period_figures import Comparison, Period
from ctxcore.audit.savings_figures import Finding, Savings, TtlVerdict, WhatIf
from ctxcore.audit.timeline_figures import Timeline


class Spend(Struct, kw_only=True):
    """What some requests used and cost. Those of subagents are in every figure."""

    requests: int
    input_tokens: int
    cache_write_tokens: int
    cache_write_1h_tokens: int
    cache_read_tokens: int
    output_tokens: int
    input_usd: float
    cache_write_usd: float
    cache_read_usd: float
    output_usd: float
    web_search_usd: float
    unpriced_requests: int
    usd: float
    subagent_requests: int
    subagent_usd: float

    @property
    def has_no_price(self) -> bool:
        return self.unpriced_requests > 0 and not self.usd

    @property
    def usd_per_request(self) -> float:
        """Of those that have a price; 0 if none has."""
        priced = self.requests - self.unpriced_requests
        return dollars(self.usd / priced) if priced > 0 else 0.0


class Totals(Spend, kw_only=True):
    conversations: int
    unaccounted_usd: float  # what the client's own totals hold beyond `usd`
    whole_bill_usd: float  # the two together


class BandSpend(Spend):
    band: Own


class LifetimeSpend(Spend):
    lifetime: Own


class DaySpend(Spend):
    day: Own


class WeekSpend(Spend):
    week: Own  # its Monday


class ProjectSpend(Spend):
    project: Project


class ModelSpend(Spend):
    model: Model


class PurposeSpend(Spend):
    purpose: Purpose


class ConversationSpend(Spend):
    conversation: Conversation
    project: Project
    first_request_at: float
    last_request_at: float
    lifetime: Own
    hours_alive: float
    hours_active: float
    seconds_active: int
    peak_context: int
    unaccounted_usd: float
    title: Optional[Title] = None


class KindSpend(Struct):
    kind: Own
    tokens: int
    usd: float


class RebuildCause(Struct):
    cause: Own
    diagnosis: Optional[Diagnosis]
    count: int
    tokens: int
    extra_usd: float


class Rebuilds(Struct):
    count: int
    tokens: int
    extra_usd: float
    by_cause: list[RebuildCause]


class Return(Struct):
    """The first request after a long pause."""

    conversation: Conversation
    project: Project
    time: float
    pause_seconds: float
    context_before: int
    context_after: int
    usd: float


class ProjectFloor(Struct):
    project: Project
    median: int  # of the latest samples: the floor, as everywhere else
    lowest: int
    samples: int


class SpendSlice(Spend):
    conversation: Conversation
    project: Project
    day: Own
    model: Model
    band: Own


class RebuildSlice(RebuildCause):
    conversation: Conversation
    project: Project
    day: Own


class Slices(Struct):
    """The spend and the rebuilds, cut finely enough for the page to filter them."""

    spend: list[SpendSlice]
    rebuilds: list[RebuildSlice]


class Coverage(Struct, kw_only=True):
    """Where the figures come from, and what they leave out."""

    sources: list[File]
    unpriced_models: dict[Model, int]
    unreadable_lines: int
    unreadable_in: dict[File, int]
    skipped: list[Skipped]
    history_kept: bool
    prices_checked: Own


class Report(Coverage, omit_defaults=True):
    period: Period
    totals: Totals
    period_before: Optional[Comparison]
    since_tuning: Optional[Comparison]
    by_kind: list[KindSpend]
    by_band: list[BandSpend]
    by_lifetime: list[LifetimeSpend]
    by_day: list[DaySpend]
    by_week: list[WeekSpend]
    by_project: list[ProjectSpend]
    by_model: list[ModelSpend]
    by_conversation: list[ConversationSpend]
    side_requests: list[PurposeSpend]
    rebuilds: Rebuilds
    returns: list[Return]
    floors: list[ProjectFloor]
    savings: Savings
    ttl_verdict: TtlVerdict
    what_if: WhatIf
    findings: list[Finding]
    # Only on request, as each has to load the requests themselves.
    backtest: Optional[Backtest] = None
    current_limit: Optional[CurrentLimit] = None
    limits: Optional[list[LimitWindow]] = None
    slices: Optional[Slices] = None
    timelines: Optional[list[Timeline]] = None
    floor_history: Optional[FloorHistory] = None


def dollars(amount: float) -> float:
    """Rounded as every amount in a report is."""
    return round(amount, 6)
