"""`chats`: which window to close, and what going back to a closed chat costs."""

from __future__ import annotations

import argparse
import shutil
import sys
from functools import cache as remembered

from ctxcore.claude import resume
from ctxcore.cli import options
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display import formats, overview, overview_words
from ctxcore.display.words import Words
from ctxcore.errors import UserError
from ctxcore.jsonio import Object
from ctxcore.live import cache
from ctxcore.live.overview import Entry, Overview
from ctxcore.render import status_json
from ctxcore.render.plain import print_json, rounded

# Chats that are not open. With a few open ones, these fill a screen.
_SHOWN = 5
_IN_JSON = 20


def add_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--limit",
        type=options.positive,
        metavar="N",
        help=f"chats to list besides the open ones ({_SHOWN}; {_IN_JSON} with --json)",
    )
    options.add_json(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    @remembered
    def config_in(directory: str) -> Config:
        return Config(invocation.client_env(directory))

    config = invocation.config()
    limit = args.limit or (_IN_JSON if args.json else _SHOWN)
    chats = Overview(config, config_in, invocation.now, limit)
    for problem in chats.skipped:
        print(formats.printable(f"ctxcore: skipped {problem}"), file=sys.stderr)
    if args.json:
        print_json([_as_json(entry) for entry in chats.entries])
        return 0
    if not chats.entries:
        raise UserError(f"no conversations in {invocation.config_dir}/projects")
    say = Words(config.language)
    blocks = overview.blocks(chats.entries, say, shutil.get_terminal_size().columns)
    if chats.has_more:
        blocks.append([say(overview_words.MORE, count=limit + _IN_JSON)])
    print("\n\n".join("\n".join(block) for block in blocks))
    return 0


def _as_json(entry: Entry) -> Object:
    reading = entry.reading
    is_warm = reading.cache.state == cache.WARM
    return {
        "session_id": entry.session,
        "title": entry.title or None,
        "directory": entry.directory or None,
        "state": entry.state,
        **status_json.of_reading(reading),
        "cache_seconds_left": rounded(reading.cache.seconds_left, 0) if is_warm else None,
        "at_risk_usd": rounded(reading.cold_usd) if entry.is_at_risk else 0,
        "resume_usd": rounded(entry.resume_usd),
        "resume_command": " ".join(resume.steps(entry.session, entry.directory)),
    }
