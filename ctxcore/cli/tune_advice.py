"""The part of `tune` that replays the history, and with `--apply` acts on the result."""

from __future__ import annotations

import argparse

import msgspec

from ctxcore.audit import coverage, overrides, savings, spend
from ctxcore.audit.overrides import Override
from ctxcore.audit.period_figures import Period
from ctxcore.audit.savings_figures import Savings
from ctxcore.audit.scope import Scope
from ctxcore.claude import shell
from ctxcore.cli import period
from ctxcore.cli.invocation import Invocation
from ctxcore.errors import UserError
from ctxcore.jsonio import Object
from ctxcore.render import audit_words, report_json
from ctxcore.setup import tuning
from ctxcore.setup.edited import Edited


class TuneReport(Savings, kw_only=True):
    period: Period
    overrides: list[Override]
    notes: list[str]
    settings_file: str
    changes: list[Object]


def give(args: argparse.Namespace, invocation: Invocation) -> None:
    if args.apply and args.project:
        raise UserError("--apply changes the settings of every project, so leave --project out")
    config = invocation.history_config()
    selection = period.selection_of(args, invocation.now)
    with period.opened(args, invocation, config, may_be_empty=True) as history:
        scope = Scope(history, selection, config.home)
        figures = savings.of(scope, spend.total(scope.parts))
        covered = coverage.of(scope)
        notes = audit_words.notes(covered)
        if not figures.enough_history and _has_earlier_requests(scope):
            notes.append("There are earlier requests; `ctxcore tune --all` replays them too.")
    obstacles = overrides.of(figures, scope)
    levers = overrides.applicable(figures, obstacles) if args.apply else []
    edited = tuning.apply(levers, config, invocation.now)
    report = TuneReport(
        **msgspec.structs.asdict(figures),
        **edited.as_json(),
        period=scope.period(),
        overrides=obstacles,
        notes=notes,
    )
    if args.json:
        print(report_json.text_of(report))
    else:
        _show(args, report, edited, has_unpriced=bool(covered.unpriced_models))


def _has_earlier_requests(scope: Scope) -> bool:
    return any(first < scope.selection.start for first, _ in scope.history.spans().values())


def _show(args: argparse.Namespace, report: TuneReport, edited: Edited, has_unpriced: bool) -> None:
    from ctxcore.render import tune_text  # its library is slow to import

    dates = _recent_days(args) or audit_words.period(report.period)
    view = tune_text.View(report, dates, report.overrides, has_unpriced)
    if args.apply:
        view.show_applied(edited.lines(), report.notes)
    else:
        view.show(report.notes, _apply_command(args))


def _recent_days(args: argparse.Namespace) -> str | None:
    if args.all or args.since or args.until or args.project or args.days == 1:
        return None
    return f"over {args.days or args.default_days} days"


def _apply_command(args: argparse.Namespace) -> str | None:
    """With the same history, so that it applies the same advice."""
    if args.project:
        return None
    words = ["ctxcore", "tune", "--apply"]
    if args.all:
        words.append("--all")
    for option, value in ("--days", args.days), ("--since", args.since), ("--until", args.until):
        if value:
            words += [option, str(value)]
    for folder in args.config_dir or []:
        words += ["--config-dir", folder]
    return shell.join(words)
