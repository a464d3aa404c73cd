"""What `install` noted about each settings file that it changed."""

from __future__ import annotations

import json
import os
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ctxcore import files
from ctxcore.claude import settings
from ctxcore.jsonio import obj, text
from ctxcore.setup import runtime


class Receipt(NamedTuple):
    backup: str | None  # the name of the copy from before the install; "" if that is not known
    hooks_only: bool

    @property
    def created_file(self) -> bool:
        return self.backup is None


class Receipts:
    def __init__(self, config_dir: str) -> None:
        self._path = Path(config_dir, runtime.FOLDER, "installs.json")
        self.by_file: dict[str, Receipt] = {}
        for settings_path, stored in settings.read(str(self._path)).items():
            backup = obj(stored).get("backup", "")
            # Version 0.1 stored a whole path, with either kind of slash.
            name = None if backup is None else PureWindowsPath(text(backup)).name
            self.by_file[settings_path] = Receipt(name, bool(obj(stored).get("hooks_only")))

    def of(self, settings_path: str) -> Receipt | None:
        return self.by_file.get(_key(settings_path))

    def files_other_than(self, settings_path: str) -> list[str]:
        return [path for path in self.by_file if path != _key(settings_path)]

    def backups(self) -> set[str]:
        return {receipt.backup for receipt in self.by_file.values() if receipt.backup}

    def put(self, settings_path: str, receipt: Receipt) -> None:
        self.by_file[_key(settings_path)] = receipt
        self._save()

    def drop(self, settings_path: str) -> None:
        if self.by_file.pop(_key(settings_path), None):
            self._save()

    def _save(self) -> None:
        stored = {path: receipt._asdict() for path, receipt in self.by_file.items()}
        files.replace(self._path, json.dumps(stored, indent=2).encode())


def _key(settings_path: str) -> str:
    """The file itself may be a link that is pointed elsewhere later."""
    folder, name = os.path.split(settings_path)
    return f"{os.path.realpath(folder)}/{name}"
