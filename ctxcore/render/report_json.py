"""A typed report as JSON that is safe to print to a terminal."""

from __future__ import annotations

import json
import re

import msgspec

# msgspec escapes only the ASCII controls. C1 controls and direction overrides act too.
_BEYOND_ASCII = re.compile(r"[^\x00-\x7e]+")


def text_of(report: msgspec.Struct) -> str:
    encoded = msgspec.json.encode(report, enc_hook=_as_string)
    indented = msgspec.json.format(encoded, indent=2).decode()
    return _BEYOND_ASCII.sub(_escaped, indented)


def _as_string(name: str) -> str:
    """A file name that is not UTF-8 holds lone surrogates, which many readers reject."""
    return name.encode(errors="backslashreplace").decode()


def _escaped(match: re.Match[str]) -> str:
    return match[0] if match[0].isprintable() else json.dumps(match[0])[1:-1]
