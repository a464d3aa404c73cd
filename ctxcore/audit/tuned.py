"""The record of what `tune --apply` changed, for `--undo` and for the audit's comparison.

It is written before the settings are, and a change counts only while the settings hold its
value. So a run that is killed in between, or an edit by hand, leaves nothing that misleads.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any, Union

import msgspec

from ctxcore.audit.savings_figures import Setting
from ctxcore.claude import settings
from ctxcore.errors import UserError
from ctxcore.jsonio import Object


class Change(msgspec.Struct):
    time: float
    setting: Setting
    value: Union[int, str]
    before: Any = msgspec.UNSET  # unset if the settings had no such key


class Record(msgspec.Struct):
    changes: list[Change] = []  # the oldest first
    made_file: bool = False  # there were no settings before

    def standing(self, values: Object) -> list[Change]:
        """The changes that led to these settings."""
        earlier = dict(values)
        standing = []
        for change in reversed(self.changes):
            if earlier.get(change.setting.value) == change.value:
                earlier[change.setting.value] = change.before
                standing.append(change)
        return standing[::-1]


def path_of(config_dir: str) -> Path:
    """Not in a state folder of the user's choice: it belongs to these settings, and stays put."""
    return Path(config_dir, ".ctx-guard", "tuned.json")


def load(config_dir: str) -> Record:
    path = path_of(config_dir)
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=Record)
    except (FileNotFoundError, NotADirectoryError):
        return Record()
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{path} is damaged ({error}); delete it, and undo earlier changes by hand"
        ) from None


def applied_at(config_dir: str) -> float | None:
    """When `tune --apply` last made a change that still stands."""
    try:
        record = load(config_dir)
    except (UserError, OSError):  # the audit does without its comparison; `tune` names the cause
        return None
    standing = record.standing(settings.read(config_dir + "/settings.json"))
    return standing[-1].time if standing else None
