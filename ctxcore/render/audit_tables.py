"""The audit in the terminal. A zero is an empty cell, so that a column of them is left out."""

from __future__ import annotations

from collections.abc import Iterable

from ctxcore.audit import local_time
from ctxcore.audit.figures import ConversationSpend, Report, Spend
from ctxcore.display.formats import cut, duration, tokens, usd
from ctxcore.render import audit_headline, audit_words, backtest_table, limit_tables
from ctxcore.render.audit_words import TOP, counted
from ctxcore.render.screen import Screen

_LONGEST_TITLE = 48
_HOUR = 3600


def show(report: Report, by: str | None, now: float) -> None:
    screen = Screen()
    tables = _Tables(screen, report)
    limit = report.current_limit
    if limit:
        limit_tables.show(screen, limit, tables.chat_names, now)
    audit_headline.show(screen, report)
    if report.backtest:
        backtest_table.show(screen, report.backtest)
    if by:
        tables.only(by)
    elif limit and not limit.accounts:
        tables.costliest()
    elif not (limit or report.backtest):
        audit_headline.findings(screen, report)
        tables.everything()
    screen.notes(audit_words.notes(report))


class _Tables:
    def __init__(self, screen: Screen, report: Report) -> None:
        self._screen = screen
        self._report = report
        self.chat_names = {
            row.conversation: cut(row.title or row.conversation, _LONGEST_TITLE)
            for row in report.by_conversation
        }

    def only(self, by: str) -> None:
        report = self._report
        if by == "conversation":
            self._conversations("By conversation", report.by_conversation)
        elif by == "day":
            self._spend("By day", "day", ((row.day, row) for row in report.by_day))
        elif by == "week":
            self._spend("By week", "week from", ((row.week, row) for row in report.by_week))
        elif by == "project":
            self._spend("By project", "project", ((row.project, row) for row in report.by_project))
        else:
            self._spend("By model", "model", ((row.model, row) for row in report.by_model))

    def costliest(self) -> None:
        self._conversations("Costliest conversations", self._report.by_conversation[:TOP])

    def everything(self) -> None:
        report = self._report
        self.costliest()
        self._kinds()
        self._spend("By context size", "context", ((row.band, row) for row in report.by_band))
        lifetimes = ((row.lifetime, row) for row in report.by_lifetime)
        self._spend("By conversation lifetime", "lifetime", lifetimes)
        purposes = ((row.purpose.replace("_", " "), row) for row in report.side_requests)
        self._spend("Requests that the client made on the side", "purpose", purposes)
        self._rebuilds()
        self._returns()
        self._floors()
        self._cache_verdict()

    def _share(self, amount: float) -> str:
        return audit_words.share(amount, self._report.totals.usd)

    def _spend(self, title: str, what: str, rows: Iterable[tuple[str, Spend]]) -> None:
        cells = [
            (name, f"{row.requests:,}", _price(row), self._share(row.usd), _usd(row.subagent_usd))
            for name, row in rows
            if row.requests or row.usd  # an advisor's pass costs, but is no request of its own
        ]
        self._screen.table(title, (what, "requests", "spend", "share", "subagents"), cells)

    def _kinds(self) -> None:
        cells = [
            (row.kind, _tokens(row.tokens), _usd(row.usd), self._share(row.usd))
            for row in self._report.by_kind
            if row.tokens or row.usd
        ]
        self._screen.table("By kind of token", ("kind", "tokens", "spend", "share"), cells)

    def _conversations(self, title: str, rows: list[ConversationSpend]) -> None:
        header = ("conversation", "project", "alive", "active", "peak", "spend", "subagents")
        cells = [
            (
                self.chat_names[row.conversation],
                row.project,
                _span(row.last_request_at - row.first_request_at),
                _span(row.seconds_active),
                _tokens(row.peak_context),
                _price(row),
                _usd(row.subagent_usd),
            )
            for row in rows
        ]
        self._screen.table(title, header, cells, names=2)

    def _rebuilds(self) -> None:
        rebuilds = self._report.rebuilds
        title = f"Cache rebuilds over 50k: {rebuilds.count:,}"
        if rebuilds.extra_usd:
            title += f", for {usd(rebuilds.extra_usd)} more than warm reads"
        cells = [
            (audit_words.cause(row), f"{row.count:,}", tokens(row.tokens), _usd(row.extra_usd))
            for row in rebuilds.by_cause
        ]
        self._screen.table(title, ("cause", "count", "tokens", "extra"), cells)

    def _returns(self) -> None:
        returns = self._report.returns
        title = f"Returns after an hour or more: {len(returns):,}"
        if len(returns) > 1:
            title += ", the costliest first"
        header = ("conversation", "day", "pause", "before", "after", "request")
        cells = [
            (
                self.chat_names[row.conversation],
                str(local_time.day_of(row.time)),
                duration(row.pause_seconds),
                tokens(row.context_before),
                tokens(row.context_after),
                _usd(row.usd),
            )
            for row in returns[:TOP]
        ]
        self._screen.table(title, header, cells)

    def _floors(self) -> None:
        floors = self._report.floors
        title = "Start-up floor"
        if len(floors) > TOP:
            title += f": the highest {TOP} of {counted(len(floors), 'project')}"
        cells = [
            (row.project, tokens(row.median), tokens(row.lowest), f"{row.samples:,}")
            for row in floors[:TOP]
        ]
        self._screen.table(title, ("project", "floor", "lowest", "chats"), cells)

    def _cache_verdict(self) -> None:
        if not self._report.savings.enough_history:
            return
        verdict = self._report.ttl_verdict
        self._screen.heading("The cache's lifetime")
        self._screen.say(verdict.verdict)
        if verdict.change:
            self._screen.say(verdict.change)


def _price(row: Spend) -> str:
    return "no price" if row.has_no_price else _usd(row.usd)


def _usd(amount: float) -> str:
    return usd(amount) if amount else ""


def _tokens(count: int) -> str:
    return tokens(count) if count else ""


def _span(seconds: float) -> str:
    if seconds < 1:
        return ""
    return f"{seconds / _HOUR:.1f}h" if _HOUR <= seconds < 48 * _HOUR else duration(seconds)
