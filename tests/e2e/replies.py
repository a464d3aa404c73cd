"""What the stand-in API is told to answer: replies, the tools that they call, and limits."""

import threading
import uuid
from dataclasses import dataclass, field
from typing import Optional


@dataclass
class Tool:
    name: str
    arguments: dict
    # What a subagent that this call starts is answered, request by request.
    subagent: list = field(default_factory=list)


@dataclass
class Reply:
    """The answer to one request, whose input adds up to `context` tokens."""

    context: int
    tools: list = field(default_factory=list)
    text: str = ""
    output: int = 20
    searches: int = 0
    # Nothing is read from the cache, however warm it is.
    miss: bool = False
    # The reply is withheld until this is set, which keeps a turn running.
    gate: Optional[threading.Event] = None

    def words(self):
        return self.text or f"Weighed {self.context}."


def bash(command="echo done"):
    """`echo` runs at once. Anything that writes, such as `touch x`, opens a permission dialog."""
    return Tool("Bash", {"command": command})


def search(query="prompt caching"):
    """The client makes a request of its own for it, which is billed one search."""
    return Tool("WebSearch", {"query": query})


def subagent(*replies):
    arguments = {
        "description": "Look around",
        "prompt": f"Errand {uuid.uuid4().hex}",
        "subagent_type": "general-purpose",
        "run_in_background": False,
    }
    return Tool("Agent", arguments, list(replies))


def loop(*contexts):
    """A turn with one request for each context. Every reply but the last calls a tool."""
    rounds = [Reply(context, [bash()]) for context in contexts[:-1]]
    return [*rounds, Reply(contexts[-1])]


def limit_headers(five_hour, seven_day, five_hour_reset, seven_day_reset):
    """A subscription's limits, in percent. Past 100, the account is in overage."""
    values = {
        "status": "allowed",
        "representative-claim": "five_hour",
        "reset": int(five_hour_reset),
        "5h-utilization": five_hour / 100,
        "5h-reset": int(five_hour_reset),
        "7d-utilization": seven_day / 100,
        "7d-reset": int(seven_day_reset),
    }
    if five_hour > 100:
        values["status"] = "rejected"
        values["5h-status"] = "rejected"
        values["overage-status"] = "allowed"
        values["overage-in-use"] = "true"
    return {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in values.items()}
