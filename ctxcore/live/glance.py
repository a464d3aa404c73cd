"""A quick look between two rounds of tools, where the next request waits for the hook.

It only ever spares a whole reading. Whatever it lets through, the alerts decide.
"""

from __future__ import annotations

from ctxcore.claude import replies
from ctxcore.claude.transcript import Transcript
from ctxcore.live import rebuilds, state, steps
from ctxcore.live.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.payload import Payload
    from ctxcore.config import Config


def is_uneventful(payload: Payload, config: Config) -> bool:
    """True if the chat is still on the step last seen, and has not rebuilt a large cache."""
    memory = state.StateFile(config.state_dir, payload.session).load(Memory)
    try:
        with Transcript(payload.transcript_path) as file:
            older = replies.backwards(replies.MainBranch(file))
            last = next(older)
            if not last.request.context or last.since().compacted:
                return False
            rebuild = rebuilds.up_to(last, older, config.prices)
    except OSError:
        return False
    if rebuild and rebuild.time > memory.said.rebuilt:
        return False
    # The line may have seen a reply that is not on disk yet.
    contexts = {last.request.context, memory.note.facts.context or last.request.context}
    seen = (memory.said.step, memory.said.level)
    return all((steps.step_of(one), steps.level_of(one, config)) == seen for one in contexts)
