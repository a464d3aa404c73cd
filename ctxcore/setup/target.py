"""The settings file that an install or uninstall changes, and what it should hold afterwards."""

from __future__ import annotations

import difflib
import json
import os
import sys
from pathlib import Path

from ctxcore import files, system
from ctxcore.claude import settings, shell
from ctxcore.claude.own_scripts import STATUSLINE, mentions
from ctxcore.config import PREFIX, Config
from ctxcore.errors import UserError
from ctxcore.jsonio import Object, obj, text
from ctxcore.setup import (
    backups,
    commands,
    entries,
    hook_entries,
    line_entry,
    recent_chats,
    registration,
)
from ctxcore.setup.backups import Restored
from ctxcore.setup.line_entry import Choice, Inherited
from ctxcore.setup.origin import Origin
from ctxcore.setup.receipts import Receipt, Receipts
from ctxcore.setup.runtime import Runtime
from ctxcore.setup.settings_file import SettingsFile


class Target:
    """The user's settings, or with a directory its local ones, which are never shared."""

    def __init__(self, config: Config, directory: str | None, path: str | None = None) -> None:
        self.config = config
        self.directory = directory
        self.runtime = Runtime(config.config_dir)
        self._backups = backups.Backups(config.config_dir)
        default = (
            settings.local_path(config, directory) if directory else settings.user_path(config)
        )
        self.path = os.path.normpath(path or default)
        # A line that a local file inherits may hold a secret, so that file only points to it.
        name = f"line-{system.digest(os.fsencode(os.path.normcase(os.path.realpath(self.path)))):x}"
        self._inherited_copy = self._backups.folder / name

    def receipt(self) -> Receipt | None:
        return Receipts(self.config.config_dir).of(self.path)

    def weaker_local_files(self) -> list[Target]:
        """Version 0.1 wrote to the folder's own local file, also inside a repository."""
        return [
            Target(self.config, self.directory, layer.path)
            for layer in self._weaker_layers()
            if layer.scope == settings.LOCAL and entries.is_installed(layer.values)
        ]

    def other_installs(self) -> list[Target]:
        """The other files that an install changed, and that still hold our entries."""
        receipts = Receipts(self.config.config_dir)
        return [
            self._at(path)
            for path in receipts.files_other_than(self.path)
            if entries.is_installed(settings.read(path))
        ]

    def _at(self, path: str) -> Target:
        if path.endswith(".local.json"):
            return Target(self.config, str(Path(path).parents[1]), path)
        return Target(self.config, None)

    def plan(self, line: Choice | None = None) -> registration.Plan:
        receipt = self.receipt()
        if line is None and receipt and receipt.hooks_only:
            line = Choice.SKIP
        version = recent_chats.read(self.config.config_dir).client_version
        events = hook_entries.events_for(version)
        return registration.Plan(self.runtime, events, line, self._inherited())

    def with_ours(self, values: Object, plan: registration.Plan) -> Object:
        if plan.line is not Choice.SKIP and script_runs_our_line(values, self.config):
            plan = plan._replace(line=Choice.SKIP)
        try:
            return registration.add(values, plan)
        except UserError as error:
            raise UserError(f"{self.path}: {error}") from None

    def without_ours(self, file: SettingsFile) -> Restored:
        receipt = self.receipt()
        original = self._original(receipt)
        before = original.values if original else {}
        after = registration.remove(file.values, before)
        if receipt is None or not (original or receipt.created_file):
            return self._holding(after, file)
        if not receipt.hooks_only:
            after = registration.revert_nested_line(after, before)
        undone_at_once = registration.remove(self.with_ours(before, self.plan()), before)
        if after == undone_at_once and not entries.is_installed(before):
            # Nothing else has changed since the install, so the file can be as it was.
            return Restored(before, original.content if original else None, is_original=True)
        return self._holding(after, file)

    def _holding(self, values: Object, file: SettingsFile) -> Restored:
        """The values may be those from before a `tune --apply` that came before the install."""
        first = None if self.directory else Origin(self.config.config_dir).restored(values)
        return first or Restored(values, file.render(values), is_original=False)

    def _original(self, receipt: Receipt | None) -> SettingsFile | None:
        return self._backups.read(receipt.backup) if receipt and receipt.backup else None

    def keep_inherited(self, inherited: Inherited | None) -> None:
        """Store the command that `inherited.command` runs, or delete it."""
        if inherited is None:
            self._inherited_copy.unlink(missing_ok=True)
            return
        command = text(inherited.entry.get("command")) + "\n"
        files.replace(self._inherited_copy, command.encode(errors="replace"))

    def _inherited(self) -> Inherited | None:
        for layer in reversed(self._weaker_layers()):
            call = entries.line_call(layer.values)
            if call and layer.scope == settings.LOCAL and not line_entry.own(call).command:
                continue  # ours is about to be taken out of it, and no line will be left
            if layer.values.get("statusLine"):
                entry = line_entry.shown_beside(layer.values)
                return Inherited(entry, self._run_inherited()) if entry.get("command") else None
        return None

    def _run_inherited(self) -> str:
        if sys.platform != "win32":
            return f'. "{commands.CONFIG_FOLDER}/{backups.FOLDER}/{self._inherited_copy.name}"'
        path = shell.quote(str(self._inherited_copy))
        if shell.uses_powershell(self.config.env):
            return f"Invoke-Expression (Get-Content -Raw -Encoding UTF8 -LiteralPath {path})"
        return f". {path}"

    def _weaker_layers(self) -> list[settings.Layer]:
        weaker = []
        for layer in settings.layers(self.config, self.directory or ""):
            if os.path.normpath(layer.path) == self.path:
                break
            weaker.append(layer)
        return weaker


def script_runs_our_line(values: Object, config: Config) -> bool:
    """Whether the status line is a script of the user's own that calls ours from inside."""
    if entries.line_runs_ours(values):
        return False
    for word in commands.words(entries.line_command(values)):
        path = word.replace("${HOME}", "~").replace("$HOME", "~")
        if path.startswith("~/"):
            path = str(Path(config.home, path[2:]))
        try:
            script = system.read_file(path, limit=1 << 20).decode(errors="replace")
        except OSError:  # not a file, or a large program
            continue
        if mentions(script, STATUSLINE):
            return True
    return False


def difference(path: str, before: Object, after: Object) -> str:
    """Of the keys that we change, since the others may hold secrets."""
    lines = difflib.unified_diff(_shown(before), _shown(after), path, path, n=0, lineterm="")
    return "\n".join(lines)


def _shown(values: Object) -> list[str]:
    block = obj(values.get("env"))
    shown = {
        "statusLine": values.get("statusLine"),
        "hooks": values.get("hooks"),
        "env": {name: value for name, value in block.items() if name.startswith(PREFIX)},
    }
    return json.dumps({key: value for key, value in shown.items() if value}, indent=2).splitlines()
