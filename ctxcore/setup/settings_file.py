"""Reads and writes a settings file so that nothing of the user's is lost."""

from __future__ import annotations

import json
import os
import re

from ctxcore import files, system
from ctxcore.errors import UserError
from ctxcore.jsonio import Object

_FIRST_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)


class SettingsFile:
    """Refuses what the client could not read. A missing or blank file is empty settings."""

    def __init__(self, path: str) -> None:
        self.path = os.path.normpath(path)
        self.content = self._read()
        self._text = self._decode()
        self.values = self._parse()

    def render(self, values: Object) -> bytes:
        """In the file's own indentation and line ends."""
        indented = _FIRST_INDENT.search(self._text)
        indent = indented.group(1) if indented else "  "
        try:
            text = json.dumps(values, indent=indent, ensure_ascii=False, allow_nan=False) + "\n"
        except ValueError:
            raise UserError(f"{self.path} holds a number too large to write back") from None
        if "\r\n" in self._text:
            text = text.replace("\n", "\r\n")
        # A lone surrogate can only be inside a string, where this writes its JSON escape.
        return text.encode("utf-8", "backslashreplace")

    def check_writable(self) -> None:
        folder = os.path.dirname(os.path.realpath(self.path))
        if os.path.isdir(folder) and not os.access(folder, os.W_OK):
            raise UserError(f"{self.path} is in a read-only folder, {folder}")

    def write(self, content: bytes | None) -> None:
        """None deletes the file. A link to it belongs to the user, and is left leading to `{}`."""
        if self._read() != self.content:
            raise UserError(f"{self.path} was changed by another program just now; try again")
        if content is not None:
            files.replace(self.path, content)
        elif os.path.islink(self.path):
            files.replace(self.path, b"{}\n")
        else:
            files.remove(self.path)

    def _read(self) -> bytes | None:
        try:
            return system.read_file(self.path)
        except FileNotFoundError:
            return None

    def _decode(self) -> str:
        try:
            return (self.content or b"").decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UserError(f"{self.path} is not UTF-8; save it as UTF-8") from None

    def _parse(self) -> Object:
        if not self._text.strip():
            return {}
        try:
            values = json.loads(self._text, parse_constant=_refuse)
        except (ValueError, RecursionError) as error:
            raise UserError(
                f"{self.path} is not valid JSON ({error});"
                " comments and trailing commas are not allowed"
            ) from None
        if not isinstance(values, dict):
            raise UserError(f"{self.path} does not hold a JSON object")
        return values


def _refuse(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
