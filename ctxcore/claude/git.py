"""The current branch, read from the repository's files: starting git costs a whole run."""

from __future__ import annotations

from ctxcore import system

_REFERENCE = "ref: refs/heads/"


def branch(folder: str) -> str | None:
    """The branch, or the short commit id when detached."""
    while (head := _head(folder)) is None:
        parent = system.split(folder)[0]
        if parent in (folder, "."):
            return None
        folder = parent
    if head == _REFERENCE + ".invalid":  # a reftable repository keeps it in a binary file
        return None
    return head.removeprefix(_REFERENCE) if head.startswith("ref: ") else head[:7]


def _head(folder: str) -> str | None:
    if (head := _read(folder + "/.git/HEAD")) is not None:
        return head
    # In a worktree or a submodule, .git is a file that names the real folder.
    target = (_read(folder + "/.git") or "").removeprefix("gitdir: ")
    if not target:
        return None
    absolute = target.startswith("/") or target[1:2] == ":"
    return _read(f"{target}/HEAD" if absolute else f"{folder}/{target}/HEAD")


def _read(path: str) -> str | None:
    try:
        return system.read_file(path).decode(errors="replace").strip()
    except OSError:
        return None
