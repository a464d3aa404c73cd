"""`/ctx`, and the hand-over across `/clear`."""

from __future__ import annotations

from ctxcore.claude import mod_event
from ctxcore.display import mod_words as phrases
from ctxcore.display.words import Words
from ctxcore.jsonio import count, text
from ctxcore.live import chat as chats
from ctxcore.scripts.mod_answer import Draft

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.mod_event import ModEvent
    from ctxcore.live.chat import Chat
    from ctxcore.scripts.call import Call
    from ctxcore.scripts.mod_answer import Answer

_MARGIN = 2  # columns that the client keeps for itself


def react(call: Call, event: ModEvent, chat: Chat, result: Answer) -> None:
    if event.name == mod_event.COMMAND:
        _run(call, event, chat, text(event.details.get("args")), result)
    elif event.name == mod_event.SUBMIT:
        _catch_in_a_prompt(call, event, chat, result)
    else:
        _note_a_start(call, event, result)


def _catch_in_a_prompt(call: Call, event: ModEvent, chat: Chat, result: Answer) -> None:
    """Under a host the command is not registered, and arrives as a prompt."""
    name, _, argument = text(event.details.get("text")).strip().partition(" ")
    # More than one word is a prompt about the command, which a host would not give back.
    if name == "/" + mod_event.COMMAND_NAME and len(argument.split()) <= 1:
        _run(call, event, chat, argument, result)
        result.drop = Words(call.config.language)(phrases.ANSWERED)


def _run(call: Call, event: ModEvent, chat: Chat, argument: str, result: Answer) -> None:
    say = Words(call.config.language)
    argument = argument.strip().lower()
    if not argument:
        result.report = _report(chat, count(event.details.get("columns")))
    elif argument not in ("handover", "hand-over"):
        result.say = say(phrases.USAGE)
    # In a chat that has grown heavy itself, the user means this one and not the one before.
    elif not event.memory.cleared or chat.reading.heavy:
        result.say = say(phrases.NOT_CLEARED)
    else:
        hand_over(call, event.memory.cleared, result)


def _note_a_start(call: Call, event: ModEvent, result: Answer) -> None:
    """Remembers the chat that was cleared, and offers a hand-over if it was heavy."""
    source = event.details.get("source")
    if source in ("resume", "fork"):
        result.memory.cleared = ""
        result.memory.handing_over = ""
    if source != "clear" or not event.just_cleared:
        return
    cleared = chats.of_transcript(event.just_cleared, call.config, call.now).reading
    if not cleared.occasion.has_replies:  # a second /clear must not lose the first one's chat
        return
    result.memory.cleared = event.just_cleared
    is_on_its_way = event.just_cleared == event.memory.handing_over
    if cleared.heavy and not is_on_its_way and not call.config.quiet:
        result.say = Words(call.config.language)(phrases.OFFER)


def hand_over(call: Call, transcript: str, result: Answer) -> None:
    from ctxcore.display import draft
    from ctxcore.live.handover import Handover

    say = Words(call.config.language)
    try:
        handover = Handover(transcript, call.payload.project_dir or call.payload.directory)
    except OSError as error:
        result.say = say(phrases.UNREADABLE, why=error.strerror)
        return
    if handover.is_empty:
        result.say = say(phrases.NOTHING_TO_HAND_OVER)
    else:
        result.draft = Draft(text=draft.write(handover, say), no_box=say(phrases.NO_BOX))


def _report(chat: Chat, columns: int) -> str:
    from ctxcore.display import status
    from ctxcore.live import details

    width = columns - _MARGIN if columns > _MARGIN else None
    return "\n".join(status.brief(chat.reading, details.gather(chat.path, chat.reading), width))
