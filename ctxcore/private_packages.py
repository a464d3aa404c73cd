"""Finds the third-party packages that `install` put inside the copy of ctxcore."""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES

from ctxcore.config import Config

COPY_FOLDER = "ctxcore-runtime"


def folder(copy_folder: str) -> str:
    """One for each kind of Python and machine, as msgspec is compiled."""
    kind = EXTENSION_SUFFIXES[0].split(".")[1]  # of ".cpython-311-darwin.so"
    return os.path.join(copy_folder, "packages", kind)


def activate() -> None:
    """The copy prefers its own packages. A bare clone borrows them if it finds no others."""
    own = folder(os.path.dirname(os.path.dirname(__file__)))
    if os.path.isdir(own):
        sys.path.insert(1, own)
    else:
        sys.path.append(folder(os.path.join(Config(os.environ).config_dir, COPY_FOLDER)))
