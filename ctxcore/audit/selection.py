"""Which requests a report is about."""

from __future__ import annotations

import math
from typing import NamedTuple


class Selection(NamedTuple):
    """From `start` and before `end`, in epoch seconds. A request's time is that of its reply."""

    start: float = -math.inf
    end: float = math.inf
    project: str | None = None  # as the user gave it

    def has_time(self, when: float) -> bool:
        return self.start <= when < self.end


EVERYTHING = Selection()
