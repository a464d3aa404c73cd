"""Runs one of our commands on a sample, as the client would run it."""

from __future__ import annotations

import json
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ctxcore import log
from ctxcore.claude.own_scripts import HOOK
from ctxcore.claude.shell import shell_argv
from ctxcore.jsonio import obj, text
from ctxcore.setup.sample import sample

_PATIENCE_SECONDS = 20


class Trial(NamedTuple):
    shown: str  # the line or the warning; empty if the script failed
    failure: str = ""
    seconds: float = 0


def run(command: str, script: str, env: Mapping[str, str], directory: str, now: float) -> Trial:
    with sample(env, directory, now) as chat:
        payload = chat.hook_payload() if script == HOOK else chat.payload()
        started = time.perf_counter()
        try:
            done = subprocess.run(
                shell_argv(command, chat.env),
                input=json.dumps(payload).encode(),
                capture_output=True,
                env=chat.env,
                timeout=_PATIENCE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return Trial("", f"no answer in {_PATIENCE_SECONDS} s")
        seconds = time.perf_counter() - started
        crash = _logged_crash(chat.env["CTX_GUARD_STATE_DIR"])
    shown = done.stdout.decode(errors="replace").strip()
    if script == HOOK:
        shown = _warning_in(shown)
    if crash:
        return Trial("", crash)
    if shown:
        return Trial(shown, "", seconds)
    last_error = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return Trial("", last_error or "no valid output")


def _logged_crash(state_dir: str) -> str:
    """The scripts never fail outright: they log a traceback and print a stand-in."""
    path = Path(state_dir, log.NAME)
    if path.exists() and b"Traceback" in path.read_bytes():
        return log.read(state_dir)[-1][1]
    return ""


def _warning_in(output: str) -> str:
    try:
        return text(obj(json.loads(output)).get("systemMessage"))
    except ValueError:
        return ""
