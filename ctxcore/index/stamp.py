"""Tells the hook when the ledger was last brought up to date, and later runs where it is."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from ctxcore.config import Config
from ctxcore.index import whereabouts
from ctxcore.scripts.keep_history import STAMP


def record(config: Config, started: float) -> None:
    """After a complete run over the user's own folders. What changed during it is still news."""
    whereabouts.note(config)
    path = Path(config.state_dir, STAMP)
    with suppress(OSError):  # the hook then starts one run too many
        path.touch(mode=0o600)
        os.utime(path, (started, started))
