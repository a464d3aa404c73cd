"""Readings of a subscription's limits. The status line logs them; the ledger keeps them."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxcore.index.store import Index
from ctxcore.live import limit_log

# The line has no use for a log once its week is over and its last five hours are too.
_NEEDED_FOR = 6 * 3600


class LimitReading(NamedTuple):
    time: float
    week: int  # when the 7-day limit resets, which tells accounts apart; 0 if it was not reported
    session: str  # the chat that saw it
    five_hours: float | None  # percent used
    resets_at: float  # of the five hours
    seven_days: float | None


def take_in(index: Index, now: float) -> None:
    """Within `index.changing()`. Taking a reading in again changes nothing."""
    sizes = dict(index.query("SELECT week, size FROM limit_logs"))
    for log in Path(index.folder, limit_log.FOLDER).glob("*" + limit_log.SUFFIX):
        if log.stem.isdecimal():
            with suppress(OSError):  # it stays, and the next run tries again
                _take_in_log(index, log, sizes.get(int(log.stem), 0), now)


def _take_in_log(index: Index, log: Path, taken: int, now: float) -> None:
    week = int(log.stem)
    status = log.stat()
    if status.st_size != taken:
        content = log.read_bytes()
        for line in content.splitlines():
            if entry := limit_log.parse(line):
                _add(index, week, entry)
        index.query("REPLACE INTO limit_logs VALUES (?, ?)", week, len(content))
    if index.lasting and now - max(week, status.st_mtime) > _NEEDED_FOR:
        index.query("DELETE FROM limit_logs WHERE week = ?", week)
        index.checkpoint()  # the readings are safe before their log goes
        log.unlink()


def _add(index: Index, week: int, entry: limit_log.Entry) -> None:
    index.query(
        """INSERT OR IGNORE INTO limits (time, week, session, five_hours, resets_at, seven_days)
        VALUES (?, ?, ?, ?, ?, ?)""",
        *(entry.time, week, entry.session, entry.five_hours, entry.resets_at, entry.seven_days),
    )


def copy(source: Index, index: Index) -> None:
    for values in source.query("SELECT * FROM limits ORDER BY rowid"):
        index.query("INSERT OR IGNORE INTO limits VALUES (?, ?, ?, ?, ?, ?)", *values)


def between(index: Index, start: float, end: float) -> list[LimitReading]:
    """Oldest first, from `start` and before `end`."""
    columns = ", ".join(LimitReading._fields)
    statement = f"SELECT {columns} FROM limits WHERE time >= ? AND time < ? ORDER BY time, rowid"
    return [LimitReading(*values) for values in index.query(statement, start, end)]
