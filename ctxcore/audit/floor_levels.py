"""Cuts a project's clean starts into levels, at each step of the floor."""

from __future__ import annotations

from ctxcore.audit import floor_parts, floor_texts, floor_witness
from ctxcore.audit.floor_witness import Witness
from ctxcore.audit.scope import CleanStart
from ctxcore.live import floor
from ctxcore.live.floor import PERSISTS, SAMPLES, margin

_EXPLAINED_SHARE = 0.5


def levels(starts: list[CleanStart]) -> list[list[CleanStart]]:
    cut = [starts[:1]]
    for index in range(1, len(starts)):
        if _is_step(cut[-1][-SAMPLES:], starts[index : index + PERSISTS]):
            cut.append([])
        cut[-1].append(starts[index])
    return cut


def sizes(starts: list[CleanStart]) -> list[int]:
    return [start.opening.tokens for start in starts]


def latest_witness(level: list[CleanStart]) -> Witness:
    return _witness(level[-SAMPLES:][::-1])


def witnesses(before: list[CleanStart], after: list[CleanStart]) -> tuple[Witness, Witness]:
    """Either side of a step. A model that was also used before it is not its cause."""
    new = _witness(after[:SAMPLES])
    candidates = before[-SAMPLES:][::-1]
    candidates.sort(key=lambda start: start.opening.model != new.opening.model)
    return _witness(candidates), new


def _is_step(before: list[CleanStart], after: list[CleanStart]) -> bool:
    level = floor.median(sizes(before))
    rose = min(sizes(after)) - level >= margin(level)
    fell = level - max(sizes(after)) >= margin(level)
    if not (rose or fell):
        return False
    jump = _typical(after)[0].opening.tokens - _typical(before[::-1])[0].opening.tokens
    if abs(jump) < margin(level):  # it only drifted
        return False
    # A prompt only adds, so it is the higher side that has to persist.
    if len(after) == PERSISTS and (rose or len(before) >= PERSISTS):
        return True
    # Too few chats to tell from a long prompt, unless the transcripts show another cause.
    changes = floor_witness.changes(*witnesses(before, after))
    explained = sum(change.tokens for change in changes if change.kind != floor_texts.PROMPT)
    return explained / (floor.median(sizes(after)) - level) >= _EXPLAINED_SHARE


def _typical(starts: list[CleanStart]) -> list[CleanStart]:
    """Those near the middle one, or near the lower of two."""
    middle = sorted(sizes(starts))[(len(starts) - 1) // 2]
    return [start for start in starts if abs(start.opening.tokens - middle) < margin(middle)]


def _witness(starts: list[CleanStart]) -> Witness:
    """The first chat that is typical of these and still has its transcript."""
    typical = _typical(starts)
    for start in typical:
        if head := floor_parts.read(start.entry.file):
            return Witness(start.opening, head)
    return Witness(typical[0].opening, None)
