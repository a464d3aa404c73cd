"""What a run of `tune` changed in the user's settings."""

from __future__ import annotations

import json
from typing import NamedTuple

from ctxcore.display.formats import printable
from ctxcore.jsonio import Object


class Difference(NamedTuple):
    name: str
    before: object  # None if it was not set
    after: object


class Edited(NamedTuple):
    path: str
    differences: list[Difference]

    @classmethod
    def between(cls, path: str, before: Object, after: Object) -> Edited:
        names = [name for name in {**before, **after} if before.get(name) != after.get(name)]
        return cls(path, [Difference(name, before.get(name), after.get(name)) for name in names])

    def as_json(self) -> Object:
        changes = [difference._asdict() for difference in self.differences]
        return {"settings_file": self.path, "changes": changes}

    def lines(self) -> list[str]:
        """For the user to read; none if nothing changed."""
        if not self.differences:
            return []
        lines = [f"Changed {self.path}:"]
        for difference in self.differences:
            change = f"{_shown(difference.before)} -> {_shown(difference.after)}"
            lines.append(f"  {difference.name}: {change}")
        return [printable(line) for line in lines]


def _shown(value: object) -> str:
    return "not set" if value is None else json.dumps(value, ensure_ascii=False)
