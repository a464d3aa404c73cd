"""The spend and the rebuilds, cut finely enough for the page to narrow them and add them up."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ctxcore.audit import summary
from ctxcore.audit.figures import RebuildSlice, Slices, SpendSlice, dollars
from ctxcore.audit.names import Conversation, Diagnosis, Model, Own, Project
from ctxcore.audit.scope import Scope
from ctxcore.audit.spend import Group
from ctxcore.audit.summary import Day
from ctxcore.audit.tally import BANDS


class _Place(NamedTuple):
    """The three things that a reader of the page can choose."""

    conversation: Conversation
    project: Project
    day: Own


def build(scope: Scope) -> Slices:
    places: dict[_Place, list[Day]] = defaultdict(list)
    for part in scope.parts:
        conversation = Conversation(part.entry.conversation)
        for day in part.days:
            places[_Place(conversation, scope.project_names[day.project], Own(day.day))].append(day)
    return Slices(
        spend=[row for place, days in places.items() for row in _spend(place, days)],
        rebuilds=[row for place, days in places.items() for row in _rebuilds(place, days)],
    )


def _spend(place: _Place, days: list[Day]) -> list[SpendSlice]:
    groups: dict[tuple[str, int], Group] = defaultdict(Group)
    for day in days:
        for cell in day.cells:
            groups[cell.model, cell.band].cells.append(cell)
    return [
        group.row(SpendSlice, **place._asdict(), model=Model.of(model), band=Own(BANDS[band]))
        for (model, band), group in groups.items()
    ]


def _rebuilds(place: _Place, days: list[Day]) -> list[RebuildSlice]:
    by_cause: dict[tuple[str, str | None], list[summary.Rebuild]] = defaultdict(list)
    for day in days:
        for rebuild in day.rebuilds:
            by_cause[rebuild.cause, rebuild.detail].append(rebuild)
    return [
        RebuildSlice(
            cause=Own(cause),
            diagnosis=Diagnosis(diagnosis) if diagnosis else None,
            count=len(alike),
            tokens=sum(rebuild.tokens for rebuild in alike),
            extra_usd=dollars(sum(rebuild.extra_usd for rebuild in alike)),
            conversation=place.conversation,
            project=place.project,
            day=place.day,
        )
        for (cause, diagnosis), alike in by_cause.items()
    ]
