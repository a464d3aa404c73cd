"""The state folders in which a config folder's history is, or once was, kept.

The list is in the default state folder, which can be found whatever the variables say.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from ctxcore import state_folder, system
from ctxcore.config import Config, default_state_dir

NAME = "history.places"
_MARKS_OF_A_PROJECT = (".git", ".claude/settings.json", ".claude/settings.local.json")


def note(config: Config) -> None:
    """Add the state folder now in use to the list."""
    folder = _real(config.state_dir)
    if folder in _folders_of(config.config_dir, config) or _is_in_a_project(folder, config):
        return
    home = _real(config.home)
    # What lies in the home folder moves with it.
    name = folder.relative_to(home) if folder.is_relative_to(home) else folder
    line = quote(str(name), safe="/\\: ", errors="surrogateescape") + "\n"
    if os.path.isdir(config.config_dir):
        with suppress(OSError):  # a config folder may be read-only
            default = state_folder.prepare(default_state_dir(config.config_dir))
            system.append(f"{default}/{NAME}", line.encode())


def others(config: Config) -> list[str]:
    """All but the state folder now in use."""
    folders = {one for config_dir in config.config_dirs for one in _folders_of(config_dir, config)}
    return sorted(map(str, folders - {_real(config.state_dir)}))


def _folders_of(config_dir: str, config: Config) -> list[Path]:
    default = _real(default_state_dir(config_dir))
    try:
        lines = (default / NAME).read_text("utf-8", errors="replace").splitlines()
    except OSError:
        return [default]
    names = [unquote(line, errors="surrogateescape") for line in lines if line.isprintable()]
    listed = [_real(os.path.join(config.home, name)) for name in names if name]
    # `mv` puts a folder inside the default one, since the list has made that exist.
    return [default, *listed, *(default / folder.name for folder in listed)]


def _is_in_a_project(folder: Path, config: Config) -> bool:
    """A repository may have brought that history along. The user's dotfiles are no project."""
    own = [_real(config.home), _real(config.config_dir)]
    return any(
        os.path.exists(place / mark)
        for place in (folder, *folder.parents)
        if not any(one.is_relative_to(place) for one in own)
        for mark in _MARKS_OF_A_PROJECT
    )


def _real(path: str) -> Path:
    return Path(os.path.realpath(path))
