"""Copies of settings files. They may hold keys, so they are private, few and hidden from git."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Collection
from pathlib import Path

from ctxcore import files

FOLDER = "ctxcore-backups"
KEPT = 2
_PATTERN = "settings*.json.ctxcore-*.bak"


class Backups:
    def __init__(self, config_dir: str) -> None:
        self.folder = Path(config_dir, FOLDER)
        self.tuned = self.folder / "tuned.json"  # what `tune --apply` changed

    def add(self, settings_path: str, content: bytes, now: float) -> Path:
        stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(now))
        prefix = f"{os.path.basename(settings_path)}.ctxcore-{stamp}-"
        descriptor, path = tempfile.mkstemp(".bak", prefix, files.hidden_folder(self.folder))
        with open(descriptor, "wb") as backup:
            backup.write(content)
        return Path(path)

    def find(self, name: str) -> Path | None:
        for folder in self.folder, self.folder.parent:
            if (folder / name).is_file():
                return folder / name
        return None

    def exposed(self) -> list[Path]:
        """Version 0.1 left its backups in the config folder, which may be a repository."""
        return list(self.folder.parent.glob(_PATTERN))

    def take_in_exposed(self) -> None:
        for path in self.exposed():
            shutil.move(path, files.hidden_folder(self.folder) / path.name)

    def prune(self, needed: Collection[str], newest: int = KEPT) -> None:
        """Delete all but the newest, and those named in `needed`."""
        backups = sorted(self.folder.glob(_PATTERN), key=lambda path: path.stat().st_mtime_ns)
        backups.reverse()
        for path in backups[newest:]:
            if path.name not in needed:
                path.unlink()
