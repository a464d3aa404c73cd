"""JSON through the C code that `json` uses, because importing `json` would double a run.

That code is private to CPython. Where it is missing or has changed, `json` does the work.

Everything that arrives as JSON may have any shape, so the accessors at the end
turn a value of the wrong type into "missing".
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

Object = dict[str, "Any"]

_SPACE = " \t\r\n"
LARGEST = 10**11


def _refuse_constant(name: str) -> None:
    raise ValueError(name)


class _ScannerOptions:
    strict = True
    object_hook = None
    object_pairs_hook = None
    array_hook = None  # from Python 3.15
    parse_float = float
    parse_int = int
    parse_constant = _refuse_constant


def _make_scanner() -> Callable[[str, int], tuple[Any, int]]:
    try:
        import _json

        scanner = _json.make_scanner(_ScannerOptions)  # type: ignore[arg-type]
        if scanner(' {"a":[1]}', 1) == ({"a": [1]}, 10):
            return scanner
    except Exception:  # a private interface can change in any way
        pass
    import json

    return json.JSONDecoder(parse_constant=_refuse_constant).raw_decode


_scan = _make_scanner()


def decode(data: bytes) -> str:
    return data.decode("utf-8", "replace").lstrip("\ufeff" + _SPACE).rstrip(_SPACE)


def scan(source: str, start: int = 0) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends."""
    try:
        return _scan(source, start)
    except RecursionError:
        raise ValueError("JSON nested too deeply") from None
    # The scanner reports some errors through `json.decoder`; without it they are SystemErrors.
    except (ValueError, StopIteration, SystemError):
        raise ValueError("not valid JSON") from None


def load_object(data: bytes) -> Object:
    source = decode(data)
    value, end = scan(source)
    if end != len(source):
        raise ValueError("not valid JSON")
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value


def dump(value: object) -> bytes:
    try:
        import _json

        make: Any = _json.make_encoder
        escape = _json.encode_basestring_ascii
        encode = make(None, repr, escape, None, ":", ",", False, False, False)
        return "".join(encode(value, 0)).encode()
    except Exception:  # a private interface can change in any way
        import json

        return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


def obj(value: object) -> Object:
    return value if type(value) is dict else {}


def text(value: object) -> str:
    return value if type(value) is str else ""


def items(value: object) -> list[Any]:
    return value if type(value) is list else []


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
