"""What a payload adds to the facts. Each function answers one habit of the client."""

from __future__ import annotations

from ctxcore import ttl
from ctxcore.claude.payload import START, STOP, TOOLS
from ctxcore.live.facts import Facts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.events import Since
    from ctxcore.claude.payload import Payload, Resumed

# A reply that has only just begun to stream has an output count below this.
_FIRST_TOKENS = 50
_ROUND_WINDOWS = (200_000, 100_000, 50_000, 10_000, 1_000)
_SAME_PAUSE = 2
_SAME_SIZE = 0.05


def choices(payload: Payload) -> Facts:
    """What the next request will be sent with."""
    facts = Facts(
        chosen=payload.model,
        version=payload.version,
        effort=payload.effort,
        thinking=payload.thinking,
        window=payload.window,
    ).without_defaults()
    if payload.fast is not None:
        facts.fast = payload.fast
    return facts


def apply(payload: Payload, known: Facts, since: Since, now: float) -> Facts:
    """What is known, with the size and the cache clock that the payload reports."""
    in_flight = since.asked if since.busy else 0.0
    if payload.event == START:
        facts = known.updated(_resumed_clock(payload.resumed, known, now))
        return facts.updated(_resumed_size(payload.resumed, known))
    if payload.event == STOP:
        # The reply that just ended may not be on disk yet.
        return known.updated(_renewed(known, in_flight))
    if payload.event == TOOLS:
        return known
    facts = known.updated(_size(payload, known)).updated(_clock(payload))
    facts = facts.updated(_gauge(payload))
    if not _is_streaming(payload, known):
        return facts
    return facts.updated(_clock_while_streaming(known, facts, in_flight))


def _size(payload: Payload, known: Facts) -> Facts:
    usage = payload.usage
    if usage is None or not usage.context:
        return _without_a_size(payload, known)
    # Old clients add up a reply's passes, and repeat the size from before a compaction.
    is_stale = usage.context == known.context and (known.compacted or known.unmetered)
    if is_stale or usage.context == known.summed:
        return Facts()
    return Facts(
        context=usage.context,
        rough=False,
        compacted=False,
        unmetered=False,
        uncached=not usage.cached,
    )


def _without_a_size(payload: Payload, known: Facts) -> Facts:
    """Zeros also flash in mid-session, so only these exact forms mean something."""
    if known.unmetered:
        return Facts()
    if payload.usage is None:
        rewound_to_start = payload.prompted and payload.emptied and not known.compacted
        return Facts(context=0) if rewound_to_start else Facts()
    # The zeros of a compaction may come before its boundary is written, or a fork's file is.
    just_compacted = payload.cache is not None and payload.cache.replaced
    forked_so = payload.spent_usd > 0 and not payload.prompted and not known.context
    return Facts(compacted=True) if just_compacted or forked_so else Facts()


def _clock(payload: Payload) -> Facts:
    cache = payload.cache
    if cache is None:
        return Facts()
    facts = Facts(expired=cache.expired)
    if cache.ttl:
        facts.ttl = cache.ttl
    if cache.ttl and cache.expires_at > cache.ttl:
        # Only a client that has itself made a request reports this.
        facts.started = cache.expires_at - cache.ttl
        facts.restarted = False
        facts.cached_version = payload.version
    return facts


def _gauge(payload: Payload) -> Facts:
    """The roundest window that gives the client's whole-number percentage."""
    percent = payload.used_percent
    # Between a resume and its first request, the percentage is of the model's own window.
    if not (payload.usage and payload.cache and 1 < percent < 100):
        return Facts()
    smallest = 100 * payload.usage.context / (percent + 0.51)
    largest = 100 * payload.usage.context / (percent - 0.51)
    for unit in _ROUND_WINDOWS:
        window = round((smallest + largest) / 2 / unit) * unit
        if window and smallest <= window <= largest:
            return Facts(gauge=window)
    return Facts()


def _is_streaming(payload: Payload, known: Facts) -> bool:
    """While a reply streams, the size is already new and the client's cache is a request behind."""
    usage = payload.usage
    if usage is None or not _size(payload, known).context:
        return False
    if payload.cache and payload.cache.size is not None:
        return usage.context > payload.cache.size
    return usage.output < _FIRST_TOKENS and (known.compacted or usage.context > known.context)


def _clock_while_streaming(known: Facts, reported: Facts, in_flight: float) -> Facts:
    if reported.context != known.context:
        return _renewed(reported, in_flight)
    if known.started > reported.started:  # the transcript already has that request
        return Facts(started=known.started, expired=False)
    return Facts()


def _renewed(known: Facts, started: float) -> Facts:
    """A request has just gone through, with the present choices."""
    if started <= known.started:
        return Facts()
    return Facts(
        started=started,
        ended=started,
        expired=False,
        restarted=False,
        cached_model=known.model,
        cached_version=known.version,
        cached_effort="",
        cached_thinking="",
        cached_at_normal_speed=not known.fast,
    )


def _resumed_clock(resumed: Resumed, known: Facts, now: float) -> Facts:
    facts = Facts(expired=resumed.expired is True)
    pause = resumed.pause
    if pause is None or pause > now:
        return facts
    if abs(now - pause - known.ended) > _SAME_PAUSE:
        facts.ended = now - pause
        facts.started = max(0.0, facts.ended - (known.ended - known.started))
    # Between the two TTLs, the client's verdict tells which one it is.
    if not known.ttl and resumed.expired is not None and ttl.FIVE_MINUTES < pause < ttl.ONE_HOUR:
        facts.ttl = ttl.FIVE_MINUTES if resumed.expired else ttl.ONE_HOUR
    return facts


def _resumed_size(resumed: Resumed, known: Facts) -> Facts:
    """The client's count includes the last output. A fork has nothing else until it is used."""
    smallest = known.context * (1 - _SAME_SIZE)
    largest = (max(known.context, known.summed) + known.output * 2) * (1 + _SAME_SIZE)
    if not resumed.context or known.compacted or smallest <= resumed.context <= largest:
        return Facts()
    return Facts(context=resumed.context, rough=True, client_usd=resumed.rewrite_usd)
