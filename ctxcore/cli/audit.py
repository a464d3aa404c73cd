"""`audit`: where the spend went.

Imports are half the time of a repeat run, so what only one option needs is imported there.
"""

from __future__ import annotations

import argparse
import os
import sys

from ctxcore.audit import conversations, coverage, floors, report
from ctxcore.audit.anonymous import Anonymiser
from ctxcore.audit.figures import ConversationSpend, Coverage, Report
from ctxcore.audit.scope import Scope
from ctxcore.audit.selection import Selection
from ctxcore.cli import options, period
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display.formats import printable
from ctxcore.errors import UserError
from ctxcore.render import audit_words
from ctxcore.setup import tuned

_TITLED_IN_JSON = 30


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_period(command, days=14, windows=True)
    command.add_argument(
        "--by",
        choices=["day", "week", "project", "model", "conversation"],
        help="show only this table",
    )
    command.add_argument(
        "--backtest", action="store_true", help="test the forecast on your history"
    )
    command.add_argument("--html", metavar="FILE", help="write a self-contained page")
    command.add_argument("--anonymous", action="store_true", help="replace names, for sharing")
    form = command.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="every figure, as JSON")
    form.add_argument("--csv", action="store_true", help="a row per request")


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    now = invocation.now
    config = invocation.history_config()
    _check(args, config)
    selection = period.selection_of(args, now)
    anonymiser = Anonymiser() if args.anonymous else None
    with period.opened(args, invocation, config, may_be_empty=bool(args.html)) as history:
        limit = None
        if args.window:
            from ctxcore.audit import limit_use

            limit = limit_use.Current(history, args.window, now)
        scope = Scope(history, Selection(limit.start) if limit else selection, config.home)
        if args.csv:
            _export(scope, now, anonymiser)
            return 0
        figures = _report(args, scope, config, now)
        if limit:
            figures.current_limit = limit.figures(scope)
        if not anonymiser:
            conversations.add_titles(_worth_a_title(args, figures), scope)
    _present(args, anonymiser.report(figures) if anonymiser else figures, config, now)
    return 0


def _check(args: argparse.Namespace, config: Config) -> None:
    if args.csv and (args.html or args.backtest or args.by):
        raise UserError(
            "--csv gives a row per request; it does not go with --html, --backtest or --by"
        )
    if args.window and (args.until or args.project):
        raise UserError(
            "--window is about all projects, up to now; it does not go with --until or --project"
        )
    if args.window and not _covers_own_folder(args, config):
        raise UserError(
            "--window has only your own limits, so it needs your own config folder;"
            " for another account, set CLAUDE_CONFIG_DIR instead of --config-dir"
        )


def _covers_own_folder(args: argparse.Namespace, config: Config) -> bool:
    """The user's limits and tuning say nothing about a colleague's transcripts."""
    chosen = {os.path.realpath(os.path.expanduser(folder)) for folder in args.config_dir or []}
    return not chosen or not chosen.isdisjoint(map(os.path.realpath, config.config_dirs))


def _worth_a_title(args: argparse.Namespace, figures: Report) -> list[ConversationSpend]:
    """Each title costs a look into a transcript."""
    chats = figures.by_conversation
    if args.html or args.window or args.by == "conversation":
        return chats
    most = _TITLED_IN_JSON if args.json else audit_words.TOP
    returned_to = {row.conversation for row in figures.returns[:most]}
    return chats[:most] + [row for row in chats[most:] if row.conversation in returned_to]


def _export(scope: Scope, now: float, anonymiser: Anonymiser | None) -> None:
    from ctxcore.render import export

    if anonymiser:
        # The report goes first, so that a name has the same number in both.
        _print_notes(anonymiser.report(report.build(scope, now)))
    else:
        _print_notes(coverage.of(scope))
    export.write(sys.stdout, scope, anonymiser)


def _report(args: argparse.Namespace, scope: Scope, config: Config, now: float) -> Report:
    is_own = _covers_own_folder(args, config)
    figures = report.build(scope, now, tuned.applied_at(config) if is_own else None)
    if args.backtest:
        from ctxcore.audit import backtest

        figures.backtest = backtest.run(scope, config)
    if args.html:
        from ctxcore.audit import limit_use, slices, timelines

        figures.slices = slices.build(scope)
        figures.timelines = timelines.build(scope, figures)
        figures.floor_history = floors.build(scope, floors.CHARTED)
        figures.limits = limit_use.over_time(scope) if is_own else []
    return figures


def _present(args: argparse.Namespace, figures: Report, config: Config, now: float) -> None:
    if args.html:
        from ctxcore.render.page import render

        render.write(args.html, figures, config)
        print(printable(f"Wrote {args.html}"), file=sys.stderr if args.json else sys.stdout)
    if args.json:
        from ctxcore.render import report_json

        print(report_json.text_of(figures))
    elif args.html and not (args.backtest or args.by or args.window):
        _print_notes(figures)
    else:
        from ctxcore.render import audit_tables

        audit_tables.show(figures, args.by, now)


def _print_notes(covered: Coverage) -> None:
    for note in audit_words.notes(covered):
        print(printable(f"ctxcore: {note}"), file=sys.stderr)
