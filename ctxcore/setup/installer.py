"""Carries out an install or an uninstall on one settings file."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ctxcore import files
from ctxcore.claude import settings
from ctxcore.claude.own_scripts import HOOK, STATUSLINE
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
from ctxcore.setup.origin import Origin
from ctxcore.setup.receipts import Receipt, Receipts
from ctxcore.setup.runtime import FOLDER, Runtime
from ctxcore.setup.settings_file import SettingsFile
from ctxcore.setup.target import Target, script_runs_our_line


class Change(NamedTuple):
    before: Object
    after: Object
    backup: Path | None


class Installed(NamedTuple):
    change: Change
    renewed: list[str]  # the other settings files whose entries were brought up to date
    sample_line: str
    sample_warning: str


class Removed(NamedTuple):
    was_registered: bool
    backup: Path | None  # None also where the file is exactly as before the install
    still_used_by: list[str]  # settings files, for whose sake the copy stays


def install(target: Target, line: Choice | None, env: Mapping[str, str], now: float) -> Installed:
    """`env` is for trying the scripts. Nothing points at them until they have run."""
    file = SettingsFile(target.path)
    file.check_writable()
    file.render(target.with_ours(file.values, target.plan(line)))  # refuse before any writing
    with settings_edit.locked(target.config.config_dir):
        with target.runtime.replacing() as new:
            sample_line = _try(new, STATUSLINE, target, env, now)
            sample_warning = _try(new, HOOK, target, env, now)
        change = _register(target, line, now)
    for weaker in target.weaker_local_files():
        uninstall(weaker, now)
    renewed = [other.path for other in target.other_installs() if _renew(other, now)]
    return Installed(change, renewed, sample_line, sample_warning)


def _try(copy: Runtime, script: str, target: Target, env: Mapping[str, str], now: float) -> str:
    env = {**env, "CLAUDE_CONFIG_DIR": str(copy.folder.parent)}
    directory = target.directory or target.config.home
    result = trial.run(commands.write(copy, script), script, env, directory, now)
    if result.failure:
        raise UserError(f"{script} does not run, so nothing was changed: {result.failure}")
    return result.shown


def _register(target: Target, line: Choice | None, now: float) -> Change:
    config_dir = target.config.config_dir
    plan = target.plan(line)
    edit = settings_edit.Edit(config_dir, target.path, now)
    after = target.with_ours(edit.values, plan)
    call = entries.line_call(after)
    inherits = call is not None and line_entry.carried(call).role == INHERITED
    target.keep_inherited(plan.inherited if inherits else None)
    if target.directory:
        git_exclude.add(target.path, target.config.env)
    receipt = Receipt(_original_backup(target, edit), hooks_only=plan.line is Choice.SKIP)
    Receipts(config_dir).put(target.path, receipt)
    if not target.directory:
        Origin(config_dir).note(receipt.backup)
    return Change(edit.values, after, edit.save(after))


def _renew(other: Target, now: float) -> bool:
    """All installs share the copy, and the client runs two different commands twice."""
    try:
        with settings_edit.locked(other.config.config_dir):
            change = _register(other, None, now)
    except (UserError, OSError):  # its entries still work, and `doctor` there has the fix
        return False
    return change.after != change.before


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
        if not target.directory:
            Origin(config_dir).forget_if_unused(restored.values)
        if target.directory and not os.path.exists(target.path):
            _tidy_project(target)
        users = _users_of_the_copy(target)
        if not users:
            _remove_files(target)
        if was_registered and not users:
            backups.prune(needed=(), newest=0 if restored.is_original else 1)
    files.remove_if_unused(backups.folder)
    return Removed(was_registered, None if restored.is_original else backup, users)


def _remove_files(target: Target) -> None:
    Launcher(target.config).remove()
    mod_folder.remove(target.config.config_dir)
    target.runtime.remove()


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
    for path in dict.fromkeys(map(os.path.realpath, [*receipts.by_file, *in_effect])):
        values = settings.read(path)
        if FOLDER in _commands_in(values) or script_runs_our_line(values, target.config):
            users.append(path)
    return users


def _commands_in(values: Object) -> str:
    return entries.line_command(values) + "".join(hook.command for hook in entries.hooks(values))
