"""The method of docs/tune.md, one request at a time and in absolute tokens.

It covers chats of one model that grow, pause and are compacted by hand.
"""

from ctxcore import ttl
from ctxcore.audit.replay.policy import NEVER, Idle
from ctxcore.live import fresh_start
from tests.audit.replay.chats import PREFIX, TABLE


def price(row, read, write, lifetime, output):
    rates = TABLE.rates(row.model, read + write, row.ended)
    return read * rates.read + write * rates.write(lifetime) + output * rates.output


def spent(rows):
    return sum(price(row, row.read, row.write, row.ttl, row.output) for row in rows)


class PlainReplay:
    def __init__(self, rows, policy):
        self.policy = policy
        self.compacting = fresh_start.COMPACT
        self.clearing = fresh_start.CLEAR
        if policy.pessimistic:
            self.compacting = fresh_start.PESSIMISTIC_COMPACT
            self.clearing = fresh_start.PESSIMISTIC_CLEAR
        first = rows[0]
        self.lifetime = policy.ttl or first.ttl
        self.floor = first.context - policy.floor_cut
        self.context = self.floor
        self.compactions = 0
        self.usd = price(first, PREFIX, self.floor - PREFIX, self.lifetime, first.output)
        for before, row in zip(rows, rows[1:]):
            self.request(before, row)

    def request(self, before, row):
        pause = row.started - before.started
        cold = pause >= self.lifetime
        growth = row.context - before.context
        read = PREFIX
        if row.summary is not None:
            self.usd += self.summary(row, self.context) - self.summary(row, before.context)
            self.context = row.context - self.policy.floor_cut
        elif self.compacts_when_idle(before, pause):
            self.compact(row, growth, cold=False)
        elif cold and self.policy.clears_when_cold and self.context >= 100_000:
            self.start_afresh(row, self.floor + growth, self.clearing)
        elif self.context >= dict(self.policy.compact_at).get(row.model, NEVER):
            self.compact(row, growth, cold)
        else:
            read = PREFIX if cold else self.context
            self.context += growth
        self.usd += price(row, read, self.context - read, self.lifetime, row.output)

    def compacts_when_idle(self, before, pause):
        if self.policy.idle is not Idle.ON or self.lifetime != ttl.ONE_HOUR:
            return False
        if self.policy.pessimistic and before.ttl != ttl.ONE_HOUR:
            return False
        return pause >= 54 * 60 and self.context >= 200_000

    def summary(self, row, context, cold=False):
        read = PREFIX if cold else context
        return price(row, read, context - read, ttl.FIVE_MINUTES, self.compacting.summary_output)

    def compact(self, row, growth, cold):
        self.compactions += 1
        self.usd += self.summary(row, self.context, cold)
        self.start_afresh(row, self.floor + fresh_start.TYPICAL_SUMMARY + growth, self.compacting)

    def start_afresh(self, row, size, penalty):
        self.context = size + penalty.reread_tokens
        extra = price(row, self.context, 0, 0, fresh_start.TYPICAL_OUTPUT)
        self.usd += penalty.extra_requests * extra
