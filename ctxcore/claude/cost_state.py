"""The client's own running total, which it writes into a transcript as a session ends.

It covers every request, also those that leave no other trace: titles, `/btw` and web searches.
A resume and `--fork-session` go on counting from it; `/clear` and `/branch` start from zero.
"""

from __future__ import annotations

from ctxcore.claude import records, requests
from ctxcore.jsonio import count, obj

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.jsonio import Object

TYPE = "cost-state"


class Usage(requests.Tokens):
    searches: int = 0


def counter_of(record: Object) -> float:
    """When the count began, in epoch seconds, or 0. Totals that continue each other share it."""
    start = record.get("startTime")
    if type(start) is int and records.EARLIEST * 1000 < start < records.LATEST * 1000:
        return start / 1000
    return 0.0


def usage_of(record: Object) -> dict[str, Usage]:
    """By the name that the client has for each model."""
    return {model: _usage(obj(one)) for model, one in obj(record.get("modelUsage")).items()}


def _usage(counts: Object) -> Usage:
    return Usage(
        plain=count(counts.get("inputTokens")),
        write=count(counts.get("cacheCreationInputTokens")),
        write_1h=count(counts.get("cacheCreationEphemeral1hInputTokens")),
        read=count(counts.get("cacheReadInputTokens")),
        output=count(counts.get("outputTokens")),
        searches=count(counts.get("webSearchRequests")),
    )
