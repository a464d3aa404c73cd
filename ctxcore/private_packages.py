"""Finds the third-party packages that `install` put inside the copy of ctxcore."""

from __future__ import annotations

import os
import sys


def folder(runtime_folder: str) -> str:
    """One for each kind of Python, as msgspec is compiled."""
    return os.path.join(runtime_folder, "packages", sys.implementation.cache_tag)


def activate() -> None:
    """The copy prefers its own packages. A bare clone borrows them if it finds no others."""
    beside = folder(os.path.dirname(os.path.dirname(__file__)))
    if os.path.isdir(beside):
        sys.path.insert(1, beside)
        return
    config_dir = os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")
    sys.path.append(folder(os.path.join(config_dir, "ctxcore-runtime")))
