"""A small log of what went wrong, since the client shows neither script's errors."""

from __future__ import annotations

import time

from ctxcore import locks, state_folder, system

NAME = "errors.log"
_ENTRIES = 100
_WIDTH = 400
_DETAIL_LINES = 40
_INDENT = "    "
_STAMP_LENGTH = len("2027-01-02T12:00:00Z")
# A problem that comes back at every refresh is logged once an hour.
_QUIET_SECONDS = 3600


def stamp(when: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(when))


def describe(where: str, error: BaseException) -> str:
    """A problem that is a bug of ours: one line, then its traceback."""
    import traceback

    frames = "".join(traceback.format_tb(error.__traceback__)).splitlines()
    summary = f"{where}: {type(error).__name__}: {error}".replace("\n", " ")
    return "\n".join([summary, "Traceback (most recent call last):", *frames[-_DETAIL_LINES:]])


def read(state_dir: str) -> list[tuple[str, str]]:
    """Time (UTC, ISO 8601) and first line of each entry, oldest first."""
    return [_heading(entry) for entry in _entries(state_dir)]


def write(state_dir: str, problems: list[str], now: float) -> None:
    recent = {line for when, line in read(state_dir) if when > stamp(now - _QUIET_SECONDS)}
    formatted = (_entry(problem, now) for problem in dict.fromkeys(problems))
    new = [entry for entry in formatted if _heading(entry)[1] not in recent]
    if not new:
        return
    with locks.FolderLock(state_folder.prepare(state_dir)):
        kept = (_entries(state_dir) + new)[-_ENTRIES:]
        system.write_file(f"{state_dir}/{NAME}", "".join(kept).encode())


def _entry(problem: str, now: float) -> str:
    """In ASCII, so that a file name in it cannot drive the terminal."""
    lines = problem.split("\n")[: _DETAIL_LINES + 2]
    plain = (ascii(line[:_WIDTH])[1:-1][:_WIDTH] for line in lines)
    return f"{stamp(now)} " + f"\n{_INDENT}".join(plain) + "\n"


def _heading(entry: str) -> tuple[str, str]:
    first = entry.partition("\n")[0]
    return first[:_STAMP_LENGTH], first[_STAMP_LENGTH + 1 :]


def _entries(state_dir: str) -> list[str]:
    try:
        content = system.read_file(f"{state_dir}/{NAME}").decode(errors="replace")
    except OSError:
        return []
    entries: list[str] = []
    for line in content.splitlines():
        if entries and line.startswith(_INDENT):
            entries[-1] += line + "\n"
        else:
            entries.append(line + "\n")
    return entries
