"""What `audit` and `floor` share: their period, and an index that is up to date."""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from typing import Any

from ctxcore.audit.history import History, Selection
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.errors import UserError
from ctxcore.index import store

_LONG_SCAN = 0.4


def selection_of(args: argparse.Namespace, now: float) -> Selection:
    since = args.since
    if not (since or args.all):
        last = date.fromisoformat(args.until) if args.until else date.fromtimestamp(now)
        first = last.toordinal() - (args.days or args.default_days) + 1
        since = date.fromordinal(max(1, first)).isoformat()
    if since and args.until and since > args.until:
        raise UserError(f"--since {since} is after --until {args.until}")
    return Selection(since, args.until, args.project)


@contextmanager
def opened(args: argparse.Namespace, invocation: Invocation, config: Config) -> Iterator[History]:
    folders = [
        os.path.abspath(os.path.expanduser(f)) for f in args.config_dir or [invocation.config_dir]
    ]
    with store.opened(config.state_dir) as kept:
        history = History(kept, folders, config.prices)
        with ExitStack() as stack:
            bar = _Bar(stack)
            history.refresh(bar.advance, bar.wait)
        _check(history, args)
        yield history


def _check(history: History, args: argparse.Namespace) -> None:
    found = {entry.root for entry in history.entries}
    if empty := [folder for root, folder in history.roots.items() if root not in found]:
        places = ", ".join(os.path.join(folder, "projects") for folder in empty)
        history.skipped.append(f"no transcripts in {places}")
        if not (found or getattr(args, "html", None)):
            raise UserError("; ".join(history.skipped[-2:]))
    projects = {entry.project for entry in history.entries}
    if args.project and not Selection(project=args.project).projects(projects):
        raise UserError(
            f"no project matches {args.project!r}; `audit --all --by project` lists them"
        )


class _Bar:
    """Appears only on a terminal, and only once a scan has proved long."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._due, self._waited = stack, time.monotonic() + _LONG_SCAN, False
        self._progress: Any = None

    def advance(self, done: int, total: int) -> None:
        if time.monotonic() < self._due or not sys.stderr.isatty():
            return
        if self._progress is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
            self._progress = self._stack.enter_context(bar)
            self._progress.add_task("Reading transcripts", total=total)
        self._progress.update(0, completed=done, refresh=True)
        self._due = time.monotonic() + 0.1

    def wait(self) -> None:
        if not self._waited and sys.stderr.isatty():
            print("Waiting for another audit to finish reading...", file=sys.stderr)
        self._waited = True
