"""Stands in for the mod's JavaScript: sends events as it does, and keeps Python's notes."""

import json

from ctxcore.scripts import run
from tests.chat import NOW, OPUS

OUR_HOOKS = {"Stop": [{"hooks": [{"command": "python3 ~/.claude/ctxcore-runtime/hook.py"}]}]}


def event(name, transcript, details=None, **fields):
    """The stdin of `hook.py mod`, from an idle terminal in which ctxcore is installed."""
    return {
        "event": name,
        "details": details,
        "memory": {"traced": True, "registered": True},
        "footer": {"columns": 80},
        "id": transcript.stem,
        "info": {"transcriptPath": str(transcript), "state": {"status": "idle"}},
        "usage": {"context": {"window": 1_000_000}, "rateLimits": []},
        "model": OPUS,
        "version": "2.1.358",
        "surfaces": ["terminal"],
        "hooks": OUR_HOOKS,
        **fields,
    }


def usage(context, expires_at, ttl="5m", now=NOW):
    """What the client knows once it has made a request."""
    cache = {"isWarm": expires_at > now, "expiresAt": expires_at * 1000, "ttl": ttl}
    return {
        "context": {"tokens": context, "window": 1_000_000},
        "promptCache": {**cache, "recacheTokens": context},
    }


class Mod:
    """One window. `fields` and `env` go with every event."""

    def __init__(self, home, chat, env=None, **fields):
        self.home = home
        self.chat = chat
        self.env = {"CLAUDE_CODE_ENTRYPOINT": "cli", "NO_COLOR": "1", **(env or {})}
        self.fields = {"cwd": str(home.project), **fields}
        self.memory = {}

    def send(self, name, later=0, state=None, **details):
        stdin = event(name, self.chat.path, details, memory=self.memory, **self.fields)
        if state:
            stdin["info"]["state"] = state
        answer = json.loads(self.home.run(run.hook, stdin, later, ["mod"], **self.env))
        self.memory.update(answer["memory"])
        return answer

    def clear(self, name="next"):
        self.fields["ended"] = {"reason": "clear", "path": str(self.chat.path)}
        self.chat = self.home.chat(name)
        return self.send("SessionStart", source="clear")
