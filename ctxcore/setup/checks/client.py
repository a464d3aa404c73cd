"""What the user's version of Claude Code can do."""

from __future__ import annotations

from collections.abc import Iterator

from ctxcore.live import conversation
from ctxcore.setup.checks.finding import Finding, note, ok
from ctxcore.setup.checks.survey import Survey

UPDATE = "update Claude Code"
_ABILITIES = {
    (2, 1, 97): "a countdown that ticks while idle",
    (2, 1, 153): "fitting the line to the terminal",
    (2, 1, 214): "the notice on a fork",
    (2, 1, 251): "the cache clock from the client (the transcript is used instead)",
    (2, 1, 260): "the cause of a cache miss",
    conversation.RESTORES_PROMPT: "holding a prompt",
}


def version(survey: Survey) -> Iterator[Finding]:
    client = survey.chats.client_version
    if not client:
        yield note("no conversation yet to tell the client's version from")
        return
    message = f"Claude Code {dotted(client)} wrote your latest conversation"
    if lacking := [ability for since, ability in _ABILITIES.items() if client < since]:
        yield note(f"{message}; it lacks {'; '.join(lacking)}", UPDATE)
    else:
        yield ok(message)


def dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))
