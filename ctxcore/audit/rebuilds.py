"""The report's tables of cache rebuilds, and of returns after a long pause."""

from __future__ import annotations

from collections import defaultdict

from ctxcore.audit import summary
from ctxcore.audit.figures import RebuildCause, Rebuilds, Return, dollars
from ctxcore.audit.names import Conversation, Diagnosis, Own
from ctxcore.audit.scope import Scope


def by_cause(scope: Scope) -> Rebuilds:
    every = [rebuild for part in scope.parts for day in part.days for rebuild in day.rebuilds]
    grouped = defaultdict(list)
    for rebuild in every:
        grouped[rebuild.cause, rebuild.detail].append(rebuild)
    causes = [
        RebuildCause(
            cause=Own(cause),
            diagnosis=Diagnosis(diagnosis) if diagnosis else None,
            count=len(alike),
            tokens=_tokens(alike),
            extra_usd=_extra_usd(alike),
        )
        for (cause, diagnosis), alike in grouped.items()
    ]
    causes.sort(key=lambda row: -row.extra_usd)
    return Rebuilds(len(every), _tokens(every), _extra_usd(every), causes)


def returns(scope: Scope) -> list[Return]:
    """The costliest first."""
    rows = [
        Return(
            conversation=Conversation(part.entry.conversation),
            project=scope.project_names[day.project],
            time=back.time,
            pause_seconds=round(back.pause_seconds, 3),
            context_before=back.context_before,
            context_after=back.context_after,
            usd=dollars(back.usd),
        )
        for part in scope.parts
        for day in part.days
        for back in day.returns
    ]
    return sorted(rows, key=lambda row: -row.usd)


def _tokens(some: list[summary.Rebuild]) -> int:
    return sum(rebuild.tokens for rebuild in some)


def _extra_usd(some: list[summary.Rebuild]) -> float:
    return dollars(sum(rebuild.extra_usd for rebuild in some))
