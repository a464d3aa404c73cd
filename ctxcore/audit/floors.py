"""Each project's floor: what it is now, where it stepped, and what it holds."""

from __future__ import annotations

import math

from ctxcore.audit import floor_levels, floor_witness, savings
from ctxcore.audit.figures import ProjectFloor, dollars
from ctxcore.audit.floor_figures import FloorHistory, Level, ProjectHistory, Sample
from ctxcore.audit.floor_levels import sizes
from ctxcore.audit.names import Project
from ctxcore.audit.scope import CleanStart, Scope
from ctxcore.live import floor

# What the page has room for.
CHARTED = 6  # projects
CHARTED_SAMPLES = 400
CHARTED_STEPS = 16

_Step = tuple[list[CleanStart], list[CleanStart]]  # the levels before and after


def overview(scope: Scope) -> list[ProjectFloor]:
    """The projects with a clean start in the period, the highest floor first."""
    floors = _current(scope)
    rows = [
        ProjectFloor(name, floors[name], min(sizes(starts)), len(starts))
        for name, starts in scope.clean_starts().items()
    ]
    return sorted(rows, key=lambda row: -row.median)


def build(scope: Scope, limit: int | None = None) -> FloorHistory:
    """The busiest projects first. A limit on them also bounds their samples and steps."""
    saved = savings.of_smaller_floor(scope)
    floors = _current(scope)
    starts = scope.clean_starts()
    names = sorted(starts, key=lambda name: (-saved[name], name))
    projects = [
        _project(name, starts[name], floors[name], saved[name], bounded=limit is not None)
        for name in names[:limit]
    ]
    return FloorHistory(projects, len(names) - len(projects))


def _current(scope: Scope) -> dict[Project, int]:
    """As `status` would have said at the period's end, so its start makes no difference."""
    so_far = scope.between(-math.inf, scope.selection.end).clean_starts()
    return {name: floor.current(sizes(starts)) for name, starts in so_far.items()}


def _project(
    name: Project, starts: list[CleanStart], current: int, saving: float, bounded: bool
) -> ProjectHistory:
    levels = floor_levels.levels(starts)
    steps = list(zip(levels, levels[1:]))
    explained = steps
    drawn = starts
    if bounded:
        explained = _largest(steps)
        levels = levels[-CHARTED_SAMPLES:]
        stride = math.ceil(len(starts) / CHARTED_SAMPLES)
        drawn = starts[::-stride][::-1]  # counted from the newest, so that it stays
    return ProjectHistory(
        project=name,
        smaller_floor_saving_usd=dollars(saving),
        floor=current,
        chats=len(starts),
        samples=[Sample(start.opening.time, start.opening.tokens) for start in drawn],
        levels=[_level(level) for level in levels],
        steps=[
            floor_witness.step(after[0].opening, *floor_levels.witnesses(before, after))
            for before, after in explained
        ],
        steps_left_out=len(steps) - len(explained),
        current=floor_witness.split(floor_levels.latest_witness(levels[-1])),
    )


def _largest(steps: list[_Step]) -> list[_Step]:
    """As many as the page has room for, still in the order of time."""
    kept = sorted(steps, key=_height, reverse=True)[:CHARTED_STEPS]
    return sorted(kept, key=lambda step: step[1][0].opening.time)


def _height(step: _Step) -> int:
    before, after = step
    return abs(_level(after).tokens - _level(before).tokens)


def _level(starts: list[CleanStart]) -> Level:
    return Level(starts[0].opening.time, starts[-1].opening.time, floor.median(sizes(starts)))
