"""Terminal output through rich, in which names from transcripts stay plain text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ctxcore.display.formats import printable


class Screen:
    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False)
        if not self._console.is_terminal:
            self._console.width = 200  # a pipe has no edge to cut at

    def say(self, *parts: str | tuple[str, str]) -> None:
        """A part is text, or text and its style."""
        pairs = ((part, "") if isinstance(part, str) else part for part in parts)
        self._console.print(Text.assemble(*((printable(text), style) for text, style in pairs)))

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
        """The first `names` columns are text, and give way in a narrow terminal."""
        table = Table(
            box=box.SIMPLE_HEAD,
            show_edge=False,
            pad_edge=False,
            header_style="dim",
            padding=(0, 0, 0, 1),
        )
        for index, name in enumerate(header):
            if index < names:
                table.add_column(Text(name), overflow="fold")
            else:
                table.add_column(Text(name), justify="right", no_wrap=True)
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        if table.row_count:
            self.heading(title)
            self._console.print(table)
