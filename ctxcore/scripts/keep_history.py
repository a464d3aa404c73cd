"""Starts the short background run that adds new requests to the history.

Claude Code deletes old transcripts, so the history cannot wait for someone to run `audit`.
"""

from __future__ import annotations

import sys

from ctxcore import system
from ctxcore.claude import environment
from ctxcore.config import Config
from ctxcore.system import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

EVENTS = ("SessionStart", "SessionEnd")
# `ctxcore history` sets this file's time to the start of its last complete run.
STAMP = "history.ran"
# Looking at more transcripts than this would take longer than starting the run.
_MOST_TRANSCRIPTS = 500
_LOWEST_PRIORITY = 19
# The run gets only these, so that no variable can choose a library for it to load.
_NEEDED = ("HOME", "LANG", "TZ", "USERPROFILE", "SYSTEMROOT", "APPDATA", "LOCALAPPDATA")
_NEEDED_PREFIXES = ("CTX_GUARD_", "CLAUDE_CONFIG_DIR", "LC_", "XDG_")


def start_if_due(config: Config, event: str, transcript_path: str, now: float) -> None:
    """Returns at once. Raises OSError if the run cannot be started."""
    if event not in EVENTS:
        return
    inherited = environment.without_project(config.env, os.getcwd())
    own = Config(environment.with_user_settings(inherited))
    if own.history and _is_due(own, transcript_path, now):
        _start(_command(), safe_env(inherited))


def last_run(config: Config) -> float | None:
    return _modified(f"{config.state_dir}/{STAMP}")


def _command() -> list[str]:
    """`ctxcore history`, from this very copy of the package."""
    package = system.split(sys.modules["ctxcore"].__file__ or "")[0]
    return [sys.executable, "-E", package + "/__main__.py", "history", "--quiet"]


def safe_env(env: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in env.items()
        if name in _NEEDED or name.startswith(_NEEDED_PREFIXES)
    }


def _is_due(config: Config, transcript_path: str, now: float) -> bool:
    since = last_run(config) or 0
    if since > now:  # the clock was set back
        return True
    if (_modified(transcript_path) or 0) > since:
        return True
    # A window that was killed never told of its end, so the other chats count too.
    for count, path in enumerate(_transcripts(config)):
        if count >= _MOST_TRANSCRIPTS or (_modified(path) or 0) > since:
            return True
    return False


def _transcripts(config: Config) -> Iterator[str]:
    """One at a time, from the projects that most recently got a new one."""
    projects = config.config_dir + "/projects"
    for _, project in system.files_by_age(projects):
        for name in _names(f"{projects}/{project}"):
            if name.endswith(".jsonl"):
                yield f"{projects}/{project}/{name}"


def _modified(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return None


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _start(argv: list[str], env: dict[str, str]) -> None:
    """The client waits until a hook's pipes close, so the run must hold none of them."""
    if sys.platform == "win32":
        import subprocess

        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(
            argv,
            env=env,
            cwd=sys.prefix,  # Windows cannot delete a folder that a process stands in
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=flags | subprocess.IDLE_PRIORITY_CLASS,
        )
    else:
        # Importing `subprocess` would double the hook's time.
        streams = [(os.POSIX_SPAWN_OPEN, stream, "/dev/null", os.O_RDWR, 0) for stream in (0, 1, 2)]
        try:
            process = os.posix_spawn(argv[0], argv, env, file_actions=streams, setsid=True)
        except NotImplementedError:  # a Python built for an old C library
            process = os.posix_spawn(argv[0], argv, env, file_actions=streams, setpgroup=0)
        os.setpriority(os.PRIO_PROCESS, process, _LOWEST_PRIORITY)
