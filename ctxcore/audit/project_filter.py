"""What `--project` means: a directory, a shown name, or part of one."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Collection

from ctxcore.claude import projects


def matching(text: str, known: Collection[str], directory: str, home: str) -> set[str]:
    """The known projects that fit the text most closely. `directory` is the current one.

    A bare word is a name before it is a subfolder: inside `app`, `--project docs` means the
    project called docs if there is one, though `app/docs` exists too.
    """
    path = _as_path(text, directory, home)
    project = projects.identity(projects.project_of(path))

    def fitting(fits: Callable[[str], bool]) -> set[str]:
        return set(filter(fits, known))

    if exact := fitting(lambda one: projects.identity(one) == project):
        return exact
    if _is_written_as_path(text):
        return _around(path, known, home)
    if by_folder := fitting(lambda one: _has_folder_name(one, text, home)):
        return by_folder
    word = _folded(text.replace("\\", "/"))
    if by_name := fitting(lambda one: ("/" + _folded(one)).endswith("/" + word)):
        return by_name
    if by_part := fitting(lambda one: word in _folded(projects.shown_name(one, home))):
        return by_part
    if os.path.isdir(path):
        return _around(path, known, home)
    return fitting(lambda one: _has_in_folder_name(one, word))


def _as_path(text: str, directory: str, home: str) -> str:
    """With `/` on every system, as projects have it. They may be another system's."""
    path = projects.normalised(text.replace(os.sep, "/"))
    if path == "~" or path.startswith("~/"):
        path = projects.normalised(home) + path[1:]
    elif path[1:2] != ":":  # a drive makes it absolute
        path = posixpath.join(projects.normalised(directory), path)
    return posixpath.normpath(path)


def _is_written_as_path(text: str) -> bool:
    first_part = text.replace("\\", "/").partition("/")[0]
    return first_part in ("", ".", "..", "~") or first_part.endswith(":")


def _around(path: str, known: Collection[str], home: str) -> set[str]:
    """The project that a directory is or lies in; else those that lie in the directory."""
    spellings = [projects.project_of(path), projects.project_of(os.path.realpath(path))]
    outer = [one for one in known if any(projects.contains(one, inner) for inner in spellings)]
    # One chat started in the home folder does not make everything below it that project.
    outer = [one for one in outer if not projects.contains(one, home)]
    if outer:
        return {max(outer, key=len)}
    return {one for one in known if any(projects.contains(outer, one) for outer in spellings)}


def _has_folder_name(project: str, text: str, home: str) -> bool:
    """The name of its transcript folder, with or without the home folder in front."""
    names = [text, f"{projects.folder_name(home)}-{text}"]
    worktree = projects.folder_name(project + projects.CLIENT_WORKTREES)
    return any(projects.is_folder_of(name, project) or name.startswith(worktree) for name in names)


def _has_in_folder_name(project: str, word: str) -> bool:
    """Only for a word with a dash, which may stand for any character that is no letter."""
    if "-" not in word or not word.strip("-"):
        return False
    return word in projects.folder_name(project).lower()


def _folded(name: str) -> str:
    return projects.normalised(name).casefold()
