"""Our entries in a settings object: recognising, adding and removing them. No I/O."""

from __future__ import annotations

import copy
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctxcore import beside
from ctxcore.errors import UserError
from ctxcore.jsonio import Object, number, obj, text
from ctxcore.setup.runtime import HOOK, STATUSLINE

# Event and matcher. The compaction and model-switch events would cost tokens.
EVENTS = {"SessionStart": "resume|fork", "UserPromptSubmit": None, "Stop": None}
REFRESH_SECONDS = 5
# Python exits 2 on a missing script, and 2 blocks the prompt. PowerShell 5 has no `||`.
NEVER_BLOCK = "; exit 0"
BESIDE, REPLACE, SKIP = "beside", "replace", "skip"
_OUR_ARGUMENTS = ("--beside", "--beside-hex", "--every", "prompt", "resume")


class Plan(NamedTuple):
    """The commands to register. `inherited` is the status line of a weaker scope."""

    line_command: str
    hook_command: str
    line: str = BESIDE
    inherited: Object = {}  # noqa: RUF012


def words(entry: object) -> list[str]:
    """A status line's or hook's command, in shell form or exec form."""
    command, args = text(obj(entry).get("command")), obj(entry).get("args")
    if isinstance(args, list) and args:
        return [command, *map(text, args)]
    try:
        return shlex.split(command.removesuffix(NEVER_BLOCK).removesuffix("|| true"))
    except ValueError:
        return []


def invocation(entry: object, script: str) -> tuple[str, str, list[str]] | None:
    """Interpreter, script and arguments, if the entry runs our script and nothing else."""
    python, *rest = words(entry) or [""]
    while rest and rest[0].startswith("-"):
        del rest[0]
    if not rest or not re.search(rf"/ctxcore(-runtime)?/{re.escape(script)}$", rest[0]):
        return None
    if not re.search(r"(python|pypy)[^/]*$", python) or not set(rest[1::2]) <= set(_OUR_ARGUMENTS):
        return None
    return python, rest[0], rest[1:]


def is_our_hook(hook: object) -> bool:
    return invocation(hook, HOOK) is not None


def is_guide_hook(hook: object) -> bool:
    """The Node script of the ctx-guard guide."""
    return any(re.search(r"(^|[/\\])ctx-guard\.mjs$", word) for word in words(hook))


def hooks(values: Object) -> Iterator[tuple[str, Object, Object]]:
    """Event, group and hook of everything registered."""
    for event, groups in obj(values.get("hooks")).items():
        for group in groups if isinstance(groups, list) else []:
            listed = obj(group).get("hooks")
            for hook in listed if isinstance(listed, list) else []:
                yield event, group, obj(hook)


def is_installed(values: Object) -> bool:
    ours = invocation(values.get("statusLine"), STATUSLINE)
    return bool(ours) or any(is_our_hook(hook) for _, _, hook in hooks(values))


def guide_variables(values: Object) -> dict[str, str]:
    """The variables written into the guide's hook commands."""
    found = (word for _, _, hook in hooks(values) if is_guide_hook(hook) for word in words(hook))
    pairs = (word.rstrip(";").partition("=") for word in found if word.startswith("CTX_GUARD_"))
    return {name: re.sub(r"^\$\{?HOME\}?/", "~/", value) for name, _, value in pairs if value}


def their_line(entry: object) -> Object:
    """The user's own status line: the entry itself, or the one that ours runs beside."""
    ours = invocation(entry, STATUSLINE)
    if ours is None:
        return obj(entry)
    command, every = beside.parse(ours[2])
    if not command:
        return {}
    theirs = {**obj(entry), "command": command, "refreshInterval": every}
    if every is None:
        del theirs["refreshInterval"]
    elif every.is_integer():
        theirs["refreshInterval"] = int(every)
    return theirs


def add(values: Object, plan: Plan) -> Object:
    _check_shape(values)
    result = copy.deepcopy(values)
    if variables := guide_variables(values):
        result["env"] = {**obj(result.get("env")), **variables}
    _drop_hooks(result, is_guide_hook)
    if plan.line != SKIP:
        result["statusLine"] = _line(result.get("statusLine"), plan)
    elif invocation(result.get("statusLine"), STATUSLINE):
        _give_back_line(result, {}, plan.inherited)
    wanted = [(event, _group(matcher, plan)) for event, matcher in EVENTS.items()]
    present = [(event, group) for event, group, hook in hooks(result) if is_our_hook(hook)]
    if sorted(present, key=lambda pair: pair[0]) != sorted(wanted, key=lambda pair: pair[0]):
        _drop_hooks(result, is_our_hook)
        for event, group in wanted:
            _append(result, event, group)
    return result


def remove(values: Object, original: Object, inherited: Object) -> Object:
    """Take ours out, and put back what the install displaced from `original`."""
    result = copy.deepcopy(values)
    _drop_hooks(result, is_our_hook)
    if invocation(result.get("statusLine"), STATUSLINE):
        _give_back_line(result, original, inherited)
    if not any(is_guide_hook(hook) for _, _, hook in hooks(result)):
        for event, group, hook in hooks(original):
            if is_guide_hook(hook):
                _append(result, event, {**group, "hooks": [hook]})
    return result


def _check_shape(values: Object) -> None:
    found = {f"hooks.{event}": (obj(values.get("hooks")).get(event), list) for event in EVENTS}
    objects = {key: (values.get(key), dict) for key in ("hooks", "statusLine", "env")}
    for key, (value, kind) in {**objects, **found}.items():
        if value is not None and not isinstance(value, kind):
            raise UserError(f'"{key}" must be {"a list" if kind is list else "an object"}')


def _line(entry: object, plan: Plan) -> Object:
    theirs = {} if plan.line == REPLACE else their_line(entry or plan.inherited)
    command, every = plan.line_command, number(theirs.get("refreshInterval"))
    if other := text(theirs.get("command")):
        # PowerShell and Git Bash each rewrite arguments in their own way.
        on_windows = sys.platform == "win32"
        command += (
            f" --beside-hex {other.encode().hex()}"
            if on_windows
            else f" --beside {shlex.quote(other)}"
        )
        command += f" --every {every}" if every else ""
    refresh = min(every or REFRESH_SECONDS, REFRESH_SECONDS)
    if invocation(entry, STATUSLINE):  # an interval that the user has changed stays
        refresh = obj(entry).get("refreshInterval") or refresh
    return {
        **(obj(entry) or theirs),
        "type": "command",
        "command": command,
        "refreshInterval": refresh,
    }


def _give_back_line(values: Object, original: Object, inherited: Object) -> None:
    theirs, before = their_line(values["statusLine"]), their_line(original.get("statusLine"))
    if not before and theirs.get("command") == their_line(inherited).get("command"):
        theirs = {}
    if theirs or before:
        values["statusLine"] = theirs or before
    else:
        del values["statusLine"]


def _group(matcher: str | None, plan: Plan) -> Object:
    hook = {"type": "command", "command": plan.hook_command + NEVER_BLOCK, "timeout": 10}
    return {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}


def _append(values: Object, event: str, group: Object) -> None:
    events = values["hooks"] = obj(values.get("hooks"))
    events[event] = [*(events.get(event) or []), group]


def _drop_hooks(values: Object, unwanted: Callable[[object], bool]) -> None:
    """Also drops the groups and events that this leaves empty, but none that were empty."""
    for event, group, hook in list(hooks(values)):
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
