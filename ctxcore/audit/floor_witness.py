"""The chat that stands for a level of the floor: what it held, and how two of them differ."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import msgspec

from ctxcore.audit.floor_figures import Change, FirstRequest, Item, Part, Split, Step
from ctxcore.audit.floor_parts import Head, Piece, comparable
from ctxcore.audit.names import Model, Own, Version
from ctxcore.audit.summary import Opening

SMALLEST_CHANGE = 20  # tokens; a date or a path moves a part by less


class Witness(NamedTuple):
    opening: Opening
    head: Head | None  # None once the transcript is gone


def step(first: Opening, old: Witness, new: Witness) -> Step:
    """The step at a level's first chat. Sizes come from the witnesses, as a level can drift."""
    differences = changes(old, new)
    size = new.opening.tokens - old.opening.tokens
    return Step(
        day=Own(first.day),
        time=first.time,
        tokens=size,
        before=_first_request(old),
        after=_first_request(new),
        changes=differences,
        unattributed_tokens=size - sum(change.tokens for change in differences),
    )


def changes(old: Witness, new: Witness) -> list[Change]:
    """The largest first."""
    if old.head is None or new.head is None:
        return []
    before, after = comparable(old.head, new.head)
    differences = []
    for piece in sorted({*before, *after}):
        growth = after[piece] - before[piece]
        on_both_sides = piece in before and piece in after
        if abs(growth) >= SMALLEST_CHANGE or (piece.name and not on_both_sides):
            verb = _verb(before[piece], after[piece])
            differences.append(Change(piece.kind, piece.name or None, verb, growth))
    return sorted(differences, key=lambda change: -abs(change.tokens))


def split(witness: Witness) -> Split:
    total = witness.opening.tokens
    sizes: Counter[Piece] = witness.head.tokens() if witness.head else Counter()
    estimate = sum(sizes.values())
    parts: dict[Own, Part] = {}
    for piece, size in sizes.most_common():
        fitted = size * total // max(total, estimate)
        part = parts.setdefault(piece.kind, Part(piece.kind, 0, []))
        part.tokens += fitted
        if piece.name:
            part.items.append(Item(piece.name, fitted))
    return Split(
        **msgspec.structs.asdict(_first_request(witness)),
        parts=sorted(parts.values(), key=lambda part: -part.tokens),
        scaled_down=estimate > total,
        unattributed_tokens=total - sum(part.tokens for part in parts.values()),
    )


def _verb(before: int, after: int) -> Own:
    if not before:
        return Own("added")
    if not after:
        return Own("removed")
    return Own("grew" if after > before else "shrank")


def _first_request(witness: Witness) -> FirstRequest:
    opening, head = witness
    return FirstRequest(
        day=Own(opening.day),
        measured_tokens=opening.tokens,
        model=Model(opening.model),
        version=Version(opening.version),
        transcript_found=head is not None,
        unrecorded=head.unrecorded() if head else [],
    )
