"""Every name that the page's scripts show.

Names stay readable in the file, so that a user can search it before sharing it. The numbers are
compressed, and refer to the names by position.
"""

from __future__ import annotations

from ctxcore.audit.figures import Report
from ctxcore.audit.floor_figures import ProjectHistory, Step
from ctxcore.display.formats import cut, printable
from ctxcore.render import audit_words, floor_words
from ctxcore.render.page.packing import Shape, positions

_TITLE_CELLS = 90  # about what a row of the list has room for


class _FloorPoint(Shape):
    time: float
    tokens: int


class _FloorStep(Shape):
    time: float
    up: bool
    lines: list[str]


class _Floor(Shape):
    project: str
    samples: list[_FloorPoint]
    levels: list[_FloorPoint]
    steps: list[_FloorStep]


class _FloorSize(Shape):
    project: str
    size: str


class Words(Shape):
    within: str  # the projects that the command was limited to, if it was
    chats: list[str]
    titles: list[str]
    projects: list[str]
    models: list[str]
    bands: list[str]
    lifetimes: list[str]
    causes: list[str]
    floors: list[_Floor]
    floor_sizes: list[_FloorSize]  # also of the projects that have no chart


class Positions:
    """Where each name of a report is in its `Words`."""

    def __init__(self, report: Report) -> None:
        self.chats = positions(row.conversation for row in report.by_conversation)
        self.projects = positions(row.project for row in report.by_project)
        self.models = positions(row.model for row in report.by_model)
        self.bands = positions(row.band for row in report.by_band)
        self.lifetimes = positions(row.lifetime for row in report.by_lifetime)
        self.causes = positions(audit_words.cause(row) for row in report.rebuilds.by_cause)


def of(report: Report, where: Positions, home: str) -> Words:
    floors = report.floor_history.projects if report.floor_history else []
    chosen = report.period.projects
    return Words(
        within=printable(audit_words.projects(chosen)) if chosen else "",
        chats=_shown(where.chats),
        titles=[cut(printable(row.title or ""), _TITLE_CELLS) for row in report.by_conversation],
        projects=_shown(where.projects),
        models=_shown(where.models),
        bands=_shown(where.bands),
        lifetimes=_shown(where.lifetimes),
        causes=_shown(where.causes),
        floors=[_floor(row, home) for row in floors],
        floor_sizes=[
            _FloorSize(printable(row.project), floor_words.size(row.median))
            for row in report.floors
        ],
    )


def _shown(names: dict[str, int]) -> list[str]:
    return [printable(name) for name in names]


def _floor(row: ProjectHistory, home: str) -> _Floor:
    return _Floor(
        project=printable(row.project),
        samples=[_FloorPoint(round(sample.time), sample.tokens) for sample in row.samples],
        levels=[_FloorPoint(round(level.start), level.tokens) for level in row.levels],
        steps=[_step(step, home) for step in row.steps],
    )


def _step(step: Step, home: str) -> _FloorStep:
    lines = [f"Step of {floor_words.move(step.tokens)}", *floor_words.causes(step, home)]
    return _FloorStep(
        time=round(step.time),
        up=step.tokens > 0,
        lines=[printable(line) for line in lines],
    )
