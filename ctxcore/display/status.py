"""One chat, explained: in full for `status`, and on one screen for `/ctx`."""

from __future__ import annotations

import time

from ctxcore.claude import projects
from ctxcore.claude.payload import Payload
from ctxcore.display import advising, columns, formats, messages, segments, sources
from ctxcore.display import status_words as phrases
from ctxcore.display.words import Words
from ctxcore.live import advice, growth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.details import Details
    from ctxcore.live.reading import Reading

SOURCES_SHOWN = 6
_BRIEFLY_SHOWN = 3
_JUMPS_SHOWN = 3
_INDENT = "  "
_OPTION_FIGURES = (1, 2, 3, 4)
_GROWTH_FIGURES = (1,)
_SEGMENTS_ON_TOP = ("context", "factor", "cache", "price", "autocompact")
_WORTH_A_ROW = 1000
_SMALLEST_JUMP = 3000
# A source gets advice only if it is this large, in tokens and as a share of the context.
_WORTH_ADVICE = 10_000
_WORTH_ADVICE_SHARE = 0.1
# Most projects' floor lies below this, and leaves little to trim.
_LARGE_FLOOR = 45_000


def full(reading: Reading, details: Details, width: int) -> list[str]:
    """What is too long for the terminal is wrapped."""
    say = Words(reading.config.language)
    words, options = _advice(reading, say)
    grown = _growth(details.growth, SOURCES_SHOWN, say)
    room = width - len(_INDENT)
    blocks = [
        columns.with_notes(sources.rows(reading, say), (), width),
        _wrapped(_spend(reading, details, say), width),
        _wrapped(words, width),
        _indented(_whole_options(options, room)),
        _titled(say(phrases.GROWTH), columns.with_notes(grown, _GROWTH_FIGURES, room)),
        _jumps(reading, details.growth, say, room),
    ]
    spaced = [line for block in blocks if block for line in ["", *block]]
    return spaced[1:]


def brief(reading: Reading, details: Details, width: int | None = None) -> list[str]:
    """At most 20 lines, none of them empty. So the tables are cut, not wrapped."""
    say = Words(reading.config.language)
    words, options = _advice(reading, say)
    grown = _growth(details.growth, _BRIEFLY_SHOWN, say)
    room = width - len(_INDENT) if width else None
    return [
        _top_row(reading, width),
        *_spend(reading, details, say),
        *words,
        *_indented(columns.lines(options, _OPTION_FIGURES, room)),
        *_titled(say(phrases.GROWTH), columns.lines(grown, _GROWTH_FIGURES, room)),
        *_jumps(reading, details.growth, say, room),
    ]


def _top_row(reading: Reading, width: int | None) -> str:
    view = segments.View(reading, Payload())
    parts = [part for name in _SEGMENTS_ON_TOP if (part := segments.REGISTRY[name](view))]
    row = " · ".join(part.text for part in parts)
    if width and formats.width(row) > width:
        return " · ".join(part.short for part in parts)
    return row


def lever(source: str, tokens: int, context: int, say: Words) -> str:
    """What would make a source smaller; empty where that is not worth the trouble."""
    phrase = phrases.LEVERS.get(source, phrases.OTHER_LEVER)
    least = _LARGE_FLOOR if phrase == phrases.SMALLER_FLOOR else _WORTH_ADVICE
    return say(phrase) if tokens >= max(least, context * _WORTH_ADVICE_SHARE) else ""


def _spend(reading: Reading, details: Details, say: Words) -> list[str]:
    lines = []
    spent = details.spent
    turn = details.last_turn
    rough = spent.incomplete or reading.config.prices.doubtful
    if spent.usd:
        phrase = phrases.ONE_REQUEST if spent.requests == 1 else phrases.REQUESTS
        count = say(phrase, count=f"{spent.requests:,}")
        line = say(phrases.SPENT, cost=formats.estimate(formats.usd(spent.usd), rough), count=count)
        if spent.subagent_usd:
            line += say(phrases.BY_SUBAGENTS, cost=formats.usd(spent.subagent_usd))
        lines.append(line + ".")
    if turn.cost.usd:
        line = say(phrases.LAST_TURN, cost=formats.estimate(formats.usd(turn.cost.usd), rough))
        if turn.limit_points:
            line += say(phrases.OF_THE_LIMIT, share=messages.limit_share(turn))
        lines.append(line + ".")
    if limits := reading.occasion.limits:
        lines.append(" · ".join(segments.limit_part(one, reading.now, say).text for one in limits))
    return lines


