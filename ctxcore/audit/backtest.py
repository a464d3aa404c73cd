"""Asks the live forecast at each typed prompt, and compares it with the request that followed."""

from __future__ import annotations

import statistics
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ctxcore import prices
from ctxcore.audit import report
from ctxcore.audit.history import History, Selection
from ctxcore.audit.tally import Tally, rates_of
from ctxcore.config import Config
from ctxcore.index.rows import Row
from ctxcore.index.store import Entry
from ctxcore.jsonio import Object
from ctxcore.live import advice, cache, facts, floor
from ctxcore.live.reading import Reading

SMALLEST_CONTEXT = 30_000
HIT = 0.9  # of what the request before had cached
RULES = ("ctxcore", "ttl", "guide")


class _Call(NamedTuple):
    cold: bool
    missed: bool
    error: float | None  # of the cost, as a share of the real one


def run(history: History, selection: Selection, entries: list[Entry], config: Config) -> Object:
    samples = report.openings(history, Selection(), history.entries)
    calls: dict[str, list[_Call]] = defaultdict(list)
    sizes: dict[str, list[float]] = defaultdict(list)
    for entry, thread in history.threads(entries):
        main = [row for row in thread.rows if not row.side and row.context]
        if not main:
            continue
        known = [o.tokens for o, _ in samples.get(entry.project, []) if o.time <= main[0].ended]
        start = floor.Start(
            floor.median(known[-floor.SAMPLES :]) or floor.DEFAULT, prefix=main[0].read
        )
        for before, row in zip(main, main[1:]):
            if row.id in thread.foreign or not (row.prompt or row.summary is not None):
                continue
            if not selection.has_row(row):
                continue
            if row.prompt and before.context >= SMALLEST_CONTEXT:
                for rule, call in _calls(before, row, start, config):
                    calls[rule].append(call)
            if row.summary is not None:
                guess = Reading(
                    {"compacted": True, "summary": row.summary}, start, config, row.started
                )
                sizes["ctxcore"].append(abs((guess.context or 0) / row.context - 1))
                sizes["guide"].append(
                    abs(before.context / row.context - 1)
                )  # it keeps the old size
    return {
        "prompts": len(calls["ctxcore"]),
        "misses": sum(call.missed for call in calls["ctxcore"]),
        "compactions": len(sizes["ctxcore"]),
        "rules": [
            {
                "rule": rule,
                **_score(calls[rule]),
                "compacted_size_median_error": _median(sizes[rule]),
            }
            for rule in RULES
        ],
    }


def _calls(
    before: Row, row: Row, start: floor.Start, config: Config
) -> Iterator[tuple[str, _Call]]:
    since = row.prompt or {}
    now = since.get("asked") or row.started
    known = facts.from_transcript(before.as_request(), since)  # type: ignore[arg-type]
    # The status line is told the chosen model and effort before the prompt is typed.
    known.update({"model": row.model, "effort": row.effort})
    reading = Reading(known, start, config, now)
    missed = row.read < HIT * (before.read + before.write)
    rates = reading.rates(before.context)
    forecasts = {
        "ctxcore": (reading.cache.state == cache.COLD, advice.rewrite_usd(reading)),
        "ttl": (
            now - before.started > (before.ttl or 300),
            rates and before.context * rates.write(before.ttl),
        ),
        "guide": (
            now - before.ended >= 3600,
            rates and before.context * rates.plain * prices.WRITE_5M,
        ),
    }
    real = _input_usd(row, config.prices) if missed else 0
    for rule, (cold, usd) in forecasts.items():
        error = abs(usd / real - 1) if cold and real and isinstance(usd, float) else None
        yield rule, _Call(cold, missed, error)


def _input_usd(row: Row, table: prices.Prices) -> float:
    tally = Tally(1, row.plain, row.write, row.write_1h, row.read)
    tally.price(rates_of(row, table))
    return tally.usd


def _score(calls: list[_Call]) -> Object:
    caught = sum(call.cold and call.missed for call in calls)
    cold = sum(call.cold for call in calls)
    return {
        "accuracy": _share(sum(call.cold == call.missed for call in calls), len(calls)),
        "misses_caught": caught,
        "misses_caught_share": _share(caught, sum(call.missed for call in calls)),
        "false_alarms": cold - caught,
        "cold_calls_true_share": _share(caught, cold),
        "rewrite_cost_median_error": _median([c.error for c in calls if c.error is not None]),
    }


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _median(errors: list[float]) -> float | None:
    return round(statistics.median(errors), 4) if errors else None
