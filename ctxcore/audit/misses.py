"""How much of the cache a request lost, and why."""

from __future__ import annotations

from ctxcore.index.rows import Row
from ctxcore.live import cache, facts

LARGE = 50_000
DIAGNOSIS, UNKNOWN = "diagnosis", "unknown"


def rebuilt_tokens(before: Row, row: Row) -> int:
    """What the request before had cached, and this one wrote again."""
    return max(0, min(row.write, before.read + before.write - row.read))


def cause_of(before: Row, row: Row) -> str:
    """By the rules of the live reading. Empty if little or nothing was lost."""
    if rebuilt_tokens(before, row) <= min(before.context // 10, LARGE):
        return ""
    if row.summary is not None or row.trimmed:
        return cache.COMPACTED
    known = facts.from_transcript(before.as_request(), row.prompt or {})  # type: ignore[arg-type]
    known.update({"model": row.model, "version": row.version, "effort": row.effort})
    known["ttl"] = before.ttl or 300  # no TTL is recorded by clients that had only this one
    cause = cache.Cache(known, row.started).cause
    if cause in (cache.EXPIRED, cache.MODEL, cache.UPGRADE):
        return cause
    # "unavailable" mostly accompanies hits.
    return DIAGNOSIS if row.diagnosis not in ("", "unavailable") else cause or UNKNOWN
