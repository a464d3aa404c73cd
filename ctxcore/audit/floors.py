"""Each project's floor over time: where it stepped, what changed there, and what it holds now."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ctxcore.audit import floor_parts, report
from ctxcore.audit.floor_parts import LABELS, PROMPT, Head
from ctxcore.audit.history import History, Selection
from ctxcore.audit.summary import Opening
from ctxcore.display.formats import tokens
from ctxcore.index.store import Entry
from ctxcore.jsonio import Object
from ctxcore.live import floor

CHARTED = 6  # projects on the page
CHARTED_SAMPLES, CHARTED_STEPS = 400, 16
PERSISTS = 3  # chats in a row
SMALLEST_STEP, SMALLEST_SHARE = 2000, 0.05
SMALLEST_CHANGE = 20  # tokens; a date or a path moves a part by less
_LONGEST_NAME = 48  # shown; the end of a path says most
BASIS = (
    "The floor is the context of a chat's first request, measured by the API."
    " Figures marked ~ are estimated from the length of recorded text."
)


class _Sample(NamedTuple):
    opening: Opening
    path: str


class _Witness(NamedTuple):
    """The chat that stands for a level."""

    opening: Opening
    head: Head | None


def build(
    history: History, selection: Selection, entries: list[Entry], limit: int | None
) -> Object:
    """The busiest projects first. A limit on them also bounds their samples and steps."""
    savings: dict[str, float] = dict.fromkeys((entry.project for entry in entries), 0.0)
    for entry in entries:
        days = (day for day in history.summaries[entry.id].days if selection.has_day(day.day))
        savings[entry.project] += sum(day.what_if.smaller_floor for day in days)
    openings = report.openings(history, selection, entries)
    projects = [
        {
            "project": name,
            "smaller_floor_saving_usd": round(savings[name], 6),
            **_project([_Sample(o, history.path_of(e)) for o, e in openings[name]], bool(limit)),
        }
        for name in sorted(openings, key=lambda name: (-savings[name], name))[:limit]
    ]
    return {"projects": projects, "projects_left_out": len(openings) - len(projects)}


def _project(samples: list[_Sample], bounded: bool) -> Object:
    levels = _levels(samples)
    steps = list(zip(levels, levels[1:]))
    explained = steps[-CHARTED_STEPS:] if bounded else steps
    stride = -(-len(samples) // CHARTED_SAMPLES) if bounded else 1
    latest = levels[-1][-floor.SAMPLES :]
    return {
        "floor": _median(latest),
        "chats": len(samples),
        "samples": [
            {"time": one.opening.time, "tokens": one.opening.tokens}
            for one in samples[::-stride][::-1]
        ],
        "levels": [
            {"from": some[0].opening.time, "to": some[-1].opening.time, "tokens": _median(some)}
            for some in (levels[-CHARTED_SAMPLES:] if bounded else levels)
        ],
        "steps": [_step(before, after) for before, after in explained],
        "steps_left_out": len(steps) - len(explained),
        "current": _split(_witness(latest[::-1])),
    }


def _median(samples: list[_Sample]) -> int:
    return floor.median([sample.opening.tokens for sample in samples])


def _margin(level: int) -> float:
    return max(SMALLEST_STEP, level * SMALLEST_SHARE)


def _levels(samples: list[_Sample]) -> list[list[_Sample]]:
    """The samples, cut at each step."""
    levels = [samples[:1]]
    for index in range(1, len(samples)):
        if _is_step(levels[-1][-floor.SAMPLES :], samples[index : index + PERSISTS]):
            levels.append([])
        levels[-1].append(samples[index])
    return levels


def _is_step(before: list[_Sample], after: list[_Sample]) -> bool:
    level = _median(before)
    moves = [sample.opening.tokens - level for sample in after]
    rose, fell = min(moves) >= _margin(level), -max(moves) >= _margin(level)
    jump = _typical(after)[0].opening.tokens - _typical(before[::-1])[0].opening.tokens
    if not (rose or fell) or abs(jump) < _margin(level):  # without a jump, it only drifted
        return False
    # A prompt only adds, so it is the higher side that has to persist.
    if len(after) == PERSISTS and (rose or len(before) >= PERSISTS):
        return True
    # Too few chats to tell from a long prompt, unless the transcripts show another cause.
    changes = _changes(*_witnesses(before, after))
    explained: int = sum(change["tokens"] for change in changes if change["kind"] != PROMPT)
    return explained / (_median(after) - level) >= 0.5


def _typical(samples: list[_Sample]) -> list[_Sample]:
    """Those near the middle one, or near the lower of two."""
    sizes = sorted(sample.opening.tokens for sample in samples)
    level = sizes[(len(sizes) - 1) // 2]
    return [one for one in samples if abs(one.opening.tokens - level) < _margin(level)]


def _witness(samples: list[_Sample]) -> _Witness:
    """The first chat that is typical of these and still has its transcript."""
    typical = _typical(samples)
    for sample in typical:
        if head := floor_parts.read(sample.path):
            return _Witness(sample.opening, head)
    return _Witness(typical[0].opening, None)


def _witnesses(before: list[_Sample], after: list[_Sample]) -> tuple[_Witness, _Witness]:
    """Either side of a step. A model that was also used before it is not its cause."""
    new, newest_first = _witness(after[:PERSISTS]), before[-floor.SAMPLES :][::-1]
    alike = sorted(newest_first, key=lambda one: one.opening.model != new.opening.model)
    return _witness(alike), new


def _step(before: list[_Sample], after: list[_Sample]) -> Object:
    """Sizes come from the chats on either side: a long level can drift."""
    old, new = _witnesses(before, after)
    changes, size = _changes(old, new), new.opening.tokens - old.opening.tokens
    return {
        "day": after[0].opening.day,
        "time": after[0].opening.time,
        "tokens": size,
        "before": _chat(old),
        "after": _chat(new),
        "changes": changes,
        "unattributed_tokens": size - sum(change["tokens"] for change in changes),
    }


def _chat(witness: _Witness) -> Object:
    opening, head = witness
    return {
        "day": opening.day,
        "measured_tokens": opening.tokens,
        "model": opening.model,
        "version": opening.version,
        "transcript_found": head is not None,
        "unrecorded": head.unrecorded() if head else [],
    }


def _changes(old: _Witness, new: _Witness) -> list[Object]:
    if not (old.head and new.head):
        return []
    found: list[Object] = [
        {
            "kind": kind,
            "name": name or None,
            "change": _verb(before, after),
            "tokens": after - before,
        }
        for (kind, name), (before, after) in floor_parts.difference(old.head, new.head).items()
        if abs(after - before) >= SMALLEST_CHANGE or (name and not (before and after))
    ]
    return sorted(found, key=lambda change: -abs(change["tokens"]))


def _verb(before: int, after: int) -> str:
    if before and after:
        return "grew" if after > before else "shrank"
    return "added" if after else "removed"


def _split(witness: _Witness) -> Object:
    """One chat's measured total, as estimated parts and a remainder that is never negative."""
    total = witness.opening.tokens
    sizes = witness.head.tokens() if witness.head else Counter()
    estimate = sum(sizes.values())
    parts: dict[str, Object] = {}
    for (kind, name), size in sizes.most_common():
        fitted = size * total // max(total, estimate)
        part = parts.setdefault(kind, {"kind": kind, "tokens": 0, "items": []})
        part["tokens"] += fitted
        if name:
            part["items"].append({"name": name, "tokens": fitted})
    return {
        **_chat(witness),
        "parts": sorted(parts.values(), key=lambda part: -part["tokens"]),
        "scaled_down": estimate > total,
        "unattributed_tokens": total - sum(part["tokens"] for part in parts.values()),
    }


