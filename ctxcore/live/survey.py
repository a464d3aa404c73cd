"""Reads the first requests of a chat and of its neighbours, once per chat, for its floor."""

from __future__ import annotations

from ctxcore import jsonio, system
from ctxcore.claude import conversations, projects, records, requests
from ctxcore.claude.transcript import COMPACTION, USAGE, Transcript
from ctxcore.fields import Fields
from ctxcore.jsonio import text
from ctxcore.live import floor
from ctxcore.live.memory import Start

_FILES_TRIED = 30
# Finding the newest among more files than this takes longer than all the rest of a line.
CROWD = 300
# The client gives the chats of each worktree a folder, named after the repository's.
_WORKTREE_FOLDER = "--claude-worktrees-"


class _First(Fields):
    """A chat's first request."""

    request: requests.Request = requests.Request()
    is_sample: bool = False
    directory: str = ""


# By path and modification time: `chats` reads the same neighbours for many chats.
_seen: dict[tuple[str, float], _First] = {}


def start_of(path: str, file: Transcript | None, hurried: bool) -> Start:
    """`file` is the chat's transcript, once it has a request.

    In a hurry and among a crowd, the chat's own first request has to do for now.
    """
    own = _first(file) if file else _First()
    folder = system.split(path)[0]
    provisional = hurried and _is_crowded(folder)
    neighbours = [] if provisional or not path else _neighbours(folder)
    samples = _samples(own, [other for other in neighbours if other[1] != path])
    return Start(
        floor=floor.current([sample.context for sample in samples]) or floor.DEFAULT,
        samples=min(len(samples), floor.SAMPLES),
        prefix=own.request.read,
        born=_born(file) if file else 0.0,
        provisional=provisional,
    )


def _is_crowded(folder: str) -> bool:
    try:
        with system.os.scandir(folder) as entries:
            return any(number >= CROWD for number, _ in enumerate(entries))
    except (OSError, ValueError):
        return False


def _neighbours(folder: str) -> list[tuple[float, str]]:
    """The transcripts of a repository and its worktrees, newest first."""
    root, name = system.split(folder)
    repository = name.partition(_WORKTREE_FOLDER)[0]
    try:
        names = system.os.listdir(root)
    except (OSError, ValueError):
        names = [name]
    dated = []
    for other in names:
        if other.partition(_WORKTREE_FOLDER)[0] == repository:
            dated += conversations.in_folder(f"{root}/{other}")
    return sorted(dated, reverse=True)


def _samples(own: _First, neighbours: list[tuple[float, str]]) -> list[requests.Request]:
    """Oldest first."""
    samples = [own.request] if own.is_sample else []
    for modified, path in neighbours[:_FILES_TRIED]:
        # A chat began before its file last changed, so the rest are all older.
        if len(samples) >= floor.SAMPLES and modified < samples[-floor.SAMPLES].ended:
            break
        if (path, modified) not in _seen:
            _seen[path, modified] = _first_in(path)
        other = _seen[path, modified]
        if other.is_sample and _same_project(own, other) and other.request not in samples:
            samples.insert(0, other.request)
            samples.sort(key=lambda sample: sample.ended)
    return samples


def _same_project(one: _First, other: _First) -> bool:
    """Several directories can share one folder."""
    if one.directory == other.directory or not (one.directory and other.directory):
        return True
    ours = projects.identity(projects.project_of(one.directory))
    return ours == projects.identity(projects.project_of(other.directory))


def _first_in(path: str) -> _First:
    try:
        with Transcript(path) as file:
            return _first(file)
    except OSError:
        return _First()


def _first(file: Transcript) -> _First:
    for offset, record in file.forwards(USAGE):
        request = requests.of_main_chat(record)
        if request:
            reference = record.get("requestRef")
            logged = bool(reference) and file.rfind(jsonio.dump(reference), 0, offset) >= 0
            compacted = file.find(COMPACTION, 0, offset) >= 0
            copied = requests.is_copy(record, logged)
            is_sample = floor.is_sample(request.context, copied, compacted)
            return _First(request=request, is_sample=is_sample, directory=text(record.get("cwd")))
    return _First()


def _born(file: Transcript) -> float:
    for _, record in file.forwards(b'"timestamp"'):
        if when := records.time_of(record):
            return when
    return 0.0
