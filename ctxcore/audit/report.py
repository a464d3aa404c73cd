"""Every figure of the audit, computed once. The terminal, JSON and the page present it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

import msgspec

from ctxcore import prices
from ctxcore.audit import findings, summary
from ctxcore.audit.history import History, Selection
from ctxcore.audit.summary import Day
from ctxcore.audit.tally import BANDS, Cell, Tally
from ctxcore.audit.what_if import WhatIf
from ctxcore.index.store import Entry
from ctxcore.jsonio import Object
from ctxcore.live import floor

S = TypeVar("S", Tally, WhatIf)

LIFETIMES = ("under 4 h", "4 h to 48 h", "over 48 h")
KINDS = {
    "cache read": ("cache_read_tokens", "cache_read_usd"),
    "cache write": ("cache_write_tokens", "cache_write_usd"),
    "plain input": ("input_tokens", "input_usd"),
    "output": ("output_tokens", "output_usd"),
}
_PLACES = 6


class _Group:
    """Some requests, with those of subagents kept apart."""

    def __init__(self) -> None:
        self.main: list[Tally] = []
        self.side: list[Tally] = []

    def add(self, cell: Cell) -> None:
        (self.side if cell.side else self.main).append(cell.tally)

    def merge(self, other: _Group) -> None:
        self.main += other.main
        self.side += other.side

    def figures(self) -> Object:
        whole, side = _sum(Tally, self.main + self.side), _sum(Tally, self.side)
        extra = {"usd": whole.usd, "subagent_requests": side.requests, "subagent_usd": side.usd}
        return _rounded({**msgspec.structs.asdict(whole), **extra})


class _Chat(_Group):
    def __init__(self, project: str) -> None:
        super().__init__()
        self.project, self.days = project, list[Day]()


def _sum(kind: type[S], parts: list[S]) -> S:
    if len(parts) == 1:
        return parts[0]
    return kind(*map(sum, zip(*map(msgspec.structs.astuple, parts))))


def _rounded(values: Object) -> Object:
    return {key: round(v, _PLACES) if type(v) is float else v for key, v in values.items()}


def build(history: History, selection: Selection, entries: list[Entry]) -> Object:
    groups: dict[str, dict[str, _Group]] = defaultdict(lambda: defaultdict(_Group))
    chats: dict[str, _Chat] = {}
    for entry in entries:
        name = entry.conversation
        chat = chats.get(name) or chats.setdefault(name, _Chat(entry.project))
        for day in history.summaries[entry.id].days:
            if selection.has_day(day.day):
                _add_day(day, chat, groups)
    spans = _spans(history)
    conversations = _by_cost(_conversation(name, chat, spans[name]) for name, chat in chats.items())
    for row in conversations:
        chat, hours = chats[row["conversation"]], row["hours_alive"]
        groups["lifetime"][LIFETIMES[(hours >= 4) + (hours > 48)]].merge(chat)
        groups["project"][chat.project].merge(chat)
    everything = _Group()
    for group in groups["project"].values():
        everything.merge(group)
    totals, days = everything.figures(), [day for chat in chats.values() for day in chat.days]
    models = _by_cost(_table("model", groups["model"], groups["model"]))
    report = {
        "period": {"since": selection.since, "until": selection.until},
        "totals": {**totals, "conversations": len(chats)},
        "by_kind": _kinds(totals),
        "by_band": _table("band", groups["band"], BANDS),
        "by_lifetime": _table("lifetime", groups["lifetime"], LIFETIMES),
        "by_day": _table("day", groups["day"], sorted(groups["day"])),
        "by_project": _by_cost(_table("project", groups["project"], groups["project"])),
        "by_model": models,
        "by_conversation": conversations,
        "rebuilds": _rebuilds(days),
        "returns": _returns(chats),
        "floors": _floors(history, selection, entries),
        "what_if": _what_if(days, totals),
        "unpriced_models": {
            m["model"]: m["unpriced_requests"] for m in models if m["unpriced_requests"]
        },
        **_reading_notes(history, selection),
    }
    return {**report, "findings": findings.of(report)}


def _add_day(day: Day, chat: _Chat, groups: dict[str, dict[str, _Group]]) -> None:
    chat.days.append(day)
    that_day = groups["day"][day.day]
    for cell in day.cells:
        chat.add(cell)
        that_day.add(cell)
        groups["model"][cell.model or "unnamed"].add(cell)
        groups["band"][BANDS[cell.band]].add(cell)


def _table(key: str, groups: dict[str, _Group], names: Iterable[str]) -> list[Object]:
    return [{key: name, **groups[name].figures()} for name in list(names)]


def _by_cost(rows: Iterable[Object]) -> list[Object]:
    return sorted(rows, key=lambda row: (-row["usd"], -row["requests"]))


def _kinds(totals: Object) -> list[Object]:
    found = [
        {"kind": k, "tokens": totals[tokens], "usd": totals[usd]}
        for k, (tokens, usd) in KINDS.items()
    ]
    searches = {"kind": "web search", "tokens": 0, "usd": totals["web_search_usd"]}
    return [*found, searches] if searches["usd"] else found


def _spans(history: History) -> dict[str, tuple[float, float]]:
    """First and last request of each conversation, whatever the period."""
    spans: dict[str, tuple[float, float]] = {}
    for entry in history.entries:
        found = history.summaries[entry.id]
        if found.days:
            first, last = spans.get(name := entry.conversation, (found.first, found.last))
            spans[name] = min(first, found.first), max(last, found.last)
    return spans


def _conversation(name: str, chat: _Chat, span: tuple[float, float]) -> Object:
    alive = span[1] - span[0]
    active = len({slot for day in chat.days for slot in day.slots}) * summary.SLOT
    return {
        "conversation": name,
        "project": chat.project,
        **chat.figures(),
        "first_request_at": span[0],
        "last_request_at": span[1],
        "hours_alive": round(alive / 3600, 3),
        "hours_active": round(min(active, alive) / 3600, 3),
        "peak_context": max(day.peak for day in chat.days),
    }


def _rebuilds(days: list[Day]) -> Object:
    rebuilds = [rebuild for day in days for rebuild in day.rebuilds]
    by_cause = defaultdict(list)
    for rebuild in rebuilds:
        by_cause[rebuild.cause, rebuild.detail].append(rebuild)

    def figures(some: list[summary.Rebuild]) -> Object:
        usd = round(sum(rebuild.extra_usd for rebuild in some), _PLACES)
        return {
            "count": len(some),
            "tokens": sum(rebuild.tokens for rebuild in some),
            "extra_usd": usd,
        }

    causes = [{"cause": c, "diagnosis": d, **figures(some)} for (c, d), some in by_cause.items()]
    return {**figures(rebuilds), "by_cause": sorted(causes, key=lambda row: -row["extra_usd"])}


def _returns(chats: dict[str, _Chat]) -> list[Object]:
    found = [
        {"conversation": name, "project": chat.project, **_rounded(msgspec.structs.asdict(back))}
        for name, chat in chats.items()
        for day in chat.days
        for back in day.returns
    ]
    return sorted(found, key=lambda row: -row["usd"])


def openings(
    history: History, selection: Selection, entries: list[Entry]
) -> dict[str, list[tuple[summary.Opening, Entry]]]:
    """The floor samples of each project, oldest first."""
    found = defaultdict(list)
    for entry in entries:
        opening = history.summaries[entry.id].opening
        if opening and selection.has_day(opening.day):
            found[entry.project].append((opening, entry))
    return {name: sorted(some, key=lambda pair: pair[0].time) for name, some in found.items()}


def _floors(history: History, selection: Selection, entries: list[Entry]) -> list[Object]:
    found = []
    for project, samples in openings(history, selection, entries).items():
        sizes = [opening.tokens for opening, _ in samples]
        found.append(
            {
                "project": project,
                "median": floor.median(sizes),
                "lowest": min(sizes),
                "samples": len(sizes),
            }
        )
    return sorted(found, key=lambda row: -row["median"])


def _what_if(days: list[Day], totals: Object) -> Object:
    found, main = (
        _sum(WhatIf, [day.what_if for day in days]),
        totals["usd"] - totals["subagent_usd"],
    )
    return _rounded(
        {
            "main_usd": float(main),
            "ttl_5m_usd": main + found.change_5m,
            "ttl_1h_usd": main + found.change_1h,
            "cold_returns": found.cold_returns,
            "clean_returns_saving_usd": found.clean_returns,
            "smaller_floor_saving_usd": found.smaller_floor,
            "reread_above_100k_usd": found.above_heavy,
        }
    )


def _reading_notes(history: History, selection: Selection) -> Object:
    wanted = selection.projects({entry.project for entry in history.entries})
    entries = [entry for entry in history.entries if entry.project in wanted]
    damaged = {
        history.path_of(e): e.unreadable + e.unfinished
        for e in entries
        if e.unreadable or e.unfinished
    }
    return {
        "unreadable_lines": sum(damaged.values()),
        "unreadable_in": damaged,
        "skipped": history.skipped,
        "set_aside_requests": history.index.count_set_aside(entries),
        "history_kept": history.index.lasting,
        "prices_checked": prices.CHECKED,
    }
