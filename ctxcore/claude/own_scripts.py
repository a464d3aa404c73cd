"""Tells whether a command in the client's settings runs one of our two scripts."""

from __future__ import annotations

HOOK = "hook.py"
STATUSLINE = "statusline.py"
# A clone or a wheel, and the copy that `install` makes.
_FOLDERS = ("ctxcore", "ctxcore-runtime")


def mentions(command: str, script: str) -> bool:
    """However deeply the call is nested in the command."""
    command = command.replace("\\", "/")
    return any(f"{folder}/{script}" in command for folder in _FOLDERS)
