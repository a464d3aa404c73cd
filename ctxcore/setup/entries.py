"""Tells our entries in a settings object, and the guide's, from everyone else's."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from ctxcore.jsonio import Object, obj, text
from ctxcore.setup.runtime import HOOK, STATUSLINE

GUIDE_SCRIPT = "ctx-guard.mjs"
# Python exits 2 on a missing script, and 2 blocks the prompt. PowerShell 5 has no `||`.
NEVER_BLOCK = "; exit 0"
_HARMLESS_ENDINGS = re.compile(r"(\s*(; exit 0|\|\| true|2>/dev/null))+\s*$")
_VARIABLES = re.compile(r"""(?:\w+=(?:'[^']*'|"[^"]*"|[^\s'";&|])*\s+)*""")
_OUR_ARGUMENTS = {"--beside", "--beside-hex", "--every", "--as", "prompt", "resume"}


class Invocation(NamedTuple):
    variables: str  # as the user wrote them in front of the command
    program: str
    script: str
    args: list[str]


def _invocation(entry: object) -> Invocation | None:
    """Of a status line or a hook, in shell form or exec form."""
    command, args = text(obj(entry).get("command")), obj(entry).get("args")
    variables = found.group() if (found := _VARIABLES.match(command)) else ""
    if isinstance(args, list) and args:
        words = [command, *map(text, args)]
    else:
        try:
            words = shlex.split(_HARMLESS_ENDINGS.sub("", command[len(variables) :]))
        except ValueError:
            return None
    if words and words[0].endswith(GUIDE_SCRIPT):  # made executable
        words.insert(0, "node")
    while words[1:] and words[1].startswith("-"):
        del words[1]
    return Invocation(variables, words[0], words[1], words[2:]) if words[1:] else None


def ours(entry: object, script: str) -> Invocation | None:
    """The entry's parts, if it runs our script and nothing else."""
    found = _invocation(entry)
    if not found or not re.search(rf"/ctxcore(-runtime)?/{re.escape(script)}$", found.script):
        return None
    is_python = re.search(r"(python|pypy)[^/]*$", found.program)
    return found if is_python and set(found.args[::2]) <= _OUR_ARGUMENTS else None


def our_line(values: Object) -> Invocation | None:
    return ours(values.get("statusLine"), STATUSLINE)


def our_hook(hook: object) -> Invocation | None:
    return ours(hook, HOOK)


def guide_hook(hook: object) -> Invocation | None:
    """The hook's parts, if it runs the guide's Node script and nothing else."""
    found = _invocation(hook)
    if not found or not found.script.endswith(GUIDE_SCRIPT):
        return None
    is_node = re.search(r"(node|nodejs|bun)(\.exe)?$", found.program)
    return found if is_node and set(found.args) <= {"prompt", "resume"} else None


def has_guide_hook(values: Object) -> bool:
    return any(guide_hook(hook) for _, _, hook in hooks(values))


def mentions_guide(values: Object) -> bool:
    return any(GUIDE_SCRIPT in repr(hook) for _, _, hook in hooks(values))


def guide_variables(values: Object) -> dict[str, str]:
    """The variables written in front of the guide's commands."""
    guides = filter(None, (guide_hook(hook) for _, _, hook in hooks(values)))
    pairs = (word.partition("=") for guide in guides for word in shlex.split(guide.variables))
    return {
        name: re.sub(r"^\$\{?HOME\}?/", "~/", value)
        for name, _, value in pairs
        if name.startswith("CTX_GUARD_")
    }


def hooks(values: Object) -> Iterator[tuple[str, Object, Object]]:
    """Event, group and hook of everything registered."""
    for event, groups in obj(values.get("hooks")).items():
        for group in groups if isinstance(groups, list) else []:
            listed = obj(group).get("hooks")
            for hook in listed if isinstance(listed, list) else []:
                yield event, group, obj(hook)


def is_installed(values: Object) -> bool:
    return bool(our_line(values)) or any(our_hook(hook) for _, _, hook in hooks(values))
