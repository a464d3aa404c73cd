"""The same spend, divided in each of the ways that the report offers."""

from __future__ import annotations

from collections import defaultdict
from datetime import date, timedelta

from ctxcore.audit import figures
from ctxcore.audit.conversations import LIFETIMES
from ctxcore.audit.names import Model, Own, Project, Purpose
from ctxcore.audit.scope import Scope
from ctxcore.audit.spend import Group, by_cost
from ctxcore.audit.tally import BANDS


class Breakdown:
    def __init__(self, scope: Scope, conversations: list[figures.ConversationSpend]) -> None:
        self._days: dict[str, Group] = defaultdict(Group)
        self._projects: dict[Project, Group] = defaultdict(Group)
        self._models: dict[str, Group] = defaultdict(Group)
        self._purposes: dict[str, Group] = defaultdict(Group)
        self._bands = [Group() for _ in BANDS]
        self._lifetimes = {name: Group() for name in LIFETIMES}
        lifetime_of: dict[str, Own] = {row.conversation: row.lifetime for row in conversations}
        for part in scope.parts:
            lifetime = self._lifetimes[lifetime_of[part.entry.conversation]]
            for day in part.days:
                lifetime.cells += day.cells
                self._days[day.day].cells += day.cells
                self._projects[scope.project_names[day.project]].cells += day.cells
                for cell in day.cells:
                    self._models[cell.model].cells.append(cell)
                    self._bands[cell.band].cells.append(cell)
                    if cell.purpose:
                        self._purposes[cell.purpose].cells.append(cell)

    def by_band(self) -> list[figures.BandSpend]:
        bands = zip(BANDS, self._bands)
        return [group.row(figures.BandSpend, band=Own(name)) for name, group in bands]

    def by_lifetime(self) -> list[figures.LifetimeSpend]:
        lifetimes = self._lifetimes.items()
        return [group.row(figures.LifetimeSpend, lifetime=name) for name, group in lifetimes]

    def by_day(self) -> list[figures.DaySpend]:
        return [self._days[day].row(figures.DaySpend, day=Own(day)) for day in sorted(self._days)]

    def by_week(self) -> list[figures.WeekSpend]:
        weeks: dict[Own, Group] = defaultdict(Group)
        for day in sorted(self._days):
            weeks[_monday(day)].cells += self._days[day].cells
        return [group.row(figures.WeekSpend, week=monday) for monday, group in weeks.items()]

    def by_project(self) -> list[figures.ProjectSpend]:
        return by_cost(
            group.row(figures.ProjectSpend, project=name) for name, group in self._projects.items()
        )

    def by_model(self) -> list[figures.ModelSpend]:
        return by_cost(
            group.row(figures.ModelSpend, model=Model.of(name))
            for name, group in self._models.items()
        )

    def side_requests(self) -> list[figures.PurposeSpend]:
        return by_cost(
            group.row(figures.PurposeSpend, purpose=Purpose(name))
            for name, group in self._purposes.items()
        )


def by_kind(total: figures.Spend) -> list[figures.KindSpend]:
    kinds = [
        figures.KindSpend(Own("cache read"), total.cache_read_tokens, total.cache_read_usd),
        figures.KindSpend(Own("cache write"), total.cache_write_tokens, total.cache_write_usd),
        figures.KindSpend(Own("plain input"), total.input_tokens, total.input_usd),
        figures.KindSpend(Own("output"), total.output_tokens, total.output_usd),
    ]
    if total.web_search_usd:
        kinds.append(figures.KindSpend(Own("web search"), 0, total.web_search_usd))
    return kinds


def _monday(day: str) -> Own:
    parsed = date.fromisoformat(day)
    return Own(parsed - timedelta(days=parsed.weekday()))
