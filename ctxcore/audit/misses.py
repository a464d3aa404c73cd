"""Why a request lost its cache."""

from __future__ import annotations

from ctxcore.index.rows import Row
from ctxcore.live import cache


def cause_of(before: Row, row: Row) -> str:
    """By the rules of the live reading. Empty if little or nothing was lost."""
    if cache.rebuilt_tokens(before, row) <= min(before.context // 10, cache.LARGE_REBUILD):
        return ""
    since = row.since()
    if row.summary is not None or row.trimmed:
        since.compacted = True
    return cache.cause_of_miss(before.as_request(), since, row.as_request(), row.diagnosis)
