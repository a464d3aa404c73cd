"""A small log of what went wrong, since the client shows neither script's errors."""

from __future__ import annotations

import time

from ctxcore import system

NAME = "errors.log"
_LINES = 100
_WIDTH = 400
_RECENT = 10


def read(state_dir: str) -> list[tuple[str, str]]:
    """Time (UTC, ISO 8601) and message of each entry, oldest first."""
    try:
        lines = system.read_file(f"{state_dir}/{NAME}").decode(errors="replace").splitlines()
    except OSError:
        return []
    return [(line[:20], line[21:]) for line in lines]


def stamp(when: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(when))


def write(state_dir: str, problems: list[str], now: float) -> None:
    """Add the problems. One that repeats at every refresh is logged once an hour."""
    entries = read(state_dir)
    recent = {message for when, message in entries[-_RECENT:] if when > stamp(now - 3600)}
    messages = (ascii(problem[:_WIDTH])[1:-1][:_WIDTH] for problem in problems)
    new = [(stamp(now), message) for message in dict.fromkeys(messages) if message not in recent]
    if new:
        content = "".join(f"{when} {message}\n" for when, message in (entries + new)[-_LINES:])
        with system.Lock(state_dir):
            system.write_file(f"{state_dir}/{NAME}", content.encode())
