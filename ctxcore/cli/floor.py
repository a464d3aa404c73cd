"""`floor`: what a clean chat weighs, and why."""

from __future__ import annotations

import argparse

from ctxcore.audit import floors, project_filter, report
from ctxcore.audit.floor_figures import FloorReport
from ctxcore.audit.names import Name
from ctxcore.audit.replay.scenarios import FLOOR_CUT
from ctxcore.audit.scope import Scope
from ctxcore.cli import options, period
from ctxcore.cli.invocation import Invocation
from ctxcore.render import audit_words, floor_tables, report_json


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_period(command, days=90)
    options.add_json(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    config = invocation.history_config()
    selection = period.selection_of(args, invocation.now)
    with period.opened(args, invocation, config) as history:
        scope = Scope(history, selection, config.home)
        figures = _report(scope, invocation.now)
    if args.json:
        print(report_json.text_of(figures))
        return 0
    names = scope.project_names
    here = project_filter.matching(".", names, invocation.directory, config.home)
    floor_tables.show(figures, config, {names[project] for project in here})
    return 0


def _report(scope: Scope, now: float) -> FloorReport:
    audit = report.build(scope, now)
    return FloorReport(
        period=audit.period,
        smaller_floor_tokens=FLOOR_CUT,
        smaller_floor_saving_usd=audit.what_if.smaller_floor_saving_usd,
        main_usd=audit.what_if.main_usd,
        projects=floors.build(scope).projects,
        notes=[Name(note) for note in audit_words.notes(audit)],
    )
