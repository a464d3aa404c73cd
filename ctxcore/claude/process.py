"""What the client tells the programs that it starts, through their environment."""

from __future__ import annotations

from ctxcore import ttl
from ctxcore.jsonio import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.config import Config


def session(config: Config) -> str:
    """The id of the chat whose script or shell this is; empty outside the client."""
    return config.env.get("CLAUDE_CODE_SESSION_ID", "")


def is_started_by(config: Config, chat: str) -> bool:
    """Whether that chat's own client started this process."""
    return session(config) == chat


def client_id(config: Config) -> int:
    return count(config.env.get("CLAUDE_PID"))


def client_version(config: Config) -> str:
    """Hooks get no version in their payload, but AI_AGENT is "claude-code_2-1-358_harness"."""
    name, _, rest = config.env.get("AI_AGENT", "").partition("_")
    return rest.partition("_")[0].replace("-", ".") if name == "claude-code" else ""


def is_at_a_terminal(config: Config) -> bool:
    """False under `-p`, the SDK and IDEs, and where the client says that nobody attends."""
    if config.env.get("CLAUDE_CODE_SESSION_ATTENDED") == "0":
        return False
    return config.env.get("CLAUDE_CODE_ENTRYPOINT") == "cli"


def requested_ttl(config: Config) -> int:
    if config.client_switch("FORCE_PROMPT_CACHING_5M"):
        return ttl.FIVE_MINUTES
    return ttl.BY_NAME.get(config.env.get("CLAUDE_CODE_PROMPT_CACHE_TTL", ""), 0)
