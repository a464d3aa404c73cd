"""What `hook.py mod` prints: the answer to one event of the mod. docs/mod.md has the whole."""

from __future__ import annotations

from ctxcore import jsonio
from ctxcore.claude import mod_event, own_scripts
from ctxcore.claude import payload as payloads
from ctxcore.claude.mod_event import MILLISECONDS, Memory, ModEvent
from ctxcore.live import notice
from ctxcore.scripts.mod_answer import Answer, Command, Mark, Notice, Toast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.chat import Chat
    from ctxcore.scripts.call import Call

_REDRAW_SECONDS = 5
_LONGEST_TOAST = 60  # seconds; the client refuses more
_ALWAYS = (mod_event.ATTACH, payloads.START)
_WITH_A_USER = (mod_event.STATE, mod_event.TIMER)
_FOR_THE_HOLD = (mod_event.SUBMIT, mod_event.REPLY, mod_event.RAN)
# An IDE does not draw what the command hooks say at these, so there the mod says it.
_WARNED_AT = (payloads.START, payloads.PROMPT, payloads.TOOLS, payloads.STOP)


def answer(call: Call) -> str:
    event = ModEvent(call.raw, call.config.env)
    result = Answer(memory=Memory())
    if not event.memory.traced:
        result.memory.traced = True
        _leave_a_trace(call)
    # The mod loads in every project, also where ctxcore was installed for just one.
    if event.from_plugin or event.has_our_hooks:
        _serve(call, event, result)
    else:
        result.events = [mod_event.ATTACH]
    return jsonio.dump(result.as_json()).decode()


def _serve(call: Call, event: ModEvent, result: Answer) -> None:
    # Under a host, a registered command leaves its name in the next request.
    if event.in_terminal and not event.memory.registered:
        _register_the_command(call, result)
    call.payload = event.payload
    chat = call.read()
    _react(call, event, chat, result)
    result.events = _events(call, event)
    if event.in_terminal or event.in_ide:
        waits = [_draw(call, event, chat, result), _notify(call, event, chat, result)]
        if seconds := min(filter(None, waits), default=0):
            result.wake_ms = int(seconds * MILLISECONDS) + 1
    # After the line, which records the limits that a warning tells of.
    if event.in_ide and event.name in _WARNED_AT:
        _warn(call, event, result)


def _react(call: Call, event: ModEvent, chat: Chat, result: Answer) -> None:
    if event.in_terminal and event.name in _FOR_THE_HOLD:
        from ctxcore.scripts import mod_hold

        mod_hold.react(call, event, chat, result)
    elif event.name in (mod_event.COMMAND, mod_event.SUBMIT, payloads.START):
        from ctxcore.scripts import mod_command

        mod_command.react(call, event, chat, result)


def _events(call: Call, event: ModEvent) -> list[str]:
    """Each one that is passed on starts a process, and some make the client wait for it."""
    if event.in_ide:
        return [*_ALWAYS, *_WITH_A_USER, mod_event.SUBMIT, *_WARNED_AT]
    if not event.in_terminal:
        return [*_ALWAYS, mod_event.SUBMIT]
    events = [*_ALWAYS, *_WITH_A_USER, mod_event.COMMAND]
    if not _settings_give_the_line(event):
        # At the end of a turn, the line must record the limits before the hook reads them.
        events += [mod_event.FOOTER, payloads.STOP]
    if call.config.hold_usd and not call.config.quiet:
        events += _FOR_THE_HOLD
    return events


def _leave_a_trace(call: Call) -> None:
    from ctxcore.live import mod_trace

    try:
        mod_trace.leave(call.config.state_dir, mod_trace.Trace(at=call.now))
    except OSError as error:
        call.problems.append(f"state: {error}")


def _register_the_command(call: Call, result: Answer) -> None:
    from ctxcore.display import mod_words
    from ctxcore.display.words import Words

    say = Words(call.config.language)
    result.memory.registered = True
    result.excuse = say(mod_words.FAILED)
    result.command = Command(
        name=mod_event.COMMAND_NAME,
        description=say(mod_words.COMMAND),
        argumentHint="[handover]",
        immediate=True,
    )


def _warn(call: Call, event: ModEvent, result: Answer) -> None:
    from ctxcore.scripts import hook

    call.payload = payloads.parse(event.details)
    warning, _ = hook.message(call)
    result.mark = Mark(ctxcore_answered=True)
    if warning:
        from ctxcore.display import messages

        result.say = warning.removeprefix(messages.PREFIX)  # the client puts our name there


def _settings_give_the_line(event: ModEvent) -> bool:
    """Or withhold it: whoever has our hooks there without the line has chosen so."""
    command = event.line_command
    if event.has_our_hooks or own_scripts.mentions(command, own_scripts.STATUSLINE):
        return True
    return bool(command) and command == event.memory.prints_our_line


def _draw(call: Call, event: ModEvent, chat: Chat, result: Answer) -> float | None:
    """Gives the seconds until the line is to be drawn again."""
    if event.in_terminal and _settings_give_the_line(event):
        return None
    from ctxcore.scripts import status_line

    config = call.config
    config.env = {**config.env, "COLUMNS": str(event.columns)}
    config.colour = config.colour and event.in_terminal
    line = status_line.draw(call, chat)
    if event.in_ide:
        result.pinned_line = line
    elif line in event.line_output.splitlines():  # a script of the user's own runs ours
        result.memory.prints_our_line = event.line_command
    else:
        result.line = line
    return _REDRAW_SECONDS


def _notify(call: Call, event: ModEvent, chat: Chat, result: Answer) -> float | None:
    """Gives the seconds until a notice is due, if one is still to come."""
    reading = chat.reading
    session = event.payload.session
    wait = None if event.is_busy else notice.seconds_until_due(reading, session, event.is_asking)
    if wait != 0:
        return wait
    try:
        is_ours_to_send = notice.claim(reading, session)
    except OSError as error:  # what cannot be recorded would be sent again and again
        call.problems.append(f"state: {error}")
        return None
    if is_ours_to_send:
        _put_the_notice(event, chat, result)
    return None


def _put_the_notice(event: ModEvent, chat: Chat, result: Answer) -> None:
    from ctxcore.claude import projects
    from ctxcore.display import formats, mod_messages

    reading = chat.reading
    directory = event.payload.project_dir or event.payload.directory
    title = formats.printable(projects.shown_name(directory, reading.config.home))
    text = mod_messages.notice(reading, event.is_asking)
    result.notice = Notice(title=title, text=text)
    if event.in_ide:  # which may raise no notifications
        result.toast = Toast(text=text, ms=_LONGEST_TOAST * MILLISECONDS)
