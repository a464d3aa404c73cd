"""A reading as JSON, for `status` and `chats`. Its words are English in any language."""

from __future__ import annotations

from ctxcore.display import sources, status
from ctxcore.display.words import Words
from ctxcore.jsonio import Object
from ctxcore.live import advice, growth
from ctxcore.live.chat import Chat
from ctxcore.live.details import Details
from ctxcore.live.reading import Reading
from ctxcore.render.plain import rounded

_SAY = Words("en")


def of_reading(reading: Reading) -> Object:
    return {
        "context": reading.context,
        "context_estimated": reading.estimated,
        "floor": reading.floor,
        "x_factor": rounded(reading.x_factor, 3),
        "model": reading.model,
        "cache": {
            "state": reading.cache.state,
            "cause": reading.cache.cause,
            "ttl_seconds": reading.cache.ttl,
            "age_seconds": rounded(reading.cache.age, 3),
            "expires_at": rounded(reading.cache.expires_at, 3),
        },
        "warm_usd": rounded(reading.warm_usd),
        "cold_usd": rounded(reading.cold_usd),
    }


def explained(chat: Chat, details: Details) -> Object:
    reading = chat.reading
    advised = advice.of(reading) if reading.context else None
    return {
        **of_reading(reading),
        "auto_compact_at": reading.compacts_at,
        "advice": advised.action if advised else None,
        "options": [_option(option) for option in advised.options] if advised else [],
        "spent": {
            "requests": details.spent.requests,
            "usd": rounded(details.spent.usd),
            "subagent_usd": rounded(details.spent.subagent_usd),
            "incomplete": details.spent.incomplete,
            "last_turn_usd": rounded(details.last_turn.cost.usd),
            "last_turn_limit_percent": rounded(details.last_turn.limit_points, 1),
        },
        "growth": _growth(details.growth),
        "transcript": chat.path,
        "sources": {name: source for name, _, source in sources.rows(reading, _SAY)},
    }


def _option(option: advice.Option) -> Object:
    return {
        "name": option.name,
        "context": option.context,
        "saves": option.saves,
        "now_usd": rounded(option.now_usd),
        "reread_usd": rounded(option.reread_usd),
        "later_usd": rounded(option.later_usd),
        "payback": option.payback,
    }


def _growth(grown: growth.Growth) -> Object:
    by_source = [
        {"source": name, "tokens": tokens, "lever": status.lever(name, tokens, grown.context, _SAY)}
        for name, tokens in grown.largest_sources()
    ]
    jumps = [
        {"tokens": one.tokens, "source": one.source, "time": one.time, "subject": one.subject}
        for one in grown.jumps[: status.SOURCES_SHOWN]
    ]
    return {"by_source": by_source, "largest_jumps": jumps, "dropped": grown.dropped}
