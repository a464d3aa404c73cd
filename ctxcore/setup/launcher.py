"""The `ctxcore` that the user types: a small script in their home that starts the copy."""

from __future__ import annotations

import json
import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from ctxcore import files
from ctxcore.claude import repository, shell
from ctxcore.config import Config
from ctxcore.setup import runtime

_USUAL_FOLDERS = (".local/bin", "bin")
# Folders on PATH that a tool rewrites, or that are there for one project only.
_MANAGED_BY_A_TOOL = {"shims", "node_modules", "versions", "envs", "installs", ".cache"}
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
# One launcher serves every config folder. This line lists their copies, newest first.
_MARK = "Written by `ctxcore install` for "
_MADE_ITS_FOLDER = "Its folder was made for it. "
_GONE = "ctxcore: its files are gone; install it again"
_SH = """#!/bin/sh
# {mark}
for copy in {copies}; do
    [ -f "$copy/ctxcore/__main__.py" ] || continue
    python={python}
    [ -x "$python" ] || python=python3
    exec "$python" -E "$copy/ctxcore/__main__.py" "$@"
done
echo "{gone}" >&2
exit 1
"""


class Launcher:
    def __init__(self, config: Config) -> None:
        self._home = Path(config.home)
        self._on_path = shell.search_path(config.env)
        self._copy = self._from_home(runtime.Runtime(config.config_dir).folder)

    def folder(self) -> Path:
        """Where there is one already, or else the best place that the shell looks in."""
        candidates = self._candidates()
        taken = [folder for folder in candidates if any(map(os.path.lexists, _files(folder)))]
        on_path = [folder for folder in candidates if folder in self._on_path]
        taken_on_path = [folder for folder in taken if folder in on_path]
        return (taken_on_path or on_path or taken or candidates)[0]

    def is_on_path(self) -> bool:
        return self.folder() in self._on_path

    def exists(self) -> bool:
        return any(path.exists() for path in _files(self.folder()))

    def is_someone_elses(self) -> bool:
        """As pipx and uv put there. It does the same job."""
        return any(path.exists() and not _copies(path) for path in _files(self.folder()))

    def put_in_place(self) -> None:
        if self.is_someone_elses():
            return
        makes_folder = not self.folder().exists()
        for path in _files(self.folder()):
            others = [copy for copy in _copies(path) if copy != self._copy]
            if path.is_symlink() and not path.exists():
                path.unlink()
            self._write(path, [self._copy, *others], makes_folder or _made_its_folder(path))

    def remove(self) -> None:
        for folder in self._candidates():
            for path in _files(folder):
                copies = _copies(path)
                made_folder = _made_its_folder(path)
                if copies == [self._copy]:
                    path.unlink()
                    files.remove_drafts(folder)
                    if made_folder:
                        _remove_if_empty(folder)
                elif self._copy in copies:
                    self._write(path, [copy for copy in copies if copy != self._copy], made_folder)

    def command(self) -> str:
        """What the user can type right now."""
        if self.is_on_path():
            return "ctxcore"
        path = self.folder() / "ctxcore"
        if sys.platform != "win32" and self.folder() == self._home / _USUAL_FOLDERS[0]:
            return self._from_home(path)
        return shell.quote(str(path))

    def how_to_add_to_path(self) -> str:
        if sys.platform == "win32":
            return f"add {self.folder()} to your Path (Settings, Environment variables)"
        folder = _for_sh(self._from_home(self.folder()))
        return f'add this to your shell\'s profile: export PATH={folder}:"$PATH"'

    def _candidates(self) -> list[Path]:
        usual = [self._home / name for name in _USUAL_FOLDERS]
        return usual + [folder for folder in self._on_path if self._is_the_users_own(folder)]

    def _is_the_users_own(self, folder: Path) -> bool:
        if self._home not in folder.parents or not os.access(folder, os.W_OK):
            return False
        if _MANAGED_BY_A_TOOL & set(folder.relative_to(self._home).parts):
            return False
        if any((folder.parent / name).exists() for name in _MARKS_OF_AN_ENVIRONMENT):
            return False
        checkout = repository.checkout(str(folder))
        return checkout is None or self._home not in Path(checkout).parents

    def _from_home(self, path: Path) -> str:
        """So that the launcher works in another home too."""
        if self._home in path.parents:
            return "~/" + path.relative_to(self._home).as_posix()
        return path.as_posix()

    def _write(self, path: Path, copies: list[str], made_folder: bool) -> None:
        mark = _MARK + json.dumps(copies)
        if made_folder:
            mark = _MADE_ITS_FOLDER + mark
        python = self._from_home(Path(runtime.interpreter()))
        write = _batch_file if path.suffix == ".cmd" else _shell_script
        content = write(mark, copies, python)
        files.replace(path, content, new_mode=0o755)


def _files(folder: Path) -> list[Path]:
    """On Windows, Git Bash takes the first and the other shells the second."""
    names = ["ctxcore", "ctxcore.cmd"] if sys.platform == "win32" else ["ctxcore"]
    return [folder / name for name in names]


def _mark_of(path: Path) -> str:
    try:
        return path.read_bytes().splitlines()[1].decode()
    except (OSError, ValueError, IndexError):
        return ""


def _copies(path: Path) -> list[str]:
    """Empty if the file is not a launcher of ours."""
    try:
        return [str(copy) for copy in json.loads(_mark_of(path).partition(_MARK)[2])]
    except (ValueError, TypeError):
        return []


def _made_its_folder(path: Path) -> bool:
    return _MADE_ITS_FOLDER + _MARK in _mark_of(path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):  # it holds something else
        folder.rmdir()
        if folder.parent.name == ".local":
            folder.parent.rmdir()


def _for_sh(path: str) -> str:
    if not path.startswith("~/"):
        return shlex.quote(path)
    home = '"$USERPROFILE"' if sys.platform == "win32" else '"$HOME"'
    return home + shlex.quote(path[1:])


def _for_cmd(path: str) -> str:
    path = path.replace("%", "%%").replace("/", "\\")
    return f'"%USERPROFILE%{path[1:]}"' if path.startswith("~\\") else f'"{path}"'


def _shell_script(mark: str, copies: list[str], python: str) -> bytes:
    word = _for_sh(python) if sys.platform == "win32" else f'"$copy/{runtime.PYTHON_LINK}"'
    words = " ".join(map(_for_sh, copies))
    return os.fsencode(_SH.format(mark=mark, copies=words, python=word, gone=_GONE))


def _batch_file(mark: str, copies: list[str], python: str) -> bytes:
    lines = ["@echo off", f"rem {mark}"]
    for copy in copies:
        main = _for_cmd(copy + "/ctxcore/__main__.py")
        # cmd reads the file line by line, and `uninstall` deletes it, so this line also ends it.
        lines.append(
            f"if exist {main} {_for_cmd(python)} -E {main} %* & call exit /b %%errorlevel%%"
        )
    lines += [f"echo {_GONE} 1>&2", "exit /b 1", ""]
    return "\r\n".join(lines).encode("oem", "replace")
