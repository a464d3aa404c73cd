"""`--anonymous`: a report without the user's names. What is not known to be safe is hidden."""

from __future__ import annotations

from collections import defaultdict
from enum import Enum
from typing import Any, TypeVar

import msgspec

from ctxcore.audit.names import Name, Own, Title

Figures = TypeVar("Figures", bound=msgspec.Struct)
SomeName = TypeVar("SomeName", bound=Name)


class Anonymiser:
    """Replaces each name with a numbered one, the same wherever it appears."""

    def __init__(self) -> None:
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)

    def report(self, figures: Figures) -> Figures:
        fields = msgspec.structs.asdict(figures)
        hidden = {field: self._value(value) for field, value in fields.items()}
        return msgspec.structs.replace(figures, **hidden)

    def name(self, name: SomeName) -> SomeName:
        if not name:
            return name
        public = name.public()
        if public is not None:
            return type(name)(public)
        numbers = self._numbers[name.noun]
        number = numbers.setdefault(name, len(numbers) + 1)
        return type(name)(name.numbered(number))

    def _value(self, value: Any) -> Any:
        if value is None or isinstance(value, (int, float, Own, Enum)):
            return value
        if isinstance(value, Title):
            return None
        if isinstance(value, Name):
            return self.name(value)
        if isinstance(value, msgspec.Struct):
            return self.report(value)
        if isinstance(value, (list, tuple)):
            return [self._value(item) for item in value]
        if isinstance(value, dict):
            return {self._value(key): self._value(item) for key, item in value.items()}
        return self.name(Name(value))
