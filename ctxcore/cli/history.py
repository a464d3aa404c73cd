"""`history`: add what is new to the history. The hooks start this by themselves."""

from __future__ import annotations

import argparse
import os
import time

from ctxcore import log
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display.formats import printable
from ctxcore.errors import UserError
from ctxcore.index import database, ledger, roots, stamp
from ctxcore.index.store import Index

# The run that has the ledger may have passed our transcript already, so it is worth a short wait.
PATIENCE = 10.0


class _Busy(Exception):
    """Another run has the ledger."""


def add_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--quiet", action="store_true", help="print nothing, and log any error")


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    # The ledger holds no prices, so a mistake in some setting must not keep requests out of it.
    config = Config(invocation.history_env())
    if not args.quiet:
        _describe(invocation, config)
        return 0
    try:
        _add_news(config, invocation.now)
    except _Busy:
        pass  # without a new stamp, the next session starts a run again
    except (UserError, OSError) as error:
        log.write(config.state_dir, [f"history: {error}"], invocation.now)
        return 1
    return 0


def _add_news(config: Config, now: float) -> None:
    give_up = time.monotonic() + PATIENCE

    def on_wait() -> None:
        if time.monotonic() > give_up:
            raise _Busy

    with database.opened(Index, config.state_dir, on_wait) as index:
        _require(index.lasting, config)
        ledger.add_news(index, roots.folders_for(config, chosen=[]), now)
    stamp.record(config, now)


def _describe(invocation: Invocation, config: Config) -> None:
    from ctxcore.audit.selection import EVERYTHING
    from ctxcore.cli import period

    with period.up_to_date([], invocation, config) as history:
        _require(history.lasting, config)
        days = [day for part in history.parts(EVERYTHING) for day in part.days]
    requests = sum(cell.tally.requests for day in days for cell in day.cells)
    dates = f", {min(day.day for day in days)} to {max(day.day for day in days)}" if days else ""
    print(printable(f"History:  {os.path.join(config.state_dir, database.NAME)}"))
    print(f"Requests: {requests:,}{dates}")
    for path, reason in history.skipped:
        print(printable(f"Skipped {path}: {reason}"))


def _require(lasting: bool, config: Config) -> None:
    if not lasting:
        raise UserError(f"{config.state_dir} cannot be written, so no history is kept")
