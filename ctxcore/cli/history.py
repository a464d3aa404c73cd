"""`history`: add what is new to the history. The hooks start this by themselves."""

from __future__ import annotations

import argparse
import os

from ctxcore import log
from ctxcore.audit.history import History
from ctxcore.audit.selection import EVERYTHING
from ctxcore.cli import period
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display.formats import printable
from ctxcore.errors import UserError
from ctxcore.index import database


def add_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--quiet", action="store_true", help="print nothing, and log any error")


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    # The ledger holds no prices, so a mistake in some setting must not keep requests out of it.
    config = Config(invocation.history_env())
    try:
        with period.up_to_date(None, invocation, config) as history:
            if not history.lasting:
                raise UserError(f"{config.state_dir} cannot be written, so no history is kept")
            if not args.quiet:
                _describe(history, config)
    except (UserError, OSError) as error:
        if not args.quiet:
            raise
        log.write(config.state_dir, [f"history: {error}"], invocation.now)
        return 1
    return 0


def _describe(history: History, config: Config) -> None:
    days = [day for part in history.parts(EVERYTHING) for day in part.days]
    requests = sum(cell.tally.requests for day in days for cell in day.cells)
    print(printable(f"History:  {os.path.join(config.state_dir, database.NAME)}"))
    dates = f", {min(day.day for day in days)} to {max(day.day for day in days)}" if days else ""
    print(f"Requests: {requests:,}{dates}")
    for path, reason in history.skipped:
        print(printable(f"Skipped {path}: {reason}"))
