"""Lays rows of text out in columns that fit the terminal."""

from __future__ import annotations

from itertools import zip_longest

from ctxcore.display import formats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_GAP = "  "
_NARROWEST = 8  # a name cut further says nothing
_NARROWEST_NOTE = 16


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


def with_notes(rows: Sequence[Sequence[str]], right: Sequence[int], room: int) -> list[str]:
    """As `lines`, but the last column is not cut: it goes on below itself."""
    heads = lines([row[:-1] for row in rows], right, room - len(_GAP) - _NARROWEST_NOTE)
    start = max(map(formats.width, heads), default=0) + len(_GAP)
    laid_out = []
    for head, row in zip(heads, rows):
        note = wrapped(row[-1], max(room - start, _NARROWEST_NOTE))
        for left, piece in zip_longest([head], note, fillvalue=""):
            padding = " " * (start - formats.width(left))
            laid_out.append((left + padding + piece).rstrip())
    return laid_out


def wrapped(text: str, room: int) -> list[str]:
    """Broken between words. `textwrap` counts characters, not cells, and is slow to import."""
    pieces: list[str] = []
    for word in formats.printable(text).split():
        if pieces and formats.width(f"{pieces[-1]} {word}") <= room:
            pieces[-1] += " " + word
        else:
            pieces.append(_shortened(word, room))
    return pieces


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
