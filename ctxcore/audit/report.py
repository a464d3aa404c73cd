"""Every figure of the audit, computed once. The terminal, JSON and the page present it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from ctxcore import prices
from ctxcore.audit import figures, findings, summary, what_if
from ctxcore.audit.figures import Report, Spend, dollars
from ctxcore.audit.history import History, Selection
from ctxcore.audit.names import Conversation, Diagnosis, File, Model, Name, Own, Project, Title
from ctxcore.audit.period_figures import Period
from ctxcore.audit.spend import Group, added_up
from ctxcore.audit.summary import Day
from ctxcore.audit.tally import BANDS
from ctxcore.claude import titles
from ctxcore.claude.transcript import Transcript
from ctxcore.index.store import Entry, storable
from ctxcore.live import floor

Row = TypeVar("Row", bound=Spend)

LIFETIMES = ("under 4 h", "4 h to 48 h", "over 48 h")
TITLED = 30


class _Chat(Group):
    def __init__(self, project: str) -> None:
        super().__init__()
        self.project = Project(project)
        self.days: list[Day] = []


def build(history: History, selection: Selection, entries: list[Entry]) -> Report:
    groups: dict[str, dict[str, Group]] = defaultdict(lambda: defaultdict(Group))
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
        groups["lifetime"][_lifetime(row.hours_alive)].merge(chats[row.conversation])
        groups["project"][row.project].merge(chats[row.conversation])
    everything = Group()
    for group in groups["project"].values():
        everything.merge(group)
    totals = everything.row(figures.Totals, conversations=len(chats))
    days = [day for chat in chats.values() for day in chat.days]
    models = _by_cost(g.row(figures.ModelSpend, model=Model(n)) for n, g in groups["model"].items())
    wanted = selection.projects({entry.project for entry in history.entries})
    read = [entry for entry in history.entries if entry.project in wanted]
    damaged = {
        File(history.path_of(entry)): entry.unreadable + entry.unfinished
        for entry in read
        if entry.unreadable or entry.unfinished
    }
    report = Report(
        period=Period(
            Own(selection.since) if selection.since else None,
            Own(selection.until) if selection.until else None,
        ),
        totals=totals,
        by_kind=_kinds(totals),
        by_band=[groups["band"][n].row(figures.BandSpend, band=Own(n)) for n in BANDS],
        by_lifetime=[
            groups["lifetime"][n].row(figures.LifetimeSpend, lifetime=Own(n)) for n in LIFETIMES
        ],
        by_day=[groups["day"][n].row(figures.DaySpend, day=Own(n)) for n in sorted(groups["day"])],
        by_project=_by_cost(
            g.row(figures.ProjectSpend, project=Project(n)) for n, g in groups["project"].items()
        ),
        by_model=models,
        by_conversation=conversations,
        rebuilds=_rebuilds(days),
        returns=_returns(chats),
        floors=_floors(history, selection, entries),
        what_if=_what_if(days, totals),
        unpriced_models={m.model: m.unpriced_requests for m in models if m.unpriced_requests},
        unreadable_lines=sum(damaged.values()),
        unreadable_in=damaged,
        skipped=[Name(problem) for problem in history.skipped],
        set_aside_requests=history.index.count_set_aside(read),
        history_kept=history.index.lasting,
        prices_checked=Own(prices.CHECKED),
        findings=[],
    )
    report.findings = findings.of(report)
    return report


def add_titles(report: Report, history: History, entries: list[Entry]) -> None:
    """For the costliest. Titles come from prompts, so the index does not keep them."""
    main: dict[str, Entry] = {e.conversation: e for e in entries if not e.is_subagent}
    for row in report.by_conversation[:TITLED]:
        if row.conversation in main:
            row.title = _title(history.path_of(main[row.conversation]))


def _title(path: str) -> Title | None:
    try:
        with Transcript(path) as file:
            return Title(storable(titles.title_of(file)[:120])) or None
    except OSError:  # the client has deleted it
        return None


def _lifetime(hours: float) -> str:
    if hours < 4:
        return LIFETIMES[0]
    return LIFETIMES[1] if hours <= 48 else LIFETIMES[2]


def _add_day(day: Day, chat: _Chat, groups: dict[str, dict[str, Group]]) -> None:
    chat.days.append(day)
    that_day = groups["day"][day.day]
    for cell in day.cells:
        chat.add(cell)
        that_day.add(cell)
        groups["model"][cell.model or "unnamed"].add(cell)
        groups["band"][BANDS[cell.band]].add(cell)


def _by_cost(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (-row.usd, -row.requests))


def _kinds(totals: Spend) -> list[figures.KindSpend]:
    kinds = [
        figures.KindSpend(Own("cache read"), totals.cache_read_tokens, totals.cache_read_usd),
        figures.KindSpend(Own("cache write"), totals.cache_write_tokens, totals.cache_write_usd),
        figures.KindSpend(Own("plain input"), totals.input_tokens, totals.input_usd),
        figures.KindSpend(Own("output"), totals.output_tokens, totals.output_usd),
    ]
    if totals.web_search_usd:
        kinds.append(figures.KindSpend(Own("web search"), 0, totals.web_search_usd))
    return kinds


def _spans(history: History) -> dict[str, tuple[float, float]]:
    """First and last request of each conversation, whatever the period."""
    spans: dict[str, tuple[float, float]] = {}
    for entry in history.entries:
        sums = history.summaries[entry.id]
        if sums.days:
            first, last = spans.get(entry.conversation, (sums.first, sums.last))
            spans[entry.conversation] = min(first, sums.first), max(last, sums.last)
    return spans


def _conversation(name: str, chat: _Chat, span: tuple[float, float]) -> figures.ConversationSpend:
    first, last = span
    alive = last - first
    active = len({slot for day in chat.days for slot in day.slots}) * summary.SLOT
    return chat.row(
        figures.ConversationSpend,
        conversation=Conversation(name),
        project=chat.project,
        first_request_at=first,
        last_request_at=last,
        hours_alive=round(alive / 3600, 3),
        hours_active=round(min(active, alive) / 3600, 3),
        peak_context=max(day.peak for day in chat.days),
    )


def _rebuilds(days: list[Day]) -> figures.Rebuilds:
    rebuilds = [rebuild for day in days for rebuild in day.rebuilds]
    by_cause = defaultdict(list)
    for rebuild in rebuilds:
        by_cause[rebuild.cause, rebuild.detail].append(rebuild)
    causes = [
        figures.RebuildCause(
            cause=Own(cause),
            diagnosis=Diagnosis(diagnosis) if diagnosis else None,
            count=len(alike),
            tokens=sum(rebuild.tokens for rebuild in alike),
            extra_usd=dollars(sum(rebuild.extra_usd for rebuild in alike)),
        )
        for (cause, diagnosis), alike in by_cause.items()
    ]
    return figures.Rebuilds(
        count=len(rebuilds),
        tokens=sum(rebuild.tokens for rebuild in rebuilds),
        extra_usd=dollars(sum(rebuild.extra_usd for rebuild in rebuilds)),
        by_cause=sorted(causes, key=lambda row: -row.extra_usd),
    )


def _returns(chats: dict[str, _Chat]) -> list[figures.Return]:
    returns = [
        figures.Return(
            conversation=Conversation(name),
            project=chat.project,
            time=back.time,
            pause_seconds=round(back.pause_seconds, 6),
            context_before=back.context_before,
            context_after=back.context_after,
            usd=dollars(back.usd),
        )
        for name, chat in chats.items()
        for day in chat.days
        for back in day.returns
    ]
    return sorted(returns, key=lambda row: -row.usd)


def openings(
    history: History, selection: Selection, entries: list[Entry]
) -> dict[str, list[tuple[summary.Opening, Entry]]]:
    """The floor samples of each project, oldest first."""
    samples = defaultdict(list)
    for entry in entries:
        opening = history.summaries[entry.id].opening
        if opening and selection.has_day(opening.day):
            samples[entry.project].append((opening, entry))
    return {name: sorted(some, key=lambda pair: pair[0].time) for name, some in samples.items()}


def _floors(
    history: History, selection: Selection, entries: list[Entry]
) -> list[figures.ProjectFloor]:
    rows = []
    for project, samples in openings(history, selection, entries).items():
        sizes = [opening.tokens for opening, _ in samples]
        rows.append(
            figures.ProjectFloor(Project(project), floor.median(sizes), min(sizes), len(sizes))
        )
    return sorted(rows, key=lambda row: -row.median)


def _what_if(days: list[Day], totals: Spend) -> figures.WhatIf:
    changes = added_up(what_if.WhatIf, [day.what_if for day in days])
    main = totals.usd - totals.subagent_usd
    return figures.WhatIf(
        main_usd=dollars(main),
        ttl_5m_usd=dollars(main + changes.change_5m),
        ttl_1h_usd=dollars(main + changes.change_1h),
        cold_returns=changes.cold_returns,
        clean_returns_saving_usd=dollars(changes.clean_returns),
        smaller_floor_saving_usd=dollars(changes.smaller_floor),
        reread_above_100k_usd=dollars(changes.above_heavy),
    )
