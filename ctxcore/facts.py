"""What the transcript and the client's payloads say, in one vocabulary."""

from __future__ import annotations

from ctxcore import prices, records
from ctxcore.jsonio import number, obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from ctxcore.jsonio import Object
    from ctxcore.records import Request, Since

    class Facts(TypedDict, total=False):
        """A key is absent where nobody knows."""

        context: int  # of the last request, even if compacted since
        rough: bool  # the context includes the last reply's output
        compacted: bool
        summary: int
        started: float  # the last request that renewed the cache
        ended: float
        ttl: int
        cached: bool  # the last request used the cache
        expired: bool  # the client's verdict, where the TTL is not known
        rewrite_usd: float  # the client's price, where the model is not known
        restarted: bool
        us_only: bool
        window: int  # the model's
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


def from_transcript(request: Request | None, since: Since) -> Facts:
    facts: Facts = {}
    if request:
        facts = {
            "context": request.context,
            "cached": bool(request.write or request.read),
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
        # A recap re-reads the conversation. After expiry it does not bring the cache back.
        if 0 < since.get("recap", 0) - request.started < request.ttl:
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


def from_payload(payload: Object, known: Facts, asked: float, now: float) -> Facts:
    """What a status line or hook payload adds to what is known."""
    facts = _choices(payload)
    event = payload.get("hook_event_name")
    if event == "SessionStart":
        facts.update(_resume(payload, known, now))
    elif event == "Stop":
        # The reply that just ended may not be on disk yet.
        facts.update(_renewed({**known, **facts}, asked))
    else:
        facts.update(_size(payload, known))
        facts.update(_clock(obj(payload.get("prompt_cache")), facts))
        facts.update(_gauge(payload, facts))
        if _is_streaming(payload, known, facts):
            facts.update(_renewed({**known, **facts}, max(asked, known.get("started", 0))))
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


def _size(payload: Object, known: Facts) -> Facts:
    # `total_input_tokens` was a running total on old clients; `current_usage` never was.
    usage = obj(obj(payload.get("context_window")).get("current_usage"))
    plain, write, _, read, _ = records.tokens(records.last_pass(usage))
    context = plain + write + read
    if not context:
        # Zeros also flash mid-session. This null comes only with a compaction, and may
        # arrive before the transcript has its boundary.
        rebuilt = obj(payload.get("prompt_cache")).get("recache_tokens_if_cold", 0) is None
        spent = number(obj(payload.get("cost")).get("total_cost_usd"))
        unexplained = spent and "context" not in known  # a new chat has spent nothing
        return {"compacted": True} if usage and (rebuilt or unexplained) else {}
    if known.get("compacted") and context == known.get("context"):
        return {}  # old clients repeat the size from before the compaction
    return {"context": context, "rough": False, "compacted": False, "cached": bool(write or read)}


def _clock(cache: Object, facts: Facts) -> Facts:
    ttl = records.TTL_SECONDS.get(text(cache.get("ttl")))
    expires = number(cache.get("expires_at"))
    if ttl and expires:
        # Only a client that has itself made a request reports this.
        version = facts.get("version", "")
        return {"ttl": ttl, "started": expires - ttl, "restarted": False, "cached_version": version}
    return {"ttl": ttl} if ttl else {}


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


def _is_streaming(payload: Object, known: Facts, facts: Facts) -> bool:
    """While a reply streams, the size is already new and `prompt_cache` is one request behind."""
    context = facts.get("context", 0)
    if not context:
        return False
    behind = number(obj(payload.get("prompt_cache")).get("recache_tokens_if_cold"))
    if behind is not None:
        return context > behind
    return known.get("compacted", False) or context > known.get("context", 0)


def _renewed(known: Facts, started: float) -> Facts:
    """A request has just gone through, with the present choices."""
    if started <= known.get("started", 0):
        return {}
    return {
        "started": started,
        "ended": started,
        "restarted": False,
        "cached_model": known.get("model", ""),
        "cached_version": known.get("version", ""),
        "cached_effort": "",
        "cached_fast": known.get("fast", False),
    }


def _resume(payload: Object, known: Facts, now: float) -> Facts:
    facts: Facts = {}
    pause = number(payload.get("seconds_since_last_response"))
    if pause is not None and abs(now - pause - known.get("ended", 0)) > 2:
        facts["ended"] = now - pause
        facts["started"] = now - pause - (known.get("ended", 0) - known.get("started", 0))
    if payload.get("prompt_cache_likely_expired") is True and not known.get("ttl"):
        facts["expired"] = True
    # A fork has no transcript until its first prompt.
    tokens = number(payload.get("context_tokens"))
    if tokens and "context" not in known and not known.get("compacted"):
        facts["context"], facts["rough"] = int(tokens), True
        if usd := number(payload.get("estimated_cache_write_usd")):
            facts["rewrite_usd"] = usd
    return facts


def answered_by(model: str, alias: str, request: Request | None) -> str:
    """The model behind the client's name for it. Gateways and Bedrock profiles use aliases."""
    if not request or not request.model:
        return model
    if model.removesuffix("[1m]") == alias.removesuffix("[1m]"):
        return request.model if prices.canonical(model) not in prices.LIST else model
    # Without a record of what was asked for, an unlisted name proves no switch.
    return model if alias or prices.canonical(model).startswith("claude-") else request.model
