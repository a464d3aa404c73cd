"""Adds our entries to a settings object, and removes them. No I/O."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

from ctxcore.claude.own_scripts import HOOK
from ctxcore.errors import UserError
from ctxcore.jsonio import Object, obj
from ctxcore.setup import commands, ctx_guard, entries, hook_entries, line_entry
from ctxcore.setup.line_entry import Choice, Inherited
from ctxcore.setup.runtime import Runtime


class Plan(NamedTuple):
    runtime: Runtime
    events: Sequence[str] = hook_entries.EVENTS
    line: Choice | None = None
    inherited: Inherited | None = None


def add(values: Object, plan: Plan) -> Object:
    _check_shape(values)
    result = deepcopy(values)
    ctx_guard.take_out(result)
    if plan.line is Choice.SKIP:
        line_entry.remove(result)
    else:
        line_entry.add(result, plan.runtime, plan.line, plan.inherited)
    hook_entries.add(result, commands.write(plan.runtime, HOOK), plan.events)
    return result


def remove(values: Object, original: Object) -> Object:
    """Take ours out, and put back what the install displaced from `original`."""
    result = deepcopy(values)
    hook_entries.remove(result)
    line_entry.remove(result)
    ctx_guard.give_back(result, original)
    _give_back_empty(result, original)
    return result


def _give_back_empty(values: Object, original: Object) -> None:
    """What was there with nothing in it, and went when our entries did."""
    for event, groups in obj(original.get("hooks")).items():
        if event in hook_entries.EVENTS and not groups:
            obj(values.setdefault("hooks", {})).setdefault(event, groups)
    for key in "hooks", "statusLine":
        if key in original and not original[key]:
            values.setdefault(key, original[key])


def revert_nested_line(values: Object, original: Object) -> Object:
    """For our line, edited so that the call can no longer be cut out: the one from before."""
    if not entries.line_runs_ours(values) or entries.line_runs_ours(original):
        return values
    result = {**values, "statusLine": original.get("statusLine")}
    if result["statusLine"] is None:
        del result["statusLine"]
    return result


def _check_shape(values: Object) -> None:
    for key in "hooks", "statusLine", "env":
        if not isinstance(values.get(key), (dict, type(None))):
            raise UserError(f'"{key}" must be an object')
    for event in hook_entries.EVENTS:
        if not isinstance(obj(values.get("hooks")).get(event), (list, type(None))):
            raise UserError(f'"hooks.{event}" must be a list')
