"""Finds the main transcripts in a config folder: all, those of a project, or one by its id.

A folder's name does not tell its project. Many directories share one name, a worktree gets
a folder of its own, and CLAUDE_CODE_PROJECT_DIR_NAME replaces the name. The records tell.
"""

from __future__ import annotations

from ctxcore import system
from ctxcore.claude import projects
from ctxcore.claude.transcript import Transcript
from ctxcore.jsonio import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from os import DirEntry

_SUFFIX = ".jsonl"
_SUBAGENT = "agent-"  # older clients put these beside the main transcripts
_RECORDS_TRIED = 200


def in_folder(folder: str) -> list[tuple[float, str]]:
    """Modification time and path of one folder's main transcripts, newest first."""
    return [
        (modified, f"{folder}/{name}")
        for modified, name in system.files_by_age(folder, _SUFFIX)
        if not name.startswith(_SUBAGENT)
    ]


def newest_first(config_dir: str) -> list[str]:
    """The paths of all main transcripts."""
    root = config_dir + "/projects"
    dated = []
    for _, name in system.files_by_age(root):
        dated += in_folder(f"{root}/{name}")
    return [path for _, path in sorted(dated, reverse=True)]


def id_of(path: str) -> str:
    return system.split(path)[1].removesuffix(_SUFFIX)


def agent_files(path: str) -> list[str]:
    """The transcripts of a conversation's subagents, wherever its client put them."""
    folder = system.split(path)[0]
    session = id_of(path)
    beside = [entry.path for entry in _entries(folder) if _is_an_agents(entry.name)]
    own = [one for one in beside if _session_of(one) == session]
    return own + _agents_below(f"{folder}/{session}/subagents")


def _agents_below(folder: str) -> list[str]:
    """Workflows keep their agents in folders of their own."""
    paths = []
    for entry in _entries(folder):
        if entry.is_dir(follow_symlinks=False):
            paths += _agents_below(entry.path)
        elif _is_an_agents(entry.name):
            paths.append(entry.path)
    return paths


def _is_an_agents(name: str) -> bool:
    return name.startswith(_SUBAGENT) and name.endswith(_SUFFIX)


def _entries(folder: str) -> list[DirEntry[str]]:
    try:
        return list(system.os.scandir(folder))
    except (OSError, ValueError):
        return []


def _session_of(path: str) -> str:
    try:
        with Transcript(path) as file:
            for _, record in file.forwards(b'"sessionId"'):
                return text(record.get("sessionId"))
    except OSError:
        pass
    return ""


def by_id(config_dir: str, start: str) -> list[str]:
    """The newest transcript of each conversation whose id is `start`, or else begins with it."""
    newest: dict[str, str] = {}
    for path in newest_first(config_dir):
        if id_of(path).startswith(start):
            newest.setdefault(id_of(path), path)
    if start in newest:
        return [newest[start]]
    return list(newest.values())


def of_project(config_dir: str, directory: str) -> Iterator[str]:
    """The transcripts of a directory's project, newest first. Each is opened when reached."""
    for path in newest_first(config_dir):
        try:
            with Transcript(path) as file:
                matches = is_of_project(file, directory)
        except OSError:  # deleted meanwhile, or not ours to read
            continue
        if matches:
            yield path


def is_of_project(file: Transcript, directory: str) -> bool:
    own = directory_of(file)
    if not own:  # no record says, so the folder's name is all there is
        return projects.is_folder_of(_folder_of(file), directory)
    return own == directory or _project(own) == _project(directory)


def directory_of(file: Transcript) -> str:
    """The directory that the conversation resumes from; empty if no record says."""
    folder = _folder_of(file)
    first = _first_cwd(file)
    if not first or projects.is_folder_of(folder, first):
        return first
    for _, (_, record) in zip(range(_RECORDS_TRIED), file.backwards(file.size)):
        directory = projects.started_in(first, text(record.get("cwd")), folder)
        if directory != first:
            return directory
    return first


def _first_cwd(file: Transcript) -> str:
    for _, record in file.forwards(b'"cwd"'):
        if cwd := text(record.get("cwd")):
            return cwd
    return ""


def _folder_of(file: Transcript) -> str:
    return system.split(system.split(file.path)[0])[1]


def _project(directory: str) -> str:
    return projects.identity(projects.project_of(directory))
