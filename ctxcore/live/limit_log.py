"""The readings of a subscription's limits, as the status line saw them change.

There is one file for each week of each account, named by when that week resets. Its lines
have a fixed width and come in order of time, so a reading is found without reading them all.
"""

from __future__ import annotations

from ctxcore import jsonio, system
from ctxcore.fields import Fields
from ctxcore.system import os

FOLDER = "limits"
SUFFIX = ".log"
_ID_WIDTH = 36
_WIDTH = 72
# A reset time may differ by some seconds from one reply to the next.
SAME_RESET = 600
# Stands in the file for a limit that the client did not report.
_MISSING = "-"


class Entry(Fields):
    time: float = 0.0
    five_hours: float | None = None  # percent used
    resets_at: float = 0.0  # of the five hours
    seven_days: float | None = None
    session: str = ""  # the chat that saw it


def path_of(state_dir: str, week: float) -> str:
    return f"{state_dir}/{FOLDER}/{round(week / SAME_RESET) * SAME_RESET}{SUFFIX}"


def append(state_dir: str, week: float, entry: Entry) -> None:
    from ctxcore import state_folder

    state_folder.prepare(state_dir, FOLDER)
    path = path_of(state_dir, week)
    # Rounded up, so that a reading never seems older than the prompt that led to it.
    second = -(-entry.time // 1)
    line = (
        f"{second:10.0f} {_percent(entry.five_hours)} {entry.resets_at:10.0f}"
        f" {_percent(entry.seven_days)} {entry.session[:_ID_WIDTH] or _MISSING}"
    )
    # A full disk may have left part of a line, which must not shift all that follow.
    size = os.stat(path).st_size if system.exists(path) else 0
    system.append(path, b"\n" * (-size % _WIDTH) + line.ljust(_WIDTH - 1).encode() + b"\n")


def parse(line: bytes) -> Entry | None:
    try:
        time, five_hours, resets_at, seven_days, session = line.decode().split()
        return Entry(
            time=int(time),
            five_hours=None if five_hours == _MISSING else jsonio.number(float(five_hours)),
            resets_at=int(resets_at),
            seven_days=None if seven_days == _MISSING else jsonio.number(float(seven_days)),
            session="" if session == _MISSING else session,
        )
    except ValueError:
        return None


def _percent(value: float | None) -> str:
    return _MISSING.rjust(5) if value is None else f"{value:5.1f}"


class Log:
    """One week's entries. A file that is missing or cannot be read has none."""

    def __init__(self, state_dir: str, week: float) -> None:
        self._descriptor = -1
        self.count = 0
        try:
            self._descriptor = system.open_file(path_of(state_dir, week))
        except OSError:
            return
        self.count = os.fstat(self._descriptor).st_size // _WIDTH

    def __enter__(self) -> Log:
        return self

    def __exit__(self, *error: object) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)

    def entry(self, index: int) -> Entry:
        """An empty entry for one that is not there, or is damaged."""
        if not 0 <= index < self.count:
            return Entry()
        os.lseek(self._descriptor, index * _WIDTH, 0)
        return parse(os.read(self._descriptor, _WIDTH)) or Entry()

    def latest(self) -> Entry:
        return self.entry(self.count - 1)

    def first_after(self, time: float) -> int:
        """The index of the first entry that is later than `time`, or `count`."""
        low = 0
        high = self.count
        while low < high:
            middle = (low + high) // 2
            if self.entry(middle).time > time:
                high = middle
            else:
                low = middle + 1
        return low
