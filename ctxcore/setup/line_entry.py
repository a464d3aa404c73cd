"""Our `statusLine` entry. Its command carries the user's earlier one, so that cannot be lost."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from ctxcore.claude.own_scripts import STATUSLINE
from ctxcore.jsonio import Object, number, obj, text
from ctxcore.scripts.other_line import INHERITED, REPLACED
from ctxcore.setup import commands, entries
from ctxcore.setup.commands import Call, Theirs
from ctxcore.setup.runtime import Runtime

REFRESH_SECONDS = 5


class Choice(Enum):
    """What `install` does about a status line that is already there."""

    BESIDE = "beside"
    REPLACE = "replace"
    SKIP = "skip"


class Inherited(NamedTuple):
    """The line of a weaker settings file, and a command that runs it without quoting it."""

    entry: Object
    command: str


def carried(call: Call) -> Theirs:
    """Version 0.1 took an edited command of ours for the user's line, and wrapped it again."""
    theirs = call.theirs
    while inner := commands.find(theirs.command, STATUSLINE):
        theirs = inner.theirs
    return theirs


def own(call: Call) -> Theirs:
    """The line that this very file had, and gets back."""
    theirs = carried(call)
    return commands.NOTHING if theirs.role == INHERITED else theirs


def shown_beside(values: Object) -> Object:
    """The entry of the line that a user of these settings sees, apart from ours."""
    call = entries.line_call(values)
    if call is None:
        return {} if entries.line_runs_ours(values) else obj(values.get("statusLine"))
    if carried(call).role == REPLACED:
        return {}
    return _entry_of(carried(call), values["statusLine"])


def add(values: Object, copy: Runtime, choice: Choice | None, inherited: Inherited | None) -> None:
    """Without a choice, a line that is already ours keeps the one it was installed with."""
    entry = obj(values.get("statusLine"))
    call = entries.line_call(values)
    if call is None and entries.line_runs_ours(values):
        return  # nested in a command of the user's own, where it already shows
    theirs = _theirs(entry, call, choice, inherited)
    command = commands.write(copy, STATUSLINE, theirs)
    refresh = min(theirs.every or REFRESH_SECONDS, REFRESH_SECONDS)
    if call:  # the user's own changes to our entry stay
        command = call.rewritten(command)
        refresh = entry.get("refreshInterval") or refresh
    elif inherited and theirs.role == INHERITED:
        entry = inherited.entry
    values["statusLine"] = {
        **entry,
        "type": "command",
        "command": command,
        "refreshInterval": refresh,
    }


def _theirs(
    entry: Object, call: Call | None, choice: Choice | None, inherited: Inherited | None
) -> Theirs:
    earlier = own(call) if call else _theirs_of(entry)
    was_alone = call is not None and (earlier.role == REPLACED or not carried(call).command)
    if choice is Choice.REPLACE or (choice is None and was_alone):
        return earlier._replace(role=REPLACED)
    if not earlier.command and inherited:
        return Theirs(inherited.command, _theirs_of(inherited.entry).every, INHERITED)
    return earlier._replace(role="")


def remove(values: Object) -> None:
    """Give back the line that this very file had."""
    call = entries.line_call(values)
    if call is None:
        return
    theirs = own(call)
    if call.has_other_commands:
        theirs = theirs._replace(command=call.replaced_by(theirs.command))
    if theirs.command:
        values["statusLine"] = _entry_of(theirs, values["statusLine"])
    else:
        del values["statusLine"]


def _theirs_of(entry: Object) -> Theirs:
    return Theirs(text(entry.get("command")), number(entry.get("refreshInterval")))


def _entry_of(theirs: Theirs, our_entry: Object) -> Object:
    """Other keys, such as `padding`, came from their entry."""
    if not theirs.command:
        return {}
    entry = {**our_entry, "command": theirs.command}
    entry.pop("refreshInterval", None)
    if theirs.every:
        is_whole = theirs.every == int(theirs.every)
        entry["refreshInterval"] = int(theirs.every) if is_whole else theirs.every
    return entry
