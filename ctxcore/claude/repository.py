"""Which git repository a folder belongs to, read from its files: starting git is slow."""

from __future__ import annotations

from ctxcore import system

_WORKTREES = "/.git/worktrees/"


def ancestors(folder: str) -> list[str]:
    """The folder, then each one above it."""
    folders = [folder]
    while (parent := system.split(folders[-1])[0]) not in (folders[-1], "."):
        folders.append(parent)
    return folders


def checkout(folder: str) -> str | None:
    """The nearest folder that holds a `.git`."""
    for candidate in ancestors(folder):
        try:
            system.os.stat(candidate + "/.git")
        except (OSError, ValueError):
            continue
        return candidate
    return None


def main_checkout(folder: str) -> str | None:
    """As `checkout`, but a linked worktree leads to the checkout that it was made from."""
    root = checkout(folder)
    if root is None:
        return None
    try:
        link = system.read_file(root + "/.git").decode(errors="surrogateescape")
    except OSError:  # a folder, as in any ordinary checkout
        return root
    target = link.strip().removeprefix("gitdir: ")
    if _WORKTREES not in target:  # a submodule, or the worktree of a bare repository
        return root
    main = target.rpartition(_WORKTREES)[0]
    if not main.startswith(".."):
        return main
    import os.path  # slow to import, and git writes a relative link only when asked to

    return os.path.normpath(os.path.join(root, main))
