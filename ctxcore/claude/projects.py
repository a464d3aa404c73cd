"""Which project a directory belongs to, and what to call it.

A project is the directory that a conversation was started in; a worktree counts as its
repository. The paths come from transcripts, so they may be another system's, or long gone.
"""

from __future__ import annotations

import sys

from ctxcore.claude import git

# `claude --worktree` makes its checkouts here, and removes them when the work is done.
CLIENT_WORKTREES = "/.claude/worktrees/"
_LONGEST_FOLDER_NAME = 200  # the client cuts a longer one here and adds a hash


def project_of(directory: str) -> str:
    """The project's directory, with `/` between its parts. This may read a `.git` file."""
    path = _with_slashes(directory)
    if _is_on_this_system(path):
        path = git.repository_of_worktree(path) or path
    return normalised(path).partition(CLIENT_WORKTREES)[0]


def started_in(so_far: str, cwd: str, folder: str) -> str:
    """The directory that a conversation runs from, given the `cwd` of its next record.

    `so_far` is the answer for the record before, or empty. A record's `cwd` follows every
    `cd` of the shell tool, so a later one counts only if the transcript's folder is named
    after it. That is the case when a conversation was moved or copied, and then continued.
    """
    if not so_far:
        return cwd
    if cwd and cwd != so_far and is_folder_of(folder, cwd):
        return cwd
    return so_far


def normalised(directory: str) -> str:
    """One spelling: VS Code writes `c:` for `C:`, and macOS may split accents from letters."""
    path = _composed(_with_slashes(directory))
    if _has_drive(path):
        return path[0].upper() + path[1:]
    return path


def identity(directory: str) -> str:
    """Equal for two spellings of one directory. Windows ignores case."""
    path = normalised(directory)
    return path.lower() if _is_windows(path) else path


def contains(outer: str, inner: str) -> bool:
    """Whether `inner` is the directory `outer`, or lies below it."""
    return (identity(inner) + "/").startswith(identity(outer).rstrip("/") + "/")


def shown_name(directory: str, home: str) -> str:
    """The name that people recognise, such as `~/code/app`."""
    path = normalised(directory)
    home = normalised(home)
    if home.strip("/") and contains(home, path):
        return "~" + path[len(home) :]
    return path


def folder_name(directory: str) -> str:
    """The client's name for a directory's transcript folder. Many directories share one."""
    return "".join(_in_folder_name(character) for character in directory)


def is_folder_of(name: str, directory: str) -> bool:
    """Whether the client could have named a transcript folder after this directory."""
    if _is_windows(directory):
        name = name.lower()
        directory = directory.lower()
    for spelling in {directory, _composed(directory)}:
        wanted = folder_name(spelling)
        if name == wanted:
            return True
        if len(wanted) > _LONGEST_FOLDER_NAME and name.startswith(wanted[:_LONGEST_FOLDER_NAME]):
            return True
    return False


def _in_folder_name(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    return "--" if character > "\uffff" else "-"  # one dash for each UTF-16 unit


def _with_slashes(directory: str) -> str:
    if _is_windows(directory):
        directory = directory.replace("\\", "/").removeprefix("//?/")
    return directory.rstrip("/") or directory[:1]


def _composed(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def _has_drive(path: str) -> bool:
    return path[1:2] == ":" and path[0].isalpha()


def _is_windows(path: str) -> bool:
    return _has_drive(path) or path.startswith(("\\\\", "//"))


def _is_on_this_system(path: str) -> bool:
    """False for a network share too: looking at one would use the network."""
    if sys.platform == "win32":
        return _has_drive(path)
    return path.startswith("/") and not _is_windows(path)
