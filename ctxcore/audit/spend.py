"""Adds tallies up into the figures of one row of a table."""

from __future__ import annotations

from typing import Any, TypeVar

import msgspec

from ctxcore.audit.figures import Spend, dollars
from ctxcore.audit.tally import Cell, Tally

Row = TypeVar("Row", bound=Spend)
Numbers = TypeVar("Numbers", bound=msgspec.Struct)


class Group:
    """Some requests, with those of subagents kept apart."""

    def __init__(self) -> None:
        self._main: list[Tally] = []
        self._subagents: list[Tally] = []

    def add(self, cell: Cell) -> None:
        if cell.side:
            self._subagents.append(cell.tally)
        else:
            self._main.append(cell.tally)

    def merge(self, other: Group) -> None:
        self._main += other._main
        self._subagents += other._subagents

    def row(self, kind: type[Row], **own_fields: Any) -> Row:
        """The group's figures, with the fields that this kind of row adds to them."""
        whole = added_up(Tally, self._main + self._subagents)
        subagents = added_up(Tally, self._subagents)
        return kind(
            requests=whole.requests,
            input_tokens=whole.input_tokens,
            cache_write_tokens=whole.cache_write_tokens,
            cache_write_1h_tokens=whole.cache_write_1h_tokens,
            cache_read_tokens=whole.cache_read_tokens,
            output_tokens=whole.output_tokens,
            input_usd=dollars(whole.input_usd),
            cache_write_usd=dollars(whole.cache_write_usd),
            cache_read_usd=dollars(whole.cache_read_usd),
            output_usd=dollars(whole.output_usd),
            web_search_usd=dollars(whole.web_search_usd),
            unpriced_requests=whole.unpriced_requests,
            usd=dollars(whole.usd),
            subagent_requests=subagents.requests,
            subagent_usd=dollars(subagents.usd),
            **own_fields,
        )


def added_up(kind: type[Numbers], parts: list[Numbers]) -> Numbers:
    """The sum of each field."""
    if len(parts) == 1:
        return parts[0]
    columns = zip(*map(msgspec.structs.astuple, parts))
    return kind(*map(sum, columns))
