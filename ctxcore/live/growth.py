"""What made a conversation heavy, from the real differences between its requests."""

from __future__ import annotations

from ctxcore.claude import records, replies, transcript
from ctxcore.fields import Fields
from ctxcore.jsonio import items, obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.transcript import Transcript
    from ctxcore.jsonio import Object

# The sources that are not tools.
START = "start-up"
SUMMARY = "start-up and summary"
EARLIER = "earlier history"
REPLIES = "replies"
PROMPTS = "prompts"
RESULTS = "tool results"

# For sharing out one difference, in characters. An image is costly in bytes, not in tokens.
_IMAGE_WEIGHT = 6_000
_SKIMMED_WEIGHT = 100_000
# The argument that says most about a tool call is the first of these that it has.
_SUBJECTS = ("file_path", "notebook_path", "command", "url", "pattern", "query", "description")
_LONGEST_SUBJECT = 200


class Share(Fields):
    tokens: int = 0
    source: str = ""  # a tool's name, or one of the constants above
    subject: str = ""  # the file or command
    time: float = 0.0


class Growth:
    """Since the last compaction."""

    def __init__(self) -> None:
        self.by_source: dict[str, int] = {}
        self.jumps: list[Share] = []  # each named after its largest part
        self.dropped = 0  # old tool results and thinking that the client cleared

    @property
    def context(self) -> int:
        return sum(self.by_source.values()) - self.dropped

    def largest_sources(self) -> list[tuple[str, int]]:
        return sorted(self.by_source.items(), key=lambda source: -source[1])

    def add(self, source: str, tokens: int) -> None:
        if tokens:
            self.by_source[source] = self.by_source.get(source, 0) + tokens


def measure(file: Transcript) -> Growth:
    growth = Growth()
    origin = EARLIER if file.size > transcript.LOOK_BACK else START
    later = None
    for reply in replies.backwards(replies.MainBranch(file)):
        if any(map(records.is_compaction, reply.following)):
            origin = SUMMARY
            break
        if reply.request.context:
            if later:
                _add_difference(growth, reply, later)
            later = reply
    if later:
        growth.add(origin, later.request.context)
    growth.jumps.sort(key=lambda jump: -jump.tokens)
    return growth


def _add_difference(growth: Growth, reply: replies.Reply, later: replies.Reply) -> None:
    difference = later.request.context - reply.request.context
    if difference <= 0:
        growth.dropped -= difference
        return
    shares = _shares(difference, reply)
    for share in shares:
        growth.add(share.source, share.tokens)
    jump = max(shares, key=lambda share: share.tokens)
    jump.tokens = difference
    jump.time = later.request.ended
    growth.jumps.append(jump)


def _shares(difference: int, reply: replies.Reply) -> list[Share]:
    """The reply's output is counted; the rest goes to what followed it, by size."""
    shares = _added(reply)
    rest = max(0, difference - reply.request.output)
    weights = sum(share.tokens for share in shares)
    for share in shares:
        weight = share.tokens
        share.tokens = round(rest * weight / weights)
        rest -= share.tokens
        weights -= weight
    output = difference - sum(share.tokens for share in shares)
    return [*shares, Share(tokens=output, source=REPLIES)]


def _added(reply: replies.Reply) -> list[Share]:
    """The tool results and prompts after a reply, each with its size in characters."""
    calls = {
        text(block.get("id")): block
        for line in reversed(reply.lines)
        for block in map(obj, records.blocks(line))
        if block.get("type") == "tool_use"
    }
    added = []
    for record in reply.following + reply.within:
        if record.get("type") == "user":
            for block in map(obj, records.blocks(record)):
                share = _origin(block, calls)
                share.tokens = _SKIMMED_WEIGHT if record.get("skimmed") else _size(block) + 1
                added.append(share)
    return added


def _origin(block: Object, calls: dict[str, Object]) -> Share:
    if block.get("type") != "tool_result":
        return Share(source=PROMPTS)
    call = calls.get(text(block.get("tool_use_id"))) or next(iter(calls.values()), {})
    arguments = obj(call.get("input"))
    subject = next((text(arguments[name]) for name in _SUBJECTS if name in arguments), "")
    one_line = " ".join(subject[:_LONGEST_SUBJECT].split())
    return Share(source=text(call.get("name")) or RESULTS, subject=one_line)


def _size(block: Object) -> int:
    if block.get("type") == "image":
        return _IMAGE_WEIGHT
    content = block.get("content", block.get("text"))
    return len(text(content)) + sum(_size(obj(inner)) for inner in items(content))
