"""A request's prices at any context: some models cost more above 100k or 200k."""

from __future__ import annotations

from typing import NamedTuple

from ctxcore import prices
from ctxcore.audit.replay.policy import NEVER
from ctxcore.index.rows import Row
from ctxcore.prices import Prices, Rates

_TOPS = (*prices.TIER_TOPS, NEVER)


class Tier(NamedTuple):
    top: int  # the largest context at these rates
    rates: Rates


class Tariff:
    """For a request on a model that has a price."""

    def __init__(self, row: Row, table: Prices) -> None:
        self.tiers: list[Tier] = []
        for top in _TOPS:
            rates = table.rates(row.model, top, row.ended, row.fast, row.us_only)
            assert rates is not None
            if self.tiers and vars(self.tiers[-1].rates) == vars(rates):
                self.tiers.pop()
            self.tiers.append(Tier(top, rates))

    def at(self, context: int) -> Tier:
        for tier in self.tiers:
            if context <= tier.top:
                break
        return tier
