"""Which settings to change, given what each replay would have saved."""

from __future__ import annotations

from ctxcore import ttl
from ctxcore.audit.in_effect import CLIENT_DEFAULT
from ctxcore.audit.replay.results import Replayed
from ctxcore.audit.replay.scenarios import IN_EFFECT, TTLS, WINDOWS, Scenario

# Enough history is a handful of chats, or fewer that are very long.
FEWEST_CHATS = 5
FEWEST_REQUESTS = 50
PLENTY_OF_REQUESTS = 1_000
# The short TTL gains little and can lose much, and a few brisk chats do not show a habit.
FEWEST_CHATS_FOR_SHORT_TTL = 10
# A smaller saving is within the replay's error, and not worth a change.
LEAST_SHARE = 0.01
LEAST_USD = 0.25
# A gentler window is preferred if it keeps this much of the best one's gain.
CLOSE = 2 / 3


def is_enough(chats: int, requests: int) -> bool:
    if requests >= PLENTY_OF_REQUESTS:
        return True
    return chats >= FEWEST_CHATS and requests >= FEWEST_REQUESTS


def least_saving(spend_usd: float) -> float:
    return max(LEAST_USD, LEAST_SHARE * spend_usd)


class Costs:
    """What a period would have cost in each scenario. `spent_usd` is what it really cost."""

    def __init__(self, chats: Replayed, subagents: Replayed, spent_usd: float) -> None:
        self._parts = (chats, subagents)
        self._spent_usd = spent_usd
        self.spend_usd = self.under(IN_EFFECT)

    def under(self, scenario: Scenario) -> float:
        """A replay can spare a summary request that an older client did not record."""
        return max(0.0, self._spent_usd + sum(part.usd_under(scenario) for part in self._parts))

    def saving(self, scenario: Scenario, against: Scenario = IN_EFFECT) -> float:
        return self.under(against) - self.under(scenario)

    def pessimistic_saving(self, scenario: Scenario, against: Scenario = IN_EFFECT) -> float:
        """The lower of the two: a lever that spares compactions gains if they cost more."""
        at_worst = self.saving(scenario.at_worst(), against.at_worst())
        return min(self.saving(scenario, against), at_worst)

    def more_compactions(self, scenario: Scenario) -> int:
        return sum(
            part.compactions_under(scenario) - part.compactions_under(IN_EFFECT)
            for part in self._parts
        )

    def is_worthwhile(self, scenario: Scenario, against: Scenario = IN_EFFECT) -> bool:
        is_large = self.saving(scenario, against) >= least_saving(self.spend_usd)
        return is_large and self.pessimistic_saving(scenario, against) > 0


def choose(costs: Costs, chats: int) -> Scenario:
    """Each change has to pay by itself, and still beside the others."""
    window = _window(costs)
    lifetimes = TTLS if chats >= FEWEST_CHATS_FOR_SHORT_TTL else (ttl.ONE_HOUR,)
    main = [Scenario(ttl=lifetime) for lifetime in lifetimes]
    subagents = [Scenario(subagent_ttl=lifetime) for lifetime in TTLS]
    ttls = Scenario(
        ttl=_best_beside(window, main, costs).ttl,
        subagent_ttl=_best_beside(window, subagents, costs).subagent_ttl,
    )
    together = ttls._replace(window=window)
    return together if costs.is_worthwhile(together, against=ttls) else ttls


def _window(costs: Costs) -> int | None:
    """The gentlest whose gain is close to the best, at the pessimistic cost of a compaction.

    Gains count from the client's default, so that taking the advice does not lead to more.
    """
    worthwhile = [size for size in WINDOWS if costs.is_worthwhile(Scenario(window=size))]
    gentlest_first = (None, *worthwhile)
    at_worst = {size: costs.under(Scenario(window=size).at_worst()) for size in gentlest_first}
    lowest = min(at_worst.values())
    best_gain = max(0.0, costs.under(Scenario(window=CLIENT_DEFAULT).at_worst()) - lowest)
    acceptable = lowest + (1 - CLOSE) * best_gain
    return next(size for size, cost in at_worst.items() if cost <= acceptable)


def _best_beside(window: int | None, candidates: list[Scenario], costs: Costs) -> Scenario:
    """Smaller chats lose less with their cache, so a new window can outdate a longer TTL."""
    for candidate in sorted(candidates, key=costs.under):
        together = candidate._replace(window=window)
        if costs.is_worthwhile(candidate) and costs.is_worthwhile(together, Scenario(window)):
            return candidate
    return IN_EFFECT
