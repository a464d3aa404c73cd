"""Each project's floor over time: where it stepped, what changed there, and what it holds now."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

from ctxcore.audit import floor_parts, floor_texts, floor_witness, report
from ctxcore.audit.figures import dollars
from ctxcore.audit.floor_figures import FloorHistory, Level, ProjectHistory, Sample
from ctxcore.audit.floor_witness import Witness
from ctxcore.audit.history import History, Selection
from ctxcore.audit.names import Project
from ctxcore.audit.summary import Opening
from ctxcore.index.store import Entry
from ctxcore.live import floor

# What the page has room for.
CHARTED = 6  # projects
CHARTED_SAMPLES = 400
CHARTED_STEPS = 16

PERSISTS = 3  # chats in a row
SMALLEST_STEP = 2000
SMALLEST_SHARE = 0.05


class _Chat(NamedTuple):
    opening: Opening
    path: str


def build(
    history: History, selection: Selection, entries: list[Entry], limit: int | None
) -> FloorHistory:
    """The busiest projects first. A limit on them also bounds their samples and steps."""
    savings: dict[str, float] = defaultdict(float)
    for entry in entries:
        days = (day for day in history.summaries[entry.id].days if selection.has_day(day.day))
        savings[entry.project] += sum(day.what_if.smaller_floor for day in days)
    openings = report.openings(history, selection, entries)
    projects = []
    for name in sorted(openings, key=lambda name: (-savings[name], name))[:limit]:
        chats = [_Chat(opening, history.path_of(entry)) for opening, entry in openings[name]]
        projects.append(_project(Project(name), savings[name], chats, bounded=limit is not None))
    return FloorHistory(projects, len(openings) - len(projects))


def _project(name: Project, saving: float, chats: list[_Chat], bounded: bool) -> ProjectHistory:
    levels = _levels(chats)
    latest = levels[-1][-floor.SAMPLES :]
    steps = list(zip(levels, levels[1:]))
    explained = steps
    drawn = chats
    if bounded:
        explained = steps[-CHARTED_STEPS:]
        levels = levels[-CHARTED_SAMPLES:]
        stride = math.ceil(len(chats) / CHARTED_SAMPLES)
        drawn = chats[::-stride][::-1]  # counted from the newest, so that it stays
    return ProjectHistory(
        project=name,
        smaller_floor_saving_usd=dollars(saving),
        floor=_median(latest),
        chats=len(chats),
        samples=[Sample(chat.opening.time, chat.opening.tokens) for chat in drawn],
        levels=[Level(one[0].opening.time, one[-1].opening.time, _median(one)) for one in levels],
        steps=[
            floor_witness.step(after[0].opening, *_witnesses(before, after))
            for before, after in explained
        ],
        steps_left_out=len(steps) - len(explained),
        current=floor_witness.split(_witness(latest[::-1])),
    )


def _median(chats: list[_Chat]) -> int:
    return floor.median([chat.opening.tokens for chat in chats])


def _margin(level: int) -> float:
    return max(SMALLEST_STEP, level * SMALLEST_SHARE)


def _levels(chats: list[_Chat]) -> list[list[_Chat]]:
    """The chats, cut at each step."""
    levels = [chats[:1]]
    for index in range(1, len(chats)):
        if _is_step(levels[-1][-floor.SAMPLES :], chats[index : index + PERSISTS]):
            levels.append([])
        levels[-1].append(chats[index])
    return levels


def _is_step(before: list[_Chat], after: list[_Chat]) -> bool:
    level = _median(before)
    moves = [chat.opening.tokens - level for chat in after]
    rose = min(moves) >= _margin(level)
    fell = -max(moves) >= _margin(level)
    jump = _typical(after)[0].opening.tokens - _typical(before[::-1])[0].opening.tokens
    if not (rose or fell) or abs(jump) < _margin(level):  # without a jump, it only drifted
        return False
    # A prompt only adds, so it is the higher side that has to persist.
    if len(after) == PERSISTS and (rose or len(before) >= PERSISTS):
        return True
    # Too few chats to tell from a long prompt, unless the transcripts show another cause.
    changes = floor_witness.changes(*_witnesses(before, after))
    explained = sum(change.tokens for change in changes if change.kind != floor_texts.PROMPT)
    return explained / (_median(after) - level) >= 0.5


def _typical(chats: list[_Chat]) -> list[_Chat]:
    """Those near the middle one, or near the lower of two."""
    sizes = sorted(chat.opening.tokens for chat in chats)
    level = sizes[(len(sizes) - 1) // 2]
    return [chat for chat in chats if abs(chat.opening.tokens - level) < _margin(level)]


def _witness(chats: list[_Chat]) -> Witness:
    """The first chat that is typical of these and still has its transcript."""
    typical = _typical(chats)
    for chat in typical:
        if head := floor_parts.read(chat.path):
            return Witness(chat.opening, head)
    return Witness(typical[0].opening, None)


def _witnesses(before: list[_Chat], after: list[_Chat]) -> tuple[Witness, Witness]:
    """Either side of a step. A model that was also used before it is not its cause."""
    new = _witness(after[:PERSISTS])
    newest_first = before[-floor.SAMPLES :][::-1]
    same_model_first = sorted(
        newest_first, key=lambda chat: chat.opening.model != new.opening.model
    )
    return _witness(same_model_first), new
