"""What a report calls its projects and conversations."""

from __future__ import annotations

from typing import Any

from ctxcore import prices
from ctxcore.audit.history import History
from ctxcore.claude import projects
from ctxcore.claude.transcript import Transcript
from ctxcore.index.store import Entry, storable
from ctxcore.jsonio import Object

TITLED = 30


def add_titles(report: Object, history: History, entries: list[Entry]) -> None:
    """For the costliest. Titles come from prompts, so the index does not keep them."""
    paths = {entry.conversation: entry for entry in entries if not entry.is_subagent}
    for rank, row in enumerate(report["by_conversation"]):
        entry = paths.get(row["conversation"]) if rank < TITLED else None
        row["title"] = _title(history.path_of(entry)) if entry else None


def _title(path: str) -> str | None:
    try:
        with Transcript(path) as file:
            return storable(projects.title_of(file)[:120]) or None
    except OSError:  # the client has deleted it
        return None


class Anonymiser:
    """Replaces each name with a numbered one, the same wherever it appears."""

    # A gateway's model ids and MCP server names can name a company too.
    _KINDS = {"project": "project", "conversation": "chat", "model": "model", "name": "item"}  # noqa: RUF012

    def __init__(self) -> None:
        self._seen: dict[str, dict[str, str]] = {key: {} for key in self._KINDS}

    def name(self, key: str, value: str) -> str:
        if key == "model" and prices.canonical(value) in prices.LIST:
            return prices.canonical(value)
        seen = self._seen[key]
        return seen.setdefault(value, f"{self._KINDS[key]} {len(seen) + 1}")

    def apply(self, value: Any, key: str = "") -> Any:
        if key == "unpriced_models":
            return {self.name("model", model): count for model, count in value.items()}
        if key in ("title", "unreadable_in", "skipped"):
            return None if key == "title" else type(value)()
        if isinstance(value, dict):
            return {inner: self.apply(item, inner) for inner, item in value.items()}
        if isinstance(value, list):
            return [self.apply(item) for item in value]
        return self.name(key, value) if key in self._KINDS and isinstance(value, str) else value
