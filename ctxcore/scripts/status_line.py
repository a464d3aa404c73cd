"""What statusline.py prints."""

from __future__ import annotations

from ctxcore import bundle
from ctxcore.display import line, segments
from ctxcore.scripts.call import UNSAVED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.chat import Chat
    from ctxcore.scripts.call import Call


def rows(call: Call) -> str:
    """Our line, below the user's own if they have one."""
    if call.payload.limits:
        bundle.use(bundle.LIMITS)
    chat = call.read()
    ours = draw(call, chat) + "\n"
    if not call.args:
        return ours
    bundle.use(bundle.BESIDE)
    from ctxcore.scripts import other_line

    theirs = other_line.rows(
        call.args, call.stdin, call.raw, call.config, chat.state_file.stem, call.now, call.problems
    )
    if not theirs:
        return ours
    if "\x1b" in theirs:  # their colours must not run on into our line
        theirs += line.RESET
    return f"{theirs}\n{ours}"


def draw(call: Call, chat: Chat) -> str:
    """Our line. What only a status line gets to see is saved for the hook and the commands."""
    reading = chat.reading
    blind = bool(chat.problems) or not call.payload.session
    text = line.draw(segments.View(reading, call.payload, blind), call.problems)
    if chat.memory.said.step and not reading.heavy:
        from ctxcore.live import alerts

        chat.memory.said = alerts.rearmed(reading, chat.memory.said)
    if call.save(chat) != UNSAVED and call.payload.limits:
        _record_limits(call, chat)
    return text


def _record_limits(call: Call, chat: Chat) -> None:
    from ctxcore.live import limits

    try:
        limits.record(call.config.state_dir, call.payload, chat.reading.facts, call.now)
    except OSError as error:
        call.problems.append(f"limits: {error}")
