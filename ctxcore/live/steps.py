"""The sizes at which a growing chat is worth a word: each 100k, and each change of colour."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.config import Config

SIZE = 100_000
HEAVY = 100_000  # from here, a chat's cache is worth a word too
GREEN = 0
YELLOW = 1
RED = 2


def step_of(context: int) -> int:
    return context // SIZE


def level_of(context: int, config: Config) -> int:
    if context >= config.urgent:
        return RED
    return YELLOW if context >= config.warn else GREEN
