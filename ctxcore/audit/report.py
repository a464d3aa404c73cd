"""Every figure of the audit, computed once. The terminal, JSON and the page present it."""

from __future__ import annotations

import msgspec

from ctxcore.audit import (
    breakdown,
    comparison,
    conversations,
    coverage,
    figures,
    findings,
    floors,
    rebuilds,
    savings,
    spend,
)
from ctxcore.audit.figures import Report, dollars
from ctxcore.audit.scope import Scope


def build(scope: Scope, now: float, tuned_at: float | None = None) -> Report:
    """Without titles, and without the parts that are made only on request."""
    chats = conversations.rows(scope)
    totals = _totals(scope, len(chats))
    divided = breakdown.Breakdown(scope, chats)
    saved = savings.of(scope, totals)
    return Report(
        period=scope.period(),
        totals=totals,
        period_before=comparison.with_period_before(scope, now),
        since_tuning=comparison.with_time_before_tuning(scope, tuned_at, now),
        by_kind=breakdown.by_kind(totals),
        by_band=divided.by_band(),
        by_lifetime=divided.by_lifetime(),
        by_day=divided.by_day(),
        by_week=divided.by_week(),
        by_project=divided.by_project(),
        by_model=divided.by_model(),
        by_conversation=chats,
        side_requests=divided.side_requests(),
        rebuilds=rebuilds.by_cause(scope),
        returns=rebuilds.returns(scope),
        floors=floors.overview(scope),
        savings=saved,
        ttl_verdict=findings.ttl_verdict(saved),
        what_if=savings.what_if(saved),
        findings=findings.of(saved),
        **msgspec.structs.asdict(coverage.of(scope)),
    )


def _totals(scope: Scope, chats: int) -> figures.Totals:
    unaccounted = sum(gap.usd for gap in scope.history.unaccounted(scope.selection))
    counted = spend.total(scope.parts)
    return figures.Totals(
        **msgspec.structs.asdict(counted),
        conversations=chats,
        unaccounted_usd=dollars(unaccounted),
        whole_bill_usd=dollars(counted.usd + unaccounted),
    )
