"""The record of what `tune --apply` changed, for `--undo` and for the audit's comparison.

It is written before the settings are, and a change counts only while the settings hold its
value. So a run that is killed in between, or an edit by hand, leaves nothing that misleads.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any, Optional, Union

import msgspec

from ctxcore.audit.savings_figures import Setting
from ctxcore.claude import settings
from ctxcore.config import Config
from ctxcore.errors import UserError
from ctxcore.jsonio import Object
from ctxcore.setup.backups import Backups


class Change(msgspec.Struct):
    time: float
    setting: Setting
    value: Union[int, str]
    before: Any = msgspec.UNSET  # unset if the settings had no such key


class Record(msgspec.Struct):
    changes: list[Change]  # the oldest first
    backup: Optional[str]  # of the settings before the first change; None if there were none

    def standing(self, values: Object) -> list[Change]:
        """The changes that led to these settings."""
        earlier = dict(values)
        standing = []
        for change in reversed(self.changes):
            if earlier.get(change.setting.value) == change.value:
                earlier[change.setting.value] = change.before
                standing.append(change)
        return standing[::-1]


def path_of(config: Config) -> Path:
    """Beside the backups: it belongs to these settings, and must not move with the history."""
    return Backups(config.config_dir).tuned


def load(config: Config) -> Record:
    path = path_of(config)
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=Record)
    except (FileNotFoundError, NotADirectoryError):
        return Record(changes=[], backup=None)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UserError(
            f"{path} is damaged ({error}); delete it, and undo earlier changes by hand"
        ) from None


def applied_at(config: Config) -> float | None:
    """When `tune --apply` last made a change that still stands."""
    try:
        record = load(config)
    except (UserError, OSError):  # the audit does without its comparison; `tune` names the cause
        return None
    standing = record.standing(settings.read(settings.user_path(config)))
    return standing[-1].time if standing else None
