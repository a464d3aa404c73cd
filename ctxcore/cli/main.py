"""The command line: its commands, and the one place where errors become messages."""

from __future__ import annotations

import argparse
import gc
import importlib
import io
import os
import signal
import sys
import time
from contextlib import suppress

from ctxcore import __version__, log
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display.formats import printable
from ctxcore.errors import UserError

# Each is a module of this package, with `add_options` and `run`.
_COMMANDS = {
    "status": "one chat, explained (the default)",
    "chats": "which chat is about to get expensive",
    "audit": "where the spend went",
    "tune": "which settings would have saved you money",
    "floor": "what a clean chat weighs, and why",
    "history": "add new requests to the history now, and say what it holds",
    "preview": "draw every state of the line with your settings",
    "doctor": "check what is really in effect",
    "install": "add the line and the warnings to Claude Code",
    "uninstall": "take them out, and give back what was there",
}
_OWN_OPTIONS = ("-h", "--help", "--version")
_FAILED = 1
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def start() -> None:
    """Runs as a process, and exits."""
    gc.disable()  # the audit makes millions of objects, but no cycles
    signal.signal(signal.SIGINT, _interrupt_once)
    status = main()
    for stream in filter(None, [sys.stdout, sys.stderr]):
        with suppress(OSError):  # `main` has dealt with a closed pipe or a full disk
            stream.flush()
    os._exit(status)  # freeing a report object by object takes as long as printing it


def _interrupt_once(number: int, frame: object) -> None:
    """A second Ctrl-C, during the tidying up after the first, ends the process outright."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt


def main(argv: list[str] | None = None) -> int:
    """The error boundary of all commands."""
    words = _with_a_command(sys.argv[1:] if argv is None else argv)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return _dispatch(words)
    except BrokenPipeError:  # as under `| head`; keep Python from reporting it again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        _complain("interrupted")
        return _INTERRUPTED
    except UserError as error:
        _complain(str(error))
    except OSError as error:
        _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        _report_bug(words[0], error)
    return _FAILED


def _dispatch(words: list[str]) -> int:
    invocation = Invocation(dict(os.environ), os.getcwd(), time.time())
    try:
        args = _parser(words[0]).parse_args(_with_project_attached(words))
        status: int = args.run(args, invocation)
    except (ImportError, SyntaxError) as error:
        from ctxcore.setup import packages

        raise packages.explain(error, words[0]) from None
    sys.stdout.flush()
    return status


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Only the chosen command is imported: the others may need packages that are missing."""
    top = argparse.ArgumentParser(
        prog="ctxcore", description="What a Claude Code conversation costs to carry."
    )
    top.add_argument("--version", action="version", version=f"ctxcore {__version__}")
    choices = top.add_subparsers(dest="command", metavar="COMMAND")
    for name in [chosen] if chosen in _COMMANDS else _COMMANDS:
        summary = _COMMANDS[name]
        command = choices.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = importlib.import_module(f"ctxcore.cli.{name}")
            module.add_options(command)
            command.set_defaults(run=module.run)
    return top


def _with_a_command(words: list[str]) -> list[str]:
    if words and (words[0] in _OWN_OPTIONS or not words[0].startswith("-")):
        return words
    return ["status", *words]


def _with_project_attached(words: list[str]) -> list[str]:
    """The client's folder for a project has a name that opens with a dash, like an option."""
    if "--project" not in words[:-1] or words[0] in ("install", "uninstall"):
        return words
    place = words.index("--project")
    name = words[place + 1]
    if name.startswith("--"):
        return words
    return [*words[:place], f"--project={name}", *words[place + 2 :]]


def _complain(cause: str) -> None:
    print(f"ctxcore: {printable(cause)}", file=sys.stderr)


def _report_bug(command: str, error: Exception) -> None:
    problem = log.describe(command, error)
    summary = problem.partition("\n")[0]
    try:
        state_dir = _state_dir()
        log.write(state_dir, [problem], time.time())
    except OSError:
        print("\n".join(map(printable, problem.splitlines())), file=sys.stderr)
        return
    _complain(f"a bug of ours stopped {summary}; the traceback is in {state_dir}/{log.NAME}")


def _state_dir() -> str:
    invocation = Invocation(dict(os.environ), os.getcwd(), time.time())
    return Config(invocation.history_env()).state_dir
