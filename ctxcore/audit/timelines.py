"""The context of the costliest conversations, request by request, thinned for drawing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ctxcore.audit.history import History, Selection
from ctxcore.audit.summary import Day
from ctxcore.audit.tally import usd_of
from ctxcore.index.rows import Row
from ctxcore.index.store import Entry
from ctxcore.jsonio import Object
from ctxcore.prices import Prices

CHARTED = 7
STRETCHES = 120  # each keeps its highest and its lowest request
MARKS = 150  # of one kind; more cannot be told apart, so the largest are kept


def build(
    history: History, selection: Selection, entries: list[Entry], figures: Object
) -> list[Object]:
    names = [
        row["conversation"]
        for row in figures["by_conversation"]
        if row["requests"] > row["subagent_requests"]
    ][:CHARTED]
    chosen = [e for e in entries if e.conversation in names and not e.is_subagent]
    rows: dict[str, list[Row]] = defaultdict(list)
    days: dict[str, list[Day]] = defaultdict(list)
    for entry, thread in history.threads(chosen):
        own = (row for row in thread.rows if not row.side and row.id not in thread.foreign)
        rows[entry.conversation] += (row for row in own if row.context and selection.has_row(row))
        found = history.summaries[entry.id].days
        days[entry.conversation] += (day for day in found if selection.has_day(day.day))
    return [
        {"conversation": name, **_timeline(rows[name], days[name], history.prices)}
        for name in names
        if rows[name]
    ]


def _timeline(rows: list[Row], days: list[Day], table: Prices) -> Object:
    rows.sort(key=lambda row: row.ended)
    marks = _marks(rows, days)
    drawn = {kind: _largest(found, _WEIGHTS[kind]) for kind, found in marks.items()}
    kept = {0, len(rows) - 1, *_extremes([row.context for row in rows])}
    for found in drawn.values():
        # The marked request and the one before it, so that each edge is where it was.
        kept.update(max(0, mark["request"] - back) for mark in found for back in (1, 2))
    return {
        "requests": len(rows),
        "points": [_point(index, rows[index], table) for index in sorted(kept)],
        "counts": {kind: len(found) for kind, found in marks.items()},
        **drawn,
    }


def _point(index: int, row: Row, table: Prices) -> Object:
    usd = round(usd_of(row, table), 6)
    return {"request": index + 1, "time": row.ended, "context": row.context, "usd": usd}


_WEIGHTS = {"pauses": "seconds", "rebuilds": "tokens", "compactions": "context_before"}


def _marks(rows: list[Row], days: list[Day]) -> dict[str, list[Object]]:
    """Pauses and rebuilds are the report's own, found again by their time."""
    numbers = {row.ended: number for number, row in reversed(list(enumerate(rows, 1)))}
    return {
        "pauses": [
            {"request": numbers[back.time], "seconds": round(back.pause_seconds, 3)}
            for day in days
            for back in day.returns
            if back.time in numbers
        ],
        "rebuilds": [
            {
                "request": numbers[rebuild.time],
                "cause": rebuild.cause,
                "diagnosis": rebuild.detail,
                "tokens": rebuild.tokens,
                "extra_usd": round(rebuild.extra_usd, 6),
            }
            for day in days
            for rebuild in day.rebuilds
            if rebuild.time in numbers
        ],
        "compactions": [
            {"request": index + 1, "context_before": rows[index - 1].context if index else 0}
            for index, row in enumerate(rows)
            if row.summary is not None
        ],
    }


def _largest(marks: list[Object], weight: str) -> list[Object]:
    kept = sorted(marks, key=lambda mark: -mark[weight])[:MARKS]
    return sorted(kept, key=lambda mark: mark["request"])


def _extremes(values: list[int]) -> Iterator[int]:
    length = -(-len(values) // STRETCHES)
    for start in range(0, len(values), length):
        stretch = values[start : start + length]
        yield start + stretch.index(max(stretch))
        yield start + stretch.index(min(stretch))
