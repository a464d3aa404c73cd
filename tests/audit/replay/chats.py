"""Builds a chat's requests as the real cache would have answered them."""

import msgspec

from ctxcore import ttl
from ctxcore.audit.replay.engine import Replay
from ctxcore.audit.replay.outline import Outline
from ctxcore.audit.replay.policy import NEVER, Policy
from ctxcore.audit.replay.stretch import NOT_COUNTED
from ctxcore.audit.runs import Thread
from ctxcore.index.rows import Row
from ctxcore.prices import Prices
from tests.chat import DAY, NOW, OPUS

HAIKU = "claude-haiku-5-5"  # five times the price above 100k
SONNET = "claude-sonnet-5-6"
FLOOR = 30_000
PREFIX = 15_000
OUTPUT = 200
TABLE = Prices({"other-vendor": (4, 5, 8, 0.2, 20)})
# Opus, in dollars per token.
READ, WRITE_5M, WRITE_1H, PLAIN, OUT = 0.2e-6, 5e-6, 8e-6, 4e-6, 20e-6


class Requests:
    """A `lifetime` of 0 sends everything without the cache."""

    def __init__(self, lifetime=ttl.ONE_HOUR, model=OPUS, version="2.1.200", floor=FLOOR):
        self.lifetime = lifetime
        self.model = model
        self.version = version
        self.floor = floor
        self.rows = []
        self.clock = NOW - 20 * DAY
        self.caches = {}
        self.send(floor)

    @property
    def context(self):
        return self.rows[-1].context

    def send(self, context, pause=10, miss=False, **fields):
        self.clock += pause
        held, written_at = self.caches.get(self.model, (0, 0))
        is_warm = self.clock - written_at < self.lifetime and not miss
        read = min(held if is_warm else PREFIX, context) if self.lifetime else 0
        write = context - read if self.lifetime else 0
        self.caches[self.model] = (context, self.clock)
        row = Row(
            id=f"msg-{len(self.rows)}",
            model=self.model,
            version=self.version,
            effort="",
            fast=False,
            us_only=False,
            ttl=self.lifetime,
            plain=context - read - write,
            write=write,
            write_1h=write if self.lifetime == ttl.ONE_HOUR else 0,
            read=read,
            output=OUTPUT,
            started=self.clock,
            ended=self.clock + 5,
        )
        self.rows.append(msgspec.structs.replace(row, **fields))
        return self

    def grow(self, to, step=10_000):
        while self.context < to:
            self.send(min(to, self.context + step))
        return self

    def idle(self, requests):
        """Requests that add nothing."""
        for _ in range(requests):
            self.send(self.context)
        return self

    def come_back(self, pause, growth=0):
        return self.send(self.context + growth, pause, prompt={})

    def compact(self, automatic, pause=10):
        self.caches = {}
        fields = {"summary": 12_000, "automatic": automatic, "prompt": {}}
        return self.send(self.floor + 12_000, pause, **fields)


def thread_of(rows, counted=None):
    return Thread(rows, counted or [True] * len(rows))


def outline_of(rows, threshold_now=NEVER, counted=None):
    return Outline(thread_of(rows, counted), TABLE, lambda model: threshold_now)


def policy_of(compact_at=None, **options):
    limits = tuple((model, compact_at) for model in (OPUS, HAIKU, SONNET) if compact_at)
    return Policy(limits, **options)


def totals(outline, policy):
    """The change in dollars, and in compactions."""
    by_day = Replay(outline, policy).by_day
    days = [outcome for day, outcome in by_day.items() if day != NOT_COUNTED]
    return sum(day.usd for day in days), sum(day.compactions for day in days)
