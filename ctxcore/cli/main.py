"""The command line: its options, and the one place where errors become messages."""

from __future__ import annotations

import argparse
import gc
import importlib
import io
import os
import shlex
import sys
import time
from datetime import date

from ctxcore import __version__
from ctxcore.cli.session import Session
from ctxcore.display.formats import printable
from ctxcore.errors import UserError

REQUIREMENTS = ("msgspec", "rich", "jinja2")
_COMMANDS = {
    "status": "this directory's latest conversation, explained (the default)",
    "chats": "recent conversations, and what each costs to resume",
    "audit": "where the spend went",
    "floor": "what a clean chat weighs, and why",
    "preview": "draw every state of the line with your settings",
    "doctor": "check what is really in effect",
    "install": "add the line and the warnings to Claude Code",
    "uninstall": "take them out, and give back what was there",
}


def _positive(value: str) -> int:
    if not (value.isdecimal() and 0 < int(value) <= 100_000):
        raise argparse.ArgumentTypeError(f"{value!r} is not a number from 1 to 100000")
    return int(value)


def _day(value: str) -> str:
    try:
        return date.fromisoformat(value).isoformat()
    except ValueError:
        raise argparse.ArgumentTypeError(f"{value!r} is not a date like 2027-01-31") from None


def _add_history_options(command: argparse.ArgumentParser, days: int) -> None:
    start = command.add_mutually_exclusive_group()
    start.add_argument("--days", type=_positive, metavar="N", help=f"the last N days ({days})")
    start.add_argument("--since", type=_day, metavar="DATE", help="from this local day")
    start.add_argument("--all", action="store_true", help="all history")
    command.add_argument("--until", type=_day, metavar="DATE", help="through this local day")
    command.add_argument("--project", metavar="NAME", help="a directory, or part of its name")
    command.add_argument(
        "--config-dir", action="append", metavar="DIR", help="read this config folder; repeatable"
    )
    command.set_defaults(default_days=days)


def _add_audit_options(audit: argparse.ArgumentParser) -> None:
    _add_history_options(audit, days=14)
    audit.add_argument("--by", choices=["day", "project", "model", "conversation"])
    audit.add_argument("--backtest", action="store_true", help="test the forecast on your history")
    audit.add_argument("--html", metavar="FILE", help="write a self-contained page")
    audit.add_argument("--anonymous", action="store_true", help="replace names, for sharing")
    form = audit.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="every figure, as JSON")
    form.add_argument("--csv", action="store_true", help="a row per request")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="ctxcore", description="What a Claude Code conversation costs to carry."
    )
    top.add_argument("--version", action="version", version=f"ctxcore {__version__}")
    choices = top.add_subparsers(dest="command", metavar="COMMAND")
    add = {name: choices.add_parser(name, help=h, description=h) for name, h in _COMMANDS.items()}
    add["status"].add_argument("--transcript", metavar="FILE", help="read this file instead")
    add["chats"].add_argument("--limit", type=_positive, default=20, metavar="N", help="rows (20)")
    _add_audit_options(add["audit"])
    _add_history_options(add["floor"], days=90)
    for name in ("status", "chats", "floor", "doctor"):
        add[name].add_argument("--json", action="store_true", help="print JSON")
    for name in ("install", "uninstall"):
        add[name].add_argument("--project", action="store_true", help="only for this directory")
        add[name].add_argument("--dry-run", action="store_true", help="show it, change nothing")
    add["install"].add_argument(
        "--line",
        choices=["beside", "replace", "skip"],
        help="keep an existing status line beside ours (default), replace it, or add only hooks",
    )
    return top


def _dispatch(args: argparse.Namespace) -> int:
    session = Session(dict(os.environ), os.getcwd(), time.time())
    try:
        status: int = importlib.import_module(f"ctxcore.cli.{args.command}").run(args, session)
    except ModuleNotFoundError as error:
        if error.name not in REQUIREMENTS:
            raise
        install = shlex.join([sys.executable, "-m", "pip", "install", *REQUIREMENTS])
        raise UserError(f"{args.command} needs {error.name}; run: {install}") from None
    sys.stdout.flush()
    return status


def start() -> None:
    """As a process. It is short, and the audit makes millions of objects but no cycles."""
    gc.disable()
    status = main()
    gc.freeze()  # spares the collection at exit
    sys.exit(status)


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["status", *words]
    if words[0] in ("audit", "floor") and "--project" in words[:-1]:
        at = words.index("--project")  # a project folder's name opens with a dash
        if not words[at + 1].startswith("--"):
            words = [*words[:at], "=".join(words[at : at + 2]), *words[at + 2 :]]
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return _dispatch(parser().parse_args(words))
    except BrokenPipeError:  # as under `| head`; keep Python from reporting it again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (UserError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        cause = f"{error.filename}: {error.strerror}" if named else str(error)  # type: ignore[union-attr]
        print(f"ctxcore: {printable(cause)}", file=sys.stderr)
        return 1
