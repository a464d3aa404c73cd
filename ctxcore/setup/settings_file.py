"""Reads and writes a settings file so that nothing of the user's is lost."""

from __future__ import annotations

import json
import os
import re
import tempfile

from ctxcore import files, system
from ctxcore.errors import UserError
from ctxcore.jsonio import Object


class SettingsFile:
    """Refuses what the client could not read. A missing or blank file is empty settings."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.exists = os.path.exists(path)
        self.raw = system.read_file(path) if self.exists else b""
        try:
            self.text = self.raw.decode("utf-8-sig")
            values = json.loads((self.text.strip() and self.text) or "{}", parse_constant=_refuse)
        except UnicodeDecodeError:
            raise UserError(f"{path} is not UTF-8; save it as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise UserError(
                f"{path} is not valid JSON ({error}); comments and trailing commas are not allowed"
            ) from None
        if not isinstance(values, dict):
            raise UserError(f"{path} does not hold a JSON object")
        self.values: Object = values

    def render(self, values: Object) -> str:
        """In the file's own indentation and line ends."""
        indent = re.search(r'^([ \t]+)"', self.text, re.MULTILINE)
        try:
            text = json.dumps(
                values, indent=indent.group(1) if indent else 2, ensure_ascii=False, allow_nan=False
            )
        except ValueError:
            raise UserError(f"{self.path} holds a number too large to write back") from None
        return (text + "\n").replace("\n", "\r\n" if "\r\n" in self.text else "\n")

    def check_writable(self) -> None:
        folder = os.path.dirname(os.path.realpath(self.path))
        if os.path.isdir(folder) and not os.access(folder, os.W_OK):
            raise UserError(f"{self.path} is in a read-only folder, {folder}")

    def back_up(self, folder: str, stamp: str) -> str:
        """A private copy: settings may hold keys, so it never lands in a repository."""
        prefix = f"{os.path.basename(self.path)}.ctxcore-{stamp}-"
        descriptor, path = tempfile.mkstemp(".bak", prefix, folder)
        with open(descriptor, "wb") as backup:
            backup.write(self.raw)
        return path

    def write(self, text: str) -> None:
        if os.path.exists(self.path) and system.read_file(self.path) != self.raw:
            raise UserError(f"{self.path} was changed by another program just now; try again")
        # A lone surrogate can only be inside a string, where this writes its JSON escape.
        files.replace(self.path, text.encode("utf-8", "backslashreplace"))


def _refuse(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
