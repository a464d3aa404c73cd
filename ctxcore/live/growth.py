"""What made a conversation heavy, from the real differences between its requests."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from ctxcore.claude import records
from ctxcore.claude.last_request import LiveRecords
from ctxcore.claude.records import Request
from ctxcore.claude.transcript import LOOK_BACK, Transcript
from ctxcore.jsonio import Object, obj, text

START, SUMMARY = "start-up", "start-up and summary"
EARLIER, REPLIES, PROMPTS = "earlier history", "replies", "prompts"
# For sharing out one difference, in characters. An image is costly in bytes, not tokens.
_IMAGE_WEIGHT, _LONG_WEIGHT = 6_000, 100_000


class Jump(NamedTuple):
    tokens: int
    source: str
    time: float


class Growth:
    """Since the last compaction."""

    def __init__(self) -> None:
        self.by_source: Counter[str] = Counter()
        self.jumps: list[Jump] = []
        self.dropped = 0  # old tool results and thinking that the client cleared

    @property
    def context(self) -> int:
        return sum(self.by_source.values()) - self.dropped


class _Turn(NamedTuple):
    """A request, with the tools it called and the size of what was added after it."""

    request: Request
    tools: dict[str, str]
    added: list[tuple[str | None, int]]  # tool call id ("" if not known), or None for a prompt


def measure(file: Transcript) -> Growth:
    turns, origin = _turns(file)
    growth = Growth()
    if turns:
        growth.by_source[origin] = turns[0].request.context
    for before, after in zip(turns, turns[1:]):
        difference = after.request.context - before.request.context
        if difference <= 0:
            growth.dropped -= difference
            continue
        shares = _share(difference, before)
        growth.by_source.update(shares)
        growth.jumps.append(Jump(difference, shares.most_common(1)[0][0], after.request.ended))
    growth.jumps.sort(reverse=True)
    return growth


def _turns(file: Transcript) -> tuple[list[_Turn], str]:
    turns: list[_Turn] = []
    added: list[tuple[str | None, int]] = []
    for _, record in LiveRecords(file):
        if records.is_compaction(record):
            return turns[::-1], SUMMARY
        if request := records.main_request(record):
            if not turns or turns[-1].request.id != request.id:
                turns.append(_Turn(request, {}, []))
            turns[-1].tools.update(_tool_calls(record))
            turns[-1].added.extend(added)
            added = []
        elif record.get("type") == "user":
            added += [_weigh(obj(block), record) for block in records.blocks(record)]
    return turns[::-1], EARLIER if file.size > LOOK_BACK else START


def _tool_calls(record: Object) -> dict[str, str]:
    calls = (block for block in map(obj, records.blocks(record)) if block.get("type") == "tool_use")
    return {text(call.get("id")): text(call.get("name")) for call in calls}


def _weigh(block: Object, record: Object) -> tuple[str | None, int]:
    call = text(block.get("tool_use_id")) if block.get("type") == "tool_result" else None
    return call, _LONG_WEIGHT if record.get("skimmed") else _size(block) + 1


def _size(block: Object) -> int:
    content = block.get("content", block.get("text"))
    if isinstance(content, list):
        return sum(_size(obj(inner)) for inner in content)
    return _IMAGE_WEIGHT if block.get("type") == "image" else len(text(content))


def _share(difference: int, turn: _Turn) -> Counter[str]:
    """The reply's output is counted; the rest goes to what followed it, by size."""
    weights: Counter[str] = Counter()
    for call, weight in turn.added:
        tool = turn.tools.get(call or "") or next(iter(turn.tools.values()), "") or "tool results"
        weights[PROMPTS if call is None else tool] += weight
    rest, total = max(0, difference - turn.request.output), sum(weights.values())
    shares: Counter[str] = Counter()
    for source, weight in weights.items():
        shares[source] = round(rest * weight / total)
        rest, total = rest - shares[source], total - weight
    shares[REPLIES] += difference - sum(shares.values())
    return +shares
