"""Gathers what `doctor` looks at."""

from __future__ import annotations

import os

from ctxcore.claude import projects, settings
from ctxcore.config import Config
from ctxcore.jsonio import Object, obj
from ctxcore.live import conversation
from ctxcore.setup import entries
from ctxcore.setup.runtime import HOOK, STATUSLINE, Runtime

_RECENT_CHATS = 10


class Setup:
    """Everything in effect for one directory."""

    def __init__(self, config: Config, env: dict[str, str], directory: str, now: float) -> None:
        self.config, self.env, self.directory, self.now = config, env, directory, now
        self.runtime = Runtime(config.config_dir)
        self.paths: dict[str, str] = {}
        for scope, path in settings.paths(config.config_dir, directory).items():
            # In the home folder, the project's settings are the user's.
            if os.path.realpath(path) not in map(os.path.realpath, self.paths.values()):
                self.paths[scope] = path
        self.layers = {scope: settings.read(path) for scope, path in self.paths.items()}
        self.our_hooks = [
            (scope, *found)
            for scope, layer in self.layers.items()
            for found in entries.hooks(layer)
            if entries.our_hook(found[2])
        ]
        plugins = obj(settings.merged(config.config_dir, directory).get("enabledPlugins"))
        self.plugin = any(on and name.startswith("ctxcore@") for name, on in plugins.items())
        self.chats = [
            conversation.of_transcript(path, config, now)
            for path in projects.recent(config.config_dir)[:_RECENT_CHATS]
        ]

    def deciding(self, key: str) -> tuple[str, object]:
        """The scope whose value of a key wins, and that value."""
        found = [(scope, layer[key]) for scope, layer in self.layers.items() if key in layer]
        return found[-1] if found else ("", None)

    def commands(self) -> dict[tuple[str, str], str]:
        """The scope of each interpreter and script of ours that is registered."""
        scope, line = self.deciding("statusLine")
        registered = [
            (scope, line, STATUSLINE),
            *((s, hook, HOOK) for s, _, _, hook in self.our_hooks),
        ]
        found = ((scope, entries.ours(entry, script)) for scope, entry, script in registered)
        return {(ours.program, ours.script): scope for scope, ours in found if ours}

    def receipt(self, scope: str) -> Object | None:
        """What `install` noted, if it was `install` that registered us in this scope."""
        found = {os.path.realpath(path): kept for path, kept in self.runtime.receipts().items()}
        return found.get(os.path.realpath(self.paths[scope]))

    def reinstall(self, scope: str = "user") -> str:
        """The fix for an entry of ours in this scope."""
        commands = {"user": "run `ctxcore install`", "local": "run `ctxcore install --project`"}
        return commands.get(scope, f"correct or remove it in {self.paths[scope]}")
