"""The mod as `install` lays it out: a plugin in the skills folder, which needs no setting.

It has the name of the marketplace plugin, so Claude Code loads only one of the two.
"""

from __future__ import annotations

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

import ctxcore
from ctxcore import files
from ctxcore.claude.own_scripts import HOOK
from ctxcore.setup.runtime import Runtime

NAME = "ctxcore"
SOURCE = "skills-dir"  # Claude Code's name for where such a plugin comes from
PLUGIN_ID = f"{NAME}@{SOURCE}"
_LAUNCH = ".claude-plugin/launch.json"
_SCRIPTS = Path(ctxcore.__file__).with_name("mod")
# Tried in turn if the installed Python is gone, as it is when the folder is synced elsewhere.
_OTHER_PYTHONS = [["python3"], ["python"], ["py", "-3"]]


def path(config_dir: str) -> Path:
    return Path(config_dir, "skills", NAME)


def is_in_place(config_dir: str) -> bool:
    return (path(config_dir) / _LAUNCH).is_file()


def installed_at(config_dir: str) -> float:
    """0 if it is not in place."""
    return (path(config_dir) / _LAUNCH).stat().st_mtime if is_in_place(config_dir) else 0


def is_taken(config_dir: str) -> bool:
    """By a skill of the user's own that has the same name."""
    return any(path(config_dir).glob("[!.]*")) and not is_in_place(config_dir)


def is_current(config_dir: str) -> bool:
    return not _changed(config_dir)


def put_in_place(config_dir: str) -> None:
    """Writes only what differs, because Claude Code reloads a mod whose files change."""
    if is_taken(config_dir):
        return
    folder = files.hidden_folder(path(config_dir))
    for name, content in _changed(config_dir).items():
        files.replace(folder / name, content)


def _changed(config_dir: str) -> dict[str, bytes]:
    folder = path(config_dir)
    copy = Runtime(config_dir)
    return {
        name: content
        for name, content in contents(folder, copy.python(), copy.folder / HOOK).items()
        if not (folder / name).is_file() or (folder / name).read_bytes() != content
    }


def remove(config_dir: str) -> None:
    if not is_in_place(config_dir):
        return
    shutil.rmtree(path(config_dir), ignore_errors=True)
    made_by_the_client = Path(config_dir, f"plugins/data/{NAME}-{SOURCE}")
    for folder in path(config_dir).parent, made_by_the_client:
        with suppress(OSError):  # it holds something else
            folder.rmdir()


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
        _LAUNCH: _json(launch),
        "hooks/hooks.json": (_SCRIPTS / "hooks.json").read_bytes(),
        "hooks/register.js": (_SCRIPTS / "register.js").read_bytes(),
    }


def _json(value: object) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()
