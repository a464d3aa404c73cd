"""Claude Code's settings files, and which of them wins."""

from __future__ import annotations

import sys

from ctxcore import jsonio, system
from ctxcore.claude import repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.config import Config
    from ctxcore.jsonio import Object

USER = "user"
PROJECT = "project"
LOCAL = "local"
MANAGED = "managed"
MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
_SHARED_FILE = "/.claude/settings.json"
_LOCAL_FILE = "/.claude/settings.local.json"


class Layer:
    """One settings file. Its values are empty if it is missing or does not parse."""

    def __init__(self, scope: str, path: str) -> None:
        self.scope = scope
        self.path = path
        self.values = read(path)


def layers(config: Config, project_dir: str) -> list[Layer]:
    """What a client started in `project_dir` reads, weakest first. "" is no project."""
    user = Layer(USER, user_path(config))
    return [user, *project_layers(config, project_dir), *_managed_layers(config)]


def project_layers(config: Config, project_dir: str) -> list[Layer]:
    """The files that can come with a cloned repository, weakest first."""
    if not project_dir:
        return []
    shared = Layer(PROJECT, project_dir + _SHARED_FILE)
    # The folder's own local file is still read, below the one at the repository's root.
    local_paths = dict.fromkeys([project_dir + _LOCAL_FILE, local_path(config, project_dir)])
    local = [Layer(LOCAL, path) for path in local_paths]
    if shared.values and _is_same_file(shared.path, user_path(config)):  # in the home folder
        return local
    return [shared, *local]


def user_path(config: Config) -> str:
    return config.config_dir + "/settings.json"


def local_path(config: Config, project_dir: str) -> str:
    """The local file that wins.

    The client keeps it at the root of the repository's main checkout, except on Windows
    and where that root is the home folder.
    """
    root = None if sys.platform == "win32" else repository.main_checkout(project_dir)
    if root is None or _is_same_file(root, config.home):
        return project_dir + _LOCAL_FILE
    return root + _LOCAL_FILE


def _managed_layers(config: Config) -> list[Layer]:
    """What the organisation's server delivered replaces the machine's files altogether."""
    remote = Layer(MANAGED, config.config_dir + "/remote-settings.json")
    if remote.values:
        return [remote]
    folder = MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")
    drop_ins = folder + "/managed-settings.d"
    names = sorted(name for _, name in system.files_by_age(drop_ins, ".json"))
    paths = [f"{drop_ins}/{name}" for name in names if not name.startswith(".")]
    return [Layer(MANAGED, path) for path in [folder + "/managed-settings.json", *paths]]


def _is_same_file(one: str, other: str) -> bool:
    try:
        first = system.os.stat(one)
        second = system.os.stat(other)
    except (OSError, ValueError):
        return False
    return (first.st_dev, first.st_ino) == (second.st_dev, second.st_ino)


def read(path: str) -> Object:
    """Like the client, skip a file that is missing or does not parse."""
    try:
        return jsonio.load_object(system.read_file(path))
    except (OSError, ValueError):
        return {}


def deciding(stack: list[Layer], key: str) -> Layer | None:
    """The strongest layer that sets a key."""
    for layer in reversed(stack):
        if key in layer.values:
            return layer
    return None


def value(stack: list[Layer], key: str) -> object:
    """The strongest value of a key, or None."""
    layer = deciding(stack, key)
    return layer.values[key] if layer else None


def variables(stack: list[Layer]) -> dict[str, str]:
    """The `env` blocks, merged by variable and turned into text as the client does."""
    merged = {}
    for layer in stack:
        for name, setting in jsonio.obj(layer.values.get("env")).items():
            if isinstance(setting, bool):
                merged[name] = str(setting).lower()
            elif setting is not None:
                merged[name] = str(setting)
    return merged
