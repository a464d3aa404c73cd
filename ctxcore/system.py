"""Files and the environment, without the import cost of `os` and `pathlib`."""

from __future__ import annotations

import sys
import time

if sys.platform == "win32":
    import os as os
else:
    # The C module behind `os`. Importing `os` itself adds a fifth to a whole run.
    import posix

    os = posix

_BINARY = getattr(os, "O_BINARY", 0)
# Opening a named pipe would otherwise wait for its other end.
_NO_WAIT = getattr(os, "O_NONBLOCK", 0)
_FILE_TYPE = 0o170000
_REGULAR = 0o100000
_REPLACE_TRIES = 200
_REPLACE_PAUSE = 0.01


def environment() -> dict[str, str]:
    if sys.platform == "win32":
        return dict(os.environ)
    encoding = sys.getfilesystemencoding()
    return {
        name.decode(encoding, "surrogateescape"): value.decode(encoding, "surrogateescape")
        for name, value in os.environ.items()
    }


def digest(data: bytes) -> int:
    """Tells changed content from unchanged; `hashlib` is slow to import."""
    return int.from_bytes(data + b"\1", "little") % (2**53 - 111)


def exists(path: str) -> bool:
    try:
        return os.access(path, os.F_OK)
    except ValueError:  # a null byte or a lone surrogate
        return False


def is_link(path: str) -> bool:
    try:
        os.readlink(path)
    except OSError:
        return False
    return True


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:  # already gone, or not ours to remove
        return


def split(path: str) -> tuple[str, str]:
    """The folder and the name."""
    if sys.platform == "win32":
        path = path.replace("\\", "/")
    folder, slash, name = path.rpartition("/")
    return folder or slash or ".", name


def open_file(path: str, flags: int = os.O_RDONLY) -> int:
    """Open a regular file, private if it is created. Anything else is an OSError."""
    try:
        descriptor = os.open(path, flags | _BINARY | _NO_WAIT, 0o600)
    except ValueError:
        raise OSError(22, "Not a valid path", path) from None
    if os.fstat(descriptor).st_mode & _FILE_TYPE != _REGULAR:
        os.close(descriptor)
        raise OSError(22, "Not a regular file", path)
    return descriptor


def read_all(descriptor: int, limit: int) -> bytes:
    pieces = []
    size = 0
    while piece := os.read(descriptor, 1 << 16):
        size += len(piece)
        if size > limit:
            raise OSError(27, f"Larger than the limit of {limit >> 20} MiB")
        pieces.append(piece)
    return b"".join(pieces)


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def read_file(path: str, limit: int = 8 << 20) -> bytes:
    descriptor = open_file(path)
    try:
        return read_all(descriptor, limit)
    finally:
        os.close(descriptor)


def write_file(path: str, data: bytes) -> None:
    """Replace a private file in one step. Writers of one path must hold a lock."""
    descriptor = open_file(path + ".tmp", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    try:
        write_all(descriptor, data)
    finally:
        os.close(descriptor)
    replace(path + ".tmp", path)


def replace(source: str, destination: str) -> None:
    """Windows refuses while anyone has the destination open, as a reader has for a moment."""
    for _ in range(_REPLACE_TRIES if sys.platform == "win32" else 0):
        try:
            os.replace(source, destination)
        except PermissionError:
            time.sleep(_REPLACE_PAUSE)
        else:
            return
    os.replace(source, destination)


def append(path: str, data: bytes) -> None:
    """Add a few lines to a private file. Writers need no lock."""
    descriptor = open_file(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    try:
        write_all(descriptor, data)
    finally:
        os.close(descriptor)


def make_folder(path: str) -> None:
    """Create a private folder and any missing parents."""
    if exists(path):
        return
    parent = split(path)[0]
    if parent != path:
        make_folder(parent)
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:  # another process was first
        return


def files_by_age(folder: str, suffix: str = "") -> list[tuple[float, str]]:
    """Modification time and name of a folder's entries, newest first."""
    dated = []
    try:
        entries = list(os.scandir(folder))
    except (OSError, ValueError):
        return []
    for entry in entries:
        if entry.name.endswith(suffix):
            try:
                dated.append((entry.stat().st_mtime, entry.name))
            except OSError:  # deleted meanwhile, or a broken link
                continue
    return sorted(dated, reverse=True)


def has_ended(process: int) -> bool:
    """False where that cannot be told."""
    if not process:
        return False
    try:
        return _has_ended(process)
    except (OSError, OverflowError, ImportError, AttributeError):
        return False


if sys.platform == "win32":
    _QUERY_LIMITED_INFORMATION = 0x1000
    _NO_SUCH_PROCESS = 87

    def _has_ended(process: int) -> bool:
        """Here, signal 0 is Ctrl-C."""
        import _winapi

        try:
            handle = _winapi.OpenProcess(_QUERY_LIMITED_INFORMATION, False, process)
        except OSError as error:
            return error.winerror == _NO_SUCH_PROCESS
        try:
            return _winapi.GetExitCodeProcess(handle) != _winapi.STILL_ACTIVE
        finally:
            _winapi.CloseHandle(handle)

else:

    def _has_ended(process: int) -> bool:
        try:
            os.kill(process, 0)
        except ProcessLookupError:
            return True
        return False
