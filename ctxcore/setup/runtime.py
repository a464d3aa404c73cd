"""The copy of ctxcore that Claude Code runs, so that the clone or venv is free to go."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ctxcore import files, private_packages, system
from ctxcore.claude.own_scripts import HOOK, STATUSLINE
from ctxcore.setup import bytecode

FOLDER = private_packages.COPY_FOLDER
# A link to the interpreter, so that the settings need not name one of this machine.
PYTHON_LINK = "python3"
PACKAGE = Path(__file__).resolve().parents[1]
_STAGING = ".new-"


class Runtime:
    def __init__(self, config_dir: str) -> None:
        self.folder = Path(config_dir, FOLDER)
        self.main = self.folder / "ctxcore/__main__.py"

    def python(self) -> str:
        """The interpreter that the copy runs on, or will."""
        link = self.folder / PYTHON_LINK
        return str(link) if link.exists() else interpreter()

    def is_current(self) -> bool:
        """Whether the copy is this very code."""
        try:
            return all(
                (self.folder / name).read_bytes() == source.read_bytes()
                for name, source in _sources().items()
            )
        except OSError:
            return False

    def version(self) -> str | None:
        try:
            source = (self.folder / "ctxcore/__init__.py").read_text("utf-8")
        except (OSError, ValueError):
            return None
        assignment = re.search(r'__version__ = "([\w.]+)"', source)
        return assignment.group(1) if assignment else None

    @contextmanager
    def replacing(self) -> Iterator[Runtime]:
        """Builds a new copy aside, to be tried. It is swapped in unless that raises."""
        files.hidden_folder(self.folder)
        for left_by_a_kill in self.folder.glob(_STAGING + "*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        new = Runtime(tempfile.mkdtemp(prefix=_STAGING, dir=self.folder))
        try:
            _build(new.folder)
            yield new
            self._take_files_of(new)
        finally:
            shutil.rmtree(new.folder.parent, ignore_errors=True)
            files.remove_if_unused(self.folder)

    def _take_files_of(self, new: Runtime) -> None:
        """The package moves as a whole, so that no run sees half of each version."""
        if (self.folder / "ctxcore").exists():
            system.replace(str(self.folder / "ctxcore"), str(new.folder / "old"))
        for name in "ctxcore", STATUSLINE, HOOK, PYTHON_LINK:
            if (new.folder / name).exists():
                system.replace(str(new.folder / name), str(self.folder / name))

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _build(folder: Path) -> None:
    for name, source in _sources().items():
        copy = folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
        if name.startswith("ctxcore/") and name.endswith(".py"):
            bytecode.cache(copy)
    bytecode.write_bundles(folder / "ctxcore")
    if sys.platform != "win32":
        try:
            (folder / PYTHON_LINK).symlink_to(interpreter())
        except OSError:  # a file system without links; the commands then use `python3`
            return


def _sources() -> dict[str, Path]:
    """Each file of the copy by its name there, and where it comes from."""
    # A wheel carries the two scripts inside the package; a clone has them beside it.
    packed = PACKAGE / "_scripts"
    scripts = packed if packed.is_dir() else PACKAGE.parent
    sources = {name: scripts / name for name in (STATUSLINE, HOOK)}
    for folder, subfolders, names in os.walk(PACKAGE):
        subfolders[:] = [name for name in subfolders if name not in ("__pycache__", packed.name)]
        relative = Path(folder).relative_to(PACKAGE.parent).as_posix()
        for name in names:
            if not name.endswith(".bin"):  # a bundle, when the copy itself is the source
                sources[f"{relative}/{name}"] = Path(folder, name)
    return sources


def interpreter() -> str:
    """This Python, outside any venv and behind any shim."""
    return lasting_path(os.path.realpath(getattr(sys, "_base_executable", sys.executable)))


def lasting_path(python: str) -> str:
    """Another name for the same interpreter that an upgrade will not take away."""
    names = (
        # Homebrew deletes the old version's folder, and keeps a link to the current one.
        re.sub(r"/Cellar/([^/]+)/[^/]+/", r"/opt/\1/", python),
        # A distribution replaces python3.11, and keeps python3.
        os.path.join(os.path.dirname(python), "python3"),
    )
    for name in names:
        if name != python and os.path.exists(name) and os.path.samefile(name, python):
            return name
    return python
