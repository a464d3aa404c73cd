"""`preview`: every state of the line, drawn by the real script with the user's settings."""

from __future__ import annotations

import argparse
import json

from ctxcore.cli.invocation import Invocation
from ctxcore.jsonio import Object
from ctxcore.scripts import hook, status_line
from ctxcore.scripts.call import Call
from ctxcore.setup.sample import sample

_NARROW = 30


def add_options(command: argparse.ArgumentParser) -> None:
    """It has none."""


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    config = invocation.config(draws_line=True)
    env = dict(config.env)
    if not (invocation.colour or env.get("FORCE_COLOR")):
        env["NO_COLOR"] = "1"
    yellow = int(config.warn * 0.75 + config.urgent * 0.25)
    red = int(config.urgent) + 60_000
    with sample(env, invocation.directory, invocation.now) as made:

        def call(payload: Object, **extra: str) -> Call:
            return Call(json.dumps(payload).encode, [], {**made.env, **extra}, invocation.now)

        states = {
            "new": call(made.payload(0)),
            "warm": call(made.payload(80_000)),
            "yellow": call(made.payload(yellow)),
            "expiring": call(made.payload(yellow, idle=254)),
            "cold": call(made.payload(yellow, idle=7300)),
            "near limit": call(made.payload(352_000)),
            "red": call(made.payload(red)),
            "compacted": call(made.payload(compacted=True)),
            "narrow": call(made.payload(yellow), COLUMNS=str(_NARROW)),
        }
        for name, state in states.items():
            print(f"{name:<11} {status_line.rows(state)}", end="")
        warning, _ = hook.message(call(made.hook_payload()))
    print("\n" + warning)
    return 0
