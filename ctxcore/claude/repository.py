"""Where the git checkout around a folder begins."""

from __future__ import annotations

from ctxcore import system
from ctxcore.claude import git


def ancestors(folder: str) -> list[str]:
    """The folder, then each one above it."""
    folders = [folder]
    while (parent := system.split(folders[-1])[0]) not in (folders[-1], "."):
        folders.append(parent)
    return folders


def checkout(folder: str) -> str | None:
    """The nearest folder that holds a `.git`."""
    for candidate in ancestors(folder):
        if system.exists(candidate + "/.git"):
            return candidate
    return None


def main_checkout(folder: str) -> str | None:
    """As `checkout`, but a linked worktree leads to the checkout that it was made from."""
    root = checkout(folder)
    if root is None:
        return None
    main = git.repository_of_worktree(root)
    # A bare repository has no main checkout.
    return main if main and system.exists(main + "/.git") else root
