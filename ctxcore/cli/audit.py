"""`audit`: where the spend went."""

from __future__ import annotations

import argparse
import sys

import msgspec

from ctxcore.audit import report
from ctxcore.audit.anonymous import Anonymiser
from ctxcore.audit.figures import Backtest, Report
from ctxcore.audit.history import History, Selection
from ctxcore.cli import options
from ctxcore.cli import period as shared
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display.formats import printable
from ctxcore.errors import UserError
from ctxcore.index.store import Entry
from ctxcore.render import audit_words, report_json


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_period(command, days=14)
    command.add_argument("--by", choices=["day", "project", "model", "conversation"])
    command.add_argument(
        "--backtest", action="store_true", help="test the forecast on your history"
    )
    command.add_argument("--html", metavar="FILE", help="write a self-contained page")
    command.add_argument("--anonymous", action="store_true", help="replace names, for sharing")
    form = command.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="every figure, as JSON")
    form.add_argument("--csv", action="store_true", help="a row per request")


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    if args.csv and (args.html or args.backtest):
        raise UserError("--csv gives a row per request; it does not go with --html or --backtest")
    config, selection = invocation.config(), shared.selection_of(args, invocation.now)
    anonymiser = Anonymiser() if args.anonymous else None
    with shared.opened(args, invocation, config) as history:
        entries = history.selected(selection)
        figures = _figures(args, history, selection, entries, config)
        if anonymiser:
            figures = anonymiser.report(figures)
        if args.csv:
            from ctxcore.render import export

            export.write(sys.stdout, history, selection, entries, anonymiser)
    _present(args, figures, config)
    return 0


def _figures(
    args: argparse.Namespace,
    history: History,
    selection: Selection,
    entries: list[Entry],
    config: Config,
) -> Report:
    figures = report.build(history, selection, entries)
    report.add_titles(figures, history, entries)
    if args.backtest:
        from ctxcore.audit import backtest

        scores = backtest.run(history, selection, entries, config)
        figures.backtest = msgspec.convert(scores, Backtest, dec_hook=lambda kind, text: kind(text))
    if args.html:
        from ctxcore.audit import floors, timelines

        figures.timelines = timelines.build(history, selection, entries, figures)
        figures.floor_history = floors.build(history, selection, entries, floors.CHARTED)
    return figures


def _present(args: argparse.Namespace, figures: Report, config: Config) -> None:
    if args.html:
        from ctxcore.render.page import render

        render.write(args.html, figures, config)
        print(printable(f"Wrote {args.html}"), file=sys.stderr if args.json else sys.stdout)
    if args.json:
        print(report_json.text_of(figures))
    elif args.csv or (args.html and not (args.backtest or args.by)):
        for note in audit_words.notes(figures):
            print(printable(f"ctxcore: {note}"), file=sys.stderr)
    else:
        from ctxcore.render import audit_tables

        audit_tables.show(figures, args.by, config.home)
