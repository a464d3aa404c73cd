"""`floor`: what a clean chat weighs, and why."""

from __future__ import annotations

import argparse
from bisect import bisect_right
from collections.abc import Iterator

from ctxcore.audit import floors, notes, report
from ctxcore.audit.floor_parts import LABELS
from ctxcore.audit.floors import size
from ctxcore.audit.what_if import FLOOR_CUT
from ctxcore.claude import projects
from ctxcore.cli import options
from ctxcore.cli import period as shared
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display.formats import percent, tokens, usd
from ctxcore.jsonio import Object
from ctxcore.render.plain import print_json
from ctxcore.render.screen import Screen

_DETAILED, _STEPS, _ITEMS = 3, 8, 4
_BARS, _ASCII_BARS, _TREND_CELLS = "▁▂▃▄▅▆▇█", "_.-=+*#@", 16


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_period(command, days=90)
    options.add_json(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    config, selection = invocation.config(), shared.selection_of(args, invocation.now)
    with shared.opened(args, invocation, config) as history:
        entries = history.selected(selection)
        audit = report.build(history, selection, entries)
        figures = {
            "period": audit["period"],
            "smaller_floor_tokens": FLOOR_CUT,
            "smaller_floor_saving_usd": audit["what_if"]["smaller_floor_saving_usd"],
            "main_usd": audit["what_if"]["main_usd"],
            "projects": floors.build(history, selection, entries, None)["projects"],
            "notes": notes.notes(audit),
        }
    if args.json:
        print_json(figures)
    else:
        _show(figures, config, invocation.directory)
    return 0


def _show(figures: Object, config: Config, directory: str) -> None:
    screen, found = Screen(), figures["projects"]
    _headline(screen, figures)
    header = ("project", "over time", "floor", "steps", "chats", "10k less saves")
    top = max((level["tokens"] for row in found for level in row["levels"]), default=1)
    screen.table("By project", header, (_overview(row, top, config) for row in found), names=2)
    here_first = sorted(found, key=lambda row: not projects.is_folder_of(row["project"], directory))
    for row in here_first[:_DETAILED]:
        name = projects.short_name(row["project"], config.home)
        _current(screen, name, row["current"], config.home)
        _steps(screen, name, row["steps"], config.home)
    closing = ["`--project NAME` explains any other project."] * (len(found) > _DETAILED)
    screen.notes(closing + figures["notes"])


def _headline(screen: Screen, figures: Object) -> None:
    period, saving = notes.period(figures), figures["smaller_floor_saving_usd"]
    if saving:
        screen.say(
            f"A {tokens(FLOOR_CUT)} smaller floor would have saved ",
            (usd(saving), "bold"),
            f" of {usd(figures['main_usd'])} {period}, at list prices.",
        )
    if figures["projects"]:
        screen.say((floors.BASIS, "dim"))
    else:
        screen.say(f"No chat started clean {period}. `--all` shows all history.")


def _overview(row: Object, top: int, config: Config) -> tuple[str, ...]:
    saving = row["smaller_floor_saving_usd"]
    return (
        projects.short_name(row["project"], config.home),
        _trend(row["levels"], top, _ASCII_BARS if config.ascii else _BARS),
        size(row["floor"]),
        f"{len(row['steps']):,}",
        f"{row['chats']:,}",
        usd(saving) if saving else "no price",
    )


def _trend(levels: list[Object], top: int, bars: str) -> str:
    """The level from the project's first chat to its last, drawn up from zero."""
    starts = [level["from"] for level in levels]
    span = levels[-1]["to"] - starts[0]
    times = [starts[0] + span * cell / (_TREND_CELLS - 1) for cell in range(_TREND_CELLS - 1)]
    shown = [levels[bisect_right(starts, when) - 1] for when in times] + levels[-1:]
    return "".join(bars[round(level["tokens"] / top * (len(bars) - 1))] for level in shown)


def _current(screen: Screen, name: str, current: Object, home: str) -> None:
    title = f"{name}: the first request of a chat on {current['day']}"
    screen.table(title, ("part", "tokens", "share"), _parts(current, home))
    for caveat in floors.caveats(current):
        screen.say((caveat, "dim"))


def _parts(current: Object, home: str) -> Iterator[tuple[str, str, str]]:
    total = current["measured_tokens"]
    for part in current["parts"]:
        yield LABELS[part["kind"]][1], size(part["tokens"], True), percent(part["tokens"] / total)
        for item in part["items"][:_ITEMS]:
            yield "  " + floors.item_name(item, home), size(item["tokens"], True), ""
        if rest := part["items"][_ITEMS:]:
            yield f"  {len(rest)} more", size(sum(item["tokens"] for item in rest), True), ""
    left = current["unattributed_tokens"]
    yield "unattributed", size(left, left != total), percent(left / total)
    yield "measured total", size(total), percent(1)


def _steps(screen: Screen, name: str, steps: list[Object], home: str) -> None:
    if not steps:
        return
    more = f", the last {_STEPS} of {len(steps):,}" * (len(steps) > _STEPS)
    screen.heading(f"{name}: steps{more}")
    for step in steps[-_STEPS:]:
        before, after = (size(step[side]["measured_tokens"]) for side in ("before", "after"))
        move = size(step["tokens"], signed=True), "bold yellow" if step["tokens"] > 0 else "bold"
        screen.say(f"{step['day']}  ", move, f"  {before} → {after}")
        for cause in floors.causes(step, home):
            screen.say("  " + cause)
