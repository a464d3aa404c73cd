"""`chats`: which conversation is about to get expensive, across projects."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ctxcore.claude import projects
from ctxcore.claude.transcript import Transcript
from ctxcore.cli import options
from ctxcore.cli.invocation import Invocation
from ctxcore.cli.status import reading_json
from ctxcore.config import Config
from ctxcore.display import formats, segments
from ctxcore.display.words import Words
from ctxcore.errors import UserError
from ctxcore.jsonio import Object
from ctxcore.live import cache
from ctxcore.live.conversation import Conversation
from ctxcore.live.reading import Reading
from ctxcore.render.plain import print_json, print_table, rounded

_TITLE_WIDTH = 36


class Chat(NamedTuple):
    session: str
    title: str
    directory: str
    reading: Reading

    @property
    def resume_usd(self) -> float | None:
        """At most, unless the cache is known to be warm."""
        warm = self.reading.cache.state == cache.WARM
        return self.reading.warm_usd if warm else self.reading.cold_usd

    @property
    def command(self) -> str:
        quote = _powershell_quote if sys.platform == "win32" else shlex.quote
        joint = "=" if self.session.startswith("-") else " "
        resume = f"claude --resume{joint}{quote(self.session)}"
        then = ";" if sys.platform == "win32" else " &&"
        return f"cd {quote(self.directory)}{then} {resume}" if self.directory else resume


def _powershell_quote(word: str) -> str:
    return (
        "'"
        + "".join(char * 2 if char in "'\u2018\u2019\u201a\u201b" else char for char in word)
        + "'"
    )


def add_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--limit", type=options.positive, default=20, metavar="N", help="rows (20)"
    )
    options.add_json(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    invocation.config()
    chats = list(islice(_chats(invocation), args.limit))
    chats.sort(key=lambda chat: chat.reading.idle or 0)
    if args.json:
        print_json([_as_json(chat) for chat in chats])
        return 0
    if not chats:
        raise UserError(f"no conversations in {invocation.config_dir}/projects")
    header = ("title", "context", "x", "cache", "to resume", "if cold", "command")
    print_table([header, *map(_row, chats)], right=(1, 2, 4, 5))
    return 0


def _chats(invocation: Invocation) -> Iterator[Chat]:
    configs: dict[str, Config] = {}
    for path in projects.recent(invocation.config_dir):
        try:
            with Transcript(path) as file:
                directory, title = projects.directory_of(file), projects.title_of(file)
        except OSError as error:
            print(formats.printable(f"ctxcore: skipped {path}: {error.strerror}"), file=sys.stderr)
            continue
        directory = directory if os.path.isabs(directory) else ""
        if directory not in configs:
            configs[directory] = Config(invocation.client_env(directory))
        found = Conversation({"transcript_path": path}, configs[directory], invocation.now)
        if found.reading.context:
            yield Chat(found.session, title, directory, found.reading)


def _as_json(chat: Chat) -> Object:
    found = chat.reading.cache
    return {
        "session_id": chat.session,
        "title": chat.title or None,
        "directory": chat.directory or None,
        **reading_json(chat.reading),
        "cache_seconds_left": rounded(found.seconds_left, 0) if found.state == cache.WARM else None,
        "resume_usd": rounded(chat.resume_usd),
        "resume_command": chat.command,
    }


def _row(chat: Chat) -> tuple[str, ...]:
    reading = chat.reading
    size = formats.tokens(reading.context or 0, reading.estimated)
    costs = (chat.resume_usd, reading.cold_usd)
    return (
        formats.cut(formats.printable(chat.title or "(untitled)"), _TITLE_WIDTH),
        size,
        formats.factor(reading.x_factor or 0),
        segments.cache_text(reading, Words("en")).removeprefix("cache "),
        *(f"{size} tokens" if cost is None else formats.usd(cost) for cost in costs),
        chat.command,
    )
