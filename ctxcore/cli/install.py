"""`install`: register the line and the warnings, then show them working."""

from __future__ import annotations

import argparse
import json

from ctxcore import __version__
from ctxcore.claude import settings
from ctxcore.cli import options
from ctxcore.cli.invocation import Invocation
from ctxcore.display.formats import printable
from ctxcore.errors import UserError
from ctxcore.jsonio import Object
from ctxcore.scripts import other_line
from ctxcore.setup import entries, line_entry, registration
from ctxcore.setup.sample import sample
from ctxcore.setup.target import Target


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_scope(command)
    command.add_argument(
        "--line",
        choices=["beside", "replace", "skip"],
        help="keep an existing status line beside ours (default), replace it, or add only hooks",
    )


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    target = Target(invocation.config_dir, invocation.directory if args.project else None)
    plan, before = target.plan(args.line), target.file.values
    after = target.with_ours(before, plan)
    text = target.file.render(after)
    if args.dry_run:
        print(f"Would copy ctxcore {__version__} to {target.runtime.folder}")
        print(target.difference(after) or f"{target.file.path} would stay as it is")
        return 0
    target.file.check_writable()
    target.runtime.put_in_place()
    shown = _try(plan, invocation)
    backup = target.back_up(invocation.now) if after != before else None
    _keep_receipt(target, plan, backup)
    if after != before:
        target.file.write(text)
    print(
        f"Installed ctxcore {__version__} in {target.file.path}"
        + " (no change)" * (after == before)
    )
    for note in _notes(before, after, backup, invocation):
        print(printable(note))
    print(shown)
    return 0


def _keep_receipt(target: Target, plan: registration.Plan, backup: str | None) -> None:
    receipt = target.receipt or {}
    if not entries.is_installed(target.file.values):
        receipt = {"backup": backup}
    receipts = {
        **target.runtime.receipts(),
        target.key: {**receipt, "hooks_only": plan.line == line_entry.SKIP},
    }
    target.runtime.keep_receipts(receipts)


def _try(plan: registration.Plan, invocation: Invocation) -> str:
    """Run both commands before any setting points at them."""
    env = dict(invocation.trusted_env())
    if not invocation.colour:
        env["NO_COLOR"] = "1"
    with sample(env, invocation.directory, invocation.now) as made:
        line, line_errors, _ = made.run(plan.line_command, made.payload())
        warning, hook_errors, _ = made.run(plan.hook_command, made.hook_payload())
    if not (line and warning):
        raise UserError(
            f"the scripts do not run, so settings are untouched: {line_errors or hook_errors}"
        )
    return (
        f"\nIn a heavy chat the line reads\n\n  {line}\n\nand you are told once\n\n"
        f"  {json.loads(warning)['systemMessage']}\n\nOpen sessions pick this up within seconds."
    )


def _notes(before: Object, after: Object, backup: str | None, invocation: Invocation) -> list[str]:
    notes = [f"Backup: {backup}"] if backup else []
    ours, line = entries.our_line(after), after.get("statusLine")
    if ours and (theirs := line_entry.theirs(line)):
        replaced = line_entry.role(line) == other_line.REPLACED
        fate = "is off until you uninstall" if replaced else "keeps running, above ours"
        notes.append(f"Your status line {fate}: {theirs['command']}")
    if entries.has_guide_hook(before):
        notes.append("Replaced the ctx-guard.mjs hooks. Your CTX_GUARD_* variables still apply.")
    if entries.mentions_guide(after):
        notes.append("A hook of yours uses ctx-guard.mjs among other things; it was left as it is.")
    effective = settings.merged(invocation.config_dir, invocation.directory)
    if ours and not entries.our_line(effective):
        notes.append(
            "In this directory another status line wins; `install --project` adds ours to it."
        )
    if effective.get("disableAllHooks"):
        notes.append("disableAllHooks is set: Claude Code runs neither script until you remove it.")
    return notes
