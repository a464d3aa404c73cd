"""How much of the cache a request lost, and why."""

from __future__ import annotations

from ctxcore.index.rows import Row
from ctxcore.live import cache


def rebuilt_tokens(before: Row, row: Row) -> int:
    return cache.rebuilt_tokens(before.as_request(), row.as_request())


def cause_of(before: Row, row: Row) -> str:
    """By the rules of the live reading. Empty if little or nothing was lost."""
    if rebuilt_tokens(before, row) <= min(before.context // 10, cache.LARGE_REBUILD):
        return ""
    since = row.since()
    if row.summary is not None or row.trimmed:
        since.compacted = True
    return cache.cause_of_miss(before.as_request(), since, row.as_request(), row.diagnosis)
