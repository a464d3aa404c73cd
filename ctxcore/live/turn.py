"""What the last turn cost: in dollars, and for a subscriber in points of the 5-hour limit."""

from __future__ import annotations

from ctxcore.claude import conversations
from ctxcore.claude.payload import TOOLS
from ctxcore.fields import Fields
from ctxcore.live import limits, spend
from ctxcore.live.limit_log import Entry, Log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.reading import Reading

# What was used elsewhere during a pause only shows with the next reply, as if it were ours.
_FRESH_BASELINE = 1800
_LINE_DELAY = 30
_CHATS_TRIED = 20


class Turn(Fields):
    cost: spend.Spend = spend.Spend()
    limit_points: float | None = None
    limit_estimated: bool = False  # something else may have used the limit at the same time


def last(path: str, reading: Reading) -> Turn:
    running = reading.occasion.event == TOOLS
    try:
        turn = Turn(cost=spend.of_turn(path, reading.config.prices, running))
    except OSError:  # a fork has no transcript yet
        return Turn()
    if reading.facts.subscribed and turn.cost.requests:
        _add_limit(turn, path, reading)
    return turn


def _add_limit(turn: Turn, path: str, reading: Reading) -> None:
    began = turn.cost.since
    # The line sees a reply's figures a moment after the reply.
    ended = reading.now if reading.occasion.busy else reading.facts.ended + _LINE_DELAY
    with Log(reading.config.state_dir, reading.facts.week) as log:
        first = log.first_after(began)
        before = log.entry(first - 1)
        during = [log.entry(index) for index in range(first, log.first_after(ended))]
    session = conversations.id_of(path)
    own = [entry for entry in during if session.startswith(entry.session)]
    after = own[-1] if own else Entry()
    if before.five_hours is None or after.five_hours is None:
        return
    # After a reset, the percentage has started again from nothing.
    same_window = limits.same_window(before.resets_at, after.resets_at)
    if not same_window and before.resets_at > ended:  # that one is another account's
        return
    points = after.five_hours - (before.five_hours if same_window else 0)
    if points <= 0:
        return
    turn.limit_points = points
    turn.limit_estimated = (
        not same_window
        or after.five_hours >= 100  # the client reports no more than that
        or began - before.time > _FRESH_BASELINE
        or len(own) < len(during)
        or _another_chat_ran(path, reading, began, ended)
    )


def _another_chat_ran(path: str, reading: Reading, began: float, ended: float) -> bool:
    """One in an IDE or under `-p` has no status line, and shows only in its transcript."""
    recent = conversations.newest_first(reading.config.config_dir)[:_CHATS_TRIED]
    others = [one for one in recent if conversations.id_of(one) != conversations.id_of(path)]
    return any(spend.ran_between(other, began, ended) for other in others)
