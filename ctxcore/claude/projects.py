"""Finds conversations on disk, and what they are called."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ctxcore import system
from ctxcore.claude import records
from ctxcore.claude.transcript import Transcript
from ctxcore.jsonio import text
from ctxcore.live import floor

_LONGEST_NAME = 200  # the client cuts a longer folder name here and adds a hash
_NEAR, _FAR = 32 << 10, 512 << 10


def folder_name(directory: str) -> str:
    """The client replaces each UTF-16 unit that is not a letter or a digit with a dash."""
    return re.sub(r"[^A-Za-z0-9]", lambda m: "--" if m.group() > "\uffff" else "-", directory)


def is_folder_of(name: str, directory: str) -> bool:
    wanted = folder_name(directory)
    return name == wanted or (
        len(wanted) > _LONGEST_NAME and name.startswith(wanted[:_LONGEST_NAME])
    )


def short_name(name: str, home: str) -> str:
    """A project folder's name without the home folder in front."""
    return name.removeprefix(folder_name(home) + "-") or name


def recent(config_dir: str, directory: str | None = None) -> list[str]:
    """Paths of the main transcripts, newest first: of one directory, or of all."""
    root = config_dir + "/projects"
    found: list[tuple[float, str]] = []
    for _, name in system.files_by_age(root):
        if directory is None or is_folder_of(name, directory):
            found += floor.conversations(f"{root}/{name}")
    return [path for _, path in sorted(found, reverse=True)]


def directory_of(file: Transcript) -> str:
    """The directory that the conversation resumes from."""
    name = os.path.basename(os.path.dirname(file.path))
    first = next((text(record.get("cwd")) for _, record in file.forwards(b'"cwd"')), "")
    if is_folder_of(name, first):
        return first
    last = next((text(record.get("cwd")) for _, record in file.backwards(file.size)), "")
    return last if is_folder_of(name, last) else first


def title_of(file: Transcript) -> str:
    """The user's title, else the client's, else a prompt."""
    return " ".join(next(filter(None, _titles(file)), "")[:400].split())


def _titles(file: Transcript) -> Iterator[str]:
    # Recent clients repeat the titles after each turn, so the very end nearly always has them.
    near, far = (file.size - _NEAR, file.size), (file.size - _FAR, file.size)
    for start, end in near, far, (0, min(file.size - _FAR, _FAR)):
        for key in "customTitle", "aiTitle":
            yield from _last_value(file, key, start, end)
    yield from _last_value(file, "lastPrompt", *far)
    for _, record in file.forwards(b'"user"'):
        if record.get("type") == "user" and records.user_kind(record) == records.TYPED:
            yield records.user_text(record)


def _last_value(file: Transcript, key: str, start: int, end: int) -> Iterator[str]:
    found = file.rfind(f'"{key}"'.encode(), start, end)
    if found >= 0:
        yield from (text(record.get(key)) for record in file.parse(*file.line_at(found)))
