"""The sentences about the floor, the same in the terminal and on the page."""

from __future__ import annotations

from typing import NamedTuple

from ctxcore.audit import floor_texts
from ctxcore.audit.floor_figures import Change, Item, Split, Step
from ctxcore.claude import projects
from ctxcore.display.formats import tokens
from ctxcore.render.audit_words import listed

BASIS = (
    "The floor is the context of a chat's first request, measured by the API."
    " Figures marked ~ are estimated from the length of recorded text."
)
_LONGEST_NAME = 48  # the end of a path says most


class Label(NamedTuple):
    one: str
    all: str


LABELS = {
    floor_texts.SYSTEM: Label("system prompt", "system prompt"),
    floor_texts.TOOL: Label("tool", "built-in tools"),
    floor_texts.MCP: Label("MCP server", "MCP servers"),
    floor_texts.MEMORY: Label("memory file", "memory files"),
    floor_texts.SKILL: Label("skill", "skills"),
    floor_texts.AGENT: Label("agent", "agents"),
    floor_texts.HOOK: Label("hook", "hook output"),
    floor_texts.REMINDER: Label("client reminders", "client reminders"),
    floor_texts.PROMPT: Label("first prompt", "first prompt"),
}


def size(count: int, estimated: bool = False) -> str:
    """With a decimal: the parts of a floor are a few thousand tokens each."""
    amount = f"{count / 1000:.1f}k" if count >= 1000 else tokens(count)
    return "~" + amount if estimated else amount


def move(count: int, estimated: bool = False) -> str:
    """A size with its direction: in words before a `~`, where a sign is hard to read."""
    amount = size(abs(count), estimated)
    if estimated:
        return f"down {amount}" if count < 0 else f"up {amount}"
    return f"-{amount}" if count < 0 else f"+{amount}"


def item_name(item: Item | Change, home: str) -> str:
    name = projects.shown_name(item.name or "", home)
    return name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]


def causes(step: Step, home: str, named: int = 4) -> list[str]:
    """What changed at a step, and what cannot be known."""
    lines = []
    if step.before.version != step.after.version:
        lines.append(_switch("client", step.before.version, step.after.version))
    if step.before.model != step.after.model:
        lines.append(_switch("model", step.before.model, step.after.model))
    lines += [_change(change, home) for change in step.changes[:named]]
    if rest := step.changes[named:]:
        growth = sum(change.tokens for change in rest)
        lines.append(f"{len(rest)} more ({move(growth, estimated=True)})")
    return [*lines, _remainder(step)]


def caveats(current: Split) -> list[str]:
    """Why the split says less than it might."""
    if not current.transcript_found:
        return ["The transcripts of these chats are gone, so only the total is known."]
    lines = []
    if current.unrecorded:
        kinds = listed([LABELS[kind].all for kind in current.unrecorded], "or")
        lines.append(
            f"Client {current.version or 'of unknown version'} did not record its {kinds},"
            " so they count as unattributed."
        )
    if current.scaled_down:
        lines.append("The estimates came to more than the measured total, and are scaled to fit.")
    return lines


def _switch(what: str, before: str, after: str) -> str:
    return f"{what} {before or 'unknown'} → {after or 'unknown'}"


def _change(change: Change, home: str) -> str:
    label = LABELS[change.kind]
    what = f"{label.one} {item_name(change, home)}" if change.name else label.all
    return f"{what} {change.change} ({size(abs(change.tokens), estimated=True)})"


def _remainder(step: Step) -> str:
    if not (step.before.transcript_found and step.after.transcript_found):
        return "parts unknown: the transcripts are gone"
    line = f"unattributed ({move(step.unattributed_tokens, estimated=bool(step.changes))})"
    if step.before.unrecorded or step.after.unrecorded:
        return line + ": the client did not record every part"
    return line
