"""The part of the history that one report is about, and what it calls the things in it."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

from ctxcore.audit import local_time
from ctxcore.audit.history import History
from ctxcore.audit.names import Own, Project
from ctxcore.audit.period_figures import Period
from ctxcore.audit.selection import Selection
from ctxcore.audit.summary import Opening
from ctxcore.claude import projects
from ctxcore.index.entries import Entry


class CleanStart(NamedTuple):
    """A conversation whose first request is a sample of the floor."""

    opening: Opening
    entry: Entry


class Scope:
    def __init__(self, history: History, selection: Selection, home: str) -> None:
        self.history = history
        self.selection = selection
        self.home = home
        self.parts = history.parts(selection)
        self.project_names = _project_names(history.projects, home)

    @property
    def entries(self) -> list[Entry]:
        return [part.entry for part in self.parts]

    def project_of(self, entry: Entry, directory: str) -> Project:
        """For a request that the history counts in this transcript."""
        return self.project_names[self.history.project_of(entry, directory)]

    def between(self, start: float, end: float) -> Scope:
        """The same projects at another time."""
        return Scope(self.history, Selection(start, end, self.selection.project), self.home)

    def period(self) -> Period:
        period = Period(_since(self.selection.start), _until(self.selection.end))
        if self.selection.project:
            chosen = self.history.matching(self.selection)
            period.projects = sorted({self.project_names[project] for project in chosen})
            if days := [day.day for part in self.parts for day in part.days]:
                period.first_day = Own(min(days))
                period.last_day = Own(max(days))
        return period

    def clean_starts(self) -> dict[Project, list[CleanStart]]:
        """Those of each project, oldest first."""
        starts = [CleanStart(part.opening, part.entry) for part in self.parts if part.opening]
        by_project = defaultdict(list)
        for start in sorted(starts, key=lambda start: start.opening.time):
            by_project[self.project_names[start.opening.project]].append(start)
        return dict(by_project)


def _project_names(directories: set[str], home: str) -> dict[str, Project]:
    """Two spellings of one directory get one name, which makes them one project."""
    by_identity: dict[str, Project] = {}
    names = {}
    for directory in sorted(directories):
        name = Project(projects.shown_name(directory, home))
        names[directory] = by_identity.setdefault(projects.identity(directory), name)
    return names


def _since(start: float) -> Own | None:
    if math.isinf(start):
        return None
    if local_time.starts_a_day(start):
        return Own(local_time.day_of(start))
    return Own(local_time.clock(start))


def _until(end: float) -> Own | None:
    if math.isinf(end):
        return None
    if local_time.starts_a_day(end):
        return Own(local_time.day_of(end - 1))
    return Own(local_time.clock(end))
