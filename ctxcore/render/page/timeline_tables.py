"""All timelines as a few long tables, which compress better than many short ones."""

from __future__ import annotations

from ctxcore.audit.timeline_figures import Rebuild, Timeline
from ctxcore.render import audit_words
from ctxcore.render.page.packing import Columns, Shape, columns, steps
from ctxcore.render.page.words import Positions


class _Head(Shape):
    """The counts of events include those that were left out."""

    chat: int
    requests: int
    points: int
    pauses: int
    rebuilds: int
    compactions: int


class _Mark(Shape):
    chat: int
    request: int


class _Pause(_Mark):
    seconds: int


class _Rebuild(_Mark):
    cause: int
    tokens: int
    extra_usd: float


class _Compaction(_Mark):
    before: int


class _Points(Shape):
    """Those of one timeline after another. The steps begin anew with each."""

    request_steps: list[int]
    time_steps: list[int]
    context_steps: list[int]
    usd: list[float]


class Timelines(Shape):
    heads: Columns
    points: _Points
    pauses: Columns
    rebuilds: Columns
    compactions: Columns


def of(timelines: list[Timeline], where: Positions) -> Timelines:
    heads = []
    pauses = []
    rebuilds = []
    compactions = []
    for timeline in timelines:
        chat = where.chats[timeline.conversation]
        heads.append(_head(chat, timeline))
        for pause in timeline.pauses:
            pauses.append(_Pause(chat, pause.request, int(pause.seconds)))
        for rebuild in timeline.rebuilds:
            rebuilds.append(_rebuild(chat, rebuild, where))
        for compaction in timeline.compactions:
            compactions.append(_Compaction(chat, compaction.request, compaction.context_before))
    return Timelines(
        heads=columns(_Head, heads),
        points=_points(timelines),
        pauses=columns(_Pause, pauses),
        rebuilds=columns(_Rebuild, rebuilds),
        compactions=columns(_Compaction, compactions),
    )


def _head(chat: int, timeline: Timeline) -> _Head:
    return _Head(
        chat=chat,
        requests=timeline.requests,
        points=len(timeline.points),
        pauses=timeline.counts.pauses,
        rebuilds=timeline.counts.rebuilds,
        compactions=timeline.counts.compactions,
    )


def _rebuild(chat: int, mark: Rebuild, where: Positions) -> _Rebuild:
    cause = where.causes[audit_words.cause(mark)]
    return _Rebuild(chat, mark.request, cause, mark.tokens, _as_shown(mark.extra_usd))


def _points(timelines: list[Timeline]) -> _Points:
    packed = _Points(request_steps=[], time_steps=[], context_steps=[], usd=[])
    for timeline in timelines:
        points = timeline.points
        packed.request_steps += steps([point.request for point in points])
        packed.time_steps += steps([int(point.time) for point in points])
        packed.context_steps += steps([point.context for point in points])
        packed.usd += [_as_shown(point.usd) for point in points]
    return packed


def _as_shown(usd: float) -> float:
    """These amounts are never added up, so digits that nobody sees can go."""
    return round(usd, 2) if usd >= 0.01 else usd
