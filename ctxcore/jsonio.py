"""JSON through the C code that `json` uses. Importing `json` would double a run.

Everything that arrives as JSON may have any shape, so the accessors at the end
turn a value of the wrong type into "missing".
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Object = dict[str, "Any"]

_SPACE = " \t\r\n"
LARGEST = 10**11


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = float
    parse_int = int

    @staticmethod
    def parse_constant(name: str) -> None:
        raise ValueError(name)


_scan: Any = _json.make_scanner(_Options)  # type: ignore[arg-type]


def decode(data: bytes) -> str:
    return data.decode("utf-8", "replace").lstrip("\ufeff" + _SPACE).rstrip(_SPACE)


def scan(source: str, start: int = 0) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends."""
    try:
        value, end = _scan(source, start)
    except RecursionError:
        raise ValueError("JSON nested too deeply") from None
    # The scanner reports some errors through `json.decoder`; without it they are SystemErrors.
    except (ValueError, StopIteration, SystemError):
        raise ValueError("not valid JSON") from None
    return value, end


def load_object(data: bytes) -> Object:
    source = decode(data)
    value, end = scan(source)
    if end != len(source):
        raise ValueError("not valid JSON")
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value


def dump(value: object) -> bytes:
    make: Any = _json.make_encoder
    encode = make(None, repr, _json.encode_basestring_ascii, None, ":", ",", False, False, False)
    return "".join(encode(value, 0)).encode()


def obj(value: object) -> Object:
    return value if type(value) is dict else {}


def text(value: object) -> str:
    return value if type(value) is str else ""


def number(value: object) -> float | None:
    """A token count, an amount or an epoch time: never negative, boolean or absurd."""
    if (type(value) is int or type(value) is float) and 0 <= value < LARGEST:
        return value
    return None


def count(value: object) -> int:
    if type(value) is int and 0 <= value < LARGEST:
        return value
    if type(value) is str and value.isdecimal() and len(value) < 11:  # as some exporters write
        return int(value)
    return int(number(value) or 0)
