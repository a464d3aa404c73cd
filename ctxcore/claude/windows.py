"""Which conversations are open. Each running client keeps `sessions/PID.json` up to date."""

from __future__ import annotations

from ctxcore import jsonio, system
from ctxcore.fields import Fields
from ctxcore.jsonio import count, text

BUSY = "busy"
WAITING = "waiting"  # for the user's answer to a dialog

_MILLISECONDS = 1000
# Of /proc/PID/stat, counted from the field after the program's name.
_START_TIME = 19


class Window(Fields):
    session: str = ""
    started: float = 0.0
    status: str = ""


def are_listed(config_dir: str) -> bool:
    """Older clients keep no such list."""
    return system.exists(config_dir + "/sessions")


def open_now(config_dir: str) -> list[Window]:
    folder = config_dir + "/sessions"
    windows = []
    for _, name in system.files_by_age(folder, ".json"):
        try:
            entry = jsonio.load_object(system.read_file(f"{folder}/{name}"))
        except (OSError, ValueError):  # closed meanwhile, or being written
            continue
        if _is_running(count(entry.get("pid")), text(entry.get("procStart"))):
            windows.append(_window(entry))
    return windows


def _window(entry: jsonio.Object) -> Window:
    started = entry.get("startedAt")
    return Window(
        session=text(entry.get("sessionId")),
        started=started / _MILLISECONDS if type(started) is int else 0.0,
        status=text(entry.get("status")),
    )


def _is_running(process: int, start_time: str) -> bool:
    """A killed client leaves its file behind, and its number may go to another process."""
    if not process or system.has_ended(process):
        return False
    try:
        stat = system.read_file(f"/proc/{process}/stat")
    except OSError:  # only Linux tells
        return True
    fields = stat.rpartition(b")")[2].split()
    return not start_time or fields[_START_TIME].decode() == start_time
