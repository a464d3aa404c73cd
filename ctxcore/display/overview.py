"""The tables of `chats`: the open ones with what is at risk, then the way back to the others."""

from __future__ import annotations

from ctxcore.claude import projects, resume
from ctxcore.display import columns, formats, words
from ctxcore.display import overview_words as phrases
from ctxcore.display.words import Words
from ctxcore.live import cache, overview

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.display.words import Phrase
    from ctxcore.live.overview import Entry

_INDENT = "  "
_NOT_KNOWN = "?"  # behind a gateway whose replies give no token counts
_SHORT_ID = 8  # `status` takes the beginning of an id
_ROOM_FOR_IDS = 80
_LONGEST_TITLE = 60
_CACHE_STATES = {cache.COLD: phrases.COLD, cache.OFF: phrases.OFF}


def blocks(entries: list[Entry], say: Words, width: int) -> list[list[str]]:
    at_risk = [entry for entry in entries if entry.is_at_risk]
    others = [entry for entry in entries if not entry.is_at_risk]
    shown = []
    if at_risk:
        shown.append(_at_risk(at_risk, say, width))
    elif all(entry.state != overview.UNKNOWN for entry in entries):
        shown.append([say(phrases.NONE_OPEN)])
    for state, heading in phrases.HEADINGS.items():
        if group := [entry for entry in others if entry.state == state]:
            shown.append([say(heading), *_with_the_way_back(group, say, width)])
    return shown


def _at_risk(entries: list[Entry], say: Words, width: int) -> list[str]:
    entries = sorted(entries, key=lambda entry: -(entry.reading.cold_usd or 0))
    header = [phrases.PROJECT, phrases.TITLE, phrases.CONTEXT]
    header += [phrases.CACHE, phrases.AT_RISK, phrases.LEAVING]
    rows = [
        [
            *_identity(entry, say),
            _cache(entry, say),
            _cost(entry, entry.reading.cold_usd, say),
            say(phrases.ACTIVITIES.get(entry.activity) or phrases.ACTIONS[entry.before_a_break]),
        ]
        for entry in entries
    ]
    are_open = all(entry.state == overview.OPEN for entry in entries)
    heading = say(phrases.OPEN if are_open else phrases.WARM, cost=_total(entries, say))
    if width >= _ROOM_FOR_IDS:
        header = [phrases.ID, *header]
        rows = [[entry.session[:_SHORT_ID], *row] for entry, row in zip(entries, rows)]
    return [formats.cut(heading, width), *_table(header, rows, say, width)]


def _with_the_way_back(entries: list[Entry], say: Words, width: int) -> list[str]:
    header = [phrases.PROJECT, phrases.TITLE, phrases.CONTEXT]
    header += [phrases.IDLE, phrases.CACHE, phrases.TO_RESUME]
    rows = [
        [
            *_identity(entry, say),
            formats.duration(entry.reading.idle or 0),
            _cache(entry, say),
            _cost(entry, entry.resume_usd, say),
        ]
        for entry in entries
    ]
    head, *table = _table(header, rows, say, width)
    lines = [head]
    for entry, row in zip(entries, table):
        lines += [row, *_command(entry, width)]
    return lines


def _command(entry: Entry, width: int) -> list[str]:
    """Never cut: it has to work when it is copied."""
    steps = resume.steps(entry.session, entry.directory)
    indent = _INDENT * 2
    whole = indent + " ".join(steps)
    return [whole] if formats.width(whole) <= width else [indent + step for step in steps]


def _identity(entry: Entry, say: Words) -> list[str]:
    reading = entry.reading
    return [
        projects.shown_name(entry.directory, reading.config.home),
        formats.cut(entry.title, _LONGEST_TITLE) or say(phrases.UNTITLED),
        formats.tokens(reading.context, reading.estimated) if reading.context else _NOT_KNOWN,
    ]


def _cache(entry: Entry, say: Words) -> str:
    forecast = entry.reading.cache
    if forecast.state == cache.WARM and forecast.seconds_left:
        return say(phrases.LEFT, time=formats.duration(forecast.seconds_left))
    return say(_CACHE_STATES.get(forecast.state, phrases.UNKNOWN))


def _cost(entry: Entry, usd: float | None, say: Words) -> str:
    if not entry.reading.context:
        return _NOT_KNOWN
    if usd is None:
        return say(words.TOKENS, size=formats.tokens(entry.reading.context))
    return formats.estimate(formats.usd(usd), entry.reading.rewrite_estimated)


def _total(entries: list[Entry], say: Words) -> str:
    """Dollars for the models that have a price, and tokens for the rest."""
    priced = [entry.reading for entry in entries if entry.reading.cold_usd]
    unpriced = [entry.reading for entry in entries if not entry.reading.cold_usd]
    parts = []
    if priced:
        usd = formats.usd(sum(reading.cold_usd or 0 for reading in priced))
        parts.append(formats.estimate(usd, any(reading.rewrite_estimated for reading in priced)))
    if tokens := sum(reading.context or 0 for reading in unpriced):
        parts.append(say(words.TOKENS, size=formats.tokens(tokens)))
    if not all(reading.context for reading in unpriced):
        parts.append(say(phrases.UNKNOWN_AMOUNT))
    return " + ".join(parts)


def _table(header: list[Phrase], rows: list[list[str]], say: Words, width: int) -> list[str]:
    names = (phrases.ID, phrases.PROJECT, phrases.TITLE)
    figures = [index for index, column in enumerate(header) if column not in names]
    lines = columns.lines([list(map(say, header)), *rows], figures, width - len(_INDENT))
    return [formats.cut(_INDENT + line, width) for line in lines]
