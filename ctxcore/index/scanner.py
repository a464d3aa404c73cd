"""Reads the lines of a transcript, in order, into a row for each reply, by the rules."""

from __future__ import annotations

from typing import Any, Optional

import msgspec

from ctxcore.claude import cost_state, events, projects, records, requests
from ctxcore.claude.events import Since
from ctxcore.index import lines, rows
from ctxcore.index.entries import ClientTotal, Counts
from ctxcore.index.rows import Row
from ctxcore.jsonio import Object, obj, text

_TRIMMED = "microcompact_boundary"
EVENTS = (records.COMPACTION, records.RECAP, _TRIMMED)
# Retried requests are logged and never answered, so only the latest starts are kept.
_MOST_LOGGED = 32


class Logged(msgspec.Struct, gc=False):
    """What the client wrote down as a request left."""

    started: float
    thinking: str


class Carry(msgspec.Struct):
    """What the lines so far mean for those to come. It is kept for the scan that continues."""

    session: str = ""
    directory: str = ""
    row: Optional[Row] = None  # of the latest reply, which may have more lines
    request: Optional[dict[str, Any]] = None  # its latest line, as a `requests.Request`
    replied: float = 0.0
    # Since that line:
    between: str = ""  # as `requests.is_same_reply` takes it
    asked: float = 0.0
    # Since the latest request of the main conversation:
    since: dict[str, Any] = msgspec.field(default_factory=dict)
    prompt: Optional[dict[str, Any]] = None
    trimmed: bool = False
    automatic: bool = False
    logged: dict[str, Logged] = msgspec.field(default_factory=dict)


class Scanner:
    """A request that is in the transcript twice gets two rows; see `copies`."""

    def __init__(self, carry: Carry, folder: str) -> None:
        self.rows: list[Row] = [carry.row] if carry.row else []
        self.totals: list[ClientTotal] = []
        self.unreadable = 0
        self.carry = carry
        self._folder = folder
        self._cwd = ""

    def read(self, data: bytes) -> None:
        parsed, whole = lines.parse(data)
        if not whole:
            self.unreadable += 1
        for record in parsed:
            kind = record.get("type")
            if kind == "assistant":
                self._assistant(record)
            elif kind == "user":
                self._user(record)
            elif kind == records.LOGGED_REQUEST:
                logged = Logged(records.time_of(record), requests.thinking_of(record))
                self._log(text(record.get("id")), logged)
            elif kind == cost_state.TYPE:
                self._total(record)
            elif kind == "system" and record.get("subtype") in EVENTS:
                self._event(record)

    def _note_origin(self, row: Row, record: Object, is_logged: bool) -> None:
        row.copied = requests.is_copy(record, is_logged)
        self.carry.session = self.carry.session or text(record.get("sessionId"))

    def _assistant(self, record: Object) -> None:
        request = requests.of(record)
        if request is None or not (request.context or request.output):
            return
        carry = self.carry
        row = rows.of(record, request)
        if carry.row and self._continues(carry.row, row, request):
            carry.row.continue_with(row)
            carry.row.side = carry.row.side and row.side  # /btw replays the main thread
            if not request.context:  # it cannot tell one reply from the next
                return
        else:
            logged = carry.logged.pop(text(record.get("requestRef")), None)
            sent = logged or Logged(started=0.0, thinking="")
            row.started = requests.start_time(sent.started, carry.asked, row.ended)
            row.thinking = sent.thinking
            self._note_origin(row, record, logged is not None)
            self._enter(text(record.get("cwd")))
            self._begin(row)
        self._remember(request)

    def _continues(self, latest: Row, row: Row, request: requests.Request) -> bool:
        if latest.id != row.id:
            return False
        return requests.is_same_reply(self._latest_request(), request, self.carry.between)

    def _latest_request(self) -> requests.Request:
        return requests.Request(**(self.carry.request or {}))

    def _remember(self, request: requests.Request) -> None:
        self.carry.request = vars(request)
        self.carry.between = ""
        self.carry.asked = 0.0

    def _begin(self, row: Row) -> None:
        carry = self.carry
        row.directory = carry.directory
        if (carry.since or carry.trimmed) and not row.side:
            self._hand_over_events(row)
        carry.row = row
        self.rows.append(row)

    def _hand_over_events(self, row: Row) -> None:
        carry = self.carry
        row.prompt = carry.prompt
        row.summary = carry.since.get("summary")
        row.trimmed = carry.trimmed
        row.automatic = carry.automatic
        carry.since = {}
        carry.prompt = None
        carry.trimmed = False
        carry.automatic = False

    def _user(self, record: Object) -> None:
        kind = records.user_kind(record)
        is_side = bool(record.get("isSidechain"))
        self._asked(events.of_user(record, kind), kind, text(record.get("cwd")), is_side)

    def _asked(self, since: Since, kind: str, cwd: str, is_side: bool) -> None:
        carry = self.carry
        carry.asked = since.asked
        carry.between = carry.between or records.RESULT
        if kind == records.RESULT:
            return
        self._enter(cwd)
        if not is_side:
            carry.since = {**carry.since, **vars(since)}
            if kind == records.TYPED:
                carry.prompt = carry.since
                carry.between = records.TYPED

    def _event(self, record: Object) -> None:
        carry = self.carry
        if record.get("isSidechain"):
            return
        if record["subtype"] == _TRIMMED:
            carry.trimmed = True
        elif records.is_compaction(record):
            carry.since = vars(events.of(record))  # what came before it no longer matters
            carry.automatic = obj(record.get("compactMetadata")).get("trigger") == "auto"
        else:
            carry.since = {**carry.since, **vars(events.of(record))}

    def _enter(self, cwd: str) -> None:
        if cwd != self._cwd:
            self._cwd = cwd
            self.carry.directory = projects.started_in(self.carry.directory, cwd, self._folder)

    def _log(self, reference: str, request: Logged) -> None:
        if not reference:
            return
        logged = self.carry.logged
        logged[reference] = request
        if len(logged) > _MOST_LOGGED:
            del logged[next(iter(logged))]

    def _total(self, record: Object) -> None:
        counter = cost_state.counter_of(record)
        usage = {model: Counts(**vars(one)) for model, one in cost_state.usage_of(record).items()}
        if counter and usage:
            replied = self.rows[-1].ended if self.rows else self.carry.replied
            self.totals.append(ClientTotal(counter, replied or counter, usage))
