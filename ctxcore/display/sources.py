"""Each number of a reading, and where it came from."""

from __future__ import annotations

from ctxcore import prices
from ctxcore.display import formats, segments
from ctxcore.display import status_words as phrases
from ctxcore.live import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.display.words import Words
    from ctxcore.live.reading import Reading


def rows(reading: Reading, say: Words) -> list[tuple[str, str, str]]:
    """Name, value and source."""
    table = [
        (say(phrases.CONTEXT), *_context(reading, say)),
        (say(phrases.FLOOR), f"{reading.floor:,}", _floor(reading, say)),
    ]
    if not reading.context:
        return table
    surcharged = reading.x_factor != reading.context / reading.floor
    ratio = say(phrases.RATIO_SURCHARGED if surcharged else phrases.RATIO)
    table += [
        (say(phrases.FACTOR), formats.factor(reading.x_factor or 0), ratio),
        (say(phrases.MODEL), reading.model or say(phrases.UNKNOWN), _prices(reading, say)),
        (say(phrases.CACHE), *_cache(reading, say)),
        (say(phrases.WARM), _usd(reading.warm_usd, reading), say(phrases.WARM_MEANS)),
        (say(phrases.COLD), _usd(reading.cold_usd, reading), say(phrases.COLD_MEANS)),
    ]
    if limit := reading.compacts_at:
        table.append((say(phrases.AUTO_COMPACT), f"{limit:,}", say(phrases.AUTO_COMPACT_MEANS)))
    return table


def _usd(amount: float | None, reading: Reading) -> str:
    if amount is None:
        return "-"
    return formats.estimate(formats.usd(amount), reading.price_estimated)


def _context(reading: Reading, say: Words) -> tuple[str, str]:
    facts = reading.facts
    if not reading.context:
        why = phrases.NO_COUNTS if facts.unmetered else phrases.NO_REQUEST
        return say(phrases.UNKNOWN), say(why)
    if reading.compacted:
        source = phrases.RECORDED_SUMMARY if facts.summary else phrases.TYPICAL_SUMMARY
    elif facts.unmetered:
        source = phrases.OLD_COUNTS
    elif reading.context != reading.occasion.context_on_disk:
        source = phrases.FROM_THE_LINE
    else:
        source = phrases.FROM_THE_REQUEST
    return formats.estimate(f"{reading.context:,}", reading.estimated), say(source)


def _floor(reading: Reading, say: Words) -> str:
    if reading.config.floor:
        return "CTX_GUARD_FLOOR"
    count = reading.start.samples
    phrase = {0: phrases.NO_SAMPLE, 1: phrases.ONE_SAMPLE}.get(count, phrases.SAMPLES)
    return say(phrase, count=count)


def _prices(reading: Reading, say: Words) -> str:
    path = reading.config.prices_path
    if reading.config.prices.own_row(reading.facts.model):
        return say(phrases.OWN_PRICES, path=path)
    if reading.rates(0):
        return say(phrases.LIST_PRICES, day=prices.CHECKED)
    return say(phrases.NO_PRICE, path=path)


def _cache(reading: Reading, say: Words) -> tuple[str, str]:
    forecast = reading.cache
    value = segments.cache_part(reading, say).text.removeprefix(say(phrases.CACHE) + " ")
    if forecast.state == cache.OFF:
        return value, say(phrases.NO_CACHE)
    lifetime = say(phrases.NO_TTL)
    if forecast.ttl:
        lifetime = say(phrases.TTL, time=formats.duration(forecast.ttl))
    if forecast.age is None:
        return value, lifetime
    return value, say(phrases.RENEWED, ttl=lifetime, time=formats.duration(forecast.age, True))
