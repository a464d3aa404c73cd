"""Which parts of a request are charged for, and at which model's price."""

from __future__ import annotations

from ctxcore.claude import records, requests
from ctxcore.jsonio import count, obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.jsonio import Object

# From 2026-09-24, a refusal of these kinds is charged for even if it has no output.
_CHARGED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")
_CHARGED_SINCE = 1_790_208_000


class Pass(requests.Tokens):
    model: str = ""
    free: bool = False  # a refusal before any output: its tokens are reported, not charged


def passes(record: Object) -> list[Pass]:
    """Every pass of the request that a reply's line answers. Most have one."""
    message = obj(record.get("message"))
    usage = obj(message.get("usage"))
    every = requests.passes(usage) or [usage]
    result = []
    for one, following in zip(every, [*every[1:], None]):
        counts = requests.tokens(one)
        if following is None:
            refused = _is_free_refusal(record)
        else:
            refused = following.get("type") == "fallback_message"
        model = text(one.get("model")) or text(message.get("model"))
        result.append(Pass(model=model, free=refused and not counts.output, **vars(counts)))
    return result


def web_searches(record: Object) -> int:
    usage = obj(obj(record.get("message")).get("usage"))
    return count(obj(usage.get("server_tool_use")).get("web_search_requests"))


def _is_free_refusal(record: Object) -> bool:
    message = obj(record.get("message"))
    if message.get("stop_reason") != "refusal":
        return False
    category = text(obj(message.get("stop_details")).get("category"))
    return records.time_of(record) < _CHARGED_SINCE or category not in _CHARGED_REFUSALS
