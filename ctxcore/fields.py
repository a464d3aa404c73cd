"""Typed records for the two scripts, where importing `dataclasses` would triple a run."""

from __future__ import annotations

from ctxcore import jsonio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from typing_extensions import Self, dataclass_transform

    from ctxcore.jsonio import Object

    @dataclass_transform(kw_only_default=True)
    class _Checked:
        """Has the type checker treat each subclass as a dataclass."""

else:
    _Checked = object


class Fields(_Checked):
    """A subclass lists its fields, each with a default that stands for "not known".

    An instance holds only the fields that were set, so one can be laid over another.
    """

    def __init__(self, **values: object) -> None:
        self.__dict__ = values

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    def copy(self) -> Self:
        return type(self)(**vars(self))

    def updated(self, newer: Self) -> Self:
        """A copy that also has what was set in `newer`."""
        return type(self)(**{**vars(self), **vars(newer)})

    def without_defaults(self) -> Self:
        kind = type(self)
        return kind(**{key: v for key, v in vars(self).items() if v != getattr(kind, key)})

    def as_json(self) -> Object:
        return {
            name: value.as_json() if isinstance(value, Fields) else value
            for name, value in vars(self).items()
        }

    @classmethod
    def from_json(cls, values: object) -> Self:
        """Each value must have the type of its default, or this raises ValueError."""
        if type(values) is not dict:
            raise ValueError(f"{cls.__name__} is not an object")
        checked = {}
        for name, value in values.items():
            default = getattr(cls, name, None)
            checked[name] = _like(default, value, name)
        return cls(**checked)


def _like(default: object, value: Any, name: str) -> object:
    if isinstance(default, Fields):
        return default.from_json(value)
    if type(default) is float and jsonio.number(value) is not None:
        return value
    if type(default) is int and type(value) is int and 0 <= value < 2**53:
        return value
    if type(default) in (str, bool) and type(value) is type(default):
        return value
    raise ValueError(f"{name[:40]} cannot be {value!r:.40}")
