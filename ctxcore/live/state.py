"""A chat's file in the state folder."""

from __future__ import annotations

from ctxcore import bundle, jsonio, system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from ctxcore.fields import Fields
    from ctxcore.jsonio import Object

    F = TypeVar("F", bound=Fields)

FORMAT = 2
FOLDER = "sessions"
KEEP_SECONDS = 30 * 86400
_PREFIX = "chat-"


def is_plain_name(name: str) -> bool:
    return len(name) <= 80 and name.isascii() and name.replace("-", "").replace("_", "").isalnum()


class StateFile:
    """Holds one `Fields` object. Each of its fields is a section, checked and saved by itself."""

    def __init__(self, state_dir: str, session: str, suffix: str = ".json") -> None:
        name = session if is_plain_name(session) else f"{system.digest(jsonio.dump(session)):x}"
        self._state_dir = state_dir
        self.stem = f"{state_dir}/{FOLDER}/{_PREFIX}{name}"
        self._path = self.stem + suffix
        self.problems: list[str] = []

    def load(self, kind: type[F]) -> F:
        """A section that is damaged starts afresh, and is reported in `problems`."""
        loaded = kind()
        self.problems = []
        for name, value in self._sections().items():
            try:
                loaded = loaded.updated(kind.from_json({name: value}))
            except ValueError as error:
                self._report(error)
        return loaded

    def save(self, before: F, after: F, now: float, unless_changed: str = "") -> bool:
        """Write the sections that differ, over whatever other processes have saved meanwhile.

        False, with nothing written, if one of them has changed the section named.
        """
        changed = {name: new for name, new in vars(after).items() if new != getattr(before, name)}
        if not changed and not self.problems:
            return True
        bundle.use(bundle.SAVING)
        from ctxcore import locks, state_folder

        kind = type(after)
        with locks.FolderLock(state_folder.prepare(self._state_dir, FOLDER)):
            current = self.load(kind)
            if getattr(current, unless_changed, None) != getattr(before, unless_changed, None):
                return False
            sections = current.updated(kind(**changed)).as_json()
            system.write_file(self._path, jsonio.dump({"format": FORMAT, **sections}))
        if not vars(current):  # a new chat: a good time, and a rare one
            self._prune(now)
        return True

    def _sections(self) -> Object:
        try:
            stored = jsonio.load_object(system.read_file(self._path))
        except OSError:
            return {}
        except ValueError as error:
            self._report(error)
            return {}
        version = stored.pop("format", None)
        if version == 1:
            from ctxcore.live import migration

            return migration.from_format_1(stored)
        return stored if version == FORMAT else {}

    def _report(self, error: ValueError) -> None:
        self.problems.append(f"{self._path}: damaged state, starting afresh: {error}")

    def _prune(self, now: float) -> None:
        folder = system.split(self.stem)[0]
        for modified, name in system.files_by_age(folder):
            path = f"{folder}/{name}"
            is_another_chats = name.startswith(_PREFIX) and not path.startswith(self.stem + ".")
            if is_another_chats and now - modified > KEEP_SECONDS:
                system.remove(path)
