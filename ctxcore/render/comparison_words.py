"""The sentences that compare a period with an earlier time."""

from __future__ import annotations

from ctxcore.audit.figures import Report
from ctxcore.audit.period_figures import Comparison
from ctxcore.display.formats import percent, usd
from ctxcore.render.audit_words import counted

_FEW_REQUESTS = 100  # one large chat more or less moves the mean of so few


def sentences(report: Report) -> list[str]:
    lines = []
    if report.period_before:
        lines.append(_period_before(report.period_before))
    if report.since_tuning:
        lines.append(_since_tuning(report.since_tuning))
    return lines


def per_request(amount: float) -> str:
    """With a digit more than other amounts, as it is a matter of cents."""
    dollars = f"${amount:.3f}" if 0.01 <= amount < 1 else usd(amount)
    return f"{dollars} a request"


def _period_before(comparison: Comparison) -> str:
    before = comparison.before
    each = f"{per_request(before.usd_per_request)} (now {_change(comparison.per_request_change)})"
    if comparison.spend_change is None:
        return f"The period before, only partly in your history: {usd(before.usd)}, {each}."
    return f"The period before: {usd(before.usd)} (now {_change(comparison.spend_change)}), {each}."


def _since_tuning(comparison: Comparison) -> str:
    after = comparison.after
    figures = f"{per_request(after.usd_per_request)} ({_change(comparison.per_request_change)})"
    if comparison.spend_change is not None:
        figures += f", {usd(after.usd_per_day)} a day ({_change(comparison.spend_change)})"
    sentence = f"Since `tune --apply` ({after.period.since}), against the time before: {figures}."
    if after.requests < _FEW_REQUESTS:
        return f"{sentence} With {counted(after.requests, 'request')}, it is too early to tell."
    return sentence


def _change(share: float) -> str:
    if abs(share) < 0.005:
        return "the same"
    return f"{percent(share)} more" if share > 0 else f"{percent(-share)} less"
