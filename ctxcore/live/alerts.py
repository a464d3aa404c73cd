"""Decides what the hook has to say, from a reading and from what it has said before."""

from __future__ import annotations

from ctxcore import ttl
from ctxcore.claude.payload import PROMPT, START, STOP, TOOLS
from ctxcore.live import cache, steps
from ctxcore.live.memory import Pause
from ctxcore.live.reading import LONG_PAUSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.memory import Said
    from ctxcore.live.reading import Reading

STEP = "step"
OLD = "old"
COMPACTING = "compacting"
RESUME = "resume"
COLD_RETURN = "cold"
REBUILD = "rebuild"
HOLD = "hold"

# Two registrations, or a client that fires twice, make one resume arrive as two.
_SAME_RESUME = 5
# A turn that began with a notice gets another only if it adds this much.
_NEWS = 25_000
_SHORTEST_BREAK = 60


def decide(reading: Reading, said: Said) -> tuple[list[str], Said]:
    """The alerts that are due, to go into one message, and the record to keep once it is shown."""
    # A scheduled prompt looks exactly like a typed one.
    if reading.occasion.prompt_comes_back and not said.crons and should_hold(reading, said):
        return [HOLD], held(reading, said)
    said = said.copy()
    event = reading.occasion.event
    due: list[str] = []
    if reading.context and event in (START, PROMPT):
        due = _before_a_turn(reading, said)
    elif reading.context:
        due = _during_a_turn(reading, said)
    if event == STOP:
        said.crons = reading.occasion.has_crons
        said.quiet_below = 0
    said.stepped = event == TOOLS and (said.stepped or STEP in due)
    # Without zeros, a light chat needs no record at all.
    return due, said.without_defaults()


def rearmed(reading: Reading, said: Said) -> Said:
    """For a fall that only the status line sees: a compaction in the middle of a turn."""
    # Well below, so that a payload a moment older than the hook's reading re-arms nothing.
    if not reading.context or reading.context * 2 >= said.step * steps.SIZE:
        return said
    said = said.copy()
    said.step = steps.step_of(reading.context)
    said.level = reading.level
    said.compacting = False
    return said.without_defaults()


def should_hold(reading: Reading, said: Said) -> bool:
    """Whether the user has asked to be stopped before a rewrite like this one."""
    limit = reading.config.hold_usd
    if not limit or reading.cache.state != cache.COLD or reading.compacted:
        return False
    return (reading.cold_usd or 0) >= limit and not _covers(said.held, reading)


def held(reading: Reading, said: Said) -> Said:
    """The record after a hold, which stands for every other message about this prompt."""
    said = said.copy()
    _size_was_given(reading, said)
    said.held = _pause(reading)
    said.cold = _pause(reading)
    return said.without_defaults()


def _before_a_turn(reading: Reading, said: Said) -> list[str]:
    if reading.occasion.event == START:
        due = _resume(reading, said)
        if due:
            due += _compacting(reading, said)
    else:
        due = _growth(reading, said) + _cold_return(reading, said)
    if RESUME in due or COLD_RETURN in due:
        _size_was_given(reading, said)
    return due


def _during_a_turn(reading: Reading, said: Said) -> list[str]:
    return _rebuild(reading, said) + _growth(reading, said)


def _size_was_given(reading: Reading, said: Said) -> None:
    """A notice has given the size and the advice, so nothing about growth has to follow it."""
    _climbed(reading, said)
    said.old = _is_old(reading)
    said.quiet_below = (reading.context or 0) + _NEWS


def _growth(reading: Reading, said: Said) -> list[str]:
    if said.quiet_below - _NEWS <= (reading.context or 0) < said.quiet_below:
        return []
    said.quiet_below = 0
    climbed = _climbed(reading, said)
    due = [STEP] if climbed and said.level > steps.GREEN else []
    if reading.occasion.event != TOOLS:  # age is not worth interrupting a turn for
        due += _old(reading, said, climbed)
    return due + _compacting(reading, said, STEP in due)


def _climbed(reading: Reading, said: Said) -> bool:
    """Records where the chat stands. Falling back is silent, and re-arms the steps above."""
    context = 0 if reading.compacted else reading.context or 0
    step = steps.step_of(context)
    level = steps.level_of(context, reading.config)
    climbed = step > said.step or level > said.level
    said.step = step
    said.level = level
    return climbed


def _is_old(reading: Reading) -> bool:
    return reading.heavy and (reading.alive or 0) >= reading.config.hours * 3600


def _old(reading: Reading, said: Said, climbed: bool) -> list[str]:
    was_said = said.old
    said.old = _is_old(reading)
    return [OLD] if said.old and (climbed or not was_said) else []


def _compacting(reading: Reading, said: Said, with_a_step: bool = False) -> list[str]:
    """Where the user is too late to get ahead of the client, only a step mentions it."""
    if reading.left_to_the_client:
        said.compacting = said.compacting or with_a_step
        return [COMPACTING] if with_a_step else []
    was_said = said.compacting or (said.stepped and reading.occasion.event == STOP)
    said.compacting = reading.room is not None
    return [COMPACTING] if said.compacting and not was_said else []


def _rebuild(reading: Reading, said: Said) -> list[str]:
    rebuild = reading.occasion.rebuild
    if rebuild is None or rebuild.time <= said.rebuilt:
        return []
    said.rebuilt = rebuild.time
    was_announced = rebuild.opened_the_turn and said.quiet_below > 0
    return [] if was_announced else [REBUILD]


def _resume(reading: Reading, said: Said) -> list[str]:
    if not reading.heavy and (reading.idle or 0) < LONG_PAUSE:
        return []
    if _covers(said.resume, reading) and abs(reading.now - said.resumed) < _SAME_RESUME:
        return []
    said.resumed = reading.now
    said.resume = _pause(reading)
    if reading.cache.state == cache.COLD:
        said.cold = _pause(reading)
    return [RESUME]


def _cold_return(reading: Reading, said: Said) -> list[str]:
    if not reading.heavy or reading.cache.cause != cache.EXPIRED or _covers(said.cold, reading):
        return []
    if (reading.idle or 0) < _SHORTEST_BREAK:  # a long reply has outlasted the cache
        return []
    # On the 5-minute cache a short pause is everyday life, and saying so once is enough.
    if (reading.idle or 0) < LONG_PAUSE:
        if said.short_expiry:
            return []
        said.short_expiry = True
    said.cold = _pause(reading)
    return [COLD_RETURN]


def _pause(reading: Reading) -> Pause:
    return Pause(anchor=reading.occasion.anchor, started=reading.facts.started)


def _covers(pause: Pause, reading: Reading) -> bool:
    # /btw renews the cache and leaves no request, so the anchor alone is not enough.
    same_start = abs(pause.started - reading.facts.started) < ttl.FIVE_MINUTES
    return pause.anchor == reading.occasion.anchor and same_start
