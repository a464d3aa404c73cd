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

from ctxcore import __version__
from ctxcore.cli.invocation import Invocation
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


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Only the chosen command is imported: the others may need packages that are missing."""
    top = argparse.ArgumentParser(
        prog="ctxcore", description="What a Claude Code conversation costs to carry."
    )
    top.add_argument("--version", action="version", version=f"ctxcore {__version__}")
    choices = top.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = choices.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = importlib.import_module(f"ctxcore.cli.{name}")
            module.add_options(command)
            command.set_defaults(run=module.run)
    return top


def _dispatch(words: list[str]) -> int:
    invocation = Invocation(dict(os.environ), os.getcwd(), time.time())
    try:
        args = _parser(words[0]).parse_args(words)
        status: int = args.run(args, invocation)
    except ModuleNotFoundError as error:
        if error.name not in REQUIREMENTS:
            raise
        install = shlex.join([sys.executable, "-m", "pip", "install", *REQUIREMENTS])
        raise UserError(f"{words[0]} needs {error.name}; run: {install}") from None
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
        return _dispatch(words)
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
