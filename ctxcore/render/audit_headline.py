"""The top of the audit in the terminal: the spend, how it compares, and what to change."""

from __future__ import annotations

from ctxcore.audit.figures import Report
from ctxcore.display.formats import usd
from ctxcore.render import audit_words, comparison_words
from ctxcore.render.audit_words import counted
from ctxcore.render.screen import Screen

_NET = "Estimated net savings, against today's Claude Code and your present settings."
_OVERLAP = "They overlap, so they do not add up."


def show(screen: Screen, report: Report) -> None:
    if not report.totals.requests:
        screen.say(audit_words.nothing("No requests", report.period))
        return
    _spend(screen, report)
    for sentence in comparison_words.sentences(report):
        screen.say(sentence)
    screen.say((audit_words.basis(report.totals), "dim"))


def findings(screen: Screen, report: Report) -> None:
    savings = [finding for finding in report.findings if finding.is_saving]
    for fact in report.findings:
        if not fact.is_saving:
            screen.heading(f"{fact.what}: {usd(fact.usd)}")
            screen.say(fact.change)
    if not savings:
        return
    screen.heading("What would save most")
    for number, finding in enumerate(savings, 1):
        screen.say((usd(finding.usd), "bold yellow"), f"  {finding.what}", label=f"{number}. ")
        screen.say(finding.change, indent=3)
    screen.say((_NET if len(savings) == 1 else f"{_NET} {_OVERLAP}", "dim"))


def _spend(screen: Screen, report: Report) -> None:
    totals = report.totals
    amount = "Spend unknown" if totals.has_no_price else usd(totals.usd)
    screen.say((amount, "bold"), " " + audit_words.period(report.period))
    size = (
        f"{counted(totals.requests, 'request')} in {counted(totals.conversations, 'conversation')}"
    )
    if totals.usd_per_request:
        size += f", {comparison_words.per_request(totals.usd_per_request)}"
    screen.say(size + ".")