def _advice(reading: Reading, say: Words) -> tuple[list[str], list[list[str]]]:
    """The sentences, and the table of options."""
    if not reading.context:
        return [], []
    advised = advice.of(reading)
    words = advising.lines(reading, advised, say)
    if reading.compacts_in is not None and advised.action != advice.LEAVE_IT_TO_THE_CLIENT:
        words.append(say(phrases.IDLE_COMPACTION, time=formats.duration(reading.compacts_in)))
    if advised.carry_on.now_usd is None:
        return words, []
    header = [say(column) for column in phrases.OPTION_COLUMNS]
    rows = [_option(option, reading, say) for option in advised.options]
    return words, [header, *rows]


def _whole_options(table: list[list[str]], room: int) -> list[str]:
    """Where the last column does not fit, each of its cells goes below its row."""
    lines = columns.lines(table, _OPTION_FIGURES)
    if all(formats.width(line) <= room for line in lines):
        return lines
    header, *rows = table
    top, *figures = columns.lines([row[:-1] for row in table], _OPTION_FIGURES)
    lines = [top]
    for line, row in zip(figures, rows):
        lines.append(line)
        if row[-1]:
            lines.append(f"{_INDENT}{header[-1]} {row[-1]}")
    return lines


def _option(option: advice.Option, reading: Reading, say: Words) -> list[str]:
    carries_on = option.name == advice.CONTINUE
    return [
        say(phrases.CARRY_ON) if carries_on else "/" + option.name,
        formats.tokens(option.context, estimated=reading.estimated or not carries_on),
        advising.usd(reading, option.now_usd),
        advising.usd(reading, option.reread_usd) if option.reread_usd else "",
        advising.usd(reading, option.later_usd),
        "" if carries_on else _payback(option, say),
    ]


def _payback(option: advice.Option, say: Words) -> str:
    if option.payback == 1:
        return say(phrases.AT_ONCE)
    if option.payback and option.payback <= advice.REQUESTS_TO_COME:
        return say(phrases.IN_REQUESTS, count=option.payback)
    return say(phrases.NOT_FOR_THIS_TASK if option.name == advice.CLEAR else phrases.SELDOM)


def _source(source: str, say: Words) -> str:
    return say(phrases.SOURCES[source]) if source in phrases.SOURCES else source


def _growth(grown: growth.Growth, count: int, say: Words) -> list[list[str]]:
    if not grown.jumps:
        return []
    rows = [
        [_source(source, say), formats.tokens(tokens), lever(source, tokens, grown.context, say)]
        for source, tokens in grown.largest_sources()[:count]
        if tokens >= _WORTH_A_ROW
    ]
    if grown.dropped and count == SOURCES_SHOWN:
        rows.append([say(phrases.DROPPED), "-" + formats.tokens(grown.dropped), ""])
    return rows


def _jumps(reading: Reading, grown: growth.Growth, say: Words, room: int | None) -> list[str]:
    rows = [
        [
            "+" + formats.tokens(jump.tokens),
            _moment(jump.time, reading.now),
            _source(jump.source, say),
            _subject(jump.subject, reading),
        ]
        for jump in grown.jumps[:_JUMPS_SHOWN]
        if jump.tokens >= _SMALLEST_JUMP
    ]
    return _titled(say(phrases.JUMPS), columns.lines(rows, (0, 1), room))


def _moment(when: float, now: float) -> str:
    then = time.localtime(when)
    is_today = then[:3] == time.localtime(now)[:3]
    return time.strftime("%H:%M" if is_today else "%Y-%m-%d %H:%M", then)


def _subject(subject: str, reading: Reading) -> str:
    home = reading.config.home
    return projects.shown_name(subject, home) if projects.contains(home, subject) else subject


def _wrapped(sentences: list[str], width: int) -> list[str]:
    return [line for sentence in sentences for line in columns.wrapped(sentence, width)]


def _titled(title: str, lines: list[str]) -> list[str]:
    return [title, *_indented(lines)] if lines else []


def _indented(lines: list[str]) -> list[str]:
    return [_INDENT + line for line in lines]
