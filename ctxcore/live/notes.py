"""Carries what one payload said over to the next run, for as long as it holds."""

from __future__ import annotations

from ctxcore import models, system
from ctxcore.live.facts import Facts
from ctxcore.live.memory import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.last_request import Tail

# Facts about the client, which outlast a request.
_LASTING = {"window", "gauge", "alias", "thinking", "subscribed", "week"}
# These are worked out anew at each run.
_DERIVED = {"model", "model_unsure", "earlier"}
# The client and the transcript time one request a little differently.
_SAME_TIME = 5


def anchor(tail: Tail) -> str:
    """Names the transcript's last request, and any compaction after it."""
    return f"{tail.request.id}/{tail.since.compacted_at if tail.since.compacted else ''}"


def is_current(note: Note, tail: Tail) -> bool:
    # Some relays give every request the same id, so its size must match too.
    return note.anchor == anchor(tail) and note.size in (0, tail.request.context)


def recall(note: Note, tail: Tail, from_client: bool) -> Facts:
    """The facts of the note that still hold."""
    if is_current(note, tail) and (from_client or not system.has_ended(note.client)):
        return note.facts
    return Facts(**{name: v for name, v in vars(note.facts).items() if name in _LASTING})


def chosen_before(note: Note, tail: Tail) -> str:
    """The model that was chosen when the last reply came, if the note was left before it."""
    return "" if is_current(note, tail) else note.facts.chosen


def thinking_switch(known: Facts, thinking: str, tail: Tail) -> Facts:
    """A reply does not say whether thinking was on, so a switch has to be seen as it happens."""
    logged = tail.request.thinking
    before = known.thinking or logged
    if known.cached_thinking or thinking in ("", before, logged):
        return Facts()
    return Facts(cached_thinking=before).without_defaults()


def leave(facts: Facts, on_disk: Facts, tail: Tail, client: int) -> Note:
    """A note of only what the transcript lacks, so that most runs write nothing."""
    news = {name: v for name, v in vars(facts).items() if _is_news(name, facts, on_disk)}
    if not news:
        return Note()
    if news.keys() <= _LASTING:
        return Note(facts=Facts(**news))
    return Note(facts=Facts(**news), anchor=anchor(tail), size=tail.request.context, client=client)


def _is_news(name: str, facts: Facts, on_disk: Facts) -> bool:
    if name in _DERIVED:
        return False
    if name == "chosen":
        if on_disk.chosen:
            return not models.same(facts.chosen, on_disk.chosen)
        return not (models.same(facts.chosen, on_disk.model) or facts.chosen == facts.alias)
    if name == "effort":
        return on_disk.cached_effort not in ("", facts.effort)
    if name in ("started", "ended"):
        return bool(abs(getattr(facts, name) - getattr(on_disk, name)) > _SAME_TIME)
    return bool(getattr(facts, name) != getattr(on_disk, name))
