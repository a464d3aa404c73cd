"""A made-up conversation, for showing and trying the scripts without touching a real one."""

from __future__ import annotations

import json
import math
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ctxcore import log
from ctxcore.config import Config
from ctxcore.jsonio import Object

MODEL = "claude-opus-5-6"
VERSION = "2.1.358"
_FIRST_REQUEST = 35_000
_HEAVY = 250_000
_COMPACTION = {
    "type": "system",
    "subtype": "compact_boundary",
    "compactMetadata": {"postTokens": 3000},
}


class Sample:
    def __init__(self, folder: str, env: Mapping[str, str], directory: str, now: float) -> None:
        self._folder = folder
        self._directory = directory
        self._now = now
        self._chats = 0
        own_prices = Config(env).prices_path
        self.env = {
            **env,
            "CTX_GUARD_QUIET": "0",
            "CTX_GUARD_STATE_DIR": folder,
            "CTX_GUARD_PRICES": own_prices if Path(own_prices).exists() else "",
        }

    def payload(self, context: int = _HEAVY, idle: float = 20, compacted: bool = False) -> Object:
        """The status line's input, with a transcript to match. A context of 0 is a new chat."""
        self._chats += 1
        path = Path(self._folder, f"sample-{self._chats}.jsonl")
        usage = None
        if context:
            started = self._now - idle
            records = [_reply(_FIRST_REQUEST, started - 60), _reply(context, started)]
            if compacted:
                records.append(_COMPACTION)
            else:
                usage = {"cache_read_input_tokens": context}
            path.write_text("".join(json.dumps(record) + "\n" for record in records))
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
        context = max(_HEAVY, math.ceil(Config(self.env).warn))
        return {**self.payload(context), "hook_event_name": "Stop"}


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
