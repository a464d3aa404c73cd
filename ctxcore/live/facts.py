"""What the transcript and the client's payloads say, in one vocabulary."""

from __future__ import annotations

from ctxcore.claude import records
from ctxcore.jsonio import count, number, obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from ctxcore.claude.records import Request, Since
    from ctxcore.jsonio import Object

    class Facts(TypedDict, total=False):
        """A key is absent where nobody knows."""

        context: int  # of the last request, even if compacted since
        rough: bool  # the context includes the last reply's output
        output: int
        summed: int  # the context as its passes add up, if it took several
        compacted: bool
        summary: int
        started: float  # the last request that renewed the cache
        ended: float
        ttl: int
        cached: bool  # the last request used the cache
        expired: bool  # the client's verdict
        client_usd: float  # the client's price for a rewrite
        restarted: bool
        us_only: bool
        window: int  # the model's
        alias: str  # a name that the client uses for the model which answers
        gauge: int  # what the client measures its percentage against
        # What the next request will be sent with...
        model: str
        version: str
        effort: str
        fast: bool
        # ...and what the cache was written with.
        cached_model: str
        cached_version: str
        cached_effort: str
        cached_fast: bool


_FIRST_TOKENS = 50


def from_transcript(request: Request | None, since: Since) -> Facts:
    facts: Facts = {}
    if request:
        facts = {
            "context": request.context,
            "cached": bool(request.write or request.read),
            "output": request.output,
            "summed": since.get("summed", 0),
            "us_only": request.us_only,
            "model": request.model,
            "version": request.version,
            "fast": request.fast,
            "cached_model": request.model,
            "cached_version": request.version,
            "cached_effort": request.effort,
            "cached_fast": request.fast,
            "restarted": since.get("exited", False),
            "ttl": request.ttl,
        }
        if request.ended:
            facts["started"], facts["ended"] = request.started, request.ended
        # The requests of a rewound branch read this one's cache too.
        if "abandoned" in since:
            facts["started"] = facts["ended"] = since["abandoned"]
        # A recap re-reads the conversation. After expiry it does not bring the cache back.
        if 0 < since.get("recap", 0) - facts.get("started", 0) < request.ttl:
            facts["started"] = since["recap"]
    if "compacted" in since:
        facts["compacted"], facts["summary"] = True, since["summary"]
        if since["compacted"]:
            facts["started"] = facts["ended"] = since["compacted"]
    if "model" in since:
        facts["model"] = since["model"]
    if "version" in since:
        facts["version"] = since["version"]
    return facts


def from_payload(payload: Object, known: Facts, since: Since, now: float) -> Facts:
    """What a status line or hook payload adds to what is known."""
    facts = _choices(payload)
    event = payload.get("hook_event_name")
    in_flight = since.get("asked", 0.0) if since.get("busy") else 0.0
    if event == "SessionStart":
        facts.update(_resumed_clock(payload, known, now))
        facts.update(_resumed_size(payload, known))
    elif event == "Stop":
        # The reply that just ended may not be on disk yet.
        facts.update(_renewed({**known, **facts}, in_flight))
    else:
        facts.update(_size(payload, known))
        facts.update(_clock(obj(payload.get("prompt_cache")), facts))
        facts.update(_gauge(payload, facts))
        facts.update(_streaming(payload, known, facts, in_flight))
    return facts


def _choices(payload: Object) -> Facts:
    facts: Facts = {}
    if model := text(payload.get("model")) or text(obj(payload.get("model")).get("id")):
        facts["model"] = model
    if version := text(payload.get("version")):
        facts["version"] = version
    if effort := text(obj(payload.get("effort")).get("level")):
        facts["effort"] = effort
    if isinstance(payload.get("fast_mode"), bool):
        facts["fast"] = payload["fast_mode"]
    if window := number(obj(payload.get("context_window")).get("context_window_size")):
        facts["window"] = int(window)
    return facts


def current_usage(payload: Object) -> Object:
    # `total_input_tokens` was a running total on old clients; `current_usage` never was.
    return obj(obj(payload.get("context_window")).get("current_usage"))


def _size(payload: Object, known: Facts) -> Facts:
    plain, write, _, read, _ = records.tokens(records.last_pass(current_usage(payload)))
    context = plain + write + read
    if not context:
        return _no_size(payload, known)
    # Old clients add up a reply's passes, and repeat the size from before a compaction.
    stale = known.get("compacted") and context == known.get("context")
    if stale or context == known.get("summed"):
        return {}
    return {"context": context, "rough": False, "compacted": False, "cached": bool(write or read)}


