"""What is known about a chat, in one vocabulary, whoever said it."""

from __future__ import annotations

from ctxcore.claude.requests import Request
from ctxcore.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.events import Since


class Facts(Fields):
    """Each source sets only what it knows, and a later source is laid over an earlier one."""

    # The size.
    context: int = 0  # of the last request, even if compacted since
    rough: bool = False  # the context is near, not exact
    output: int = 0
    summed: int = 0  # the context as its passes add up, if it took several
    compacted: bool = False
    summary: int = 0
    unmetered: bool = False  # the latest reply came with no token counts
    # The cache's clock.
    started: float = 0.0  # the last request that renewed the cache
    ended: float = 0.0
    ttl: int = 0
    uncached: bool = False  # the last request used no cache
    expired: bool = False  # the client's verdict
    restarted: bool = False
    # What the next request will be sent with...
    chosen: str = ""  # the model, by the client's name for it
    model: str = ""  # the one that will answer
    model_unsure: bool = False
    version: str = ""
    effort: str = ""
    thinking: str = ""
    fast: bool = False
    us_only: bool = False
    # ...and what the cache was written with.
    cached_model: str = ""
    cached_version: str = ""
    cached_effort: str = ""
    cached_thinking: str = ""
    cached_at_normal_speed: bool = False
    earlier: Request = Request()  # after a switch of model, the new one's last request here
    # The client.
    resumed: float = 0.0  # when it last opened this chat
    alias: str = ""  # a name of the client's to which another model answers
    window: int = 0  # the model's
    gauge: int = 0  # the window that the client measures its percentage against
    subscribed: bool = False
    week: int = 0  # when a subscriber's weekly limit resets, which tells accounts apart
    client_usd: float = 0.0  # its own price for a rewrite


def of_request(request: Request, since: Since) -> Facts:
    """What a transcript's last request, and the records after it, say."""
    facts = _of_answer(request, since) if request.context else Facts()
    facts.unmetered = since.unmetered
    if since.compacted:
        facts.compacted = True
        facts.summary = since.summary
        if since.compacted_at:
            facts.started = since.compacted_at
            facts.ended = since.compacted_at
    if since.model:
        facts.chosen = since.model
        facts.model = since.model
    if since.version:
        facts.version = since.version
    return facts


def cache_written_by(request: Request) -> Facts:
    return Facts(
        started=request.started,
        ttl=request.ttl,
        uncached=not (request.write or request.read),
        expired=False,
        cached_model=request.model,
        cached_version=request.version,
        cached_effort=request.effort,
        cached_at_normal_speed=not request.fast,
    )


def _of_answer(request: Request, since: Since) -> Facts:
    facts = cache_written_by(request)
    facts.context = request.context
    facts.rough = since.unmetered
    facts.output = request.output
    facts.ended = request.ended
    facts.restarted = since.exited
    facts.model = request.model
    facts.version = request.version
    facts.fast = request.fast
    facts.us_only = request.us_only
    # The requests of a rewound branch read this one's cache too.
    if since.abandoned:
        facts.started = since.abandoned
        facts.ended = since.abandoned
    # A recap reads the conversation again. After expiry it does not bring the cache back.
    if 0 < since.recap - facts.started < request.ttl:
        facts.started = since.recap
    return facts
