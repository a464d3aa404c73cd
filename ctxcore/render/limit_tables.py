"""`audit --window` in the terminal."""

from __future__ import annotations

from collections.abc import Mapping

from ctxcore.audit.limit_figures import CurrentLimit, Interval, WindowUse
from ctxcore.audit.names import Conversation
from ctxcore.display.formats import tokens, usd
from ctxcore.render import audit_words, limit_words
from ctxcore.render.audit_words import TOP
from ctxcore.render.limit_words import level, moment, rise
from ctxcore.render.screen import Screen


def show(
    screen: Screen, limit: CurrentLimit, names: Mapping[Conversation, str], now: float
) -> None:
    if not limit.accounts:
        for sentence in limit_words.no_reading(limit, now):
            screen.say(sentence)
        screen.say()
    for use in limit.accounts:
        opening = limit_words.limit_name(use.window)
        if len(limit.accounts) > 1:
            opening = f"Account {use.account}, {opening}"
        screen.say((f"{opening}: {level(use.percent)} used", "bold"), limit_words.times(use, now))
        _parts(screen, use, now)
        _intervals(screen, use, names)
        _chats(screen, use, names)
        _rebuilds(screen, use, names, now)
        screen.say()


def _parts(screen: Screen, use: WindowUse, now: float) -> None:
    for amount, explanation in limit_words.parts(use, now):
        screen.say(explanation, label=f"{amount:>8}  ")
    if after := limit_words.since_last_change(use, now):
        screen.say(after)


def _intervals(screen: Screen, use: WindowUse, names: Mapping[Conversation, str]) -> None:
    header = ("from", "running", "rebuilds", "rise", "of it idle", "used")
    rows = [
        (
            limit_words.interval_name(row.start, use.window),
            _running(row, names),
            _count(row.rebuilds),
            rise(row.rise),
            rise(row.idle_rise),
            "" if row.percent is None else level(row.percent),
        )
        for row in use.intervals
    ]
    screen.table("How it rose", header, rows, names=2)


def _running(interval: Interval, names: Mapping[Conversation, str]) -> str:
    if not interval.conversations:
        return "nothing here"
    first = names[interval.conversations[0]]
    count = len(interval.conversations)
    return first if count == 1 else f"{count} chats, led by {first}"


def _chats(screen: Screen, use: WindowUse, names: Mapping[Conversation, str]) -> None:
    title = "How much it rose while each chat ran"
    if len(use.chats) > TOP:
        title += f": the first {TOP} of {len(use.chats):,}"
    header = ("conversation", "project", "requests", "spend", "alone", "with others")
    rows = [
        (
            names[row.conversation],
            row.project,
            _count(row.requests),
            usd(row.usd) if row.usd else "",
            rise(row.rise_alone),
            rise(row.rise_shared),
        )
        for row in use.chats[:TOP]
    ]
    screen.table(title, header, rows, names=2)


def _rebuilds(
    screen: Screen, use: WindowUse, names: Mapping[Conversation, str], now: float
) -> None:
    title = "Cache rebuilds over 50k"
    if len(use.rebuilds) > TOP:
        title += f": the largest {TOP} of {len(use.rebuilds):,}"
    largest = sorted(use.rebuilds, key=lambda row: -row.tokens)[:TOP]
    rows = [
        (
            moment(row.time, now),
            names[row.conversation],
            audit_words.cause(row),
            tokens(row.tokens),
            rise(row.rise or 0),
        )
        for row in sorted(largest, key=lambda row: row.time)
    ]
    screen.table(title, ("time", "conversation", "cause", "tokens", "rise then"), rows, names=3)


def _count(count: int) -> str:
    return f"{count:,}" if count else ""
