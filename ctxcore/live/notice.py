"""When to tell a user who may be elsewhere that a large cache is about to expire."""

from __future__ import annotations

from ctxcore import ttl
from ctxcore.fields import Fields
from ctxcore.live import cache, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.reading import Reading

IDLE_FROM = 200_000
# A turn that waits on a dialog will certainly go on, so a smaller rewrite is worth a notice.
ASKING_FROM = 100_000
# Time enough to come back to the window and act.
_AHEAD = {ttl.FIVE_MINUTES: 90, ttl.ONE_HOUR: 600}
_TOO_LATE = 15
# On the 5-minute cache, every coffee is a pause.
_SHORT_CACHE_EVERY = 3600
# The client's own compaction is looked for again this long after it was due.
_RECHECK = 30


class _Record(Fields):
    sent_at: float = 0.0


def seconds_until_due(reading: Reading, session: str, is_asking: bool) -> float | None:
    """0 if it is due now. None if this pause gets no notice."""
    if not _is_wanted(reading, is_asking):
        return None
    left = reading.cache.seconds_left or 0
    if left < _TOO_LATE:
        return None
    if not is_asking and reading.compacts_in is not None:
        return reading.compacts_in + _RECHECK
    wait = max(0.0, left - _AHEAD.get(reading.cache.ttl or 0, 0))
    sent_at = _file(reading, session).load(_Record).sent_at
    return None if _too_soon(reading, reading.now + wait - sent_at) else wait


def claim(reading: Reading, session: str) -> bool:
    """Record a notice that is due. False if another call has just sent it. Raises OSError."""
    file = _file(reading, session)
    before = file.load(_Record)
    if _too_soon(reading, reading.now - before.sent_at):
        return False
    return file.save(before, _Record(sent_at=reading.now), reading.now, "sent_at")


def _is_wanted(reading: Reading, is_asking: bool) -> bool:
    config = reading.config
    if config.quiet or not config.notify or reading.cache.state != cache.WARM:
        return False
    return (reading.context or 0) >= (ASKING_FROM if is_asking else IDLE_FROM)


def _too_soon(reading: Reading, since_last: float) -> bool:
    """A notice of this same pause is less than a lead time old; one of the last is far older."""
    if reading.cache.ttl == ttl.FIVE_MINUTES:
        return abs(since_last) < _SHORT_CACHE_EVERY
    return abs(since_last) <= _AHEAD[ttl.ONE_HOUR]


def _file(reading: Reading, session: str) -> state.StateFile:
    return state.StateFile(reading.config.state_dir, session, ".notice.json")
