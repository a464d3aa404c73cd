"""Gathers what `doctor` looks at."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ctxcore.claude import settings
from ctxcore.claude.own_scripts import HOOK, STATUSLINE
from ctxcore.claude.settings import Layer
from ctxcore.config import Config
from ctxcore.jsonio import Object, obj
from ctxcore.setup import entries, mod_folder, recent_chats
from ctxcore.setup.commands import Call
from ctxcore.setup.receipts import Receipts
from ctxcore.setup.runtime import Runtime

INSTALL = "run `ctxcore install`"
INSTALL_HERE = "run `ctxcore install --project`"
ASK_ADMINISTRATOR = "ask your administrator"


class Registered(NamedTuple):
    layer: Layer
    script: str
    call: Call


class Switch(NamedTuple):
    layer: Layer
    key: str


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
        self.managed_layers = [layer for layer in self.layers if layer.scope == settings.MANAGED]
        self.plugins: Object = {}  # whether each is turned on
        for layer in self.layers:
            self.plugins.update(obj(layer.values.get("enabledPlugins")))
        self.chats = recent_chats.read(config.config_dir)
        self.our_hooks = [
            (layer, hook)
            for layer in self.layers
            for hook in entries.hooks(layer.values)
            if hook.runs_ours
        ]

    @property
    def has_plugin(self) -> bool:
        """From a marketplace. The mod that `install` lays out has no hooks of its own."""
        return any(
            is_on and name.startswith(mod_folder.NAME + "@") and name != mod_folder.PLUGIN_ID
            for name, is_on in self.plugins.items()
        )

    def registered(self) -> list[Registered]:
        """Each different way in which a script of ours gets started."""
        calls = [Registered(layer, HOOK, hook.call) for layer, hook in self.our_hooks if hook.call]
        layer = settings.deciding(self.layers, "statusLine")
        if layer and (call := entries.line_call(layer.values)):
            calls.insert(0, Registered(layer, STATUSLINE, call))
        different = {(each.script, each.call.python, each.call.script_path): each for each in calls}
        return list(different.values())

    def hooks_are_off(self) -> Switch | None:
        """The setting that keeps the client from running anything of ours."""
        read_from = {"allowManagedHooksOnly": self.managed_layers, "disableAllHooks": self.layers}
        for key, layers in read_from.items():
            layer = settings.deciding(layers, key)
            if layer and layer.values[key]:
                return Switch(layer, key)
        return None


def reinstall(layer: Layer) -> str:
    """The fix for an entry of ours in this file."""
    fixes = {settings.USER: INSTALL, settings.LOCAL: INSTALL_HERE}
    return fixes.get(layer.scope, f"correct or remove it in {layer.path}")
