"""Copies of settings files. They may hold keys, so they are private, few and hidden from git."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxcore import files
from ctxcore.claude import settings
from ctxcore.errors import UserError
from ctxcore.jsonio import Object, text
from ctxcore.setup.settings_file import SettingsFile

FOLDER = "ctxcore-backups"
KEPT = 2
_PATTERN = "settings*.json.ctxcore-*.bak"


class Restored(NamedTuple):
    values: Object
    content: bytes | None  # None if we created the file and nothing else is in it
    is_original: bool


class Backups:
    def __init__(self, config_dir: str) -> None:
        self.folder = Path(config_dir, FOLDER)
        self.tuned = self.folder / "tuned.json"  # what `tune --apply` changed
        self.origin = self.folder / "origin.json"  # names the backup from before all changes

    def add(self, settings_path: str, content: bytes, now: float) -> Path:
        stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(now))
        prefix = f"{os.path.basename(settings_path)}.ctxcore-{stamp}-"
        descriptor, path = tempfile.mkstemp(".bak", prefix, files.hidden_folder(self.folder))
        with open(descriptor, "wb") as backup:
            backup.write(content)
        return Path(path)

    def read(self, name: str) -> SettingsFile | None:
        """None if it is gone or damaged, which costs only the exact layout of the file."""
        for folder in self.folder, self.folder.parent:
            if (folder / name).is_file():
                with suppress(UserError, OSError):
                    return SettingsFile(str(folder / name))
        return None

    def restored(self, name: str | None, values: Object) -> Restored | None:
        """That very file, if it holds these values. No name stands for no file."""
        if name is None:
            return None if values else Restored(values, None, is_original=True)
        backup = self.read(name)
        if backup and backup.values == values:
            return Restored(values, backup.content, is_original=True)
        return None

    def exposed(self) -> list[Path]:
        """Version 0.1 left its backups in the config folder, which may be a repository."""
        return list(self.folder.parent.glob(_PATTERN))

    def take_in_exposed(self) -> None:
        for path in self.exposed():
            shutil.move(path, files.hidden_folder(self.folder) / path.name)

    def prune(self, needed: Collection[str], newest: int = KEPT) -> None:
        """Delete all but the newest, those named in `needed`, and those that a record names."""
        records = [settings.read(str(path)) for path in (self.tuned, self.origin)]
        needed = {*needed, *(text(record.get("backup")) for record in records)}
        backups = sorted(self.folder.glob(_PATTERN), key=lambda path: path.stat().st_mtime_ns)
        backups.reverse()
        for path in backups[newest:]:
            if path.name not in needed:
                path.unlink()
