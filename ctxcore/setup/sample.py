"""A made-up conversation, for showing and trying the scripts without touching a real one."""

from __future__ import annotations

import json
import math
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ctxcore import log
from ctxcore.claude.shell import shell_argv
from ctxcore.config import Config
from ctxcore.jsonio import Object

MODEL, VERSION = "claude-opus-5-6", "2.1.358"
_FIRST_REQUEST = 35_000


class Sample:
    def __init__(self, folder: str, env: Mapping[str, str], directory: str, now: float) -> None:
        self._folder, self._directory, self._now, self._count = folder, directory, now, 0
        self.env = {
            **env,
            "CTX_GUARD_QUIET": "0",
            "CTX_GUARD_STATE_DIR": folder,
            "CTX_GUARD_PRICES": Config(env).prices_path,
        }

    def payload(self, context: int = 250_000, idle: float = 20, compacted: bool = False) -> Object:
        """The status line's input, with a transcript to match. A context of 0 is a new chat."""
        self._count += 1
        path, started = Path(self._folder, f"sample-{self._count}.jsonl"), self._now - idle
        lines = [_reply(_FIRST_REQUEST, started - 60), _reply(context, started)] if context else []
        if compacted:
            boundary = {"type": "system", "subtype": "compact_boundary"}
            lines.append({**boundary, "compactMetadata": {"postTokens": 3000}})
        if lines:
            path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        usage = {"cache_read_input_tokens": context} if context and not compacted else None
        return {
            "session_id": path.stem,
            "transcript_path": str(path),
            "cwd": self._directory,
            "version": VERSION,
            "model": {"id": MODEL, "display_name": "Opus 5.6"},
            "effort": {"level": "medium"},
            "cost": {"total_cost_usd": context / 40_000},
            "context_window": {"context_window_size": 1_000_000, "current_usage": usage},
            "rate_limits": {
                "five_hour": {"used_percentage": 42, "resets_at": self._now + 7500},
                "seven_day": {"used_percentage": 18, "resets_at": self._now + 300_000},
            },
        }

    def hook_payload(self) -> Object:
        """A turn that ends in a chat heavy enough for a warning."""
        context = max(250_000, math.ceil(Config(self.env).warn))
        return {**self.payload(context), "hook_event_name": "Stop"}

    def run(self, command: str, payload: Object) -> tuple[str, str, float]:
        """Output, errors and seconds of a command run as the client would run it."""
        argv, start = shell_argv(command, self.env), time.perf_counter()
        try:
            done = subprocess.run(
                argv,
                input=json.dumps(payload).encode(),
                capture_output=True,
                env=self.env,
                timeout=10,
            )
        except subprocess.TimeoutExpired:
            return "", "no answer in 10 s", 10.0
        output, errors = (
            data.decode(errors="replace").strip() for data in (done.stdout, done.stderr)
        )
        return output, errors, time.perf_counter() - start


@contextmanager
def sample(env: Mapping[str, str], directory: str, now: float) -> Iterator[Sample]:
    with tempfile.TemporaryDirectory(prefix="ctxcore-") as folder:
        yield Sample(folder, env, directory, now)


def _reply(context: int, when: float) -> Object:
    return {
        "type": "assistant",
        "timestamp": log.stamp(when),
        "version": VERSION,
        "promptCacheRequested": "5m",
        "message": {
            "id": f"sample-{when}-{context}",
            "model": MODEL,
            "usage": {"input_tokens": 0, "cache_creation_input_tokens": context},
        },
    }
