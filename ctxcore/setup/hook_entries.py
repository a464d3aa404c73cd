"""Our entries under `hooks`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ctxcore.jsonio import Object
from ctxcore.setup import entries
from ctxcore.setup.entries import Hook

# The compaction and model-switch events are left out: a hook on them costs tokens.
EVENTS = ("SessionStart", "SessionEnd", "UserPromptSubmit", "Stop", "PostToolBatch")
# A client that does not know an event opens a dialog, and an old one skips the whole file.
# Clients from these versions on are reported to know them.
_KNOWN_SINCE = {"SessionEnd": (1, 0, 85), "PostToolBatch": (2, 1, 145)}
# Exit status 2 blocks the prompt, and Python gives it for a missing script.
# PowerShell 5 has no `||`.
NEVER_BLOCK = "; exit 0"
_GUARDED = re.compile(r"(;\s*exit 0|\|\|\s*true)\s*$")
_TIMEOUT_SECONDS = 10


def events_for(client_version: tuple[int, ...]) -> list[str]:
    """A client whose version is not known is taken to be recent."""
    if not client_version:
        return list(EVENTS)
    return [event for event in EVENTS if client_version >= _KNOWN_SINCE.get(event, ())]


def can_block(command: str) -> bool:
    return not _GUARDED.search(command)


def add(values: Object, call_text: str, events: Sequence[str]) -> None:
    """One hook for each event. What the user wrote around an earlier one stays."""
    ours = [hook for hook in entries.hooks(values) if hook.runs_ours]
    wanted = {}
    for event in events:
        present = [hook for hook in ours if hook.event == event]
        # Where ours is nested in a command of the user's own, a second would only repeat it.
        if all(hook.call for hook in present):
            wanted[event] = {"hooks": [_entry(call_text, present[0] if present else None)]}
    replaceable = [hook for hook in ours if hook.call]
    groups = {hook.event: hook.group for hook in replaceable}
    if groups == wanted and len(replaceable) == len(wanted):
        return
    entries.drop_hooks(values, lambda hook: hook.call is not None)
    for event, group in wanted.items():
        entries.add_group(values, event, group)


def _entry(call_text: str, present: Hook | None) -> Object:
    command = call_text
    timeout = _TIMEOUT_SECONDS
    if present and present.call:
        command = present.call.rewritten(call_text)
        timeout = present.entry.get("timeout", timeout)
    if can_block(command):
        command = command.rstrip("; \n") + NEVER_BLOCK
    return {"type": "command", "command": command, "timeout": timeout}


def remove(values: Object) -> None:
    """Commands that the user added to one of ours keep running."""
    for hook in entries.hooks(values):
        if hook.call and hook.call.has_other_commands:
            hook.entry["command"] = hook.call.replaced_by("")
    entries.drop_hooks(values, lambda hook: hook.call is not None)
