"""The mod as `install` lays it out: a plugin in the skills folder, which needs no setting.

It has the name of the marketplace plugin, so Claude Code loads only one of the two.
"""

from __future__ import annotations

import json
import os
from pathlib import Path

import ctxcore

NAME = "ctxcore"
_SOURCE = Path(ctxcore.__file__).with_name("mod")
# Tried in turn if the installed Python is gone, as it is when the folder is synced elsewhere.
_OTHER_PYTHONS = [["python3"], ["python"], ["py", "-3"]]


def path(config_dir: str) -> Path:
    return Path(config_dir, "skills", NAME)


def contents(folder: Path, python: str, hook_script: Path) -> dict[str, bytes]:
    """Each file by its path within the folder."""
    manifest = {
        "name": NAME,
        "version": ctxcore.__version__,
        "description": "Adds /ctx and the cache notice. Written by `ctxcore install`.",
    }
    # The system follows a linked skills folder before it goes up from it.
    script = os.path.relpath(hook_script.resolve(), folder.resolve())
    launch = {"pythons": [[python], *_OTHER_PYTHONS], "script": Path(script).as_posix()}
    return {
        ".claude-plugin/plugin.json": _json(manifest),
        ".claude-plugin/launch.json": _json(launch),
        "hooks/hooks.json": (_SOURCE / "hooks.json").read_bytes(),
        "hooks/register.js": (_SOURCE / "register.js").read_bytes(),
    }


def _json(value: object) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()
