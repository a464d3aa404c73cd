"""What a main conversation would have cost, had things been done otherwise."""

from __future__ import annotations

import msgspec

from ctxcore.audit import misses
from ctxcore.audit.tally import Tally
from ctxcore.index.rows import Row
from ctxcore.live import cache
from ctxcore.live.reading import HEAVY
from ctxcore.prices import Rates

FLOOR_CUT = 10_000


class WhatIf(msgspec.Struct, array_like=True, gc=False):
    """In dollars."""

    change_5m: float = 0.0  # had every cache been of 5 minutes
    change_1h: float = 0.0
    clean_returns: float = 0.0  # saved by starting clean at each cold return
    cold_returns: int = 0
    smaller_floor: float = 0.0
    above_heavy: float = 0.0  # spent on re-reading what lay above 100k


class Replay:
    """Follows one conversation, and adds what it finds to each day's `WhatIf`."""

    def __init__(self, floor: int, prefix: int) -> None:
        self._floor, self._prefix = floor, min(floor, prefix)
        self.shed = 0  # context that a clean start at the last cold return would have dropped

    def run(self, found: WhatIf, rows: list[Row], tally: Tally, rates: Rates) -> None:
        """Requests at the same rates, taken together."""
        dearer = rates.write_1h - rates.write_5m
        found.change_5m -= tally.cache_write_1h_tokens * dearer
        found.change_1h += (tally.cache_write_tokens - tally.cache_write_1h_tokens) * dearer
        if tally.cache_read_tokens or tally.cache_write_tokens:
            reread, rate = [row.read for row in rows], rates.read
        else:
            reread, rate = [row.plain for row in rows], rates.plain
        found.above_heavy += sum(size - HEAVY for size in reread if size > HEAVY) * rate
        found.smaller_floor += len(rows) * FLOOR_CUT * rate

    def turn(self, found: WhatIf, before: Row | None, row: Row, cause: str, rates: Rates) -> None:
        """A first request, a miss or a pause."""
        if row.write and row.read < self._floor - FLOOR_CUT:  # the floor itself was written
            found.smaller_floor += min(FLOOR_CUT, row.write) * (rates.write(row.ttl) - rates.read)
        if before:
            self._other_ttl(found, before, row, cause, rates)
            self._clean_start(found, before, row, cause, rates)

    def _other_ttl(self, found: WhatIf, before: Row, row: Row, cause: str, rates: Rates) -> None:
        """Between the two TTLs, a pause is a miss with one and a hit with the other."""
        if not 300 <= row.started - before.started < 3600:
            return
        if cause == cache.EXPIRED:
            found.change_1h -= misses.rebuilt_tokens(before, row) * (rates.write_1h - rates.read)
        elif not cause and before.ttl == 3600:
            found.change_5m += max(0, row.read - self._prefix) * (rates.write_5m - rates.read)

    def _clean_start(self, found: WhatIf, before: Row, row: Row, cause: str, rates: Rates) -> None:
        if cause == cache.EXPIRED:
            found.cold_returns += 1
            self.shed = before.context - self._floor
        elif row.summary is not None:
            self.shed = 0
        self.shed = max(0, min(self.shed, row.context - self._floor))
        if cause:
            # It would not have been written; the shared prefix would still have been read.
            written = min(self.shed, row.write)
            found.clean_returns += (
                written * rates.write(row.ttl) - min(written, row.read) * rates.read
            )
