"""What a repository's own files say. Starting git would cost as much as a whole run."""

from __future__ import annotations

from ctxcore import system

_BRANCH = "ref: refs/heads/"
# A reftable repository keeps its branch in a binary file, and this in HEAD.
_REFTABLE_HEAD = _BRANCH + ".invalid"
_POINTER = "gitdir: "
_SHORT_ID = 7


def branch(folder: str) -> str | None:
    """The branch, or the short commit id when detached."""
    git_folder = _git_folder(folder)
    if git_folder is None:
        return None
    head = _read(git_folder + "/HEAD")
    if not head or head == _REFTABLE_HEAD:
        return None
    if head.startswith("ref: "):
        return head.removeprefix(_BRANCH)
    return head[:_SHORT_ID]


def repository_of_worktree(folder: str) -> str | None:
    """The main checkout, if the folder is in a linked worktree.

    Git keeps the state of such a worktree in `REPOSITORY/.git/worktrees/NAME`.
    """
    git_folder = _git_folder(folder)
    if git_folder is None or git_folder.endswith("/.git"):
        return None
    shared, name = system.split(system.split(git_folder)[0])
    if name != "worktrees":  # a submodule
        return None
    # A bare repository has no checkout. It stands for itself, unless it is hidden in a folder.
    checkout, name = system.split(shared)
    return checkout if name.startswith(".") else shared


def _git_folder(folder: str) -> str | None:
    """Where git keeps the state of the checkout that holds the folder."""
    while True:
        if _read(folder + "/.git/HEAD"):
            return folder + "/.git"
        # In a worktree or a submodule, .git is a file that names the real folder.
        pointer = _read(folder + "/.git")
        if pointer.startswith(_POINTER):
            return _resolve(folder, pointer.removeprefix(_POINTER))
        parent = system.split(folder)[0]
        if parent in (folder, "."):
            return None
        folder = parent


def _resolve(folder: str, target: str) -> str:
    if target.startswith("/") or target[1:2] == ":":
        return target
    while target.startswith("../"):
        folder = system.split(folder)[0]
        target = target.removeprefix("../")
    return f"{folder}/{target}"


def _read(path: str) -> str:
    try:
        return system.read_file(path).decode(errors="replace").strip()
    except OSError:
        return ""
