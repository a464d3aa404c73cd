"""`doctor`: why the line is blank or the warnings are missing."""

from __future__ import annotations

import argparse

from ctxcore.cli.output import print_json, print_table
from ctxcore.cli.session import Session
from ctxcore.config import Config
from ctxcore.setup.checks import CHECKS, FAIL
from ctxcore.setup.survey import Setup


def run(args: argparse.Namespace, session: Session) -> int:
    setup = Setup(
        Config(session.client_env()), session.trusted_env(), session.directory, session.now
    )
    found = [(name, finding) for name, check in CHECKS.items() for finding in check(setup)]
    failures = sum(finding.status == FAIL for _, finding in found)
    if args.json:
        checks = [{"check": name, **finding._asdict()} for name, finding in found]
        print_json({"ok": not failures, "checks": checks})
        return int(failures > 0)
    rows = []
    for name, (status, message, fix) in found:
        rows.append((status.upper() if status == FAIL else status, name, message))
        if fix:
            rows.append(("", "", "fix: " + fix))
    print_table(rows)
    print(f"\n{failures} to fix." if failures else "\nAll is in order.")
    return int(failures > 0)
