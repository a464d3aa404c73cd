"""The copy of ctxcore that Claude Code runs, so that the clone or venv is free to go."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from ctxcore import bundle, files
from ctxcore.claude import settings
from ctxcore.claude.shell import quote_path
from ctxcore.jsonio import Object, obj
from ctxcore.setup import bytecode

FOLDER = "ctxcore-runtime"
STATUSLINE, HOOK = "statusline.py", "hook.py"
# No PYTHON* variables and no site-packages: nothing of the user's can slow or break a run.
FLAGS = "-ES"
_PACKAGE = Path(__file__).resolve().parents[1]
_RECEIPTS = "installs.json"


class Runtime:
    def __init__(self, config_dir: str) -> None:
        self.folder = Path(config_dir, FOLDER)

    def command(self, script: str) -> str:
        return f"{quote_path(interpreter())} {FLAGS} {quote_path(str(self.folder / script))}"

    def is_current(self) -> bool:
        """Whether the copy is this very code."""
        return all(
            (self.folder / name).is_file()
            and (self.folder / name).read_bytes() == path.read_bytes()
            for name, path in _sources().items()
        )

    def version(self) -> str | None:
        try:
            source = (self.folder / "ctxcore/__init__.py").read_text("utf-8")
        except (OSError, ValueError):
            return None
        found = re.search(r'__version__ = "([\w.]+)"', source)
        return found.group(1) if found else None

    def put_in_place(self) -> None:
        """Build beside the old copy, then swap, so that no run sees half of each."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".ctxcore-", dir=self.folder.parent) as scratch:
            new = Path(scratch, "new")
            for name, path in _sources().items():
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, new / name)
                if name.startswith("ctxcore/") and name.endswith(".py"):
                    bytecode.cache(new / name, self.folder / name)
            (new / "ctxcore" / bundle.NAME).write_bytes(bytecode.bundle(_PACKAGE))
            files.replace(str(new / _RECEIPTS), json.dumps(self.receipts(), indent=2).encode())
            if self.folder.exists():
                self.folder.rename(Path(scratch, "old"))
            new.rename(self.folder)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def receipts(self) -> dict[str, Object]:
        """By settings file: the backup from before the install, and if only hooks were added."""
        found = settings.read(str(self.folder / _RECEIPTS))
        return {path: obj(receipt) for path, receipt in found.items()}

    def keep_receipts(self, receipts: dict[str, Object]) -> None:
        files.replace(str(self.folder / _RECEIPTS), json.dumps(receipts, indent=2).encode())


def _sources() -> dict[str, Path]:
    # A wheel carries the two scripts inside the package; a clone has them beside it.
    packed = _PACKAGE / "_scripts"
    found = {
        name: (packed if packed.is_dir() else _PACKAGE.parent) / name for name in (STATUSLINE, HOOK)
    }
    for path in _PACKAGE.rglob("*"):
        relative = path.relative_to(_PACKAGE)
        if path.is_file() and not {"__pycache__", "_scripts"} & set(relative.parts):
            found["ctxcore/" + relative.as_posix()] = path
    return found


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
