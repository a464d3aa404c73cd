"""Tells which rows stand for the same request, within a transcript and across transcripts.

A message id nearly always settles that, but some relays give every reply the same one.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterable
from operator import attrgetter

from ctxcore.index.rows import Row


class Register:
    """Rows, of which no two are the same request."""

    def __init__(self, reused: Iterable[str]) -> None:
        self._reused = set(reused)
        self._alike: dict[object, list[Row]] = {}

    def find_or_add(self, row: Row) -> Row:
        """The registered row of this request, which is `row` itself if the request is new."""
        key = (row.id, row.line) if row.id in self._reused else row.id
        alike = self._alike.setdefault(key, [])
        for other in alike:
            if _is_same_request(other, row):
                return other
        alike.append(row)
        return row


def _is_same_request(one: Row, other: Row) -> bool:
    """For two rows with one id. A copy keeps its line's uuid; a replay keeps its context."""
    if one.line == other.line or not one.line or not other.line:
        return True
    return one.context == other.context or not one.context or not other.context


def reused_ids(rows: list[Row]) -> set[str]:
    """Ids that two replies in a row have had. Only its line tells such a request apart."""
    pairs = zip(rows, rows[1:])
    return {one.id for one, after in pairs if one.id == after.id and one.line != after.line}


def is_fuller(copy: Row, kept: Row) -> bool:
    """Whether a copy was made later in the reply, when more of the usage was known."""
    if copy.output < kept.output or not copy.context:
        return False
    # Format 1 kept the largest of each count, which may add up two statements.
    if not copy.line and copy.context != kept.context:
        return False
    return copy.output > kept.output or copy.cached > kept.cached or not kept.context


def has_repeats(rows: list[Row]) -> bool:
    return len({row.id for row in rows}) < len(rows)


def without_repeats(rows: list[Row]) -> list[Row]:
    """A transcript's rows in the order of its lines. A request keeps its first place."""
    if not has_repeats(rows):
        return rows
    register = Register(reused_ids(rows))
    distinct = []
    for row in rows:
        kept = register.find_or_add(row)
        if kept is row:
            distinct.append(row)
        else:
            kept.continue_with(row)
            kept.side = kept.side and row.side  # /btw replays the main thread
    return distinct


def after_rewrite(earlier: list[Row], present: list[Row]) -> list[Row]:
    """What a transcript holds now, and each request that it once held. Money stays spent."""
    reused = reused_ids(earlier) | reused_ids(present)
    register = Register(reused)
    for row in present:
        register.find_or_add(row)
    vanished = []
    for row in earlier:
        if not row.line and row.id in reused:
            continue  # format 1 made one row of all these replies
        kept = register.find_or_add(row)
        if kept is row:
            vanished.append(row)
        elif is_fuller(row, kept):
            kept.take_usage(row)
    return list(heapq.merge(vanished, present, key=attrgetter("ended")))
