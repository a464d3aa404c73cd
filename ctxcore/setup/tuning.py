"""Writes the levers that `tune` recommends into the user's settings, and takes them out again."""

from __future__ import annotations

import msgspec

from ctxcore import files
from ctxcore.audit.savings_figures import Lever
from ctxcore.claude import settings
from ctxcore.config import Config
from ctxcore.jsonio import Object
from ctxcore.setup import settings_edit, tuned
from ctxcore.setup.backups import Backups
from ctxcore.setup.edited import Edited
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


def undo(config: Config, now: float) -> Edited:
    """A setting that the user has changed since is theirs, and stays."""
    path = settings.user_path(config)
    if not tuned.path_of(config).exists():
        return Edited(path, [])
    with settings_edit.editing(config.config_dir, path, now) as edit:
        record = tuned.load(config)
        values = _without(record.standing(edit.values), edit.values)
        if values != edit.values:
            edit.write(_content(values, record, edit, config))
        tuned.path_of(config).unlink(missing_ok=True)
        return Edited.between(path, edit.values, values)


def _without(changes: list[Change], values: Object) -> Object:
    earlier = dict(values)
    for change in reversed(changes):
        if change.before is msgspec.UNSET:
            del earlier[change.setting.value]
        else:
            earlier[change.setting.value] = change.before
    return earlier


def _content(
    values: Object, record: Record, edit: settings_edit.Edit, config: Config
) -> bytes | None:
    """The very file from before, or none, if nothing else has changed since."""
    if record.backup is None:
        return edit.file.render(values) if values else None
    backup = Backups(config.config_dir).find(record.backup)
    if backup and settings.read(str(backup)) == values:
        return backup.read_bytes()
    return edit.file.render(values)
