"""`uninstall`: take out what `install` added, and give back what it displaced."""

from __future__ import annotations

import argparse

from ctxcore.claude import settings
from ctxcore.cli import options
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config
from ctxcore.display.formats import printable
from ctxcore.jsonio import obj, text
from ctxcore.setup import entries, installer
from ctxcore.setup.backups import Backups
from ctxcore.setup.settings_file import SettingsFile
from ctxcore.setup.target import Target, difference


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_scope(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    config = Config(invocation.history_env())
    chosen = Target(config, invocation.directory if args.project else None)
    for target in [*chosen.weaker_local_files(), chosen]:
        if args.dry_run:
            _show_plan(target)
            continue
        for sentence in _report(target, installer.uninstall(target, invocation.now)):
            print(printable(sentence))
    return 0


def _show_plan(target: Target) -> None:
    file = SettingsFile(target.path)
    changes = difference(target.path, file.values, target.without_ours(file).values)
    print(changes or f"ctxcore is not registered in {target.path}")


def _report(target: Target, removed: installer.Removed) -> list[str]:
    if entries.runs_ours(SettingsFile(target.path).values):
        sentences = [
            f"A command of your own in {target.path} still runs ctxcore from inside."
            " Take that part out, then uninstall again."
        ]
    elif removed.was_registered:
        sentences = [f"Removed ctxcore from {target.path}"]
    else:
        sentences = [f"ctxcore is not registered in {target.path}"]
    if removed.backup:
        sentences.append(f"Backup: {removed.backup}")
    if removed.still_used_by:
        sentences.append(f"Its files stay for the sake of {', '.join(removed.still_used_by)}")
    if removed.was_registered and (tuned := _left_by_tune(target)):
        sentences.append(f"What `tune` set stays in the file: {', '.join(tuned)}")
    if removed.was_registered:
        sentences.append(f"Your history is kept, in {target.config.state_dir}")
    return sentences


def _left_by_tune(target: Target) -> list[str]:
    """These are settings of Claude Code's own, and go on saving money without us."""
    values = settings.read(target.path)
    changes = settings.read(str(Backups(target.config.config_dir).tuned)).get("changes")
    if not isinstance(changes, list):
        return []
    names = {text(obj(change).get("setting")) for change in changes}
    return sorted(names & values.keys())
