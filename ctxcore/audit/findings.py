"""What cost most, and what to change. Findings overlap, so their dollars do not add up."""

from __future__ import annotations

from collections.abc import Iterator

from ctxcore.audit.figures import Finding, Report
from ctxcore.audit.misses import DIAGNOSIS, UNKNOWN
from ctxcore.audit.names import Own
from ctxcore.live import cache

SHOWN = 3


def of(report: Report) -> list[Finding]:
    found = sorted((f for f in _candidates(report) if f[1] > 0), key=lambda f: -f[1])[:SHOWN]
    return [
        Finding(Own(kind), round(usd, 6), Own(what), Own(change))
        for kind, usd, what, change in found
    ]


def _rebuilds(report: Report, *causes: str) -> tuple[float, str]:
    rows = [row for row in report.rebuilds.by_cause if row.cause in causes]
    count = sum(row.count for row in rows)
    return sum(row.extra_usd for row in rows), "once" if count == 1 else f"{count:,} times"


def _candidates(report: Report) -> Iterator[tuple[str, float, str, str]]:
    what_if = report.what_if
    yield (
        "heavy_context",
        what_if.reread_above_100k_usd,
        "Re-reading context beyond the first 100k",
        "/clear when the topic changes, /compact when a task ends.",
    )
    usd, times = _rebuilds(report, cache.EXPIRED)
    yield (
        "expired_cache",
        usd,
        f"Rewriting a large cache after a pause, {times}",
        "/compact before a break, while it is cheap, or come back to a clean chat.",
    )
    usd, times = _rebuilds(report, cache.MODEL, cache.EFFORT, cache.UPGRADE, cache.RESTART)
    yield (
        "switches",
        usd,
        f"Changing model, effort or client in a large chat, {times}",
        "Switch or upgrade between chats, or /compact first.",
    )
    usd, times = _rebuilds(report, DIAGNOSIS, UNKNOWN)
    yield (
        "other_rebuilds",
        usd,
        f"Losing a large cache without a pause, {times}",
        "Set up MCP servers, plugins and tools before a chat grows.",
    )
    totals = report.totals
    if totals.input_usd > totals.usd / 10:
        yield (
            "uncached",
            totals.input_usd,
            "Input sent without the prompt cache",
            "Unset DISABLE_PROMPT_CACHING, or check that your gateway passes caching on.",
        )
    for ttl, other in ("5m", "1h"), ("1h", "5m"):
        yield (
            "ttl_" + ttl,
            round(what_if.main_usd - getattr(what_if, f"ttl_{ttl}_usd"), 4),
            f"Using the {other} cache where {ttl} would have cost less",
            f'Set "promptCacheTtl": "{ttl}" in settings.json.',
        )
    yield (
        "floor",
        what_if.smaller_floor_saving_usd,
        "Each 10k of the start-up floor",
        "Trim CLAUDE.md, unused skills and MCP servers; see `ctxcore floor`.",
    )
