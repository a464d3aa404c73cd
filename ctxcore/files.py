"""Writes a file that belongs to the user."""

from __future__ import annotations

import os
import shutil
import stat
import sys
import tempfile
from pathlib import Path

from ctxcore import system
from ctxcore.errors import UserError

_DRAFTS = ".ctxcore-"


def replace(path: str | Path, data: bytes, new_mode: int = 0o600) -> None:
    """Write in one step, through any symlink, keeping mode and owner. A new file is private."""
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # If this process is killed, what it leaves behind must not get into a repository.
        with tempfile.TemporaryDirectory(prefix=_DRAFTS, dir=target.parent) as scratch:
            draft = hidden_folder(Path(scratch)) / "draft"
            _write_to_disk(draft, data)
            draft.chmod(new_mode)
            if target.exists():
                _copy_permissions(target, draft)
            system.replace(str(draft), str(target))
    except OSError as error:  # it would name the draft
        raise UserError(f"cannot write {target}: {error.strerror}") from None


def remove(path: str) -> None:
    """By moving it away, which waits for a reader on Windows to close the file."""
    with tempfile.TemporaryDirectory(prefix=_DRAFTS, dir=os.path.dirname(path)) as scratch:
        system.replace(path, str(hidden_folder(Path(scratch)) / "removed"))


def remove_drafts(folder: Path) -> None:
    """Those that a killed `replace` left. The caller makes sure that none is running."""
    for scratch in folder.glob(_DRAFTS + "*"):
        shutil.rmtree(scratch, ignore_errors=True)


def hidden_folder(folder: Path) -> Path:
    """Create a folder that other users cannot read and that git takes nothing from."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    ignore = folder / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_bytes(b"*\n")
    return folder


def remove_if_unused(folder: Path) -> None:
    """Delete a hidden folder that holds nothing but dot files, such as its lock."""
    if not any(folder.glob("[!.]*")):
        shutil.rmtree(folder, ignore_errors=True)


def _write_to_disk(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _copy_permissions(source: Path, destination: Path) -> None:
    status = source.stat()
    if sys.platform != "win32" and os.geteuid() == 0:
        os.chown(destination, status.st_uid, status.st_gid)
    destination.chmod(stat.S_IMODE(status.st_mode))
