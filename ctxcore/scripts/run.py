"""What statusline.py and hook.py do: read stdin, present the reading, never fail."""

from __future__ import annotations

import sys
import time

from ctxcore import jsonio, system
from ctxcore.config import Config
from ctxcore.jsonio import text
from ctxcore.live.conversation import Conversation
from ctxcore.live.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from ctxcore.jsonio import Object

LARGEST_PAYLOAD = 64 << 20
_EVENT_ARGUMENTS = {"prompt": "UserPromptSubmit", "resume": "SessionStart"}
# The client echoes a held prompt, which pushes the reason off screen if it is long.
_LONG_PROMPT, _MANY_LINES = 1000, 10
_POLLS, _POLL_SECONDS = 15, 0.02


class Call:
    """One run of a script: its input, and what went wrong on the way."""

    def __init__(self, stdin: bytes, args: list[str], env: Mapping[str, str], now: float) -> None:
        self.stdin, self.args, self.now = stdin, args, now
        self.config = Config(env)
        self.problems: list[str] = []
        self.payload: Object = {}
        try:
            self.payload = jsonio.load_object(stdin)
        except ValueError as error:
            self.problems.append(f"stdin: {error if stdin else 'empty'}")

    def conversation(self) -> Conversation:
        """Waits a moment if the client is about to write what its payload tells of."""
        for _ in range(_POLLS):
            found = self._read()
            if not found.lags:
                break
            time.sleep(_POLL_SECONDS)
        self.problems += found.problems
        return found

    def _read(self) -> Conversation:
        try:
            return Conversation(self.payload, self.config, self.now)
        except (TypeError, KeyError, ValueError, AttributeError) as error:
            # Payload and transcript are checked as they are read; the state file is not.
            self.problems.append(f"damaged state, starting afresh: {error!r}")
            self.discard_state()
            return Conversation(self.payload, self.config, self.now)

    def discard_state(self) -> None:
        State(self.config.state_dir, Conversation.session_of(self.payload)).discard()

    def save(self, conversation: Conversation, unless_changed: str = "") -> bool | None:
        """As `State.save`, or None if nothing can be saved."""
        if not conversation.session:
            return None
        try:
            return conversation.state.save(self.now, unless_changed)
        except OSError as error:
            self.problems.append(f"state: {error}")
            return None

    def log(self) -> None:
        if problems := self.config.problems + self.problems:
            from ctxcore import log

            try:
                log.write(self.config.state_dir, problems, self.now)
            except OSError as error:
                print(f"ctxcore: {problems!a}; log: {error!a}", file=sys.stderr)


def status_line(call: Call) -> str:
    from ctxcore.display import line, segments

    conversation = call.conversation()
    blind = bool(call.problems) or not conversation.session
    view = segments.View(conversation.reading, call.payload, conversation.project_dir, blind)
    ours = line.draw(view, call.problems) + "\n"
    if conversation.state.get("said").get("step") and not conversation.reading.heavy:
        from ctxcore.live import alerts

        alerts.rearm(conversation)
    call.save(conversation, unless_changed="said")
    if not call.args:
        return ours
    from ctxcore.scripts import other_line

    stem = conversation.state.stem
    theirs = other_line.rows(
        call.args, call.stdin, call.payload, call.config, stem, call.now, call.problems
    )
    return theirs + line.RESET * ("\x1b" in theirs) + "\n" * bool(theirs) + ours


def hook(call: Call) -> str:
    """Nothing, or one JSON object. Any other output would reach the model."""
    from ctxcore.live import alerts

    payload = call.payload
    event = text(payload.get("hook_event_name")) or _EVENT_ARGUMENTS.get("".join(call.args[:1]))
    payload["hook_event_name"] = event = event or alerts.PROMPT
    if event == alerts.START:
        wanted = (payload.get("source") or "resume") in ("resume", "fork")
    else:
        wanted = event in (alerts.PROMPT, alerts.STOP)
    if not wanted or call.config.quiet:
        return ""
    conversation = call.conversation()
    found = alerts.Alerts(conversation)
    conversation.state.set("said", found.said)
    saved = call.save(conversation, unless_changed="said")
    # What cannot be recorded would be said at every prompt. A resume comes only once.
    if not found.due or not (saved or (saved is None and event == alerts.START)):
        return ""
    from ctxcore.display import messages

    if alerts.HOLD in found.due:
        answer = _block(messages.hold(conversation.reading), text(payload.get("prompt")))
    else:
        answer = {"systemMessage": messages.warning(conversation.reading, found.due, found.room)}
    return jsonio.dump(answer).decode()


def _block(reason: str, prompt: str) -> Object:
    answer: Object = {"decision": "block", "reason": reason}
    if len(prompt) > _LONG_PROMPT or prompt.count("\n") > _MANY_LINES:
        quiet = {"hookEventName": "UserPromptSubmit", "suppressOriginalPrompt": True}
        answer["hookSpecificOutput"] = quiet
    return answer


def run(script: Callable[[Call], str], call: Call, fallback: str = "") -> bytes:
    """The error boundary of both scripts."""
    try:
        output = script(call)
    except Exception as error:
        call.problems.append(f"{script.__name__}: {error!r}")
        call.discard_state()
        output = fallback
    call.log()
    return output.encode(errors="replace")


def main(script: Callable[[Call], str], fallback: str = "") -> None:
    try:
        stdin, problem = system.read_all(0, LARGEST_PAYLOAD), ""
    except OSError as error:
        stdin, problem = b"", f"stdin: {error.strerror}"
    try:
        call = Call(stdin, sys.argv[1:], system.environment(), time.time())
        if problem:
            call.problems = [problem]
        system.write_all(1, run(script, call, fallback))
    finally:
        # Exit status 2 would block the prompt. Skipping the teardown saves a sixth of a run.
        system.os._exit(0)
