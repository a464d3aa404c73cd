"""A request's prices at any context: some models cost more above 100k or 200k."""

from __future__ import annotations

from functools import lru_cache

import msgspec

from ctxcore import prices
from ctxcore.audit import days
from ctxcore.audit.replay.policy import NEVER
from ctxcore.index.rows import Row
from ctxcore.prices import Prices, Rates

_TOPS = (*prices.TIER_TOPS, NEVER)


class Tier(msgspec.Struct, frozen=True):
    top: int  # the largest context at these rates
    rates: Rates


class Tariff:
    """For a request on a model that has a price."""

    def __init__(self, table: Prices, model: str, when: float, fast: bool, us_only: bool) -> None:
        self.tiers: list[Tier] = []
        for top in _TOPS:
            rates = table.rates(model, top, when, fast, us_only)
            assert rates is not None
            if self.tiers and vars(self.tiers[-1].rates) == vars(rates):
                self.tiers.pop()
            self.tiers.append(Tier(top, rates))

    def at(self, context: int) -> Tier:
        for tier in self.tiers:
            if context <= tier.top:
                break
        return tier

    def top_for(self, context: int) -> int:
        return self.at(context).top


_tariff = lru_cache(maxsize=4096)(Tariff)


def of(row: Row, table: Prices) -> Tariff:
    return _tariff(table, row.model, days.utc_midnight(row.ended), row.fast, row.us_only)
