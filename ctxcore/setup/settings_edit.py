"""The safe way to change a settings file: one run at a time, with a backup, in one step."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ctxcore import files, locks
from ctxcore.errors import UserError
from ctxcore.jsonio import Object
from ctxcore.setup.backups import Backups
from ctxcore.setup.receipts import Receipts
from ctxcore.setup.settings_file import SettingsFile

# Each attempt waits for `locks.WAIT`, and an install holds the lock for a few seconds.
_LOCK_ATTEMPTS = 15


class Edit:
    """A settings file as it is now. It can be saved once, inside `locked`."""

    def __init__(self, config_dir: str, path: str, now: float) -> None:
        self.file = SettingsFile(path)
        self.values = self.file.values
        self._backups = Backups(config_dir)
        self._backup: Path | None = None
        self._now = now

    def back_up(self) -> Path | None:
        """None if there is no file yet."""
        if self._backup is None and self.file.content is not None:
            self._backup = self._backups.add(self.file.path, self.file.content, self._now)
        return self._backup

    def save(self, values: Object) -> Path | None:
        """Returns the backup, if the file was there and had to change."""
        if values == self.values:
            return None
        return self.write(self.file.render(values))

    def write(self, content: bytes | None) -> Path | None:
        """As `save`, with the exact bytes. None deletes the file."""
        backup = self.back_up()
        files.remove_drafts(Path(self.file.path).resolve().parent)
        self.file.write(content)
        return backup


@contextmanager
def editing(config_dir: str, path: str, now: float) -> Iterator[Edit]:
    """Raises UserError, with nothing written, if the file cannot be read or changed."""
    SettingsFile(path).check_writable()
    with locked(config_dir):
        yield Edit(config_dir, path, now)


@contextmanager
def locked(config_dir: str) -> Iterator[None]:
    """Keeps every other ctxcore from the settings and the copy, and tidies the backups."""
    backups = Backups(config_dir)
    with ExitStack() as stack:
        _lock(stack, backups.folder)
        files.remove_drafts(backups.folder)
        backups.take_in_exposed()
        try:
            yield
        finally:
            backups.prune(Receipts(config_dir).backups())


def _lock(stack: ExitStack, folder: Path) -> None:
    for _ in range(_LOCK_ATTEMPTS):
        try:
            stack.enter_context(locks.FolderLock(str(files.hidden_folder(folder))))
        except (BlockingIOError, FileNotFoundError):  # held, or an uninstall took the folder
            continue
        else:
            return
    raise UserError("another ctxcore is changing the settings; try again when it has finished")
