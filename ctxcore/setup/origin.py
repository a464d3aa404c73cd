"""The user's settings as they were before both `install` and `tune --apply`.

Each of the two notes the file that it found, but the later one finds the other's changes in it.
They can be taken back in either order, so this record lasts until both are.
"""

from __future__ import annotations

import json

from ctxcore import files
from ctxcore.claude import settings
from ctxcore.jsonio import Object, text
from ctxcore.setup import entries
from ctxcore.setup.backups import Backups, Restored


class Origin:
    def __init__(self, config_dir: str) -> None:
        self._backups = Backups(config_dir)
        self._path = self._backups.origin

    def note(self, backup: str | None) -> None:
        """The first note stands. None says that there was no file."""
        if not self._path.exists():
            files.replace(self._path, json.dumps({"backup": backup}).encode())

    def restored(self, values: Object) -> Restored | None:
        """The very file from then, if it held these values."""
        backup = settings.read(str(self._path)).get("backup", "")
        return self._backups.restored(None if backup is None else text(backup), values)

    def forget_if_unused(self, values: Object) -> None:
        """`values` are the user's settings as they now are."""
        if not entries.runs_ours(values) and not self._backups.tuned.exists():
            self._path.unlink(missing_ok=True)
