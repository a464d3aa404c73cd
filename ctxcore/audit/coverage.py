"""What a report could not count or price."""

from __future__ import annotations

from collections import Counter

from ctxcore import prices
from ctxcore.audit import spend
from ctxcore.audit.figures import Coverage
from ctxcore.audit.names import File, Model, Own, Skipped
from ctxcore.audit.scope import Scope
from ctxcore.index.entries import Entry


def of(scope: Scope) -> Coverage:
    damaged = {
        File(entry.file): entry.unreadable + entry.unfinished
        for entry in _entries_in_question(scope)
        if entry.unreadable or entry.unfinished
    }
    return Coverage(
        sources=[File(root) for root in sorted({entry.root for entry in scope.entries})],
        unpriced_models=_unpriced(scope),
        unreadable_lines=sum(damaged.values()),
        unreadable_in=damaged,
        skipped=[Skipped.of(path, reason) for path, reason in scope.history.skipped],
        history_kept=scope.history.lasting,
        prices_checked=Own(prices.CHECKED),
    )


def _entries_in_question(scope: Scope) -> list[Entry]:
    """A line that cannot be read has no time and no directory, so its folder has to do."""
    if not scope.selection.project:
        return scope.history.entries
    folders = {entry.folder for entry in scope.entries}
    return [entry for entry in scope.history.entries if entry.folder in folders]


def _unpriced(scope: Scope) -> dict[Model, int]:
    counts: Counter[Model] = Counter()
    for cell in spend.cells(scope.parts):
        if cell.tally.unpriced_requests:
            counts[Model.of(cell.model)] += cell.tally.unpriced_requests
    return dict(counts.most_common())
