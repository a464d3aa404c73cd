"""The floor: what a clean chat weighs in a project. Every command takes the rule from here."""

from __future__ import annotations

DEFAULT = 35_000
# A first request above this came with a huge paste or with copied history.
LARGEST_SAMPLE = 150_000
SAMPLES = 10
# A step is a jump that holds for three chats in a row, so one long prompt makes none.
PERSISTS = 3
SMALLEST_STEP = 2000
SMALLEST_SHARE = 0.05


def is_sample(context: int, copied: bool, compacted: bool) -> bool:
    """Whether a conversation's first request shows what a clean chat weighs."""
    return context <= LARGEST_SAMPLE and not copied and not compacted


def current(sizes: list[int]) -> int:
    """A project's floor, from the first requests of its chats, oldest first; 0 without any.

    It is the median of the last ten, or of those since the floor last stepped.
    """
    recent = sizes[-SAMPLES:]
    while len(stepped := _beyond_the_median(recent)) >= PERSISTS:
        recent = stepped
    return median(recent)


def margin(level: int) -> float:
    """The least that counts as a step from a level."""
    return max(SMALLEST_STEP, level * SMALLEST_SHARE)


def median(values: list[int]) -> int:
    """0 if there are none."""
    ordered = sorted(values) or [0]
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) // 2


def _beyond_the_median(sizes: list[int]) -> list[int]:
    """The latest sizes that lie, in a row, well to one side of the median."""
    level = median(sizes)
    direction = 1 if sizes and sizes[-1] > level else -1
    first = len(sizes)
    while first and (sizes[first - 1] - level) * direction >= margin(level):
        first -= 1
    return sizes[first:]
