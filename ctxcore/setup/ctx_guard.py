"""The hooks of ctx-guard, the Node script that ctxcore replaces: out on install, back after."""

from __future__ import annotations

import re

from ctxcore.config import PREFIX
from ctxcore.jsonio import Object, obj
from ctxcore.setup import commands, entries
from ctxcore.setup.entries import Hook

SCRIPT = "ctx-guard.mjs"
_ASSIGNMENT = re.compile(r"\w+=")
_NODE = re.compile(r"(node|nodejs|bun)(\.exe)?$")
_ARGUMENTS = {"prompt", "resume"}


def runs_only_it(hook: Hook) -> bool:
    words = [word for word in commands.words(hook.command) if not _ASSIGNMENT.match(word)]
    if words and _NODE.search(words[0]):
        words = [word for word in words[1:] if not word.startswith("-")]
    return bool(words) and words[0].endswith(SCRIPT) and set(words[1:]) <= _ARGUMENTS


def hooks(values: Object) -> list[Hook]:
    return [hook for hook in entries.hooks(values) if runs_only_it(hook)]


def is_mentioned(values: Object) -> bool:
    return any(SCRIPT in hook.command for hook in entries.hooks(values))


def take_out(values: Object) -> None:
    """The variables written in front of its commands move to the `env` block."""
    if variables := _variables(values):
        values["env"] = {**obj(values.get("env")), **variables}
    entries.drop_hooks(values, runs_only_it)


def give_back(values: Object, original: Object) -> None:
    """Undo `take_out`, which was applied to `original`."""
    if hooks(values):
        return
    for hook in hooks(original):
        entries.add_group(values, hook.event, {**hook.group, "hooks": [hook.entry]})
    block = obj(values.get("env"))
    original_block = obj(original.get("env"))
    for name, moved in _variables(original).items():
        if block.get(name) != moved:
            continue
        if name in original_block:
            block[name] = original_block[name]
        else:
            del block[name]
        if not block:
            del values["env"]


def _variables(values: Object) -> dict[str, str]:
    variables = {}
    for hook in hooks(values):
        for word in commands.words(hook.command):
            name, _, value = word.partition("=")
            if name.startswith(PREFIX):
                # The `env` block passes through no shell, but ctxcore reads `~`.
                variables[name] = re.sub(r"^\$\{?HOME\}?/", "~/", value)
    return variables
