"""Asks the live forecast at each past prompt, and notes what the request then found.

The forecast is given only what the status line knew at that moment.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from ctxcore import models, ttl
from ctxcore.audit.backtest_figures import ONE_HOUR, OURS, TTL_ALONE
from ctxcore.audit.names import Own
from ctxcore.audit.scope import CleanStart, Scope
from ctxcore.audit.tally import Tally, rates_of
from ctxcore.config import Config
from ctxcore.index.rows import Row
from ctxcore.live import advice, cache, facts, floor
from ctxcore.live.facts import Facts
from ctxcore.live.memory import Start
from ctxcore.live.reading import Reading
from ctxcore.prices import Prices

SMALLEST_CONTEXT = 30_000  # below this, the prefix that all chats share hides a miss
_HIT = 0.9  # of what the request before had cached


class Call(NamedTuple):
    """What a rule said."""

    cold: bool
    usd: float | None  # of the request's input, if cold


class Prompt(NamedTuple):
    version: str
    calls: dict[Own, Call]
    cause: str | None  # that our forecast gave, if it said cold
    missed: bool
    input_usd: float
    lost_usd: float


class Compaction(NamedTuple):
    version: str
    guesses: dict[Own, int | None]
    context: int


class Trials(NamedTuple):
    prompts: list[Prompt]
    compactions: list[Compaction]
    usd_of_misses_inside_turns: list[float]


class _Step(NamedTuple):
    """A request of the main conversation, and the earlier ones that left it a cache."""

    row: Row
    before: Row
    on_its_model: Row | None  # set after a switch back to a model


def of(scope: Scope, config: Config) -> Trials:
    trials = Trials([], [], [])
    clean_starts = scope.between(-math.inf, scope.selection.end).clean_starts()
    for entry, thread in scope.history.threads(scope.entries):
        chat = [row for row in thread if row.in_chat]
        rows = scope.history.counted(scope.selection, entry, chat)
        if not rows:
            continue
        start = _start(chat[0], clean_starts.get(scope.project_of(entry, rows[0].directory), []))
        counted = set(map(id, rows))
        for step in _steps(chat):
            if id(step.row) in counted:
                _add(trials, step, start, config)
    return trials


def _start(first: Row, clean_starts: list[CleanStart]) -> Start:
    """The floor as it was when the chat began."""
    sizes = [one.opening.tokens for one in clean_starts if one.opening.time <= first.ended]
    return Start(floor=floor.current(sizes) or floor.DEFAULT, prefix=first.read)


def _steps(chat: list[Row]) -> Iterator[_Step]:
    latest: dict[str, Row] = {}  # of each model, since the last compaction
    for before, row in zip(chat, chat[1:]):
        if before.summary is not None:
            latest = {}
        latest[before.model] = before
        if models.same(before.model, row.model):
            yield _Step(row, before, None)
        else:
            same = [one for one in latest.values() if models.same(one.model, row.model)]
            yield _Step(row, before, max(same, key=lambda one: one.ended, default=None))


def _add(trials: Trials, step: _Step, start: Start, config: Config) -> None:
    if step.row.summary is not None:
        trials.compactions.append(_compaction(step, start, config))
    if step.before.context < SMALLEST_CONTEXT:
        return
    if step.row.prompt:
        trials.prompts.append(_prompt(step, start, config))
    elif _missed(step):
        trials.usd_of_misses_inside_turns.append(_lost_usd(step, config.prices))


def _compaction(step: _Step, start: Start, config: Config) -> Compaction:
    known = Facts(compacted=True, summary=step.row.summary or 0)
    reading = Reading(known, start, config, step.row.started)
    # A rule that knows nothing of compactions keeps the old size.
    guesses = {OURS: reading.context, ONE_HOUR: step.before.context}
    return Compaction(step.row.version, guesses, step.row.context)


def _prompt(step: _Step, start: Start, config: Config) -> Prompt:
    reading = _reading(step, start, config)
    ours = Call(reading.cache.state == cache.COLD, advice.rewrite_usd(reading))
    return Prompt(
        version=step.row.version,
        calls={OURS: ours, **_simpler_calls(step.before, reading)},
        cause=reading.cache.cause,
        missed=_missed(step),
        input_usd=_input_usd(step.row, config.prices),
        lost_usd=_lost_usd(step, config.prices),
    )


def _reading(step: _Step, start: Start, config: Config) -> Reading:
    since = step.row.since()
    known = facts.of_request(step.before.as_request(), since)
    # The status line is told the chosen model and effort before the prompt is typed.
    known.model = step.row.model
    known.effort = step.row.effort
    if step.on_its_model:
        known.earlier = step.on_its_model.as_request()
    return Reading(known, start, config, since.asked or step.row.started)


def _simpler_calls(before: Row, reading: Reading) -> dict[Own, Call]:
    rates = reading.rates(before.context)
    return {
        TTL_ALONE: Call(
            cold=reading.now - before.started > (before.ttl or ttl.FIVE_MINUTES),
            usd=before.context * rates.write(before.ttl) if rates else None,
        ),
        ONE_HOUR: Call(
            cold=reading.now - before.ended >= ttl.ONE_HOUR,
            usd=before.context * rates.write_5m if rates else None,
        ),
    }


def _missed(step: _Step) -> bool:
    return step.row.read < _HIT * step.before.cached


def _input_usd(row: Row, prices: Prices) -> float:
    tally = Tally(
        input_tokens=row.plain,
        cache_write_tokens=row.write,
        cache_write_1h_tokens=row.write_1h,
        cache_read_tokens=row.read,
    )
    tally.price(rates_of(row, prices))
    return tally.usd


def _lost_usd(step: _Step, prices: Prices) -> float:
    rates = rates_of(step.row, prices)
    if rates is None:
        return 0.0
    rebuilt = cache.rebuilt_tokens(step.before, step.row)
    return rates.rebuild_extra(rebuilt, step.row.ttl)
