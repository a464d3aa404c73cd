"""Tells our entries in a settings object from everyone else's, and edits the list of hooks."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from typing import NamedTuple

from ctxcore.claude.own_scripts import HOOK, STATUSLINE, mentions
from ctxcore.jsonio import Object, obj, text
from ctxcore.setup import commands


class Hook(NamedTuple):
    """One hook, and where it stands. `group` and `entry` are the settings' own objects."""

    event: str
    group: Object
    entry: Object

    @property
    def command(self) -> str:
        """In shell form, also if it was given as a program and its arguments."""
        command = text(self.entry.get("command"))
        arguments = _items(self.entry.get("args"))
        return shlex.join([command, *map(text, arguments)]) if arguments else command

    @property
    def call(self) -> commands.Call | None:
        return commands.find(self.command, HOOK)

    @property
    def runs_ours(self) -> bool:
        return mentions(self.command, HOOK)


def hooks(values: Object) -> list[Hook]:
    return [
        Hook(event, group, obj(entry))
        for event, groups in obj(values.get("hooks")).items()
        for group in _items(groups)
        for entry in _items(obj(group).get("hooks"))
    ]


def _items(value: object) -> list[Object]:
    return value if isinstance(value, list) else []


def line_command(values: Object) -> str:
    return text(obj(values.get("statusLine")).get("command"))


def line_call(values: Object) -> commands.Call | None:
    return commands.find(line_command(values), STATUSLINE)


def line_runs_ours(values: Object) -> bool:
    return mentions(line_command(values), STATUSLINE)


def is_installed(values: Object) -> bool:
    """Whether there is something of ours that `uninstall` can take out."""
    return bool(line_call(values)) or any(hook.call for hook in hooks(values))


def runs_ours(values: Object) -> bool:
    """Also true where a command of the user's own has one of our scripts inside it."""
    return line_runs_ours(values) or any(hook.runs_ours for hook in hooks(values))


def add_group(values: Object, event: str, group: Object) -> None:
    events = obj(values.get("hooks"))
    events[event] = [*_items(events.get(event)), group]
    values["hooks"] = events


def drop_hooks(values: Object, is_unwanted: Callable[[Hook], bool]) -> None:
    """Also drops the groups and events that this leaves empty, but none that were empty."""
    for hook in filter(is_unwanted, hooks(values)):
        events = values["hooks"]
        hook.group["hooks"] = [entry for entry in hook.group["hooks"] if entry is not hook.entry]
        if not hook.group["hooks"]:
            events[hook.event] = [group for group in events[hook.event] if group is not hook.group]
        if not events[hook.event]:
            del events[hook.event]
        if not events:
            del values["hooks"]
