"""`floor` in the terminal."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from ctxcore.audit.floor_figures import FloorReport, Level, ProjectHistory, Split, Step
from ctxcore.audit.names import Project
from ctxcore.config import Config
from ctxcore.display.formats import tokens, usd
from ctxcore.live import floor
from ctxcore.render import audit_words, floor_words
from ctxcore.render.audit_words import share
from ctxcore.render.floor_words import LABELS, size
from ctxcore.render.screen import Screen

_PROJECTS_EXPLAINED = 3
_STEPS_SHOWN = 8
_ITEMS_SHOWN = 4
_BARS = "▁▂▃▄▅▆▇█"
_ASCII_BARS = "_.-=+*#@"
_TREND_CELLS = 16


def show(report: FloorReport, config: Config, here: set[Project]) -> None:
    """`here` has the project of the current directory, which is always explained."""
    screen = Screen()
    _headline(screen, report)
    _overview(screen, report.projects, _ASCII_BARS if config.ascii else _BARS)
    here_first = sorted(report.projects, key=lambda row: row.project not in here)
    for row in here_first[:_PROJECTS_EXPLAINED]:
        _current(screen, row, config.home)
        _steps(screen, row, config.home)
    notes: list[str] = list(report.notes)
    if len(report.projects) > _PROJECTS_EXPLAINED:
        notes.insert(0, "`--project NAME` explains any other project.")
    screen.notes(notes)


def _headline(screen: Screen, report: FloorReport) -> None:
    period = audit_words.period(report.period)
    if report.smaller_floor_saving_usd:
        screen.say(
            f"A {tokens(report.smaller_floor_tokens)} smaller floor would have saved ",
            (usd(report.smaller_floor_saving_usd), "bold"),
            f" of {usd(report.main_usd)} {period}, at list prices.",
        )
    if report.projects:
        screen.say((floor_words.BASIS, "dim"))
    else:
        screen.say(audit_words.nothing("No chat started clean", report.period))


def _overview(screen: Screen, rows: list[ProjectHistory], bars: str) -> None:
    top = max((level.tokens for row in rows for level in row.levels), default=1)
    header = ("project", "over time", "floor", "steps", "chats", "10k less saves")
    cells = [
        (
            row.project,
            _trend(row.levels, top, bars),
            size(row.floor),
            f"{len(row.steps):,}" if row.steps else "",
            f"{row.chats:,}",
            usd(row.smaller_floor_saving_usd) if row.smaller_floor_saving_usd else "",
        )
        for row in rows
    ]
    screen.table("By project", header, cells, names=2)


def _trend(levels: list[Level], top: int, bars: str) -> str:
    """The level from the project's first chat to its last, drawn up from zero."""
    starts = [level.start for level in levels]
    span = levels[-1].end - starts[0]
    times = [starts[0] + span * cell / (_TREND_CELLS - 1) for cell in range(_TREND_CELLS - 1)]
    shown = [levels[bisect_right(starts, when) - 1] for when in times] + levels[-1:]
    return "".join(bars[round(level.tokens / top * (len(bars) - 1))] for level in shown)


def _current(screen: Screen, row: ProjectHistory, home: str) -> None:
    title = f"{row.project}: the first request of a chat on {row.current.day}"
    screen.table(title, ("part", "tokens", "share"), _parts(row.current, home))
    for caveat in floor_words.caveats(row.current):
        screen.say((caveat, "dim"))


def _parts(current: Split, home: str) -> Iterator[tuple[str, str, str]]:
    total = current.measured_tokens
    for part in current.parts:
        yield LABELS[part.kind].all, size(part.tokens, estimated=True), share(part.tokens, total)
        for item in part.items[:_ITEMS_SHOWN]:
            yield "  " + floor_words.item_name(item, home), size(item.tokens, estimated=True), ""
        if rest := part.items[_ITEMS_SHOWN:]:
            yield f"  {len(rest)} more", size(sum(item.tokens for item in rest), estimated=True), ""
    left = current.unattributed_tokens
    yield "unattributed", size(left, estimated=left != total), share(left, total)
    yield "measured total", size(total), share(total, total)


def _steps(screen: Screen, row: ProjectHistory, home: str) -> None:
    if not row.steps:
        return
    title = f"{row.project}: steps"
    if len(row.steps) > _STEPS_SHOWN:
        title += f", the latest and the {_STEPS_SHOWN - 1} largest of {len(row.steps):,}"
    screen.heading(title)
    for step in _worth_showing(row.steps):
        style = "bold yellow" if step.tokens > 0 else "bold"
        sizes = f"{size(step.before.measured_tokens)} → {size(step.after.measured_tokens)}"
        screen.say(f"{step.day}  ", (floor_words.move(step.tokens), style), f"  {sizes}")
        for cause in floor_words.causes(step, home):
            screen.say(cause, indent=2)
    if abs(row.levels[-1].tokens - row.floor) >= floor.margin(row.floor) and _is_recent(row):
        sentence = f"The floor counts as {size(row.floor)} until {floor.PERSISTS} chats show this."
        screen.say((sentence, "dim"))


def _worth_showing(steps: list[Step]) -> list[Step]:
    *earlier, latest = steps
    largest = sorted(earlier, key=lambda step: -abs(step.tokens))[: _STEPS_SHOWN - 1]
    return [*sorted(largest, key=lambda step: step.time), latest]


def _is_recent(row: ProjectHistory) -> bool:
    """Whether the last step is known only from what the transcripts hold."""
    since_step = [sample for sample in row.samples if sample.time >= row.steps[-1].time]
    return len(since_step) < floor.PERSISTS
