"""Which chats were left with /clear. Only the hook is told; the transcript does not say."""

from __future__ import annotations

from ctxcore.fields import Fields
from ctxcore.live import state


class _Record(Fields):
    cleared_at: float = 0.0


def record(state_dir: str, session: str, now: float) -> None:
    """Raises OSError."""
    _file(state_dir, session).save(_Record(), _Record(cleared_at=now), now)


def cleared_at(state_dir: str, session: str) -> float:
    """0 if it never was."""
    return _file(state_dir, session).load(_Record).cleared_at


def _file(state_dir: str, session: str) -> state.StateFile:
    return state.StateFile(state_dir, session, ".cleared.json")
