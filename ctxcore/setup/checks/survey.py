"""Gathers what `doctor` looks at."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ctxcore.claude import settings
from ctxcore.claude.settings import Layer
from ctxcore.config import Config
from ctxcore.jsonio import obj
from ctxcore.setup import entries, recent_chats
from ctxcore.setup.commands import Call
from ctxcore.setup.receipts import Receipts
from ctxcore.setup.runtime import HOOK, STATUSLINE, Runtime

INSTALL = "run `ctxcore install`"
INSTALL_HERE = "run `ctxcore install --project`"


class Registered(NamedTuple):
    layer: Layer
    script: str
    call: Call


class Survey:
    """Everything in effect for one directory."""

    def __init__(
        self,
        config: Config,
        history_config: Config,
        trusted_env: Mapping[str, str],
        directory: str,
        now: float,
    ) -> None:
        self.config = config
        self.history_config = history_config
        self.trusted_env = trusted_env
        self.directory = directory
        self.now = now
        self.runtime = Runtime(config.config_dir)
        self.receipts = Receipts(config.config_dir)
        self.layers = settings.layers(history_config, directory)
        self.chats = recent_chats.read(config.config_dir)
        self.our_hooks = [
            (layer, hook)
            for layer in self.layers
            for hook in entries.hooks(layer.values)
            if hook.runs_ours
        ]

    @property
    def has_plugin(self) -> bool:
        enabled = {}
        for layer in self.layers:
            enabled.update(obj(layer.values.get("enabledPlugins")))
        return any(is_on for name, is_on in enabled.items() if name.startswith("ctxcore@"))

    def registered(self) -> list[Registered]:
        """Each different way in which a script of ours gets started."""
        calls = [Registered(layer, HOOK, hook.call) for layer, hook in self.our_hooks if hook.call]
        layer = settings.deciding(self.layers, "statusLine")
        if layer and (call := entries.line_call(layer.values)):
            calls.insert(0, Registered(layer, STATUSLINE, call))
        different = {(each.script, each.call.python, each.call.script_path): each for each in calls}
        return list(different.values())

    def hooks_are_off(self) -> tuple[Layer, str] | None:
        """The file and the key that keep the client from running anything of ours."""
        managed = [layer for layer in self.layers if layer.scope == settings.MANAGED]
        for layers, key in (managed, "allowManagedHooksOnly"), (self.layers, "disableAllHooks"):
            layer = settings.deciding(layers, key)
            if layer and layer.values[key]:
                return layer, key
        return None


def reinstall(layer: Layer) -> str:
    """The fix for an entry of ours in this file."""
    fixes = {settings.USER: INSTALL, settings.LOCAL: INSTALL_HERE}
    return fixes.get(layer.scope, f"correct or remove it in {layer.path}")
