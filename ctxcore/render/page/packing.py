"""How figures travel in the page. scripts/data.js unpacks them."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Iterable, Sequence
from typing import TypeVar

import msgspec
from markupsafe import Markup

Columns = dict[str, Sequence[object]]


class Shape(msgspec.Struct, rename="camel"):
    """Something that the scripts read, with its fields spelled as JavaScript spells them."""


SomeShape = TypeVar("SomeShape", bound=Shape)


def columns(kind: type[SomeShape], rows: list[SomeShape]) -> Columns:
    """A table as one list for each field, which compresses better than rows do."""
    names = kind.__struct_encode_fields__
    if not rows:
        return dict.fromkeys(names, ())
    return dict(zip(names, zip(*map(msgspec.structs.astuple, rows))))


def steps(values: list[int]) -> list[int]:
    """Each value less the one before it. Small numbers compress better."""
    return [value - before for before, value in zip([0, *values], values)]


def positions(names: Iterable[str]) -> dict[str, int]:
    """A name is in the page once, and numbers refer to it by its position."""
    return {name: position for position, name in enumerate(dict.fromkeys(names))}


def readable(value: Shape) -> Markup:
    """JSON that cannot end the element that it stands in."""
    text = msgspec.json.encode(value, enc_hook=str).decode()  # a name is a subclass of str
    return Markup(text.replace("<", "\\u003c"))


def compressed(value: Shape | Sequence[Shape]) -> Markup:
    return Markup(base64.b64encode(zlib.compress(msgspec.json.encode(value))).decode())
