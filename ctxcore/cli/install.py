"""`install`: register the line and the warnings, and leave a `ctxcore` that keeps the history."""

from __future__ import annotations

import argparse
import subprocess

from ctxcore import __version__
from ctxcore.claude import settings
from ctxcore.cli import options
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display.formats import printable
from ctxcore.errors import UserError
from ctxcore.scripts import other_line
from ctxcore.setup import (
    ctx_guard,
    entries,
    hook_entries,
    installer,
    line_entry,
    mod_folder,
    packages,
)
from ctxcore.setup.backups import Backups
from ctxcore.setup.launcher import Launcher
from ctxcore.setup.line_entry import Choice
from ctxcore.setup.runtime import Runtime
from ctxcore.setup.settings_file import SettingsFile
from ctxcore.setup.target import Target, difference, script_runs_our_line

_NEXT_STEPS = """Open sessions show both within seconds, and get /ctx when they restart.
Two things can lower the bill:

  {ctxcore} tune
      replays your history under other settings, and says which would have saved money
  {ctxcore} tune --set CTX_GUARD_HOLD_USD=1
      holds a prompt and asks first, when sending it would rewrite $1 or more of cache"""


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_scope(command)
    command.add_argument(
        "--line",
        choices=[choice.value for choice in Choice],
        help="keep an existing status line beside ours (default), replace it, or add only hooks",
    )


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    config = Config(invocation.history_env())
    target = Target(config, invocation.directory if args.project else None)
    line = Choice(args.line) if args.line else None
    if args.dry_run:
        _show_plan(target, line)
        return 0
    had_exposed_backups = bool(Backups(config.config_dir).exposed())
    env = invocation.trusted_env()
    if not invocation.colour:
        env["NO_COLOR"] = "1"
    installed = installer.install(target, line, env, invocation.now)
    change = installed.change
    unchanged = " (no change)" if change.after == change.before else ""
    _say(f"Installed ctxcore {__version__} in {target.path}{unchanged}")
    for path in installed.renewed:
        _say(f"Also brought our entries up to date in {path}")
    for note in _notes(change, config) + _obstacles(change, invocation):
        _say(note)
    if had_exposed_backups:
        _say(
            f"Moved the earlier backups to {Backups(config.config_dir).folder}, which git ignores."
            " If you ever committed one, change any key that it holds."
        )
    _provide_mod(config)
    _provide_command(config)
    if _provide_packages(target.runtime, invocation):
        _start_history(target.runtime, config)
    print(f"\nIn a heavy chat the line reads\n\n{_indented(installed.sample_line)}\n")
    print(f"and you are told once\n\n{_indented(installed.sample_warning)}\n")
    print(_NEXT_STEPS.format(ctxcore=Launcher(config).command()))
    return 0


def _say(text: str) -> None:
    print(printable(text), flush=True)


def _indented(text: str) -> str:
    return "\n".join("  " + row for row in text.splitlines())


def _show_plan(target: Target, line: Choice | None) -> None:
    before = SettingsFile(target.path).values
    after = target.with_ours(before, target.plan(line))
    _say(f"Would copy ctxcore {__version__}, with {packages.NAMES}, to {target.runtime.folder}")
    _say(f"Would put the `ctxcore` command in {Launcher(target.config).folder()}")
    _say(f"Would put the mod in {mod_folder.path(target.config.config_dir)}")
    print(difference(target.path, before, after) or f"{target.path} would stay as it is")


def _notes(change: installer.Change, config: Config) -> list[str]:
    """What became of the things that the user had."""
    notes = [f"Backup: {change.backup}"] if change.backup else []
    call = entries.line_call(change.after)
    if call and line_entry.carried(call).role == other_line.REPLACED:
        notes.append("Your status line is off until you uninstall.")
    elif call and line_entry.carried(call).command:
        notes.append("Your status line keeps running, above ours.")
    elif not call and (
        entries.line_runs_ours(change.after) or script_runs_our_line(change.after, config)
    ):
        notes.append("Your status line already runs ours from inside, so it was left as it is.")
    if ctx_guard.hooks(change.before):
        notes.append("Replaced the ctx-guard.mjs hooks. Your CTX_GUARD_* variables still apply.")
    if ctx_guard.is_mentioned(change.after):
        notes.append("A hook of yours uses ctx-guard.mjs among other things; it was left as it is.")
    return notes


def _obstacles(change: installer.Change, invocation: Invocation) -> list[str]:
    """What keeps the user from seeing all that was registered."""
    obstacles = []
    layers = invocation.layers()
    winner = settings.deciding(layers, "statusLine")
    if entries.line_call(change.after) and winner and not entries.line_runs_ours(winner.values):
        obstacle = f"In this directory the status line of {winner.path} wins"
        if winner.scope != settings.MANAGED:
            obstacle += "; `ctxcore install --project` adds ours to it"
        obstacles.append(obstacle + ".")
    if settings.value(layers, "disableAllHooks"):
        obstacles.append("disableAllHooks is set, so Claude Code runs neither script.")
    registered = {hook.event for hook in entries.hooks(change.after) if hook.runs_ours}
    if left_out := [event for event in hook_entries.EVENTS if event not in registered]:
        obstacles.append(
            f"Your Claude Code is too old for {' and '.join(left_out)} hooks."
            " Install again once you have updated it and had a conversation."
        )
    return obstacles


def _provide_mod(config: Config) -> None:
    folder = mod_folder.path(config.config_dir)
    if mod_folder.is_taken(config.config_dir):
        _say(f"There is no /ctx, because a skill of your own is in {folder}.")
        return
    try:
        mod_folder.put_in_place(config.config_dir)
    except (UserError, OSError) as error:
        _say(f"There is no /ctx: {error}")


def _provide_command(config: Config) -> None:
    launcher = Launcher(config)
    try:
        launcher.put_in_place()
    except UserError as error:
        _say(f"There is no `ctxcore` command: {error}")
        return
    if launcher.is_someone_elses():
        _say(f"There already is a `ctxcore` in {launcher.folder()}; it was left as it is.")
    elif launcher.is_on_path():
        _say(f"The `ctxcore` command is in {launcher.folder()}.")
    else:
        _say(f"The `ctxcore` command is in {launcher.folder()}, which is not on your PATH yet;")
        _say(f"  {launcher.how_to_add_to_path()}")


def _provide_packages(copy: Runtime, invocation: Invocation) -> bool:
    try:
        packages.copy_from_here(copy)
        if packages.missing(copy):
            _say(f"Fetching {packages.NAMES} into {packages.folder(copy)} ...")
            packages.fetch(copy, invocation.trusted_env())
    except (UserError, OSError) as error:
        _say(f"Could not get {packages.NAMES}: {error}")
        _say(
            "The line and the warnings work, but no history is kept, and `audit`, `floor` and"
            " `tune` are missing. Run `ctxcore install` again when you are online, or:"
        )
        _say(f"  {packages.by_hand(copy)}")
        return False
    return True


def _start_history(copy: Runtime, config: Config) -> None:
    if not config.history:
        _say("History is kept only when you run a report, as CTX_GUARD_HISTORY is 0.")
        return
    _say(f"History is kept in {config.state_dir} whenever a session starts or ends.")
    _say("It holds numbers, ids and directory names, never text. CTX_GUARD_HISTORY=0 stops it.")
    done = subprocess.run(
        [copy.python(), "-E", str(copy.main), "history"],
        env=config.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2].removeprefix("ctxcore: ")
        _say(f"Its first run failed: {cause}")
