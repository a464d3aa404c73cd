"""Decides what the hook has to say, given what it has said before."""

from __future__ import annotations

from ctxcore.claude import records
from ctxcore.jsonio import count, text
from ctxcore.live import autocompact
from ctxcore.live.cache import COLD, EXPIRED
from ctxcore.live.reading import GREEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.conversation import Conversation

PROMPT, STOP, START = "UserPromptSubmit", "Stop", "SessionStart"
STEP, OLD, RESUME, COLD_RETURN = "step", "old", "resume", "cold"
COMPACTING, HOLD = "compacting", "hold"

STEP_SIZE = 100_000
LONG_PAUSE = 3600
# Two registrations, or a client that fires twice, make one resume arrive as two.
_SAME_RESUME = 5
RESTORES_PROMPT = (2, 1, 295)


def rearm(conversation: Conversation) -> None:
    """For a fall that only the status line sees: a compaction in the middle of a turn."""
    said, context = conversation.state.get("said"), conversation.reading.context
    # Well below, so that a payload a moment older than the hook's reading re-arms nothing.
    if context and context * 2 < count(said.get("step")) * STEP_SIZE:
        kept = {key: said[key] for key in said if key not in ("level", "compacting")}
        step, level = context // STEP_SIZE, conversation.reading.level
        conversation.state.set("said", {**kept, "step": step, "level": level})


class Alerts:
    """`due` is what to say now; `said` is the record to keep once it is said.

    In `said`: the `step` and `level` reached; whether `old`, `compacting` or a
    `short_expiry` was announced and `crons` are scheduled; when it was last `resumed`;
    and the pause that the last `resume`, `cold` and `held` notice was about.
    """

    def __init__(self, conversation: Conversation) -> None:
        self._conversation, self._reading = conversation, conversation.reading
        self.said = dict(conversation.state.get("said"))
        self.due: list[str] = []
        self.room: int | None = None
        event = conversation.payload.get("hook_event_name")
        if event == STOP:
            self._keep("crons", bool(conversation.payload.get("session_crons")))
        if not self._reading.context:
            return
        if event == START:
            self._resume()
        elif event == PROMPT and self._should_hold():
            self.due.append(HOLD)
            self._cover_pause("held")
            self._cover_pause("cold")
        else:
            self._steps()
            self._compaction(in_time=event == STOP)
            if event == PROMPT:
                self._cold_return()

    def _keep(self, key: str, value: int) -> None:
        """Leaves out zeros, so that a light chat needs no record."""
        if value:
            self.said[key] = value
        else:
            self.said.pop(key, None)

    def _steps(self) -> None:
        reading, said = self._reading, self.said
        context = 0 if reading.compacted else reading.context or 0
        level = GREEN if reading.compacted else reading.level
        old = reading.heavy and (reading.alive or 0) >= reading.config.hours * 3600
        climbed = context // STEP_SIZE > count(said.get("step")) or level > count(said.get("level"))
        if climbed and level > GREEN:
            self.due.append(STEP)
        if old and (climbed or not said.get("old")):
            self.due.append(OLD)
        self._keep("step", context // STEP_SIZE)
        self._keep("level", level)
        self._keep("old", old)

    def _compaction(self, in_time: bool) -> None:
        self.room = autocompact.room(self._reading, self._conversation.project_dir)
        # With no room left, a prompt that is being sent has already set it off.
        if self.room is not None and not self.said.get("compacting") and (self.room or in_time):
            self.due.append(COMPACTING)
        self._keep("compacting", self.room is not None)

    def _resume(self) -> None:
        reading = self._reading
        if not (reading.heavy or (reading.idle or 0) >= LONG_PAUSE):
            return
        if self._covers_pause("resume") and abs(reading.now - self.said["resumed"]) < _SAME_RESUME:
            return
        self.due.append(RESUME)
        self.said["resumed"] = reading.now
        self._cover_pause("resume")
        if reading.cache.state == COLD:
            self._cover_pause("cold")

    def _cold_return(self) -> None:
        reading = self._reading
        if not reading.heavy or reading.cache.cause != EXPIRED or self._covers_pause("cold"):
            return
        short = (reading.idle or 0) < LONG_PAUSE
        if not (short and self.said.get("short_expiry")):
            self.due.append(COLD_RETURN)
            self._cover_pause("cold")
            self._keep("short_expiry", short or self.said.get("short_expiry", False))

    def _cover_pause(self, key: str) -> None:
        self.said[key] = [self._conversation.anchor, self._reading.facts.get("started", 0)]

    def _covers_pause(self, key: str) -> bool:
        # /btw renews the cache and leaves no request, so the anchor alone is not enough.
        anchor, started = self.said.get(key, (None, 0))
        same_start = abs(started - self._reading.facts.get("started", 0)) < 300
        return bool(anchor == self._conversation.anchor and same_start)

    def _should_hold(self) -> bool:
        reading = self._reading
        limit = reading.config.hold_usd
        if not limit or reading.cache.state != COLD or (reading.cold_usd or 0) < limit:
            return False
        return not (reading.compacted or self._covers_pause("held")) and self._comes_back()

    def _comes_back(self) -> bool:
        """Whether a person typed this prompt, will see the reason and gets the prompt back."""
        conversation, env = self._conversation, self._reading.config.env
        prompt = text(conversation.payload.get("prompt")).lstrip()
        return (
            env.get("CLAUDE_CODE_ENTRYPOINT") == "cli"
            and env.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
            and records.version_tuple(self._reading.facts.get("version", "")) >= RESTORES_PROMPT
            # A slash command is not put back, and the client's own prompts open with a tag.
            and prompt[:1] not in ("", "/", "<")
            # A scheduled prompt looks exactly like a typed one.
            and not self.said.get("crons")
            # A prompt queued during a turn would be stopped with no reason on screen.
            and not conversation.tail.since.get("busy")
        )
