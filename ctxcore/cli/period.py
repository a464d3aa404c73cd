"""What the commands about all history share: their period, and a history that is up to date."""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ctxcore.audit.history import History
from ctxcore.audit.selection import Selection
from ctxcore.cli import moments
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.errors import UserError
from ctxcore.index import database, roots, stamp
from ctxcore.index.discovery import Skipped
from ctxcore.index.store import Index

_LONG_SCAN = 0.4


def selection_of(args: argparse.Namespace, now: float) -> Selection:
    start, end = moments.bounds(args, now)
    return Selection(start, end, args.project)


@contextmanager
def opened(
    args: argparse.Namespace, invocation: Invocation, config: Config, may_be_empty: bool = False
) -> Iterator[History]:
    """The history for a report, or an error if the options leave nothing to report on."""
    chosen = [os.path.abspath(os.path.expanduser(folder)) for folder in args.config_dir or []]
    with up_to_date(chosen, invocation, config) as history:
        _check_folders(history, chosen or config.config_dirs, bool(chosen))
        if not (history.entries or may_be_empty):
            raise UserError("; ".join(f"{path}: {reason}" for path, reason in history.skipped[-2:]))
        if args.project and not history.matching(Selection(project=args.project)):
            raise UserError(
                f"no project matches {args.project!r}; `audit --all --by project` lists them"
            )
        yield history


@contextmanager
def up_to_date(chosen: list[str], invocation: Invocation, config: Config) -> Iterator[History]:
    """Of the chosen config folders, or else of all the user's own."""
    folders = roots.folders_for(config, chosen)
    bar = _Bar()
    with database.opened(Index, config.state_dir, bar.wait) as index:
        with bar.stack:
            history = History(
                index, folders, config, invocation.directory, invocation.now, bar.advance
            )
        if index.lasting and not chosen:
            stamp.record(config, invocation.now)
        yield history


def _check_folders(history: History, folders: list[str], were_typed: bool) -> None:
    known = {entry.root for entry in history.entries}
    for folder in folders:
        if roots.name_of(folder) in known:
            continue
        if were_typed and not os.path.isdir(folder):
            raise UserError(f"--config-dir {folder}: no such folder")
        if were_typed or not known or folder != folders[0]:
            history.skipped.append(
                Skipped(os.path.join(folder, "projects"), "no transcripts in it")
            )


class _Bar:
    """Appears only on a terminal, and only once a scan has proved long."""

    def __init__(self) -> None:
        self.stack = ExitStack()  # takes the bar off the screen
        self._due = time.monotonic() + _LONG_SCAN
        self._waited = False
        self._progress: Any = None

    def advance(self, done: int, total: int) -> None:
        if time.monotonic() < self._due or not sys.stderr.isatty():
            return
        if self._progress is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
            self._progress = self.stack.enter_context(bar)
            self._progress.add_task("Reading transcripts", total=total)
        self._progress.update(0, completed=done, refresh=True)
        self._due = time.monotonic() + 0.1

    def wait(self) -> None:
        if not self._waited and sys.stderr.isatty():
            print("Waiting for another run to finish reading...", file=sys.stderr)
        self._waited = True
