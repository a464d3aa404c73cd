"""`status`: the reading of one conversation, and where each number came from."""

from __future__ import annotations

import argparse
import os
import shutil

from ctxcore.claude import conversations, process, projects
from ctxcore.cli import options
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display import formats, status
from ctxcore.errors import UserError
from ctxcore.live import chat as chats
from ctxcore.live import details
from ctxcore.render import status_json
from ctxcore.render.plain import print_json

_CANDIDATES_SHOWN = 3


def add_options(command: argparse.ArgumentParser) -> None:
    which = command.add_mutually_exclusive_group()
    which.add_argument("chat", nargs="?", metavar="ID", help="a chat's id, or its beginning")
    which.add_argument("--transcript", metavar="FILE", help="read this file instead")
    options.add_json(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    config = invocation.config(draws_line=True)
    path = _choose(args, config, invocation.directory)
    chat = chats.of_transcript(path, config, invocation.now, invocation.directory)
    if chat.problems:
        raise UserError(chat.problems[0])
    gathered = details.gather(chat.path, chat.reading)
    if args.json:
        print_json(status_json.explained(chat, gathered))
        return 0
    width = shutil.get_terminal_size().columns
    if os.path.exists(chat.path):
        print(formats.printable(projects.shown_name(chat.path, config.home)), end="\n\n")
    print("\n".join(status.full(chat.reading, gathered, width)))
    return 0


def _choose(args: argparse.Namespace, config: Config, directory: str) -> str:
    if args.transcript:
        path: str = os.path.abspath(args.transcript)
        os.stat(path)  # or a chat of the same name in another folder would stand in for it
        return path
    if args.chat:
        return _by_id(args.chat, config)
    if session := process.session(config):
        return _of_this_shell(session, config, directory)
    return _latest(config, directory)


def _by_id(start: str, config: Config) -> str:
    paths = conversations.by_id(config.config_dir, start)
    if not paths:
        raise UserError(f"no chat in {config.config_dir}/projects has the id {start}; try `chats`")
    if len(paths) > 1:
        some = ", ".join(map(conversations.id_of, paths[:_CANDIDATES_SHOWN]))
        raise UserError(f"{len(paths)} chats have an id that starts with {start}, such as {some}")
    return paths[0]


def _of_this_shell(session: str, config: Config, directory: str) -> str:
    """A chat that has just begun, as after /clear, has no file yet. It is still the one meant."""
    for path in conversations.by_id(config.config_dir, session):
        if conversations.id_of(path) == session:
            return path
    neighbour = next(conversations.of_project(config.config_dir, directory), None)
    folder = os.path.dirname(neighbour) if neighbour else config.config_dir + "/projects"
    return f"{folder}/{session}.jsonl"


def _latest(config: Config, directory: str) -> str:
    for path in conversations.of_project(config.config_dir, directory):
        if os.path.getsize(path):
            return path
    raise UserError(
        f"no conversation for {directory} in {config.config_dir}/projects;"
        " try `chats`, or --transcript FILE"
    )
