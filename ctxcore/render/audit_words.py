"""The audit's sentences, the same in the terminal and on the page."""

from __future__ import annotations

from ctxcore.audit import misses
from ctxcore.audit.figures import RebuildCause, Report
from ctxcore.audit.period_figures import Period
from ctxcore.audit.timeline_figures import Rebuild
from ctxcore.live import cache

BASIS = (
    "Dollars are list-price equivalents and a lower bound:"
    " titles, recaps and compactions leave no usage in transcripts."
)
_CAUSES = {
    cache.EXPIRED: "expired",
    cache.MODEL: "model change",
    cache.UPGRADE: "client upgrade",
    cache.COMPACTED: "compaction",
    cache.EFFORT: "effort change",
    cache.RESTART: "client restart",
    misses.DIAGNOSIS: "API diagnosis",
    misses.UNKNOWN: "unknown",
}


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def period(covered: Period) -> str:
    if covered.since and covered.until:
        return f"from {covered.since} to {covered.until}"
    if covered.since:
        return f"since {covered.since}"
    return f"until {covered.until}" if covered.until else "in all history"


def cause(rebuild: RebuildCause | Rebuild) -> str:
    label = _CAUSES[rebuild.cause]
    if rebuild.diagnosis:
        return f"{label}: {rebuild.diagnosis.replace('_', ' ')}"
    return label


def notes(report: Report) -> list[str]:
    """What the report has to admit."""
    lines = [
        f"{counted(count, 'request')} of {model} not in the dollars: that model has no known price."
        for model, count in report.unpriced_models.items()
    ]
    if report.unreadable_lines:
        lines.append(_unreadable(report))
    lines += [f"Skipped: {problem}" for problem in report.skipped]
    if report.set_aside_requests:
        lines.append(
            f"{counted(report.set_aside_requests, 'request')} vanished from rewritten transcripts;"
            " no longer counted, but kept in the index's `removed` table."
        )
    if not report.history_kept:
        lines.append(
            "The state folder cannot be written, so this run added nothing to your history."
        )
    return lines


def _unreadable(report: Report) -> str:
    first, *others = report.unreadable_in
    places = f"{first} and {counted(len(others), 'other file')}" if others else first
    return f"{counted(report.unreadable_lines, 'line')} could not be read, in {places}."
