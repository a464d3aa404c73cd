"""Writes the levers that `tune` recommends into the user's settings, and takes them out again."""

from __future__ import annotations

import msgspec

from ctxcore import files
from ctxcore.audit.savings_figures import Lever
from ctxcore.claude import settings
from ctxcore.config import Config
from ctxcore.jsonio import Object
from ctxcore.setup import entries, settings_edit, tuned
from ctxcore.setup.backups import Backups, Restored
from ctxcore.setup.edited import Edited
from ctxcore.setup.origin import Origin
from ctxcore.setup.receipts import Receipts
from ctxcore.setup.tuned import Change, Record


def apply(levers: list[Lever], config: Config, now: float) -> Edited:
    path = settings.user_path(config)
    if not levers:
        return Edited(path, [])
    with settings_edit.editing(config.config_dir, path, now) as edit:
        changes = _changes(levers, edit.values, now)
        values = {**edit.values, **{change.setting.value: change.value for change in changes}}
        if changes:
            _record(changes, edit, config)
            edit.save(values)
        return Edited.between(path, edit.values, values)


def _changes(levers: list[Lever], values: Object, now: float) -> list[Change]:
    changes = []
    for lever in levers:
        before = values.get(lever.setting.value, msgspec.UNSET)
        value = lever.value if isinstance(lever.value, int) else str(lever.value)
        if before != value:
            changes.append(Change(now, lever.setting, value, before))
    return changes


def _record(changes: list[Change], edit: settings_edit.Edit, config: Config) -> None:
    earlier = tuned.load(config)
    if standing := earlier.standing(edit.values):
        record = Record(standing + changes, earlier.backup)
    else:
        backup = edit.back_up()
        record = Record(changes, backup.name if backup else None)
    files.replace(tuned.path_of(config), msgspec.json.encode(record))
    Origin(config.config_dir).note(record.backup)


def undo(config: Config, now: float) -> Edited:
    """A setting that the user has changed since is theirs, and stays."""
    path = settings.user_path(config)
    if not tuned.path_of(config).exists():
        return Edited(path, [])
    with settings_edit.editing(config.config_dir, path, now) as edit:
        record = tuned.load(config)
        values = _without(record.standing(edit.values), edit.values)
        restored = Restored(values, edit.file.content, is_original=False)
        if values != edit.values:
            restored = _restored(values, record, edit, config)
            edit.write(restored.content)
        tuned.path_of(config).unlink(missing_ok=True)
        _tidy(restored, config)
    files.remove_if_unused(Backups(config.config_dir).folder)
    return Edited.between(path, edit.values, values)


def _without(changes: list[Change], values: Object) -> Object:
    earlier = dict(values)
    for change in reversed(changes):
        if change.before is msgspec.UNSET:
            del earlier[change.setting.value]
        else:
            earlier[change.setting.value] = change.before
    return earlier


def _restored(values: Object, record: Record, edit: settings_edit.Edit, config: Config) -> Restored:
    """The very file from before, or none, if nothing else has changed since."""
    return (
        Backups(config.config_dir).restored(record.backup, values)
        or Origin(config.config_dir).restored(values)
        or Restored(values, edit.file.render(values), is_original=False)
    )


def _tidy(restored: Restored, config: Config) -> None:
    """As `uninstall` does, when it is the last to take something back."""
    Origin(config.config_dir).forget_if_unused(restored.values)
    if not Receipts(config.config_dir).by_file and not entries.runs_ours(restored.values):
        Backups(config.config_dir).prune(needed=(), newest=0 if restored.is_original else 1)
