"""Starts the short background run that adds new requests to the history.

Claude Code deletes old transcripts, so the history cannot wait for someone to run `audit`.
"""

from __future__ import annotations

import sys

from ctxcore import bundle, system
from ctxcore.config import Config
from ctxcore.system import os

EVENTS = ("SessionStart", "SessionEnd")
# `ctxcore history` sets this file's time to the start of its last complete run.
STAMP = "history.ran"
_LOWEST_PRIORITY = 19


def start_if_due(config: Config, event: str, transcript_path: str, now: float) -> None:
    """Returns at once. Raises OSError if no process can be started."""
    if event in EVENTS and config.history:
        _start_if_due(config, transcript_path, now)


def last_run(config: Config) -> float | None:
    return _modified(f"{config.state_dir}/{STAMP}")


def python_has_changed() -> bool:
    """Whether this is an installed copy, made for another Python. Its packages no longer load."""
    package = _package()
    is_installed = system.exists(package + "/../installs.json")
    return is_installed and not system.exists(f"{package}/{bundle.file_name(bundle.HOOK)}")


def _is_due(config: Config, transcript_path: str, now: float) -> bool:
    """Whether any chat has changed since the last run."""
    since = last_run(config) or 0
    if since > now:  # the clock was set back
        return True
    if (_modified(transcript_path) or 0) > since:
        return True
    # A window that was killed never told of its end, so the other chats count too.
    for config_dir in config.config_dirs:
        for changed, project in system.files_by_age(config_dir + "/projects"):
            chats = system.files_by_age(f"{config_dir}/projects/{project}", ".jsonl")
            # A transcript that was copied in keeps its time, but its folder's changes.
            if chats and max(changed, chats[0][0]) > since:
                return True
    return False


def _environment_if_due(config: Config, transcript_path: str, now: float) -> dict[str, str] | None:
    """The run is about all history, so it gets nothing that this project's settings added."""
    from ctxcore.claude import environment

    env = environment.without_project(config.env, os.getcwd())
    own = Config(environment.with_user_settings(env))
    return env if _is_due(own, transcript_path, now) else None


def _command() -> list[str]:
    """`ctxcore history`, from this very copy of the package."""
    return [sys.executable, "-E", _package() + "/__main__.py", "history", "--quiet"]


def _package() -> str:
    return system.split(sys.modules["ctxcore"].__file__ or "")[0]


def _modified(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return None


# The client waits until a hook's pipes close, so the run must hold none of them.
if sys.platform == "win32":

    def _start_if_due(config: Config, transcript_path: str, now: float) -> None:
        env = _environment_if_due(config, transcript_path, now)
        if env is None:
            return
        import subprocess

        detached = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(
            _command(),
            env=env,
            cwd=sys.prefix,  # Windows cannot delete a folder that a process stands in
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=detached | subprocess.IDLE_PRIORITY_CLASS,
        )

else:

    def _start_if_due(config: Config, transcript_path: str, now: float) -> None:
        """A copy of this process does the looking too, so that the hook only pays for a fork."""
        if os.fork():
            return
        try:
            _detach()
            env = _environment_if_due(config, transcript_path, now)
            if env is not None:
                os.chdir("/")  # a worktree is deleted when its session ends
                os.execve(sys.executable, _command(), env)
        except Exception as error:
            from ctxcore import log

            log.write(config.state_dir, [log.describe("history", error)], now)
        finally:
            os._exit(0)

    def _detach() -> None:
        os.setsid()
        nowhere = os.open("/dev/null", os.O_RDWR)
        for stream in 0, 1, 2:
            os.dup2(nowhere, stream)
        try:
            os.nice(_LOWEST_PRIORITY)
        except PermissionError:  # some sandboxes forbid it
            return
