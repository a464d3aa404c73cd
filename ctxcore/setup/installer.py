"""Carries out an install or an uninstall on one settings file."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ctxcore.claude import settings
from ctxcore.errors import UserError
from ctxcore.jsonio import Object
from ctxcore.scripts.other_line import INHERITED
from ctxcore.setup import (
    commands,
    entries,
    git_exclude,
    line_entry,
    mod_folder,
    settings_edit,
    trial,
)
from ctxcore.setup.backups import Backups
from ctxcore.setup.launcher import Launcher
from ctxcore.setup.line_entry import Choice
from ctxcore.setup.receipts import Receipt, Receipts
from ctxcore.setup.runtime import FOLDER, HOOK, STATUSLINE
from ctxcore.setup.settings_file import SettingsFile
from ctxcore.setup.target import Target, script_runs_our_line


class Installed(NamedTuple):
    before: Object
    after: Object
    backup: Path | None
    sample_line: str
    sample_warning: str


class Removed(NamedTuple):
    was_registered: bool
    backup: Path | None  # None also where the file is exactly as before the install
    still_used_by: list[str]  # settings files, for whose sake the copy stays


def install(target: Target, line: Choice | None, env: Mapping[str, str], now: float) -> Installed:
    """`env` is for trying the scripts. No setting points at them until they have run."""
    target.with_ours(SettingsFile(target.path).values, target.plan(line))  # refuse before writing
    config_dir = target.config.config_dir
    with settings_edit.editing(config_dir, target.path, now) as edit:
        plan = target.plan(line)
        after = target.with_ours(edit.values, plan)
        target.runtime.put_in_place()
        sample_line = _try(target, STATUSLINE, env, now)
        sample_warning = _try(target, HOOK, env, now)
        call = entries.line_call(after)
        inherits = call is not None and line_entry.carried(call).role == INHERITED
        target.keep_inherited(plan.inherited if inherits else None)
        if target.directory:
            git_exclude.add(target.path, env)
        original = _original_backup(target, edit)
        Receipts(config_dir).put(target.path, Receipt(original, plan.line is Choice.SKIP))
        backup = edit.save(after)
    for weaker in target.weaker_local_files():
        uninstall(weaker, now)
    return Installed(edit.values, after, backup, sample_line, sample_warning)


def _try(target: Target, script: str, env: Mapping[str, str], now: float) -> str:
    command = commands.write(target.runtime, script)
    result = trial.run(command, script, env, target.directory or target.config.home, now)
    if result.failure:
        raise UserError(f"{script} does not run, so settings are untouched: {result.failure}")
    return result.shown


def _original_backup(target: Target, edit: settings_edit.Edit) -> str | None:
    """The name of the copy that holds the file as it was without us."""
    if entries.is_installed(edit.values):
        receipt = target.receipt()
        return receipt.backup if receipt else ""
    backup = edit.back_up()
    return backup.name if backup else None


def uninstall(target: Target, now: float) -> Removed:
    config_dir = target.config.config_dir
    if not os.path.isdir(config_dir) and not os.path.exists(target.path):
        return Removed(False, None, [])
    backups = Backups(config_dir)
    with settings_edit.editing(config_dir, target.path, now) as edit:
        restored = target.without_ours(edit.file)
        was_registered = entries.runs_ours(edit.values) and restored.values != edit.values
        backup = edit.write(restored.content) if was_registered else None
        target.keep_inherited(None)
        Receipts(config_dir).drop(target.path)
        if target.directory and not os.path.exists(target.path):
            _tidy_project(target)
        users = _users_of_the_copy(target)
        if not users:
            Launcher(target.config).remove()
            mod_folder.remove(config_dir)
            target.runtime.remove()
            if was_registered:
                backups.prune(needed=(), newest=0 if restored.is_original else 1)
    backups.remove_if_empty()
    return Removed(was_registered, None if restored.is_original else backup, users)


def _tidy_project(target: Target) -> None:
    """The rule stays while another local file of this folder may rely on it."""
    layers = settings.project_layers(target.config, target.directory or "")
    if not any(layer.scope == settings.LOCAL and layer.values for layer in layers):
        git_exclude.remove(target.path, target.config.env)


def _users_of_the_copy(target: Target) -> list[str]:
    """The settings files that name it, also inside a command of the user's own."""
    receipts = Receipts(target.config.config_dir)
    in_effect = [layer.path for layer in settings.layers(target.config, target.directory or "")]
    users = []
    for path in dict.fromkeys(map(os.path.normpath, [*receipts.by_file, *in_effect])):
        values = settings.read(path)
        if FOLDER in _commands_in(values) or script_runs_our_line(values, target.config):
            users.append(path)
    return users


def _commands_in(values: Object) -> str:
    return entries.line_command(values) + "".join(hook.command for hook in entries.hooks(values))
