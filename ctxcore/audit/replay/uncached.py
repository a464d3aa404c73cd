"""What requests that were sent without the prompt cache would have been with it."""

from __future__ import annotations

import msgspec

from ctxcore import models, ttl
from ctxcore.index.rows import Row

# Some models cache nothing shorter.
SMALLEST_CACHED = 4_096


def could_be_cached(row: Row) -> bool:
    if row.read or row.write:
        return False
    return row.plain >= SMALLEST_CACHED and models.is_claude(row.model)


def with_cache(rows: list[Row]) -> list[Row]:
    """On the 5-minute cache, each request reads what the one before held and writes the rest."""
    cached = []
    for before, row in zip([None, *rows], rows):
        if could_be_cached(row):
            read = _finds(before, row) if before else 0
            write = row.plain - read
            row = msgspec.structs.replace(
                row, plain=0, read=read, write=write, ttl=ttl.FIVE_MINUTES
            )
        cached.append(row)
    return cached


def _finds(before: Row, row: Row) -> int:
    is_warm = row.started - before.started < ttl.FIVE_MINUTES and row.model == before.model
    if is_warm and row.summary is None:
        return min(before.context, row.context)
    return 0
