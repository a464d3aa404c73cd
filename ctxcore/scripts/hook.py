"""What hook.py prints: nothing, or one JSON object. Any other output would reach the model."""

from __future__ import annotations

from ctxcore import bundle, jsonio
from ctxcore.claude.payload import END, PROMPT, START, STOP, TOOLS
from ctxcore.live import glance
from ctxcore.scripts.call import SAVED, UNSAVED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.jsonio import Object
    from ctxcore.live.chat import Chat
    from ctxcore.scripts.call import Call

# ctx-guard's arguments, for a payload that names no event.
_EVENT_ARGUMENTS = {"prompt": PROMPT, "resume": START}
# The client echoes a held prompt, which pushes the reason off screen if it is long.
_LONG_PROMPT = 1000
_MANY_LINES = 10


def answer(call: Call) -> str:
    payload = call.payload
    payload.event = payload.event or _EVENT_ARGUMENTS.get("".join(call.args[:1]), PROMPT)
    if payload.event in (START, END):
        _keep_history(call)
    if payload.event == END and payload.cleared and payload.session:
        _record_the_clearing(call)
    if payload.event == START and payload.source == "startup":
        return _about_the_history(call)
    if payload.answered:
        return ""
    text, holds = message(call)
    if not text:
        return ""
    output = _block(text, payload.prompt) if holds else {"systemMessage": text}
    return jsonio.dump(output).decode()


def message(call: Call) -> tuple[str, bool]:
    """What is due, now recorded as said, and whether it holds the prompt."""
    if call.config.quiet or not _is_worth_reading(call):
        return "", False
    bundle.use(bundle.READING)
    from ctxcore.live import alerts

    chat = call.read()
    due, chat.memory.said = alerts.decide(chat.reading, chat.memory.said)
    outcome = call.save(chat)
    # What cannot be recorded would be said at every prompt. A resume comes only once.
    may_speak = outcome == SAVED or (outcome == UNSAVED and call.payload.event == START)
    if not due or not may_speak:
        return "", False
    return _words(call, chat, due), alerts.HOLD in due


def _is_worth_reading(call: Call) -> bool:
    payload = call.payload
    if payload.event == START:
        return payload.source in ("", "resume", "fork")
    if payload.in_subagent:  # the main screen does not show what its hook says
        return False
    if payload.event == TOOLS:
        return not glance.is_uneventful(payload, call.config)
    return payload.event in (PROMPT, STOP)


def _words(call: Call, chat: Chat, due: list[str]) -> str:
    from ctxcore.display import messages
    from ctxcore.live import alerts

    reading = chat.reading
    if alerts.HOLD in due:
        return messages.hold(reading)
    is_about_a_turn = alerts.STEP in due or alerts.REBUILD in due
    if is_about_a_turn and (reading.occasion.event == TOOLS or reading.facts.subscribed):
        from ctxcore.live import turn

        call.wait_for_the_limits(reading.facts)
        return messages.warning(reading, due, turn.last(chat.path, reading))
    return messages.warning(reading, due)


def _block(reason: str, prompt: str) -> Object:
    output: Object = {"decision": "block", "reason": reason}
    if len(prompt) > _LONG_PROMPT or prompt.count("\n") > _MANY_LINES:
        output["hookSpecificOutput"] = {"hookEventName": PROMPT, "suppressOriginalPrompt": True}
    return output


def _keep_history(call: Call) -> None:
    from ctxcore.scripts import keep_history

    payload = call.payload
    try:
        keep_history.start_if_due(call.config, payload.event, payload.transcript_path, call.now)
    except OSError as error:
        call.problems.append(f"history: {error}")


def _about_the_history(call: Call) -> str:
    """The run fails unseen, and what it misses is lost once the client deletes it."""
    from ctxcore.scripts import keep_history

    config = call.config
    if config.quiet or not config.history or not keep_history.python_has_changed():
        return ""
    from ctxcore.display import messages

    return jsonio.dump({"systemMessage": messages.history_stopped(config.language)}).decode()


def _record_the_clearing(call: Call) -> None:
    from ctxcore.live import clearing

    try:
        clearing.record(call.config.state_dir, call.payload.session, call.now)
    except OSError as error:
        call.problems.append(f"state: {error}")