# The words of the terminal and the page. They hold names, so they are made after `--anonymous`.


def size(count: int, estimated: bool = False, signed: bool = False) -> str:
    """With a decimal: the parts of a floor are a few thousand tokens each."""
    amount = f"{abs(count) / 1000:.1f}k" if abs(count) >= 1000 else tokens(abs(count))
    up, down = ("up ", "down ") if estimated else ("+", "-")
    return (down if count < 0 else up * signed) + "~" * estimated + amount


def item_name(item: Object, home: str) -> str:
    name: str = item["name"] or ""
    if name.startswith((home + "/", home + "\\")):
        name = "~" + name[len(home) :]
    return name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]


def causes(step: Object, home: str, named: int = 4) -> list[str]:
    """What changed at a step, and what cannot be known."""
    before, after, changes = step["before"], step["after"], step["changes"]
    found = [
        f"{label} {before[key] or 'unknown'} → {after[key] or 'unknown'}"
        for key, label in (("version", "client"), ("model", "model"))
        if before[key] != after[key]
    ]
    for change in changes[:named]:
        one, every = LABELS[change["kind"]]
        what = f"{one} {item_name(change, home)}" if change["name"] else every
        found.append(f"{what} {change['change']} ({size(abs(change['tokens']), True)})")
    if rest := changes[named:]:
        found.append(f"{len(rest)} more ({size(sum(one['tokens'] for one in rest), True, True)})")
    if not (before["transcript_found"] and after["transcript_found"]):
        return [*found, "parts unknown: the transcripts are gone"]
    left = f"unattributed ({size(step['unattributed_tokens'], bool(changes), True)})"
    blind = before["unrecorded"] or after["unrecorded"]
    return [*found, left + ": the client did not record every part" * bool(blind)]


def caveats(current: Object) -> list[str]:
    """Why the split says less than it might."""
    if not current["transcript_found"]:
        return ["The transcripts of these chats are gone, so only the total is known."]
    found = []
    if current["unrecorded"]:
        found.append(
            f"Client {current['version'] or 'of unknown version'} did not record its"
            f" {_listed(current['unrecorded'])}, so they count as unattributed."
        )
    if current["scaled_down"]:
        found.append("The estimates came to more than the measured total, and are scaled to fit.")
    return found


def _listed(kinds: Iterable[str]) -> str:
    *others, last = (LABELS[kind][1] for kind in kinds)
    return f"{', '.join(others)} or {last}" if others else last
