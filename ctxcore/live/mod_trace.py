"""When the mod last started, which is how `doctor` tells whether Claude Code loads it."""

from __future__ import annotations

from ctxcore import jsonio, locks, state_folder, system
from ctxcore.fields import Fields
from ctxcore.live.state import FOLDER

_FILE = "mod.json"


class Trace(Fields):
    at: float = 0.0


def leave(state_dir: str, trace: Trace) -> None:
    state_folder.prepare(state_dir, FOLDER)
    with locks.FolderLock(f"{state_dir}/{FOLDER}"):
        system.write_file(f"{state_dir}/{FOLDER}/{_FILE}", jsonio.dump(trace.as_json()))


def read(state_dir: str) -> Trace | None:
    try:
        saved = system.read_file(f"{state_dir}/{FOLDER}/{_FILE}")
        return Trace.from_json(jsonio.load_object(saved))
    except (OSError, ValueError):
        return None
