"""The hold as a question. Wherever it is not asked or not answered, the plain hold follows."""

from __future__ import annotations

from ctxcore.claude import mod_event
from ctxcore.claude.payload import PROMPT, Payload
from ctxcore.display import mod_messages
from ctxcore.display import mod_words as phrases
from ctxcore.display.words import Words
from ctxcore.jsonio import text
from ctxcore.live import advice, alerts
from ctxcore.live import chat as chats
from ctxcore.scripts import mod_command
from ctxcore.scripts.mod_answer import Question

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.mod_event import ModEvent
    from ctxcore.live.chat import Chat
    from ctxcore.scripts.call import Call
    from ctxcore.scripts.mod_answer import Answer

_HEADER = "ctxcore"
# In the client's error when the user presses Esc at a question.
_DISMISSED = "doesn't want to proceed"


def react(call: Call, event: ModEvent, chat: Chat, result: Answer) -> None:
    if event.name == mod_event.SUBMIT:
        _ask(call, event, result)
    elif event.name == mod_event.REPLY:
        _obey(call, event, chat, result)
    elif _has_cleared_for_us(event):
        mod_command.hand_over(call, event.just_cleared, result)


def _ask(call: Call, event: ModEvent, result: Answer) -> None:
    details = event.details
    is_typed = details.get("origin") == "composer"
    if not is_typed or details.get("turnId"):  # or it was queued during a turn
        return
    payload = event.payload.updated(Payload(event=PROMPT, prompt=text(details.get("text"))))
    chat = chats.read(payload, call.config, call.now)
    reading = chat.reading
    if reading.occasion.prompt_comes_back and alerts.should_hold(reading, chat.memory.said):
        result.question = Question(
            header=_HEADER,
            text=mod_messages.question(reading),
            choices=mod_messages.choices(reading),
        )


def _obey(call: Call, event: ModEvent, chat: Chat, result: Answer) -> None:
    say = Words(call.config.language)
    choice = event.details.get("choice")
    error = text(event.details.get("error"))
    if choice == advice.CONTINUE:
        chat.memory.said = alerts.held(chat.reading, chat.memory.said)
        call.save(chat)
    elif choice == advice.COMPACT:
        result.drop = say(phrases.COMPACTING)
        result.run = advice.COMPACT
    elif choice == advice.CLEAR:
        result.drop = say(phrases.CLEARING)
        result.run = advice.CLEAR
        result.memory.handing_over = event.payload.transcript_path
    # Any other error means that the user never saw the question, as where a rule forbids it.
    elif not error or _DISMISSED in error:
        result.drop = say(phrases.CANCELLED)


def _has_cleared_for_us(event: ModEvent) -> bool:
    if event.details.get("command") != advice.CLEAR:
        return False
    return bool(event.just_cleared) and event.just_cleared == event.memory.handing_over
