"""Lays rows of text out in columns that fit the terminal."""

from __future__ import annotations

from collections.abc import Sequence

from ctxcore.display import formats

_GAP = "  "
_NARROWEST = 8  # a name cut further says nothing


def lines(
    rows: Sequence[Sequence[str]], right: Sequence[int], room: int | None = None
) -> list[str]:
    """`right` lists the columns of figures. The others are cut, if need be, to fit `room`."""
    cells = [[formats.printable(cell) for cell in row] for row in rows]
    widths = [max(map(formats.width, column)) for column in zip(*cells)]
    if room is not None:
        names = [index for index in range(len(widths)) if index not in right]
        _narrow(widths, names, room)
    return [_line(row, widths, right) for row in cells]


def _narrow(widths: list[int], names: list[int], room: int) -> None:
    """Take a cell at a time from the widest column of names."""
    room -= len(_GAP) * (len(widths) - 1)
    while names and sum(widths) > room:
        widest = max(names, key=lambda index: widths[index])
        if widths[widest] <= _NARROWEST:
            return
        widths[widest] -= 1


def _line(row: list[str], widths: list[int], right: Sequence[int]) -> str:
    padded = []
    for index, (cell, width) in enumerate(zip(row, widths)):
        text = _shortened(cell, width)
        padding = " " * (width - formats.width(text))
        padded.append(padding + text if index in right else text + padding)
    return _GAP.join(padded).rstrip()


def _shortened(cell: str, width: int) -> str:
    """A path loses its beginning, as its end says most. Other text loses its end."""
    if _is_path(cell):
        return formats.cut(cell[::-1], width)[::-1]
    return formats.cut(cell, width)


def _is_path(cell: str) -> bool:
    """A slash command, such as `/review a/b`, is none."""
    first_word = cell.partition(" ")[0]
    return "/" in first_word[1:]
