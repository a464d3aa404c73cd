"""Plain tables and JSON, for the commands that need no third-party package."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ctxcore.display import columns, formats


def print_json(value: object) -> None:
    """All in ASCII, so that no control character reaches the terminal."""
    print(json.dumps(value, indent=2))


def print_table(rows: Sequence[Sequence[str]], right: Sequence[int] = (), indent: str = "") -> None:
    """`right` lists the columns of figures."""
    for line in columns.lines(rows, right):
        print((indent + line).rstrip())


def usd(amount: float | None) -> str:
    return "-" if amount is None else formats.usd(amount)


def rounded(value: float | None, places: int = 6) -> float | None:
    return None if value is None else round(value, places)
