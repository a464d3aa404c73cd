"""What the mod sends: an event, and how Claude Code sees the session at that moment."""

from __future__ import annotations

from ctxcore import system
from ctxcore.claude import own_scripts, payload, records
from ctxcore.fields import Fields
from ctxcore.jsonio import count, items, obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ctxcore.jsonio import Object

# The mod's own events. It also passes on those of the command hooks, under their names.
ATTACH = "attach"  # the session has started, or a screen has joined it
STATE = "state"  # a turn has begun or ended, or a dialog has opened or closed
TIMER = "timer"
FOOTER = "footer"  # the terminal's width has changed, or the status line command's output
COMMAND = "command"  # the user typed /ctx
SUBMIT = "prompt"
REPLY = "reply"  # to our question
RAN = "ran"  # the client has run the command that we asked for

COMMAND_NAME = "ctx"
MILLISECONDS = 1000
_IDE_ENTRYPOINTS = ("claude-vscode", "claude-desktop")


class Memory(Fields):
    """Our notes on one window. The mod holds them, so no other window can get them."""

    traced: bool = False  # `doctor` can see that the mod has loaded
    registered: bool = False  # /ctx is one of the client's commands
    prints_our_line: str = ""  # a status line command that was seen to
    cleared: str = ""  # the transcript of the last chat with a reply that was cleared
    handing_over: str = ""  # that of the chat which the user chose to clear with a hand-over


class ModEvent:
    def __init__(self, raw: Object, env: Mapping[str, str]) -> None:
        state = obj(obj(raw.get("info")).get("state"))
        ended = obj(raw.get("ended"))
        footer = obj(raw.get("footer"))
        surfaces = items(raw.get("surfaces"))
        is_hosted = env.get("CLAUDE_CODE_ENTRYPOINT") in _IDE_ENTRYPOINTS
        self.name = text(raw.get("event"))
        self.details = obj(raw.get("details"))
        self.memory = Memory.from_json(obj(raw.get("memory")))
        self.payload = payload.parse(_as_the_status_line_gets_it(raw, env))
        self.columns = count(footer.get("columns"))
        self.in_terminal = "terminal" in surfaces
        self.in_ide = not self.in_terminal and (is_hosted or bool(surfaces))
        self.is_busy = state.get("status") == "busy"
        # A menu that the user opened, such as /config, holds up no turn.
        self.is_asking = state.get("waitingFor") not in (None, "dialog open")
        self.just_cleared = text(ended.get("path")) if ended.get("reason") == "clear" else ""
        self.line_command = text(obj(raw.get("statusLine")).get("command"))
        self.line_output = text(footer.get("text"))
        self.has_our_hooks = _has_our_hooks(obj(raw.get("hooks")))
        # The folder that `install` makes for the mod holds no Python.
        self.from_plugin = system.exists(f"{env.get('CLAUDE_PLUGIN_ROOT')}/{own_scripts.HOOK}")


def _has_our_hooks(hooks: Object) -> bool:
    groups = [obj(group) for listed in hooks.values() for group in items(listed)]
    entries = [obj(entry) for group in groups for entry in items(group.get("hooks"))]
    words = [word for one in entries for word in (one.get("command"), *items(one.get("args")))]
    return any(own_scripts.mentions(text(word), own_scripts.HOOK) for word in words)


def _as_the_status_line_gets_it(raw: Object, env: Mapping[str, str]) -> Object:
    """The mod is told much the same as a status line, under other names."""
    info = obj(raw.get("info"))
    usage = obj(raw.get("usage"))
    cache = obj(usage.get("promptCache"))
    limits = map(obj, items(usage.get("rateLimits")))
    return {
        "session_id": raw.get("id"),
        "transcript_path": info.get("transcriptPath"),
        "prompt_id": info.get("promptId"),
        "workspace": {"project_dir": env.get("CLAUDE_PROJECT_DIR"), "current_dir": raw.get("cwd")},
        "model": raw.get("model"),
        "version": raw.get("version"),
        "context_window": _context_window(obj(usage.get("context")), cache),
        "prompt_cache": _prompt_cache(cache) if cache else None,
        "cost": {"total_cost_usd": obj(usage.get("cost")).get("usd")},
        "rate_limits": {text(limit.get("kind")): _limit(limit) for limit in limits},
    }


def _context_window(context: Object, cache: Object) -> Object:
    size = count(context.get("tokens"))
    window: Object = {"context_window_size": context.get("window"), "total_input_tokens": size}
    if not size:
        window["used_percentage"] = None
    # The mod gets only the total. Until this client has made a request, the transcript tells.
    is_compacted = "recacheTokens" not in cache
    if cache and (size or is_compacted):
        kind = "cache_read_input_tokens" if "expiresAt" in cache else "input_tokens"
        window["current_usage"] = {kind: size}
    return window


def _prompt_cache(cache: Object) -> Object:
    expires_at = cache.get("expiresAt")
    return {
        "warm": cache.get("isWarm"),
        "ttl": cache.get("ttl"),
        "expires_at": expires_at / MILLISECONDS if isinstance(expires_at, (int, float)) else None,
        "recache_tokens_if_cold": cache.get("recacheTokens"),
        "last_miss_cause": {"causes": cache.get("lastMissCauses")},
    }


def _limit(limit: Object) -> Object:
    return {
        "used_percentage": limit.get("percentUsed"),
        "resets_at": records.time_of({"timestamp": limit.get("resetsAt")}),
    }
