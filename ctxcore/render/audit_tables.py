"""The audit in the terminal."""

from __future__ import annotations

from ctxcore.audit import summary
from ctxcore.audit.figures import Backtest, ConversationSpend, KindSpend, Report, Return, Spend
from ctxcore.audit.names import Project
from ctxcore.claude import projects
from ctxcore.display.formats import cut, duration, percent, tokens, usd
from ctxcore.render import audit_words
from ctxcore.render.audit_words import counted
from ctxcore.render.screen import Screen

_TOP = 8
_RULES = {"ctxcore": "ctxcore", "ttl": "TTL alone", "guide": "guide (1 h, 1.25x)"}


def show(report: Report, by: str | None, home: str) -> None:
    view = _View(report, home)
    view.headline()
    if report.backtest:
        view.backtest(report.backtest)
    if by == "conversation":
        view.conversations("By conversation", report.by_conversation)
    elif by:
        view.spend(f"By {by}", by)
    elif report.totals.requests and not report.backtest:
        view.everything()
    view.screen.notes(audit_words.notes(report))


class _View:
    def __init__(self, report: Report, home: str) -> None:
        self.report, self.home, self.screen = report, home, Screen()
        self.titles = {row.conversation: row.title for row in report.by_conversation}

    def everything(self) -> None:
        self.kinds()
        self.spend("By context size", "band")
        self.spend("By conversation lifetime", "lifetime")
        self.conversations("Costliest conversations", self.report.by_conversation[:_TOP])
        self.rebuilds()
        self.returns()
        self.floors()
        self.what_if()

    def headline(self) -> None:
        totals, say, period = (
            self.report.totals,
            self.screen.say,
            audit_words.period(self.report.period),
        )
        if not totals.requests:
            say(
                f"No requests {period}."
                + " `--all` shows all history."
                * bool(self.report.period.since or self.report.period.until)
            )
            return
        priced = totals.usd or not totals.unpriced_requests
        say(
            (usd(totals.usd) if priced else "Spend unknown", "bold"),
            f" {period}: {counted(totals.requests, 'request')}",
            f" in {counted(totals.conversations, 'conversation')}",
        )
        say((audit_words.BASIS, "dim"))
        if self.report.findings:
            self.screen.heading("What cost most")
        for number, found in enumerate(self.report.findings, 1):
            say(f"{number}. ", (usd(found.usd), "bold yellow"), f"  {found.what}")
            say(f"   {found.change}")

    def money(self, row: Spend | KindSpend) -> tuple[str, str]:
        if isinstance(row, Spend) and row.has_no_price:
            return "no price", "-"
        return usd(row.usd), percent(row.usd / (self.report.totals.usd or 1))

    def chat(self, row: ConversationSpend | Return) -> str:
        return cut(self.titles[row.conversation] or "", 28) or row.conversation

    def project(self, name: Project) -> str:
        return projects.short_name(name, self.home)

    def kinds(self) -> None:
        rows = ((r.kind, tokens(r.tokens), *self.money(r)) for r in self.report.by_kind)
        self.screen.table("By kind of token", ("kind", "tokens", "spend", "share"), rows)

    def spend(self, title: str, key: str) -> None:
        rows = (
            (
                self.project(r.project) if key == "project" else getattr(r, key),
                f"{r.requests:,}",
                *self.money(r),
                usd(r.subagent_usd),
            )
            for r in getattr(self.report, "by_" + key)
        )
        self.screen.table(title, (key, "requests", "spend", "share", "subagents"), rows)

    def conversations(self, title: str, chosen: list[ConversationSpend]) -> None:
        header = ("conversation", "project", "alive", "active", "peak", "spend", "subagents")
        rows = (
            (
                self.chat(r),
                self.project(r.project),
                f"{r.hours_alive:.1f}h",
                f"{r.hours_active:.1f}h",
                tokens(r.peak_context),
                self.money(r)[0],
                usd(r.subagent_usd),
            )
            for r in chosen
        )
        self.screen.table(title, header, rows, names=2)

    def rebuilds(self) -> None:
        found = self.report.rebuilds
        extra = f"{usd(found.extra_usd)} more than warm reads"
        title = f"Cache rebuilds over 50k: {found.count:,}, for {extra}"
        rows = (
            (audit_words.cause(r), f"{r.count:,}", tokens(r.tokens), usd(r.extra_usd))
            for r in found.by_cause
        )
        self.screen.table(title, ("cause", "count", "tokens", "extra"), rows)

    def returns(self) -> None:
        found = self.report.returns
        title = f"Returns after an hour or more: {len(found):,}" + ", the costliest first" * (
            len(found) > 1
        )
        rows = (
            (
                self.chat(r),
                summary.local_day(r.time),
                duration(r.pause_seconds),
                tokens(r.context_before),
                tokens(r.context_after),
                usd(r.usd) if r.usd else "no price",
            )
            for r in found[:_TOP]
        )
        self.screen.table(
            title, ("conversation", "day", "pause", "before", "after", "request"), rows
        )

    def floors(self) -> None:
        rows = (
            (self.project(r.project), tokens(r.median), tokens(r.lowest), f"{r.samples:,}")
            for r in self.report.floors
        )
        self.screen.table("Start-up floor", ("project", "median", "lowest", "chats"), rows)

    def what_if(self) -> None:
        found = self.report.what_if
        if not found.main_usd:
            return
        self.screen.heading("What if")
        self.screen.say(
            f"Main conversations cost {usd(found.main_usd)}. With promptCacheTtl always 5m:"
            f" {usd(found.ttl_5m_usd)}; always 1h: {usd(found.ttl_1h_usd)}."
        )
        if found.cold_returns:
            self.screen.say(
                f"Starting clean at {counted(found.cold_returns, 'cold return')} would have"
                f" saved at most {usd(found.clean_returns_saving_usd)}."
            )

    def backtest(self, found: Backtest) -> None:
        title = (
            f"Backtest: {counted(found.prompts, 'typed prompt')} at 30k or more, of which"
            f" {found.misses:,} missed the cache; {counted(found.compactions, 'compaction')}"
        )
        measures = {
            "warm or cold right": lambda r: percent(r.accuracy, 1),
            "misses caught": lambda r: f"{r.misses_caught:,} ({percent(r.misses_caught_share, 1)})",
            "false alarms": lambda r: f"{r.false_alarms:,}",
            "cold calls true": lambda r: percent(r.cold_calls_true_share, 1),
            "rewrite cost, median error": lambda r: percent(r.rewrite_cost_median_error, 1),
            "size after compaction, median error": lambda r: percent(
                r.compacted_size_median_error, 1
            ),
        }
        rows = ((name, *map(measure, found.rules)) for name, measure in measures.items())
        self.screen.table(title, ("", *(_RULES[r.rule] for r in found.rules)), rows)
