"""Adds our entries to a settings object, and removes them. No I/O."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import NamedTuple

from ctxcore.errors import UserError
from ctxcore.jsonio import Object, obj
from ctxcore.setup import entries, line_entry

# Event and matcher. The compaction and model-switch events would cost tokens.
EVENTS = {"SessionStart": "resume|fork", "UserPromptSubmit": None, "Stop": None}


class Plan(NamedTuple):
    """The commands to register, the `--line` choice, and the status line of a weaker scope."""

    line_command: str
    hook_command: str
    line: str | None = None
    inherited: Object | None = None


def add(values: Object, plan: Plan) -> Object:
    _check_shape(values)
    result = copy.deepcopy(values)
    if variables := entries.guide_variables(values):
        result["env"] = {**obj(result.get("env")), **variables}
    _drop_hooks(result, entries.guide_hook)
    if plan.line == line_entry.SKIP:
        _give_back_line(result)
    else:
        line = result.get("statusLine")
        result["statusLine"] = line_entry.wrap(
            line, plan.line_command, plan.line, obj(plan.inherited)
        )
    _add_hooks(result, plan.hook_command)
    return result


def remove(values: Object, original: Object) -> Object:
    """Take ours out, and put back what the install displaced from `original`."""
    result = copy.deepcopy(values)
    _drop_hooks(result, entries.our_hook)
    _give_back_line(result)
    if not entries.has_guide_hook(result):
        _give_back_guide(result, original)
    return result


def _check_shape(values: Object) -> None:
    found = {f"hooks.{event}": (obj(values.get("hooks")).get(event), list) for event in EVENTS}
    objects = {key: (values.get(key), dict) for key in ("hooks", "statusLine", "env")}
    for key, (value, kind) in {**objects, **found}.items():
        if value is not None and not isinstance(value, kind):
            raise UserError(f'"{key}" must be {"a list" if kind is list else "an object"}')


def _add_hooks(values: Object, command: str) -> None:
    present, variables = [], {}
    for event, group, hook in entries.hooks(values):
        if found := entries.our_hook(hook):
            present.append((event, group))
            variables[event] = found.variables
    wanted = {}
    for event, matcher in EVENTS.items():
        guarded = variables.get(event, "") + command + entries.NEVER_BLOCK
        hooks = [{"type": "command", "command": guarded, "timeout": 10}]
        wanted[event] = {"matcher": matcher, "hooks": hooks} if matcher else {"hooks": hooks}
    if len(present) != len(wanted) or dict(present) != wanted:
        _drop_hooks(values, entries.our_hook)
        for event, group in wanted.items():
            _append(values, event, group)


def _give_back_line(values: Object) -> None:
    if entries.our_line(values):
        values["statusLine"] = line_entry.own(values["statusLine"])
        if not values["statusLine"]:
            del values["statusLine"]


def _give_back_guide(values: Object, original: Object) -> None:
    for event, group, hook in entries.hooks(original):
        if entries.guide_hook(hook):
            _append(values, event, {**group, "hooks": [hook]})
    env, before = obj(values.get("env")), obj(original.get("env"))
    for name, moved in entries.guide_variables(original).items():
        if env.get(name) == moved:
            del env[name]
            env.update({name: before[name]} if name in before else {})
            if not env:
                del values["env"]


def _append(values: Object, event: str, group: Object) -> None:
    events = values["hooks"] = obj(values.get("hooks"))
    events[event] = [*(events.get(event) or []), group]


def _drop_hooks(values: Object, unwanted: Callable[[object], object]) -> None:
    """Also drops the groups and events that this leaves empty, but none that were empty."""
    for event, group, hook in list(entries.hooks(values)):
        if not unwanted(hook):
            continue
        group["hooks"].remove(hook)
        if not group["hooks"]:
            values["hooks"][event] = [
                other for other in values["hooks"][event] if other is not group
            ]
        if not values["hooks"][event]:
            del values["hooks"][event]
        if not values["hooks"]:
            del values["hooks"]
