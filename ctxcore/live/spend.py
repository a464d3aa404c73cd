"""What a chat, or its last turn, has cost. This reads far back, so only a message asks for it."""

from __future__ import annotations

from ctxcore import prices
from ctxcore.claude import (
    billing,
    conversations,
    model_calls,
    records,
    replies,
    requests,
    tool_results,
    transcript,
)
from ctxcore.claude.transcript import Transcript
from ctxcore.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ctxcore.prices import Prices


class Spend(Fields):
    """At list prices. Subagents are part of the whole."""

    since: float = 0.0
    requests: int = 0
    usd: float = 0.0
    subagent_usd: float = 0.0
    incomplete: bool = False  # some requests have no price, or lie too far back to read


def of_chat(path: str, table: Prices) -> Spend:
    """A fork does not count what it copied."""
    counter = _Counter(table)
    with Transcript(path) as file:
        # The oldest clients wrote their subagents into the main transcript.
        for reply in _replies(file, side=None):
            counter.add(reply, side=any(line.get("isSidechain") for line in reply.lines))
        counter.add_others(file)
        counter.spend.incomplete |= file.size > transcript.LOOK_BACK
    return counter.spend


def of_turn(path: str, table: Prices, running: bool) -> Spend:
    """The turn that is running, or else the last one that was answered."""
    counter = _Counter(table)
    with Transcript(path) as file:
        for reply in _replies(file, side=False):
            has_begun = running or counter.spend.requests > 0
            if not reply.lines or (has_begun and reply.ends_a_turn()):
                counter.spend.since = _last_prompt(reply) or counter.oldest
                break
            counter.add(reply, side=False)
        counter.add_others(file)
    return counter.spend


def ran_between(path: str, start: float, end: float) -> bool:
    """Whether a chat had a reply in that time."""
    try:
        with Transcript(path) as file:
            times = (reply.request.ended for reply in _replies(file, side=None))
            return next(time for time in times if time <= end) > start
    except OSError:
        return False


def _last_prompt(reply: replies.Reply) -> float:
    asked = (records.time_of(one) for one in reply.following if one.get("type") == "user")
    return next(asked, 0.0)


def _replies(file: Transcript, side: bool | None) -> Iterator[replies.Reply]:
    """Rewound ones too: they were paid for. With None, whoever they belong to."""
    stream = file.backwards(file.size, parser=tool_results.parse_line)
    return replies.backwards(
        (offset, record)
        for offset, record in stream
        if side is None or bool(record.get("isSidechain")) == side
    )


def _model_calls(file: Transcript) -> Iterator[replies.Reply]:
    calls = (record for _, record in file.forwards(b'"attachment"'))
    answers = [(0, answer) for _, answer in model_calls.replies(calls)]
    return replies.backwards(reversed(answers))


class _Counter:
    def __init__(self, table: Prices) -> None:
        self.spend = Spend()
        self.oldest = 0.0
        self._table = table
        self._seen: set[tuple[str, int, int]] = set()

    def add(self, reply: replies.Reply, side: bool) -> None:
        request = reply.request
        key = (request.id, request.context, request.output)
        is_empty = not (request.context or request.output)
        if is_empty or key in self._seen:  # /btw replays the main chat
            return
        self._seen.add(key)
        if requests.is_copy(reply.lines[0], bool(reply.logged)):
            return
        usd = self._price(reply)
        self.oldest = request.started
        self.spend.requests += 1
        self.spend.usd += usd
        if side:
            self.spend.subagent_usd += usd

    def add_others(self, main: Transcript) -> None:
        """The chat's subagents, and the requests that the client made for itself."""
        for path in conversations.agent_files(main.path):
            self._add_file(path, side=True)
        folder = main.path.removesuffix(".jsonl")
        self._add_file(f"{folder}/{model_calls.PATH}", side=False)

    def _add_file(self, path: str, side: bool) -> None:
        try:
            with Transcript(path) as file:
                for reply in _replies(file, side=None) if side else _model_calls(file):
                    if reply.request.ended < self.spend.since:
                        return
                    self.add(reply, side)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError:
            self.spend.incomplete = True

    def _price(self, reply: replies.Reply) -> float:
        request = reply.request
        passes = billing.passes(reply.lines[0])
        usd = billing.web_searches(reply.lines[0]) * prices.WEB_SEARCH_USD
        for billed in passes:
            # Of a single pass, the lines together say more than the last one does.
            one = request if len(passes) == 1 else billed
            rates = self._table.rates(
                one.model, one.context, request.ended, request.fast, request.us_only
            )
            if rates is None:
                self.spend.incomplete = True
            elif not billed.free:
                usd += rates.usd(one.plain, one.write, one.write_1h, one.read, one.output)
        return usd
