"""The figures that the page's scripts narrow and add up, apart from the timelines."""

from __future__ import annotations

from datetime import date
from functools import cache
from operator import attrgetter

from ctxcore.audit.figures import ConversationSpend, RebuildSlice, Report, Slices, SpendSlice
from ctxcore.config import Config
from ctxcore.render import audit_words
from ctxcore.render.page import limits, zone
from ctxcore.render.page.packing import Columns, Shape, columns
from ctxcore.render.page.words import Positions

_EPOCH = date(1970, 1, 1)


class _Chat(Shape):
    project: int
    lifetime: int
    first: int
    alive: int
    active: int
    peak: int
    unaccounted_usd: float


class _Placed(Shape):
    chat: int
    project: int
    day: int


class _Slice(_Placed):
    model: int
    band: int
    requests: int
    unpriced: int
    subagent_usd: float
    read_usd: float
    write_usd: float
    input_usd: float
    output_usd: float
    search_usd: float
    read_tokens: int
    write_tokens: int
    input_tokens: int
    output_tokens: int


class _Rebuilds(_Placed):
    cause: int
    count: int
    tokens: int
    extra_usd: float


class _Levels(Shape):
    yellow: float
    red: float


class Numbers(Shape):
    usd: float
    levels: _Levels
    zone: list[zone.Offset]
    chats: Columns
    slices: Columns
    rebuilds: Columns
    limits: list[limits.Window]


def of(
    report: Report, slices: Slices, windows: list[limits.Window], where: Positions, config: Config
) -> Numbers:
    chats = report.by_conversation
    first = min(row.first_request_at for row in chats)
    last = max(row.last_request_at for row in chats)
    spend = [_slice(row, where) for row in slices.spend]
    return Numbers(
        usd=report.totals.usd,
        levels=_Levels(config.warn, config.urgent),
        zone=zone.offsets(first, last),
        chats=columns(_Chat, [_chat(row, where) for row in chats]),
        # In this order, the columns of chats, projects and days repeat themselves.
        slices=columns(_Slice, sorted(spend, key=attrgetter("chat"))),
        rebuilds=columns(_Rebuilds, [_rebuilds(row, where) for row in slices.rebuilds]),
        limits=windows,
    )


@cache
def _day_number(day: str) -> int:
    return (date.fromisoformat(day) - _EPOCH).days


def _chat(row: ConversationSpend, where: Positions) -> _Chat:
    return _Chat(
        project=where.projects[row.project],
        lifetime=where.lifetimes[row.lifetime],
        first=int(row.first_request_at),
        alive=int(row.last_request_at) - int(row.first_request_at),
        active=row.seconds_active,
        peak=row.peak_context,
        unaccounted_usd=row.unaccounted_usd,
    )


def _slice(row: SpendSlice, where: Positions) -> _Slice:
    return _Slice(
        chat=where.chats[row.conversation],
        project=where.projects[row.project],
        day=_day_number(row.day),
        model=where.models[row.model],
        band=where.bands[row.band],
        requests=row.requests,
        unpriced=row.unpriced_requests,
        subagent_usd=row.subagent_usd,
        read_usd=row.cache_read_usd,
        write_usd=row.cache_write_usd,
        input_usd=row.input_usd,
        output_usd=row.output_usd,
        search_usd=row.web_search_usd,
        read_tokens=row.cache_read_tokens,
        write_tokens=row.cache_write_tokens,
        input_tokens=row.input_tokens,
        output_tokens=row.output_tokens,
    )


def _rebuilds(row: RebuildSlice, where: Positions) -> _Rebuilds:
    return _Rebuilds(
        chat=where.chats[row.conversation],
        project=where.projects[row.project],
        day=_day_number(row.day),
        cause=where.causes[audit_words.cause(row)],
        count=row.count,
        tokens=row.tokens,
        extra_usd=row.extra_usd,
    )
