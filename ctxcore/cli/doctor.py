"""`doctor`: why the line is blank or the warnings are missing."""

from __future__ import annotations

import argparse

from ctxcore.cli import options
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.render.plain import print_json, print_table
from ctxcore.setup.checks import client, installation, mod, registration, state
from ctxcore.setup.checks.finding import Finding, Status
from ctxcore.setup.checks.survey import Survey

_CHECKS = {
    "settings": registration.settings_files,
    "status line": registration.status_line,
    "hooks": registration.hooks,
    "copy": installation.copy,
    "trial run": installation.trial_runs,
    "command": installation.command,
    "mod": mod.loaded,
    "variables": state.variables,
    "state": state.folder,
    "history": state.history,
    "prices": state.prices,
    "errors": state.logged_errors,
    "client": client.version,
}


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_json(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    survey = Survey(
        Config(invocation.client_env()),
        Config(invocation.history_env()),
        invocation.trusted_env(),
        invocation.directory,
        invocation.now,
    )
    findings = [(name, finding) for name, check in _CHECKS.items() for finding in check(survey)]
    failures = [finding for _, finding in findings if finding.status is Status.FAIL]
    if args.json:
        print_json({"ok": not failures, "checks": [_as_json(*each) for each in findings]})
    else:
        print_table([row for name, finding in findings for row in _rows(name, finding)])
        print(f"\n{len(failures)} to fix." if failures else "\nAll is in order.")
    return 1 if failures else 0


def _as_json(name: str, finding: Finding) -> dict[str, str | None]:
    return {"check": name, **finding._asdict(), "status": finding.status.value}


def _rows(name: str, finding: Finding) -> list[tuple[str, str, str]]:
    status = "FAIL" if finding.status is Status.FAIL else finding.status.value
    rows = [(status, name, finding.message)]
    if finding.fix:
        rows.append(("", "", "fix: " + finding.fix))
    return rows
