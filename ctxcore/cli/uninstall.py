"""`uninstall`: take out what `install` added, and give back what it displaced."""

from __future__ import annotations

import argparse
import json
import os

from ctxcore.claude import settings
from ctxcore.cli import options
from ctxcore.cli.invocation import Invocation
from ctxcore.errors import UserError
from ctxcore.jsonio import obj, text
from ctxcore.setup import entries, registration
from ctxcore.setup.runtime import FOLDER
from ctxcore.setup.settings_file import SettingsFile
from ctxcore.setup.target import Target


def add_options(command: argparse.ArgumentParser) -> None:
    options.add_scope(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    target = Target(invocation.config_dir, invocation.directory if args.project else None)
    if not entries.is_installed(target.file.values):
        print(f"ctxcore is not registered in {target.file.path}")
    elif args.dry_run:
        print(target.difference(json.loads((_restored(target) or "").strip() or "{}")))
    else:
        _restore(target, invocation.now)
    if not args.dry_run:
        _drop_runtime(target)
    return 0


def _restore(target: Target, now: float) -> None:
    restored = _restored(target)
    backup = target.back_up(now)
    if restored is None and not os.path.islink(target.file.path):
        os.unlink(target.file.path)
    else:
        target.file.write("{}\n" if restored is None else restored)
    print(f"Removed ctxcore from {target.file.path}\nBackup: {backup}\nYour audit history is kept.")


def _restored(target: Target) -> str | None:
    """The new text of the file; None if the install created it and nothing else is in it."""
    original = _original(target)
    before = original.values if original else {}
    after = registration.remove(target.file.values, before)
    as_installed = target.with_ours(before, target.plan())
    if after == registration.remove(as_installed, before):
        # Nothing else has changed since the install, so the file can be as it was.
        if original:
            return original.text
        if obj(target.receipt).get("backup", "") is None:
            return None
    return target.file.render(after)


def _original(target: Target) -> SettingsFile | None:
    try:
        backup = SettingsFile(text(obj(target.receipt).get("backup")))
    except (UserError, OSError):
        return None
    return backup if backup.exists else None


def _drop_runtime(target: Target) -> None:
    """The copy stays while any settings name it, also inside a command of the user's own."""
    receipts = {path: r for path, r in target.runtime.receipts().items() if path != target.key}
    users = [*receipts, target.file.path, settings.paths(target.config_dir, "")["user"]]
    if not any(FOLDER in repr(settings.read(path)) for path in users):
        target.runtime.remove()
    elif target.receipt is not None:
        target.runtime.keep_receipts(receipts)
