"""Writes a file that belongs to the user."""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

from ctxcore.errors import UserError


def replace(path: str, data: bytes) -> None:
    """Write in one step, through any symlink, keeping mode and owner. A new file is private."""
    target = Path(os.path.realpath(path))
    try:
        _replace(target, data)
    except OSError as error:  # it would name the temporary file
        raise UserError(f"cannot write {target}: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(".tmp", f".{target.name}.", target.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if target.exists():
            status = target.stat()
            if sys.platform != "win32" and os.geteuid() == 0:
                os.chown(temporary, status.st_uid, status.st_gid)
            os.chmod(temporary, status.st_mode & 0o7777)
        os.replace(temporary, target)
    finally:
        Path(temporary).unlink(missing_ok=True)
