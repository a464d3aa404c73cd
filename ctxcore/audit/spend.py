"""Adds tallies up into the figures of one row of a table."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec

from ctxcore.audit.figures import Spend, dollars
from ctxcore.audit.history import Part
from ctxcore.audit.tally import Cell, Tally

Row = TypeVar("Row", bound=Spend)
Numbers = TypeVar("Numbers", bound=msgspec.Struct)


class Group:
    """Some requests, as the cells that they were added up in."""

    def __init__(self, cells: Iterable[Cell] = ()) -> None:
        self.cells = list(cells)

    def row(self, kind: type[Row], **own_fields: Any) -> Row:
        """The group's figures, with the fields that this kind of row adds to them."""
        whole = added_up(Tally, [cell.tally for cell in self.cells])
        subagents = added_up(Tally, [cell.tally for cell in self.cells if cell.side])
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


def cells(parts: list[Part]) -> list[Cell]:
    return [cell for part in parts for day in part.days for cell in day.cells]


def total(parts: list[Part]) -> Spend:
    return Group(cells(parts)).row(Spend)


def by_cost(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (-row.usd, -row.requests))


def added_up(kind: type[Numbers], parts: list[Numbers]) -> Numbers:
    """The sum of each field."""
    if len(parts) == 1:
        return parts[0]
    columns = zip(*map(msgspec.structs.astuple, parts))
    return kind(*map(sum, columns))
