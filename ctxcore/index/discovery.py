"""Lists the transcripts of a config folder."""

from __future__ import annotations

import os
import stat
from typing import NamedTuple

from ctxcore.claude import model_calls
from ctxcore.index.entries import storable


class Skipped(NamedTuple):
    path: str
    reason: str  # holds no name, so that an anonymous report can show it


class File(NamedTuple):
    path: str
    status: os.stat_result


def skipped_for(path: str, error: OSError) -> Skipped:
    return Skipped(storable(path), error.strerror or "Cannot be read")


class Listing:
    """`files` are by their path below `projects`, with forward slashes."""

    def __init__(self, config_dir: str) -> None:
        self.files: dict[str, File] = {}
        self.skipped: list[Skipped] = []
        top = os.path.realpath(os.path.join(config_dir, "projects"))
        self._seen = {top}
        self._add_folder(top, "")

    def _add_folder(self, folder: str, prefix: str) -> None:
        try:
            # Links come last, so that a folder that is also linked to keeps its own name.
            items = sorted(os.scandir(folder), key=os.DirEntry.is_symlink)
        except FileNotFoundError:
            return
        except OSError as error:
            self.skipped.append(skipped_for(folder, error))
            return
        for item in items:
            try:
                self._add(item, prefix + storable(item.name))
            except OSError as error:
                self.skipped.append(skipped_for(item.path, error))

    def _add(self, item: os.DirEntry[str], name: str) -> None:
        if item.is_dir():
            real = os.path.realpath(item.path) if item.is_symlink() else item.path
            if real not in self._seen:
                self._seen.add(real)
                self._add_folder(real, name + "/")
        elif _is_transcript(item.name):
            # On Windows, `item.stat()` lacks the file's identity, and lags while it is written.
            status = os.stat(item.path)
            if not stat.S_ISREG(status.st_mode):
                raise OSError(22, "Not a regular file")
            self.files[name] = File(item.path, status)


def _is_transcript(name: str) -> bool:
    if name == "journal.jsonl":  # a workflow's log of its steps
        return False
    return name.endswith(".jsonl") or name == model_calls.FILE_NAME
