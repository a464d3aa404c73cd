"""Starts either script: reads stdin, prints the answer, logs what went wrong, and never fails."""

from __future__ import annotations

import sys
import time

from ctxcore import system
from ctxcore.config import Config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from ctxcore.scripts.call import Call

    Script = Callable[[Call], str]

LARGEST_PAYLOAD = 64 << 20
FAILED_LINE = "ctxcore failed: run `ctxcore doctor`\n"


def status_line(call: Call) -> str:
    from ctxcore.scripts import status_line

    return status_line.rows(call)


def hook(call: Call) -> str:
    if call.args == ["mod"]:
        from ctxcore.scripts import mod

        return mod.answer(call)
    from ctxcore.scripts import hook

    return hook.answer(call)


def run(
    script: Script,
    read: Callable[[], bytes],
    args: list[str],
    env: Mapping[str, str],
    now: float,
) -> tuple[bytes, Callable[[], None] | None]:
    """The error boundary of both scripts. Gives the output, and any work left for afterwards."""
    call = None
    try:
        from ctxcore.scripts.call import Call

        call = Call(read, args, env, now)
        output = script(call)
    except Exception as error:
        from ctxcore import log

        problems = call.problems if call else []
        _log(Config(env), [*problems, log.describe(script.__name__, error)], now)
        return FAILED_LINE.encode() if script is status_line else b"", None
    _log(call.config, call.problems, now)
    return output.encode(errors="replace"), call.afterwards


def main(script: Script) -> None:
    try:
        output, afterwards = run(script, _stdin, sys.argv[1:], system.environment(), time.time())
        system.write_all(1, output)
        if afterwards and _goes_on_alone():
            afterwards()
    finally:
        # Exit status 2 would block the prompt. Skipping the teardown saves a sixth of a run.
        system.os._exit(0)


def _stdin() -> bytes:
    return system.read_all(0, LARGEST_PAYLOAD)


def _goes_on_alone() -> bool:
    """True in a copy of this process that the client does not wait for. Windows makes none."""
    if sys.platform != "win32":
        if system.os.fork():
            return False
        system.os.closerange(0, 3)
    return True


def _log(config: Config, problems: list[str], now: float) -> None:
    problems = config.problems + problems
    if not problems:
        return
    from ctxcore import log

    try:
        log.write(config.state_dir, problems, now)
    except OSError as error:
        print(f"ctxcore: {problems!a}; log: {error!a}", file=sys.stderr)
