"""Options that several commands share."""

from __future__ import annotations

import argparse
from datetime import date


def positive(value: str) -> int:
    if not (value.isdecimal() and 0 < int(value) <= 100_000):
        raise argparse.ArgumentTypeError(f"{value!r} is not a number from 1 to 100000")
    return int(value)


def _day(value: str) -> str:
    try:
        return date.fromisoformat(value).isoformat()
    except ValueError:
        raise argparse.ArgumentTypeError(f"{value!r} is not a date like 2027-01-31") from None


def add_period(command: argparse.ArgumentParser, days: int) -> None:
    start = command.add_mutually_exclusive_group()
    start.add_argument("--days", type=positive, metavar="N", help=f"the last N days ({days})")
    start.add_argument("--since", type=_day, metavar="DATE", help="from this local day")
    start.add_argument("--all", action="store_true", help="all history")
    command.add_argument("--until", type=_day, metavar="DATE", help="through this local day")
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
