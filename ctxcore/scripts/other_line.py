"""Keeps the user's earlier status line running beside ours.

Ours ticks every few seconds. Theirs runs about as often as it did alone, in the
background, so that a slow one is not cancelled at every tick and never holds ours up.
"""

from __future__ import annotations

import sys
import time

from ctxcore import jsonio, state_folder, system
from ctxcore.config import parse_number
from ctxcore.live import state
from ctxcore.locks import FolderLock
from ctxcore.system import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ctxcore.config import Config
    from ctxcore.jsonio import Object

# The earlier line's role, if it is not simply kept: turned off, or taken from a weaker file.
REPLACED = "replaced"
INHERITED = "inherited"
# In seconds: how long our line waits for theirs, and how long theirs may run.
PATIENCE = 0.8
GIVE_UP = 30
# Later than this, as after a restart, a run's process id may belong to something else.
_FORGET_AFTER = 4 * GIVE_UP
_FRESH_FOR = 30
_TIMER_SLACK = 0.5
_LARGEST_OUTPUT = 16 << 10


class Options:
    """The earlier command, its refresh interval and its role, from our command's arguments."""

    def __init__(self, args: list[str]) -> None:
        given = dict(zip(args[::2], args[1::2]))
        self.command = given.get("--beside") or _from_hex(given.get("--beside-hex", ""))
        self.every = parse_number(given.get("--every", ""))
        self.role = given.get("--as", "")


def _from_hex(digits: str) -> str:
    try:
        return bytes.fromhex(digits).decode(errors="surrogatepass")
    except ValueError:
        return ""


def rows(
    args: list[str],
    stdin: bytes,
    payload: Object,
    config: Config,
    stem: str,
    now: float,
    problems: list[str],
) -> str:
    """What the earlier line prints, with no final newline. `stem` starts this chat's files."""
    options = Options(args)
    if not options.command or options.role == REPLACED:
        return ""
    try:
        try:
            state_folder.prepare(config.state_dir, state.FOLDER)
            output = _Runs(stem, now, problems).output(options, stdin, payload, config.env)
        except OSError as error:
            problems.append(f"state: {error}")
            output = _without_state(options, stdin, config.env, now, problems)
    except (OSError, ValueError) as error:
        problems.append(f"the other status line: {error}")
        return ""
    return output.decode(errors="replace").rstrip("\r\n")


