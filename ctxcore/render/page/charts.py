"""The report's figures, arranged for page.js. Only what is drawn goes into the page."""

from __future__ import annotations

from datetime import date

import msgspec

from ctxcore.audit.figures import ConversationSpend, DaySpend, Report
from ctxcore.audit.floor_figures import ProjectHistory
from ctxcore.audit.timeline_figures import Timeline
from ctxcore.claude import projects
from ctxcore.config import Config
from ctxcore.display.formats import cut, duration, printable, usd
from ctxcore.jsonio import Object
from ctxcore.render import audit_words, floor_words

BUBBLES = 300
BARS = 400  # beyond so many days, a bar is a week or several
_SERIES = {
    "cache read": "cache_read_usd",
    "cache write": "cache_write_usd",
    "output": "output_usd",
    "plain input": "input_usd",
    "web search": "web_search_usd",
}


def data(report: Report, config: Config) -> Object:
    floors = report.floor_history.projects if report.floor_history else []
    return {
        "levels": {"yellow": config.warn, "red": config.urgent},
        "days": _days(report.by_day),
        "timelines": [_timeline(one) for one in report.timelines or []],
        "bubbles": [_bubble(row, config.home) for row in report.by_conversation[:BUBBLES]],
        "floors": [_floor(row, config.home) for row in floors],
    }


def chat_name(row: ConversationSpend) -> str:
    """Its title, else enough of its id to find it."""
    return printable(row.title or cut(row.conversation, 14))


def hours(count: float) -> str:
    return duration(count * 3600, exact=True)


def _days(rows: list[DaySpend]) -> Object:
    """Days without a request get an empty bar, so that the axis is a calendar."""
    numbers = [date.fromisoformat(row.day).toordinal() for row in rows]
    first, end = (numbers[0], numbers[-1] + 1) if rows else (1, 1)
    width = 1 if end - first <= BARS else 7 * -(-(end - first) // (7 * BARS))
    starts = [date.fromordinal(number).isoformat() for number in range(first, end, width)]
    series = {label: [0.0] * len(starts) for label in _SERIES}
    for number, row in zip(numbers, rows):
        for label, key in _SERIES.items():
            series[label][(number - first) // width] += getattr(row, key)
    spent = {label: values for label, values in series.items() if any(values)}
    return {"starts": starts, "width": width, "series": spent}


def _timeline(timeline: Timeline) -> list[Object]:
    """Each point carries the words for what happened at it."""
    points = {point.request: msgspec.structs.asdict(point) for point in timeline.points}
    for pause in timeline.pauses:
        points[pause.request]["pause"] = f"After a pause of {duration(pause.seconds, True)}"
    for mark in timeline.compactions:
        points[mark.request]["compaction"] = "After a compaction"
    for rebuild in timeline.rebuilds:
        cause = printable(audit_words.cause(rebuild))
        extra = usd(rebuild.extra_usd)
        points[rebuild.request]["rebuild"] = f"Cache rebuilt ({cause}): {extra} extra"
    return list(points.values())


def _bubble(row: ConversationSpend, home: str) -> Object:
    return {
        "label": cut(chat_name(row), 36),
        "project": cut(printable(projects.short_name(row.project, home)), 36),
        "alive": row.hours_alive,
        "active": row.hours_active,
        "usd": row.usd,
        "note": f"Alive {hours(row.hours_alive)}, active {hours(row.hours_active)}",
    }


def _floor(row: ProjectHistory, home: str) -> Object:
    steps = [
        {
            "time": step.time,
            "tokens": step.after.measured_tokens,
            "up": step.tokens > 0,
            "lines": [
                f"Step of {floor_words.move(step.tokens)}",
                *(cut(printable(cause), 56) for cause in floor_words.causes(step, home)),
            ],
        }
        for step in row.steps
    ]
    return {
        "samples": msgspec.to_builtins(row.samples),
        "levels": msgspec.to_builtins(row.levels),
        "steps": steps,
    }
