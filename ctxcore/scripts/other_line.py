"""Keeps the user's earlier status line running beside ours.

Ours ticks every few seconds. Theirs runs about as often as it did alone, in the
background, so that a slow one is not cancelled at every tick and never holds ours up.
"""

from __future__ import annotations

import sys
import time

from ctxcore import jsonio, system
from ctxcore.config import parse_number
from ctxcore.live.state import digest
from ctxcore.system import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.state import State
    from ctxcore.scripts.run import Call

REPLACED, INHERITED = "replaced", "inherited"
PATIENCE = 0.8
GIVE_UP = 30
_FRESH_FOR = 30
_LARGEST_OUTPUT = 16 << 10
# Like the client, show nothing of a command that fails.
_SHELL_SCRIPT = '/bin/sh -c "$1" || : >"$2"'


def parse(args: list[str]) -> tuple[str, float | None, str]:
    """The earlier command, its refresh interval and its role, from our command's arguments."""
    options = dict(zip(args[::2], args[1::2]))
    try:
        command = options.get("--beside") or bytes.fromhex(options.get("--beside-hex", "")).decode()
    except ValueError:
        command = ""
    return command, parse_number(options.get("--every", "")), options.get("--as", "")


def rows(call: Call, state: State) -> str:
    command, every, role = parse(call.args)
    if not command or role == REPLACED:
        return ""
    try:
        output = _output(call, state, command, every or _FRESH_FOR)
    except (OSError, ValueError) as error:
        call.problems.append(f"the other status line: {error}")
        return ""
    return output.decode(errors="replace").rstrip("\r\n")


def _output(call: Call, state: State, command: str, fresh_for: float) -> bytes:
    if sys.platform != "win32":
        try:
            return _in_background(call, state, command, fresh_for)
        except OSError as error:
            call.problems.append(f"state: {error}")
    return _in_foreground(command, call)


def _input_key(call: Call, command: str) -> int:
    """Changes when the client would have run the command without a timer."""
    cost = {**jsonio.obj(call.payload.get("cost")), "total_duration_ms": 0}
    seen = [command, call.config.env.get("COLUMNS"), {**call.payload, "cost": cost}]
    return digest(repr(seen).encode(errors="replace"))


if sys.platform != "win32":

    def _in_background(call: Call, state: State, command: str, fresh_for: float) -> bytes:
        last, key = state.get("beside"), _input_key(call, command)
        system.make_folder(state.folder)
        if _is_running(state):
            if call.now - last.get("started", call.now) > GIVE_UP:
                _kill(last["pid"])
                call.problems.append(f"the other status line ran over {GIVE_UP} s; stopped")
            return _read(state.stem + ".shown")
        if last.get("key") == key and 0 <= call.now - last["started"] < fresh_for - 0.5:
            return _read(state.stem + ".out")
        pid = _spawn(call, state, command)
        state.set("beside", {"key": key, "started": call.now, "pid": pid})
        state.save(call.now)
        return _read(state.stem + (".out" if _finishes(pid) else ".shown"))

    def _is_running(state: State) -> bool:
        """The command inherits a lock on its output file, which frees when it ends."""
        descriptor = system.open_file(state.stem + ".out", os.O_RDWR | os.O_CREAT)
        try:
            return not system.try_lock(descriptor)
        finally:
            os.close(descriptor)

    def _spawn(call: Call, state: State, command: str) -> int:
        out = state.stem + ".out"
        with system.Lock(state.folder):
            os.replace(out, state.stem + ".shown")
            system.write_file(state.stem + ".in", call.stdin)
            stdin = system.open_file(state.stem + ".in")
            os.unlink(state.stem + ".in")
            stdout = system.open_file(out, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            system.try_lock(stdout)
        try:
            return os.posix_spawn(
                "/bin/sh",
                ["sh", "-c", _SHELL_SCRIPT, "sh", command, out],
                call.config.env,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, stdin, 0),
                    (os.POSIX_SPAWN_DUP2, stdout, 1),
                    (os.POSIX_SPAWN_OPEN, 2, "/dev/null", os.O_WRONLY, 0),
                ],
                setpgroup=0,
                setsigdef=[13],  # SIGPIPE, which Python ignores
            )
        finally:
            os.close(stdin)
            os.close(stdout)

    def _finishes(pid: int) -> bool:
        waited = 0.0
        while not os.waitpid(pid, os.WNOHANG)[0]:
            if waited > PATIENCE:
                return False
            pause = 0.0002 + waited / 20
            time.sleep(pause)
            waited += pause
        return True

    def _kill(group: int) -> None:
        try:
            os.killpg(group, 9)
        except ProcessLookupError:  # it left a helper of its own behind, which is not ours to stop
            return


def _read(path: str) -> bytes:
    descriptor = system.open_file(path, os.O_RDONLY | os.O_CREAT)
    try:
        return os.read(descriptor, _LARGEST_OUTPUT)
    finally:
        os.close(descriptor)


def _in_foreground(command: str, call: Call) -> bytes:
    """On Windows, or without a state folder, the command gets one short chance."""
    import subprocess
    import tempfile

    from ctxcore.claude.shell import shell_argv

    # A file, because a pipe would be held open by whatever the command leaves running.
    with tempfile.TemporaryFile() as output:
        try:
            done = subprocess.run(
                shell_argv(command, call.config.env),
                input=call.stdin,
                stdout=output,
                stderr=subprocess.DEVNULL,
                env=call.config.env,
                timeout=PATIENCE * 2,
            )
        except subprocess.TimeoutExpired:
            raise ValueError("too slow") from None
        output.seek(0)
        return b"" if done.returncode else output.read(_LARGEST_OUTPUT)
