"""The audit's sentences, the same in the terminal and on the page."""

from __future__ import annotations

from collections.abc import Sequence

from ctxcore.audit.figures import Coverage, RebuildCause, Totals
from ctxcore.audit.limit_figures import RebuildInWindow
from ctxcore.audit.names import Project
from ctxcore.audit.period_figures import Period
from ctxcore.audit.timeline_figures import Rebuild
from ctxcore.display.formats import percent, usd
from ctxcore.display.words import Words

BASIS = "At list prices, and a lower bound: some requests leave no record."
TOP = 8  # the rows of a table that is cut short
_MOST_NAMED = 3
_ENGLISH = Words("en")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Sequence[str], conjunction: str) -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def share(part: float, whole: float) -> str:
    """Empty for nothing, and never 0% for something."""
    if not part:
        return ""
    return "<1%" if part < whole / 100 else percent(part / whole)


def basis(totals: Totals) -> str:
    if not totals.unaccounted_usd:
        return BASIS
    return (
        f"The whole bill is {usd(totals.whole_bill_usd)} at list prices: Claude Code's own totals"
        f" hold {usd(totals.unaccounted_usd)} more, unaccounted for by any recorded request."
    )


def period(covered: Period) -> str:
    """What follows an amount: the filter, if there is one, and the dates."""
    dates = _dates(covered)
    if not covered.projects:
        return dates
    if not covered.since and covered.first_day:
        dates = _dates(Period(covered.first_day, covered.until or covered.last_day))
    return f"in {projects(covered.projects)} {dates}"


def nothing(opening: str, covered: Period) -> str:
    sentence = f"{opening} {period(covered)}."
    if covered.since or covered.until:
        return sentence + " `--all` shows all history."
    return sentence


def cause(rebuild: RebuildCause | RebuildInWindow | Rebuild) -> str:
    return cause_label(rebuild.cause, rebuild.diagnosis)


def cause_label(name: str, diagnosis: str | None = None) -> str:
    """In the status line's words."""
    return _ENGLISH.cause(name, diagnosis)


def notes(report: Coverage) -> list[str]:
    """What the report has to admit."""
    lines = [
        f"{counted(count, 'request')} of {model} not in the dollars: that model has no known price."
        for model, count in report.unpriced_models.items()
    ]
    if report.unreadable_lines:
        lines.append(_unreadable(report))
    lines += [f"Skipped: {problem}" for problem in report.skipped]
    if len(report.sources) > 1:
        folders = _first_few(report.sources, "other")
        lines.append(f"Counted from {len(report.sources):,} folders: {folders}.")
    if not report.history_kept:
        lines.append(
            "The state folder cannot be written, so this run added nothing to your history."
        )
    return lines


def _unreadable(report: Coverage) -> str:
    first, *others = report.unreadable_in
    places = f"{first} and {counted(len(others), 'other file')}" if others else first
    return f"{counted(report.unreadable_lines, 'line')} could not be read, in {places}."


def _dates(covered: Period) -> str:
    if covered.since and covered.since == covered.until:
        return f"on {covered.since}"
    if covered.since and covered.until:
        return f"from {covered.since} to {covered.until}"
    if covered.since:
        return f"since {covered.since}"
    return f"until {covered.until}" if covered.until else "in all history"


def projects(names: list[Project]) -> str:
    return _first_few(names, "other project")


def _first_few(names: Sequence[str], noun_for_the_rest: str) -> str:
    if len(names) <= _MOST_NAMED:
        return listed(names, "and")
    named = names[: _MOST_NAMED - 1]
    return listed([*named, counted(len(names) - len(named), noun_for_the_rest)], "and")
