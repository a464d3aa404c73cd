"""Plain tables and JSON, for the commands that need no third-party package."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ctxcore.display import formats


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(rows: Sequence[Sequence[str]], right: Sequence[int] = (), indent: str = "") -> None:
    """`right` lists the columns of figures."""
    cells = [[formats.printable(cell) for cell in row] for row in rows]
    widths = [max(map(formats.width, column)) for column in zip(*cells)]
    for row in cells:
        gaps = [" " * (width - formats.width(cell)) for cell, width in zip(row, widths)]
        padded = (g + c if i in right else c + g for i, (c, g) in enumerate(zip(row, gaps)))
        print((indent + "  ".join(padded)).rstrip())


def usd(amount: float | None) -> str:
    return "-" if amount is None else formats.usd(amount)


def rounded(value: float | None, places: int = 6) -> float | None:
    return None if value is None else round(value, places)