def _without_state(
    options: Options, stdin: bytes, env: Mapping[str, str], now: float, problems: list[str]
) -> bytes:
    """With nowhere to keep its output until the next tick, the command gets one short chance."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="ctxcore-") as folder:
        runs = _Runs(folder + "/line", now, problems)
        output = runs.output(options, stdin, {}, env)
        runs.stop()
        return output


def _input_key(command: str, payload: Object, env: Mapping[str, str]) -> int:
    """Changes when the client would have run the command without a timer."""
    cost = {**jsonio.obj(payload.get("cost")), "total_duration_ms": 0}
    seen = [command, env.get("COLUMNS"), {**payload, "cost": cost}]
    return system.digest(repr(seen).encode(errors="replace"))


class _Runs:
    """The latest run of the command for one chat, and the output of the run before it."""

    def __init__(self, stem: str, now: float, problems: list[str]) -> None:
        self._stem = stem
        self._now = now
        self._problems = problems
        self._record = stem + ".run"
        self._latest = stem + ".out"
        self._earlier = stem + ".shown"
        # Filled when the command ends. Its output says nothing of that, as a child that it
        # leaves in the background keeps the output open.
        self._ended = stem + ".end"
        record = _load(self._record)
        self._key = record.get("key")
        self._process = jsonio.count(record.get("pid"))
        self._age = now - (jsonio.number(record.get("started")) or 0)

    def output(
        self, options: Options, stdin: bytes, payload: Object, env: Mapping[str, str]
    ) -> bytes:
        if self._is_running():
            if self._age > GIVE_UP:
                self.stop()
                self._problems.append(f"the other status line ran over {GIVE_UP} s; stopped")
            return _read(self._earlier)
        key = _input_key(options.command, payload, env)
        is_fresh = 0 <= self._age < (options.every or _FRESH_FOR) - _TIMER_SLACK
        if key == self._key and is_fresh:
            return _read(self._latest)
        self._start(options.command, stdin, env, key)
        return _read(self._latest if self._ends_in_time() else self._earlier)

    def stop(self) -> None:
        if self._is_running():
            _kill(self._process)
            system.write_file(self._ended, b"stopped")

    def _is_running(self) -> bool:
        if not self._process or abs(self._age) > _FORGET_AFTER or _read(self._ended):
            return False
        return not system.has_ended(self._process)

    def _start(self, command: str, stdin: bytes, env: Mapping[str, str], key: int) -> None:
        with FolderLock(system.split(self._stem)[0]):
            system.write_file(self._earlier, _read(self._latest))
            system.write_file(self._latest, b"")
            system.write_file(self._ended, b"")
            system.write_file(self._stem + ".in", stdin)
            self._process = _spawn(command, self._stem + ".in", self._latest, self._ended, env)
            self._age = 0
            record = {"key": key, "started": self._now, "pid": self._process}
            system.write_file(self._record, jsonio.dump(record))

    def _ends_in_time(self) -> bool:
        waited = 0.0
        while not _read(self._ended):
            if waited > PATIENCE:
                return False
            pause = 0.0002 + waited / 20
            time.sleep(pause)
            waited += pause
        return True


def _read(path: str) -> bytes:
    try:
        descriptor = system.open_file(path)
    except FileNotFoundError:
        return b""
    try:
        return os.read(descriptor, _LARGEST_OUTPUT)
    finally:
        os.close(descriptor)


def _load(path: str) -> Object:
    try:
        return jsonio.load_object(_read(path))
    except ValueError:
        return {}


# `_spawn` starts a command on the files given, and returns the id of a process that notes
# the command's end. Like the client, it keeps no output of a command that fails.
if sys.platform == "win32":
    _WATCHER = """
import os, subprocess, sys, tempfile
source, output, ended, seconds, *argv = sys.argv[1:]
with open(source, "rb") as file:
    stdin = file.read()
os.unlink(source)
try:
    with tempfile.TemporaryFile() as printed:
        subprocess.run(argv, input=stdin, stdout=printed, timeout=int(seconds), check=True)
        printed.seek(0)
        with open(output, "wb") as file:
            file.write(printed.read())
finally:
    with open(ended, "w") as file:
        file.write("ended")
"""

    def _spawn(command: str, source: str, output: str, ended: str, env: Mapping[str, str]) -> int:
        import subprocess

        from ctxcore.claude.shell import shell_argv

        watcher = [sys.executable, "-IS", "-c", _WATCHER, source, output, ended, str(GIVE_UP)]
        process = subprocess.Popen(
            [*watcher, *shell_argv(command, env)],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP,
        )
        return process.pid

    def _kill(process: int) -> None:
        """The watcher stops the command by itself."""

else:
    _WATCHER = '/bin/sh -c "$1" >>"$2" || : >"$2"; echo ended >>"$3"'
    _SIGKILL = 9
    _SIGPIPE = 13

    def _spawn(command: str, source: str, output: str, ended: str, env: Mapping[str, str]) -> int:
        stdin = system.open_file(source)
        os.unlink(source)
        try:
            return os.posix_spawn(
                "/bin/sh",
                ["sh", "-c", _WATCHER, "sh", command, output, ended],
                env,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, stdin, 0),
                    (os.POSIX_SPAWN_OPEN, 1, "/dev/null", os.O_WRONLY, 0),
                    (os.POSIX_SPAWN_OPEN, 2, "/dev/null", os.O_WRONLY, 0),
                ],
                setpgroup=0,
                setsigdef=[_SIGPIPE],  # Python ignores it, and a child would inherit that
            )
        finally:
            os.close(stdin)

    def _kill(process: int) -> None:
        try:
            os.killpg(process, _SIGKILL)
        except ProcessLookupError:  # it ended just now
            return
