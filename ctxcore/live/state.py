"""What the scripts remember about one conversation. Losing it repeats a warning, no more."""

from __future__ import annotations

from ctxcore import jsonio, system
from ctxcore.system import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.jsonio import Object

FORMAT = 1
KEEP_SECONDS = 30 * 86400


def is_plain_name(name: str) -> bool:
    return len(name) <= 80 and name.isascii() and name.replace("-", "").replace("_", "").isalnum()


def digest(data: bytes) -> int:
    """Tells changed content from unchanged; `hashlib` is slow to import."""
    return int.from_bytes(data + b"\1", "little") % (2**53 - 111)


class State:
    """Named sections, read once, changed in memory and saved together."""

    def __init__(self, state_dir: str, session: str) -> None:
        name = session if is_plain_name(session) else f"{digest(jsonio.dump(session)):x}"
        self.folder = state_dir + "/sessions"
        self.stem = f"{self.folder}/chat-{name}"
        self._saved = self._load()
        self._changed: Object = {}

    def _load(self) -> Object:
        try:
            saved = jsonio.load_object(system.read_file(self.stem + ".json"))
        except (OSError, ValueError):
            return {}
        return saved if saved.get("format") == FORMAT else {}

    def get(self, section: str) -> Object:
        return jsonio.obj(self._changed.get(section, self._saved.get(section)))

    def set(self, section: str, value: Object) -> None:
        if value != self.get(section):
            self._changed[section] = value

    def save(self, now: float, unless_changed: str = "") -> bool:
        """Write what changed. False if another process changed the given section first."""
        if not self._changed:
            return True
        with system.Lock(self.folder):
            current = self._load()
            if current.get(unless_changed) != self._saved.get(unless_changed):
                return False
            self._saved, self._changed = {**current, **self._changed, "format": FORMAT}, {}
            system.write_file(self.stem + ".json", jsonio.dump(self._saved))
        if not current:
            self._prune(now)
        return True

    def discard(self) -> None:
        _remove(self.stem + ".json")

    def _prune(self, now: float) -> None:
        for modified, name in system.files_by_age(self.folder):
            path = f"{self.folder}/{name}"
            old = now - modified > KEEP_SECONDS
            if old and name.startswith("chat-") and not path.startswith(self.stem + "."):
                _remove(path)


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:  # already gone, or not ours to remove
        return
