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
        is_large = self.saving(scenario, against) >= least_saving(self.under(against))
        return is_large and self.pessimistic_saving(scenario, against) > 0


def choose(costs: Costs, chats: int) -> Scenario:
    """Each change has to save by itself, and to be worthwhile beside the others.

    Small chats lose less with their cache, and a cache that lasts makes a large chat cheaper,
    so each is judged again beside the other. The TTLs go first, as they lose no detail.
    """
    ttls = _ttls(costs, chats, beside=IN_EFFECT)
    window = Scenario(window=_window(costs, beside=ttls))
    ttls = _ttls(costs, chats, beside=window)
    return ttls._replace(window=_window(costs, beside=ttls))


def _ttls(costs: Costs, chats: int, beside: Scenario) -> Scenario:
    lifetimes = TTLS if chats >= FEWEST_CHATS_FOR_SHORT_TTL else (ttl.ONE_HOUR,)
    main = _best([Scenario(ttl=lifetime) for lifetime in lifetimes], costs, beside)
    subagents = _best([Scenario(subagent_ttl=lifetime) for lifetime in TTLS], costs, beside)
    return main.on_top_of(subagents)


def _pays(change: Scenario, costs: Costs, beside: Scenario) -> bool:
    saves_alone = costs.pessimistic_saving(change) > 0
    return saves_alone and costs.is_worthwhile(change.on_top_of(beside), beside)


def _best(changes: list[Scenario], costs: Costs, beside: Scenario) -> Scenario:
    paying = [change for change in changes if _pays(change, costs, beside)]
    return min(paying, key=costs.under, default=IN_EFFECT)


def _window(costs: Costs, beside: Scenario) -> int | None:
    """The gentlest whose gain is close to the best one's, or no smaller at worst.

    Gains count from the client's default, so that taking the advice does not lead to more.
    """
    paying = [size for size in WINDOWS if _pays(Scenario(window=size), costs, beside)]
    gentlest_first = [beside._replace(window=size) for size in (None, *paying)]
    best = min(gentlest_first, key=costs.under)
    best_gain = max(0.0, costs.saving(best, against=beside._replace(window=CLIENT_DEFAULT)))

    def will_do(gentler: Scenario) -> bool:
        is_close = costs.saving(best, against=gentler) <= (1 - CLOSE) * best_gain
        return is_close or costs.pessimistic_saving(best, against=gentler) <= 0

    return next(filter(will_do, gentlest_first)).window
