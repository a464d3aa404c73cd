"""What the user's version of Claude Code can do, and whether it loads the mod."""

from __future__ import annotations

from collections.abc import Iterator

from ctxcore.claude import windows
from ctxcore.display import formats
from ctxcore.live import conversation, mod_trace
from ctxcore.setup import mod_folder
from ctxcore.setup.checks.finding import Finding, failure, note, ok
from ctxcore.setup.checks.survey import INSTALL, Survey

_UPDATE = "update Claude Code"
_MODS_SINCE = (2, 1, 287)
_ABILITIES = {
    (2, 1, 97): "a countdown that ticks while idle",
    (2, 1, 153): "fitting the line to the terminal",
    (2, 1, 214): "the notice on a fork",
    (2, 1, 251): "the cache clock from the client (the transcript is used instead)",
    (2, 1, 260): "the cause of a cache miss",
    conversation.RESTORES_PROMPT: "holding a prompt",
}
# The mod may start a moment before the client notes its own start.
_START_SLACK = 5
_WITHOUT_MOD = (
    "the line and the warnings work in a terminal; /ctx, the notice before expiry,"
    " the hand-over, the hold's dialog and the line in an IDE do not"
)


def version(survey: Survey) -> Iterator[Finding]:
    client = survey.chats.client_version
    if not client:
        yield note("no conversation yet to tell the client's version from")
        return
    message = f"Claude Code {_dotted(client)} wrote your latest conversation"
    if lacking := [ability for since, ability in _ABILITIES.items() if client < since]:
        yield note(f"{message}; it lacks {'; '.join(lacking)}", _UPDATE)
    else:
        yield ok(message)


def mod(survey: Survey) -> Iterator[Finding]:
    config_dir = survey.config.config_dir
    client = survey.chats.client_version
    if not survey.our_hooks and not survey.has_plugin:
        return
    if mod_folder.is_taken(config_dir) and not survey.has_plugin:
        fix = f"rename that skill, then {INSTALL}"
        yield note(f"not installed, as {mod_folder.path(config_dir)} is a skill of your own", fix)
    elif not mod_folder.is_in_place(config_dir) and not survey.has_plugin:
        yield failure(f"its files are not in {mod_folder.path(config_dir)}", INSTALL)
    elif switched_off := survey.hooks_are_off():
        yield note(f"not loaded, as {switched_off[1]} is set")
    elif client and client < _MODS_SINCE:
        yield note(f"Claude Code loads mods from {_dotted(_MODS_SINCE)}; {_WITHOUT_MOD}", _UPDATE)
    else:
        yield _last_start(survey)


def _last_start(survey: Survey) -> Finding:
    """The mod leaves a trace each time it starts, and each open window tells when it started."""
    config_dir = survey.config.config_dir
    trace = mod_trace.read(survey.config.state_dir)
    newest_window = max((window.started for window in windows.open_now(config_dir)), default=0)
    if trace and trace.at >= newest_window - _START_SLACK:
        return ok(f"last loaded {formats.duration(max(0, survey.now - trace.at))} ago")
    if newest_window > mod_folder.installed_at(config_dir):
        return note(
            f"your newest window did not load it; {_WITHOUT_MOD}",
            "your organisation may forbid mods; otherwise `claude --debug` logs the cause",
        )
    return note("not seen yet; Claude Code loads it when it next starts")


def _dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))
