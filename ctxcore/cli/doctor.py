"""`doctor`: why the line is blank or the warnings are missing."""

from __future__ import annotations

import argparse

from ctxcore.cli import options
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.render.plain import print_json, print_table
from ctxcore.setup.checks import CHECKS, FAIL
from ctxcore.setup.survey import Setup


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_json(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    setup = Setup(
        Config(invocation.client_env()),
        invocation.trusted_env(),
        invocation.directory,
        invocation.now,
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
