"""`floor`: what a clean chat weighs, and why."""

from __future__ import annotations

import argparse

from ctxcore.audit import floors, report
from ctxcore.audit.floor_figures import FloorReport
from ctxcore.audit.names import Name
from ctxcore.audit.what_if import FLOOR_CUT
from ctxcore.cli import options, period
from ctxcore.cli.invocation import Invocation
from ctxcore.render import audit_words, floor_tables, report_json


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_period(command, days=90)
    options.add_json(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    config = invocation.config()
    selection = period.selection_of(args, invocation.now)
    with period.opened(args, invocation, config) as history:
        entries = history.selected(selection)
        audit = report.build(history, selection, entries)
        figures = FloorReport(
            period=audit.period,
            smaller_floor_tokens=FLOOR_CUT,
            smaller_floor_saving_usd=audit.what_if.smaller_floor_saving_usd,
            main_usd=audit.what_if.main_usd,
            projects=floors.build(history, selection, entries, None).projects,
            notes=[Name(note) for note in audit_words.notes(audit)],
        )
    if args.json:
        print(report_json.text_of(figures))
    else:
        floor_tables.show(figures, config, invocation.directory)
    return 0
