"""Our `statusLine` entry. Its command carries the user's earlier one, so that cannot be lost."""

from __future__ import annotations

import shlex
import sys

from ctxcore.jsonio import Object, number, obj, text
from ctxcore.scripts import other_line
from ctxcore.setup import entries
from ctxcore.setup.runtime import STATUSLINE

REFRESH_SECONDS = 5
REPLACE, SKIP = "replace", "skip"


def role(entry: object) -> str:
    """What the earlier line is to ours: REPLACED, INHERITED, or neither."""
    found = entries.ours(entry, STATUSLINE)
    return other_line.parse(found.args)[2] if found else ""


def theirs(entry: object) -> Object:
    """The user's own status line: the entry itself, or the one that ours carries."""
    found = entries.ours(entry, STATUSLINE)
    if found is None:
        return obj(entry)
    command, every, _ = other_line.parse(found.args)
    line = {**obj(entry), "command": command}
    line.pop("refreshInterval", None)
    if every:
        line["refreshInterval"] = int(every) if every.is_integer() else every
    return line if command else {}


def own(entry: object) -> Object:
    """What this very file had, and gets back."""
    return {} if role(entry) == other_line.INHERITED else theirs(entry)


def wrap(entry: object, command: str, choice: str | None, inherited: Object) -> Object:
    """Without a choice, a line that is already ours keeps the one it was installed with."""
    present = entries.ours(entry, STATUSLINE)
    earlier, earlier_role = own(entry), ""
    hidden = role(entry) == other_line.REPLACED or bool(present and not theirs(entry))
    if choice == REPLACE or (choice is None and hidden):
        earlier_role = other_line.REPLACED
    elif not earlier and role(inherited) != other_line.REPLACED:
        earlier, earlier_role = theirs(inherited), other_line.INHERITED
    every = number(earlier.get("refreshInterval"))
    refresh = min(every or REFRESH_SECONDS, REFRESH_SECONDS)
    if present:  # the user's own changes to our entry stay
        command, refresh = present.variables + command, obj(entry).get("refreshInterval") or refresh
    command += _arguments(text(earlier.get("command")), every, earlier_role)
    return {
        **(obj(entry) or earlier),
        "type": "command",
        "command": command,
        "refreshInterval": refresh,
    }


def _arguments(earlier: str, every: float | None, earlier_role: str) -> str:
    if not earlier:
        return ""
    if sys.platform == "win32":  # PowerShell and Git Bash each rewrite arguments in their own way
        arguments = f" --beside-hex {earlier.encode().hex()}"
    else:
        arguments = f" --beside {shlex.quote(earlier)}"
    return (
        arguments + f" --every {every}" * bool(every) + f" --as {earlier_role}" * bool(earlier_role)
    )
