"""Options that several commands share."""

from __future__ import annotations

import argparse

from ctxcore.cli import moments

_LARGEST = 100_000


def positive(value: str) -> int:
    if not (value.isdecimal() and 0 < int(value) <= _LARGEST):
        raise argparse.ArgumentTypeError(f"{value!r} is not a number from 1 to {_LARGEST}")
    return int(value)


def add_period(command: argparse.ArgumentParser, days: int, windows: bool = False) -> None:
    start = command.add_mutually_exclusive_group()
    start.add_argument("--days", type=positive, metavar="N", help=f"the last N days ({days})")
    start.add_argument(
        "--since",
        type=moments.parse,
        metavar="WHEN",
        help="from a day or a time: 2027-01-31, '2027-01-31 14:30' or 14:30",
    )
    start.add_argument("--all", action="store_true", help="all history")
    if windows:
        start.add_argument(
            "--window",
            choices=["5h", "7d"],
            help="what used up a subscription's limit since it last reset",
        )
    command.add_argument(
        "--until", type=moments.parse, metavar="WHEN", help="through a day, or up to a time"
    )
    command.add_argument("--project", metavar="NAME", help="a directory, or part of its name")
    command.add_argument(
        "--config-dir", action="append", metavar="DIR", help="read this config folder; repeatable"
    )
    command.set_defaults(default_days=days)


def add_json(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print JSON")


def add_scope(command: argparse.ArgumentParser) -> None:
    command.add_argument("--project", action="store_true", help="only for this directory")
    command.add_argument("--dry-run", action="store_true", help="show it, change nothing")
