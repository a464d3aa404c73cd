"""`tune`: which settings would have saved money, and the means to change them.

Each action imports what it needs, so that `--set` works without the audit's packages.
"""

from __future__ import annotations

import argparse
import sys

from ctxcore.cli import options
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display.formats import printable
from ctxcore.render import plain
from ctxcore.setup.edited import Edited

_DAYS = 30


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_period(command, days=_DAYS)
    options.add_json(command)
    action = command.add_mutually_exclusive_group()
    action.add_argument("--apply", action="store_true", help="write the recommended settings")
    action.add_argument("--undo", action="store_true", help="give back what --apply replaced")
    action.add_argument(
        "--set",
        action="append",
        metavar="NAME=VALUE",
        help="set one of ctxcore's own variables, such as WARN=150k; NAME= takes it out",
    )


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    if args.set:
        _set(args, invocation)
    elif args.undo:
        _undo(args, invocation)
    else:
        from ctxcore.cli import tune_advice

        tune_advice.give(args, invocation)
    return 0


def _set(args: argparse.Namespace, invocation: Invocation) -> None:
    from ctxcore.index import whereabouts
    from ctxcore.setup import own_variables

    # Not `history_config`, which refuses the very value that the user may be mending.
    config = Config(invocation.history_env())
    chosen = own_variables.parse(args.set, config)
    edited = own_variables.write(chosen, config, invocation.now)
    _report(args, edited, "Nothing to change: the settings already say that.")
    if Config(invocation.history_env()).state_dir != config.state_dir:
        whereabouts.note(config)
    for warning in own_variables.overridden(chosen, invocation.layers()):
        print(printable(f"ctxcore: {warning}"), file=sys.stderr)


def _undo(args: argparse.Namespace, invocation: Invocation) -> None:
    from ctxcore.setup import tuning

    edited = tuning.undo(Config(invocation.history_env()), invocation.now)
    _report(args, edited, "Nothing to undo: the settings hold no value that --apply wrote.")


def _report(args: argparse.Namespace, edited: Edited, otherwise: str) -> None:
    if args.json:
        plain.print_json(edited.as_json())
    else:
        print("\n".join(edited.lines()) or otherwise)
