"""Terminal output through rich, in which names from transcripts stay plain text."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Union

from rich.console import Console
from rich.text import Text

from ctxcore.display import columns, formats

Part = Union[str, tuple[str, str]]  # text, or text and its style

_PIPE_WIDTH = 200  # a pipe has no edge to cut at


class Screen:
    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False)
        if not self._console.is_terminal and "COLUMNS" not in os.environ:
            self._console.width = _PIPE_WIDTH

    def say(self, *parts: Part, indent: int = 0, label: str = "") -> None:
        """One paragraph, wrapped and indented. A label hangs before its first line."""
        paragraph = Text.assemble(*map(_printable, parts))
        margin = " " * indent + label
        for line in paragraph.wrap(self._console, max(1, self._console.width - len(margin))):
            line.rstrip()
            self._console.print(Text(margin) + line, soft_wrap=True)
            margin = " " * len(margin)

    def heading(self, title: str) -> None:
        self.say()
        self.say((title, "bold"))

    def notes(self, notes: Sequence[str]) -> None:
        if notes:
            self.heading("Notes")
        for note in notes:
            self.say(note)

    def table(
        self, title: str, header: Sequence[str], rows: Iterable[Sequence[str]], names: int = 1
    ) -> None:
        """The first `names` columns are text, and give way in a narrow terminal.

        A column of empty cells is left out, and so is a table without rows.
        """
        body = list(rows)
        if not body:
            return
        filled = [index for index in range(len(header)) if any(row[index] for row in body)]
        cells = [[row[index] for index in filled] for row in [header, *body]]
        figures = [place for place, index in enumerate(filled) if index >= names]
        top, *lines = columns.lines(cells, figures, self._console.width)
        self.heading(title)
        self._console.out(top, style="dim")
        self._console.out("─" * max(map(formats.width, [top, *lines])), style="dim")
        self._console.out("\n".join(lines))


def _printable(part: Part) -> tuple[str, str]:
    text, style = (part, "") if isinstance(part, str) else part
    return formats.printable(text), style
