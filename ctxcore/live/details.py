"""What `status` and `/ctx` add to a reading. It takes a walk through the transcript."""

from __future__ import annotations

from ctxcore.claude.transcript import Transcript
from ctxcore.live import growth, spend, turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.reading import Reading


class Details:
    def __init__(self, grown: growth.Growth, spent: spend.Spend, last_turn: turn.Turn) -> None:
        self.growth = grown
        self.spent = spent
        self.last_turn = last_turn


def gather(path: str, reading: Reading) -> Details:
    try:
        with Transcript(path) as file:
            grown = growth.measure(file)
        spent = spend.of_chat(path, reading.config.prices)
    except FileNotFoundError:  # a new chat or a fork has no transcript yet
        return Details(growth.Growth(), spend.Spend(), turn.Turn())
    # The transcript does not show a compaction's result, or a rewind, until the next reply.
    if reading.compacted or grown.context > (reading.context or 0):
        grown = growth.Growth()
    return Details(grown, spent, turn.last(path, reading))
