"""What the client sends to the status line and to hooks, read once into a typed object.

Every field is optional, and may arrive with any type. One that is not usable keeps its default.
"""

from __future__ import annotations

from ctxcore import system, ttl
from ctxcore.claude import requests
from ctxcore.fields import Fields
from ctxcore.jsonio import count, items, number, obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ctxcore.jsonio import Object

START = "SessionStart"
END = "SessionEnd"
PROMPT = "UserPromptSubmit"
TOOLS = "PostToolBatch"
STOP = "Stop"

FIVE_HOURS = "5h"
SEVEN_DAYS = "7d"
_LIMIT_KEYS = {FIVE_HOURS: "five_hour", SEVEN_DAYS: "seven_day"}
LIMIT_SECONDS = {FIVE_HOURS: 5 * 3600, SEVEN_DAYS: 7 * 86400}
# Extra usage can take a limit a little past 100. Some clients put an epoch time there.
_LARGEST_PERCENT = 200


class Limit(Fields):
    """One of a subscription's two limits."""

    window: str = ""
    percent: float = 0.0
    resets_at: float = 0.0


class ClientCache(Fields):
    """The client's own view of the prompt cache, which it has after its first request."""

    expired: bool = False
    ttl: int = 0
    expires_at: float = 0.0
    size: float | None = None
    replaced: bool = False  # by a compaction
    miss_causes: Sequence[str] = ()


class Resumed(Fields):
    """What the client says of a chat as it resumes or forks it."""

    pause: float | None = None
    context: int = 0  # includes the last reply's output
    expired: bool | None = None
    rewrite_usd: float = 0.0


class Payload(Fields):
    session: str = ""
    transcript_path: str = ""
    project_dir: str = ""
    directory: str = ""  # where the user is working now
    hurried: bool = False  # it came from the client, which is waiting for the answer
    # The user's choices.
    model: str = ""
    model_label: str = ""
    version: str = ""
    effort: str = ""
    thinking: str = ""  # requests.ON or OFF
    fast: bool | None = None
    # The size.
    window: int = 0
    used_percent: float = 0.0
    usage: requests.Tokens | None = None
    emptied: bool = False  # it has the form of a new chat's
    prompted: bool = False  # a prompt has been sent in this run of the client
    cache: ClientCache | None = None
    spent_usd: float = 0.0
    limits: Sequence[Limit] = ()
    # Hooks only.
    event: str = ""
    source: str = ""  # of a start
    cleared: bool = False  # the chat ends with /clear
    prompt: str = ""
    in_subagent: bool = False
    answered: bool = False  # our mod has shown the warning for this event
    has_crons: bool = False  # prompts are scheduled
    resumed: Resumed = Resumed()


def parse(raw: Object) -> Payload:
    path = text(raw.get("transcript_path"))
    workspace = obj(raw.get("workspace"))
    model = obj(raw.get("model"))
    window = obj(raw.get("context_window"))
    return Payload(
        session=text(raw.get("session_id")) or _session_in(path),
        transcript_path=path,
        project_dir=text(workspace.get("project_dir")),
        directory=_directory(raw, workspace),
        hurried=True,
        model=text(raw.get("model")) or text(model.get("id")),
        model_label=text(model.get("display_name")),
        version=text(raw.get("version")),
        effort=text(obj(raw.get("effort")).get("level")),
        thinking=_thinking(raw),
        fast=_flag(raw.get("fast_mode")),
        window=count(window.get("context_window_size")),
        used_percent=number(window.get("used_percentage")) or 0.0,
        usage=_usage(window),
        emptied=window.get("used_percentage", 0) is None and window.get("total_input_tokens") == 0,
        prompted=bool(raw.get("prompt_id")),
        cache=_cache(obj(raw.get("prompt_cache"))),
        spent_usd=number(obj(raw.get("cost")).get("total_cost_usd")) or 0.0,
        limits=_limits(obj(raw.get("rate_limits"))),
        event=text(raw.get("hook_event_name")),
        source=text(raw.get("source")),
        cleared=raw.get("reason") == "clear",
        prompt=text(raw.get("prompt")),
        in_subagent=bool(raw.get("agent_id")),
        answered=raw.get("ctxcore_answered") is True,
        has_crons=bool(raw.get("session_crons")),
        resumed=_resumed(raw),
    )


def of_transcript(path: str, project_dir: str = "") -> Payload:
    """For a command, which has only the file."""
    return Payload(session=_session_in(path), transcript_path=path, project_dir=project_dir)


def _session_in(path: str) -> str:
    return system.split(path)[1].removesuffix(".jsonl")


def _directory(raw: Object, workspace: Object) -> str:
    """In a worktree session, some clients go on naming the main checkout as `cwd`."""
    current = text(workspace.get("current_dir")) or text(raw.get("cwd"))
    worktree = text(obj(raw.get("worktree")).get("path"))
    is_inside = current.replace("\\", "/").startswith(worktree.replace("\\", "/") + "/")
    return current if is_inside or not worktree else worktree


def _flag(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def _thinking(raw: Object) -> str:
    enabled = _flag(obj(raw.get("thinking")).get("enabled"))
    if enabled is None:
        return ""
    return requests.ON if enabled else requests.OFF


def _usage(window: Object) -> requests.Tokens | None:
    # `total_input_tokens` was a running total on old clients; `current_usage` never was.
    usage = obj(window.get("current_usage"))
    return requests.tokens(requests.last_pass(usage)) if usage else None


def _cache(cache: Object) -> ClientCache | None:
    if not cache:
        return None
    causes = items(obj(cache.get("last_miss_cause")).get("causes"))
    return ClientCache(
        expired=cache.get("warm") is False,
        ttl=ttl.BY_NAME.get(text(cache.get("ttl")), 0),
        expires_at=number(cache.get("expires_at")) or 0.0,
        size=number(cache.get("recache_tokens_if_cold")),
        replaced=cache.get("recache_tokens_if_cold", 0) is None,
        miss_causes=[cause for cause in causes if text(cause)],
    )


def _limits(rate_limits: Object) -> list[Limit]:
    limits = []
    for window, key in _LIMIT_KEYS.items():
        limit = obj(rate_limits.get(key))
        percent = number(limit.get("used_percentage"))
        if percent is not None and percent <= _LARGEST_PERCENT:
            resets_at = number(limit.get("resets_at")) or 0.0
            limits.append(Limit(window=window, percent=min(percent, 100), resets_at=resets_at))
    return limits


def _resumed(raw: Object) -> Resumed:
    return Resumed(
        pause=number(raw.get("seconds_since_last_response")),
        context=count(raw.get("context_tokens")),
        expired=_flag(raw.get("prompt_cache_likely_expired")),
        rewrite_usd=number(raw.get("estimated_cache_write_usd")) or 0.0,
    )