def _no_size(payload: Object, known: Facts) -> Facts:
    """Zeros also flash mid-session, so only these exact forms mean something."""
    prompted, window = payload.get("prompt_id"), obj(payload.get("context_window"))
    if current_usage(payload):
        # It may arrive before the transcript has its boundary, or a fork has a transcript.
        rebuilt = obj(payload.get("prompt_cache")).get("recache_tokens_if_cold", 0) is None
        forked = (
            not prompted
            and "context" not in known
            and obj(payload.get("cost")).get("total_cost_usd")
        )
        return {"compacted": True} if rebuilt or forked else {}
    # A new chat's payload, after a prompt: a rewind to the very start.
    emptied = window.get("used_percentage", 0) is None and window.get("total_input_tokens") == 0
    return {"context": 0} if prompted and emptied and not known.get("compacted") else {}


def _clock(cache: Object, facts: Facts) -> Facts:
    found: Facts = {"expired": cache.get("warm") is False} if cache else {}
    ttl, expires = records.TTL_SECONDS.get(text(cache.get("ttl"))), number(cache.get("expires_at"))
    if ttl:
        found["ttl"] = ttl
    if ttl and expires:
        # Only a client that has itself made a request reports this.
        found["started"], found["restarted"] = expires - ttl, False
        found["cached_version"] = facts.get("version", "")
    return found


def _gauge(payload: Object, facts: Facts) -> Facts:
    """The roundest window that gives the client's whole-number percentage."""
    percent = number(obj(payload.get("context_window")).get("used_percentage")) or 0
    # Between a resume and its first request the percentage is of the model's window.
    if not (1 < percent < 100 and facts.get("context") and payload.get("prompt_cache")):
        return {}
    low, high = (100 * facts["context"] / (percent + half) for half in (0.51, -0.51))
    for unit in (200_000, 100_000, 50_000, 10_000, 1_000):
        window = round((low + high) / 2 / unit) * unit
        if low <= window <= high:
            return {"gauge": window}
    return {}


def _streaming(payload: Object, known: Facts, facts: Facts, in_flight: float) -> Facts:
    """While a reply streams, the size is already new and `prompt_cache` is one request behind."""
    context, before = facts.get("context", 0), known.get("context", 0)
    behind = number(obj(payload.get("prompt_cache")).get("recache_tokens_if_cold"))
    if behind is None:
        just_begun = count(current_usage(payload).get("output_tokens")) < _FIRST_TOKENS
        ahead = just_begun and bool(context) and (known.get("compacted") or context > before)
    else:
        ahead = context > behind
    if not ahead:
        return {}
    if context != before:
        return _renewed({**known, **facts}, in_flight)
    if known.get("started", 0) > facts.get("started", 0):  # that request is known already
        return {"started": known["started"], "expired": False}
    return {}


def _renewed(known: Facts, started: float) -> Facts:
    """A request has just gone through, with the present choices."""
    if started <= known.get("started", 0):
        return {}
    return {
        "started": started,
        "ended": started,
        "expired": False,
        "restarted": False,
        "cached_model": known.get("model", ""),
        "cached_version": known.get("version", ""),
        "cached_effort": "",
        "cached_fast": known.get("fast", False),
    }


def _resumed_clock(payload: Object, known: Facts, now: float) -> Facts:
    expired = payload.get("prompt_cache_likely_expired")
    facts: Facts = {"expired": expired is True}
    pause = number(payload.get("seconds_since_last_response"))
    if pause is not None and abs(now - pause - known.get("ended", 0)) > 2:
        facts["ended"] = now - pause
        facts["started"] = now - pause - (known.get("ended", 0) - known.get("started", 0))
    # Between the two TTLs, the client's verdict tells which one it is.
    if not known.get("ttl") and isinstance(expired, bool) and 300 < (pause or 0) < 3600:
        facts["ttl"] = 300 if expired else 3600
    return facts


def _resumed_size(payload: Object, known: Facts) -> Facts:
    """The client's count includes the last output. A fork has nothing else until it is used."""
    tokens, context = count(payload.get("context_tokens")), known.get("context", 0)
    largest = max(context, known.get("summed", 0)) + known.get("output", 0) * 2
    if not tokens or known.get("compacted") or context * 0.95 <= tokens <= largest * 1.05:
        return {}
    usd = number(payload.get("estimated_cache_write_usd")) or 0.0
    return {"context": tokens, "rough": True, "client_usd": usd}


def answered_by(model: str, alias: str, request: Request | None) -> str:
    """The model behind the client's name for it. Gateways and Bedrock profiles use aliases."""
    same = model.removesuffix("[1m]") == alias.removesuffix("[1m]")
    return request.model if same and request and request.model else model
