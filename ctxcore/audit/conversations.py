"""The report's row for each conversation. Its subagents are charged to it."""

from __future__ import annotations

from collections import defaultdict

from ctxcore.audit import summary
from ctxcore.audit.figures import ConversationSpend, dollars
from ctxcore.audit.names import Conversation, Own, Title
from ctxcore.audit.scope import Scope
from ctxcore.audit.spend import Group, by_cost
from ctxcore.audit.summary import Day
from ctxcore.claude import titles
from ctxcore.claude.transcript import Transcript

SHORT_LIFE = Own("under 4 h")
MEDIUM_LIFE = Own("4 h to 48 h")
LONG_LIFE = Own("over 48 h")
LIFETIMES = (SHORT_LIFE, MEDIUM_LIFE, LONG_LIFE)

_HOUR = 3600
_LONGEST_TITLE = 120


def rows(scope: Scope) -> list[ConversationSpend]:
    """The costliest first, without titles."""
    days: dict[str, list[Day]] = defaultdict(list)
    for part in scope.parts:
        days[part.entry.conversation] += part.days
    unaccounted: dict[str, float] = defaultdict(float)
    for gap in scope.history.unaccounted(scope.selection):
        unaccounted[gap.conversation] += gap.usd
    spans = scope.history.spans()
    return by_cost(_row(scope, name, days[name], spans[name], unaccounted[name]) for name in days)


def add_titles(chosen: list[ConversationSpend], scope: Scope) -> None:
    """Titles come from prompts, so the index does not keep them."""
    paths: dict[str, list[str]] = defaultdict(list)
    for entry in scope.history.entries:
        if not entry.is_subagent:
            paths[entry.conversation].append(entry.file)
    for row in chosen:
        row.title = row.title or _title(paths[row.conversation])


def _row(
    scope: Scope, name: str, days: list[Day], span: tuple[float, float], unaccounted: float
) -> ConversationSpend:
    first, last = span
    alive = last - first
    active = min(alive, len({slot for day in days for slot in day.slots}) * summary.SLOT)
    # A conversation that was continued in another directory is listed where it is now.
    latest = max(days, key=lambda day: day.last)
    return Group(cell for day in days for cell in day.cells).row(
        ConversationSpend,
        conversation=Conversation(name),
        project=scope.project_names[latest.project],
        first_request_at=first,
        last_request_at=last,
        lifetime=_lifetime(alive / _HOUR),
        hours_alive=round(alive / _HOUR, 3),
        hours_active=round(active / _HOUR, 3),
        seconds_active=round(active),
        peak_context=max(day.peak for day in days),
        unaccounted_usd=dollars(unaccounted),
    )


def _lifetime(hours: float) -> Own:
    if hours < 4:
        return SHORT_LIFE
    return MEDIUM_LIFE if hours <= 48 else LONG_LIFE


def _title(paths: list[str]) -> Title | None:
    for path in paths:
        try:
            with Transcript(path) as file:
                title = titles.title_of(file)
        except OSError:  # the client has deleted it
            continue
        if title:
            return Title(title[:_LONGEST_TITLE])
    return None
