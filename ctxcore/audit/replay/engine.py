"""Walks the outline of one chat under a policy, and adds up what would have cost otherwise.

The replayed chat makes the same requests as the real one and grows by the same tokens. It
differs by one number, `shed`: how much less context it carries. That changes only at a few
events, so the requests between two events are priced with one multiplication.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict

import msgspec

from ctxcore import ttl
from ctxcore.audit.replay.outline import Outline
from ctxcore.audit.replay.policy import NEVER, Idle, Policy
from ctxcore.audit.replay.stretch import Compaction, DayKey, Stretch
from ctxcore.live import autocompact, fresh_start
from ctxcore.live.fresh_start import Penalty
from ctxcore.prices import Rates

# The client's own system prompt and tools, which no user can trim.
BARE_FLOOR = 11_000
# A user's pauses vary from month to month. At worst, another TTL does worse than the history
# suggests by this share of what it changes in the price of writes.
TTL_MARGIN = 0.5


class Outcome(msgspec.Struct, gc=False):
    """How a day of the replay differs from the real one. Each figure can be negative."""

    usd: float = 0.0
    compactions: int = 0
    clears: int = 0
    repriced_usd: float = 0.0  # what another TTL changes in the price of the replay's writes

    @property
    def usd_with_margin(self) -> float:
        return self.usd + TTL_MARGIN * abs(self.repriced_usd)


class Replay:
    """A chat is replayed a dozen times, so the common steps spare even `min` and `max`."""

    def __init__(self, outline: Outline, policy: Policy) -> None:
        self.by_day: dict[DayKey, Outcome] = defaultdict(Outcome)
        self._outline = outline
        self._contexts = outline.contexts
        self._policy = policy
        self._compacting = fresh_start.COMPACT
        self._clearing = fresh_start.CLEAR
        if policy.pessimistic:
            self._compacting = fresh_start.PESSIMISTIC_COMPACT
            self._clearing = fresh_start.PESSIMISTIC_CLEAR
        self._cut = 0
        if policy.floor_cut:
            self._cut = max(0, min(policy.floor_cut, outline.floor - BARE_FLOOR))
        self._floor = outline.floor - self._cut
        self._prefix = min(outline.prefix, self._floor)
        self._compacted = self._floor + fresh_start.TYPICAL_SUMMARY
        self._model = outline.stretches[0].model
        self._rejoin()
        for stretch in outline.stretches:
            self._today = self.by_day[stretch.day]
            if stretch.model != self._model:
                self._model = stretch.model
                self._set_limits(self._ceiling)
            self._arrive(stretch)
            self._carry_on(stretch)

    def _rejoin(self) -> None:
        """From here the replayed chat holds what the real one did."""
        self._shed = self._cut
        self._smallest = self._floor  # a rewind takes the context no lower
        self._afresh_at = 0  # the request at which the replay last started afresh
        self._set_limits(ceiling=NEVER)

    def _set_limits(self, ceiling: int) -> None:
        """`ceiling` is a limit that the real chat showed, whatever the settings say."""
        self._ceiling = ceiling
        self._threshold = ceiling
        for model, threshold in self._policy.compact_at:
            if model == self._model and threshold < ceiling:
                self._threshold = threshold
        # With a huge floor, the replay would otherwise compact before every request.
        lowest = self._compacted + self._compacting.reread_tokens + autocompact.NEAR
        self._limit = max(lowest, self._threshold)

    def _ttl(self, ran_with: int) -> int:
        """0 where Anthropic's cache is not in use."""
        if ran_with and self._policy.ttl:
            return self._policy.ttl
        return ran_with

    # What happens before the first request of a stretch

    def _arrive(self, stretch: Stretch) -> None:
        before = stretch.context_before - self._shed
        cold = self._is_cold(stretch)
        if stretch.uneventful and not cold and before < self._limit:
            return
        if stretch.compaction is None:
            if stretch.context - self._shed < self._smallest:
                self._shed = min(self._shed, max(0, stretch.context - self._smallest))
            if stretch.context - self._shed < before:  # after a rewind
                before = stretch.context - self._shed
        elif self._compacts_too(stretch, before):
            self._keep_compaction(stretch, before, cold)
            return
        else:
            self._skip_compaction(stretch, before)

        if stretch.left_idle and self._adds_idle_compaction(stretch, before):
            self._compact(stretch, stretch.start, before, cold=False)
        elif cold and self._policy.clears_when_cold and _is_worth_clearing(stretch, before):
            self._today.clears += 1
            self._start_afresh(stretch, stretch.start, self._floor, self._clearing)
        elif before >= self._limit:
            self._compact(stretch, stretch.start, before, cold)
        else:
            self._read_instead(stretch, stretch.start, self._finds_cached(stretch, before, cold))

    def _is_cold(self, stretch: Stretch) -> bool:
        """A cache that really outlived its TTL does so in the replay too."""
        lifetime = self._ttl(stretch.ttl_before)
        if not lifetime or stretch.cache_age < lifetime:
            return False
        return stretch.lapsed or lifetime < stretch.ttl_before

    def _finds_cached(self, stretch: Stretch, before: int, cold: bool) -> int:
        if stretch.compaction is not None:
            return self._prefix if cold else before
        if stretch.cached_at < self._afresh_at:  # another model's cache, from before the summary
            return self._prefix
        if cold and not stretch.lapsed:
            return min(self._prefix, stretch.read)
        if stretch.only_lapsed and not cold:
            return stretch.cached_before - self._shed
        if stretch.lost_cache:
            # What was shed lay above the floor, so a floor that was found is found again.
            return max(min(stretch.read, self._floor), stretch.read - max(0, self._shed))
        return stretch.read - self._shed

    def _idle_compaction_is_due(self, stretch: Stretch, before: int) -> bool:
        if not stretch.idles_long(before, self._ttl(stretch.ttl_before)):
            return False
        return self._policy.idle is not Idle.OFF

    def _adds_idle_compaction(self, stretch: Stretch, before: int) -> bool:
        if stretch.was_closed or not self._idle_compaction_is_due(stretch, before):
            return False
        # A longer TTL gains by it only while the window stays open, which we cannot see.
        if self._policy.pessimistic and stretch.ttl_before != ttl.ONE_HOUR:
            return False
        return self._policy.idle is Idle.ON

    # A compaction that really happened

    def _compacts_too(self, stretch: Stretch, before: int) -> bool:
        """Near the limit, the real one stands in for the replay's: its size is known."""
        if stretch.compaction is Compaction.MANUAL:
            return True
        limit = self._threshold
        if stretch.compaction is Compaction.AT_OTHER_LIMIT:
            limit = min(limit, stretch.context_before)
        return before >= limit - autocompact.NEAR or self._idle_compaction_is_due(stretch, before)

    def _keep_compaction(self, stretch: Stretch, before: int, cold: bool) -> None:
        """Its summary request is already in the spend, or in no figure at all."""
        self._today.usd += self._summary_usd(stretch, before, cold and stretch.compacts_on_return)
        self._today.usd -= self._real_summary_usd(stretch)
        self._rejoin()
        self._shed = min(self._shed, max(0, stretch.context - self._floor))
        read = max(min(stretch.read, self._floor), stretch.read - self._shed)
        self._read_instead(stretch, stretch.start, read)

    def _skip_compaction(self, stretch: Stretch, before: int) -> None:
        self._today.compactions -= 1
        self._today.usd -= self._real_summary_usd(stretch)
        self._shed = stretch.context - before
        if stretch.compaction is Compaction.AT_OTHER_LIMIT:
            self._set_limits(ceiling=stretch.context_before)

    def _real_summary_usd(self, stretch: Stretch) -> float:
        cold = stretch.lapsed and stretch.compacts_on_return
        return self._summary_usd(stretch, stretch.context_before, cold)

    # Starting afresh

    def _compact(self, stretch: Stretch, index: int, before: int, cold: bool) -> None:
        self._today.compactions += 1
        self._today.usd += self._summary_usd(stretch, before, cold)
        self._start_afresh(stretch, index, self._compacted, self._compacting)

    def _summary_usd(self, stretch: Stretch, context: int, cold: bool) -> float:
        """The summary request uses the 5-minute cache, whatever the chat's is."""
        rates = stretch.tariff.at(context).rates
        usd = context * stretch.carrying(rates) + self._compacting.summary_output * rates.output
        if cold:
            usd += max(0, context - self._prefix) * (rates.write_5m - rates.read)
        return usd

    def _start_afresh(self, stretch: Stretch, index: int, size: int, penalty: Penalty) -> None:
        newly_added = self._contexts[index] - self._contexts[index - 1]
        self._afresh_at = index
        self._smallest = size + penalty.reread_tokens
        context = self._smallest
        if newly_added > 0:
            context += newly_added
        self._shed = self._contexts[index] - context
        rates = stretch.tariff.at(context).rates
        extra = context * stretch.carrying(rates) + fresh_start.TYPICAL_OUTPUT * rates.output
        self._today.usd += penalty.extra_requests * extra
        self._read_instead(stretch, index, self._prefix)

    # Prices

    def _read_instead(self, stretch: Stretch, index: int, read: int) -> None:
        """`_carry_on` takes the shed tokens out of a request's read. This one reads `read`."""
        row = self._outline.rows[index]
        context = self._contexts[index] - self._shed
        if not 0 <= read <= context:
            read = max(0, min(read, context))
        unread = row.read - self._shed - read
        if not unread or not stretch.uses_cache:
            return
        written = 0
        if stretch.ttl or row.write:
            written = unread if unread > -row.write else -row.write
        rates = stretch.tariff.at(context).rates
        write_rate = rates.write(self._ttl(stretch.ttl))
        today = self._today
        if self._policy.ttl:
            today.repriced_usd += written * (write_rate - rates.write(stretch.ttl))
        today.usd += written * write_rate + (unread - written) * rates.plain - unread * rates.read

    def _carry_on(self, stretch: Stretch) -> None:
        """The context only grows within a stretch, so bisection finds where it meets a limit."""
        if self._policy.ttl:
            repriced = stretch.usd_of_other_ttl(self._policy.ttl)
            self._today.repriced_usd += repriced
            self._today.usd += repriced
        contexts = self._contexts
        start = stretch.start
        end = stretch.stop
        if not self._shed and contexts[end - 1] < self._limit:
            return
        while start < end:
            shed = self._shed
            tier = stretch.tariff.at(contexts[start] - shed)
            # The client decides by the context of the reply before.
            due = bisect_left(contexts, self._limit + shed, start, end) + 1
            stop = due if due < end else end
            if contexts[stop - 1] > tier.top + shed:
                stop = bisect_right(contexts, tier.top + shed, start, stop)
            self._today.usd -= (stop - start) * shed * stretch.carrying(tier.rates)
            if tier.rates is not stretch.rates:
                self._reprice(stretch, start, stop, tier.rates)
            if stop == due < end:
                self._compact(stretch, due, contexts[due - 1] - shed, cold=False)
            start = stop

    def _reprice(self, stretch: Stretch, start: int, stop: int, rates: Rates) -> None:
        """For requests that the replay has moved to another tier of prices."""
        lifetime = self._policy.ttl if stretch.ttl else 0
        tokens = self._outline.tokens(start, stop, lifetime)
        self._today.usd += tokens.usd_at(rates)
        self._today.usd -= tokens.usd_at(stretch.rates)


def _is_worth_clearing(stretch: Stretch, context: int) -> bool:
    return stretch.typed and context >= fresh_start.CLEAR_WHEN_COLD_FROM
