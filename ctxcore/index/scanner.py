"""Reads the lines of a transcript, in order, into a row for each reply."""

from __future__ import annotations

from typing import Any, Optional

import msgspec

from ctxcore import ttl
from ctxcore.claude import cost_state, events, projects, records, requests
from ctxcore.index import lines, rows, shapes
from ctxcore.index.entries import ClientTotal, Counts
from ctxcore.index.rows import Row
from ctxcore.index.shapes import decode
from ctxcore.jsonio import Object, obj, text

_TRIMMED = "microcompact_boundary"
_EVENTS = (records.COMPACTION, records.RECAP, _TRIMMED)
_BRACKET = ord("[")
_BY_THE_RULES = ("user", cost_state.TYPE)
# Retried requests are logged and never answered, so only the latest starts are kept.
_MOST_LOGGED = 32
# Three requests that fit into this many seconds are nowhere near an expiry.
_BRISK = float(ttl.FIVE_MINUTES - 2 * ttl.GRACE)


class _Logged(msgspec.Struct, gc=False):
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
    logged: dict[str, _Logged] = msgspec.field(default_factory=dict)


class Scanner:
    """A request that is in the transcript twice gets two rows; see `copies`."""

    def __init__(self, carry: Carry, folder: str) -> None:
        self.rows: list[Row] = [carry.row] if carry.row else []
        self.totals: list[ClientTotal] = []
        self.unreadable = 0
        self._carry = carry
        self._folder = folder
        self._cwd = ""
        self._before: Row | None = None  # the row before the latest
        self._result_at = 0
        # These lines are decoded only if it turns out that they have to be.
        self._result = b""  # a tool result since the latest reply
        self._untimed = b""  # the tool result that set the latest request off
        self._reply = b""  # the latest line of the latest reply
        self._usage: shapes.Usage | None = None  # of that line, if it had the everyday shape

    def read(self, block: list[bytes]) -> None:
        """Every byte of history passes through here, and most bytes are tool results."""
        for data in block:
            at = self._result_at
            if len(data) > at and data[at] == _BRACKET and lines.is_result(data, at):
                self._set_aside(data)
                continue
            try:
                line = decode(data)
            except shapes.ERRORS:
                self.read_by_the_rules(data)
                continue
            kind = line.type
            if kind == "assistant":
                if line.is_api_error_message or not self._took_in(line, data):
                    self.read_by_the_rules(data)
            elif kind == "user" and (place := lines.place_of_result(data)):
                self._result_at = place
                self._set_aside(data)
            elif kind == records.LOGGED_REQUEST:
                self._log(line.id, _Logged(shapes.time_of(line), shapes.thinking_of(line)))
            elif kind in _BY_THE_RULES or line.subtype in _EVENTS:
                self.read_by_the_rules(data)

    def read_by_the_rules(self, data: bytes) -> None:
        if self._result:
            self._look_behind_the_result()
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
                logged = _Logged(records.time_of(record), requests.thinking_of(record))
                self._log(text(record.get("id")), logged)
            elif kind == cost_state.TYPE:
                self._total(record)
            elif kind == "system" and record.get("subtype") in _EVENTS:
                self._event(record)

    def finish(self) -> Carry:
        """Decode what was put off. Reading may go on afterwards."""
        self._look_behind_the_result()
        self._time_the_latest_request()
        self._take_in_the_result()
        self._latest_request()
        return self._carry

    def _set_aside(self, result: bytes) -> None:
        if self._result:
            self._look_behind_the_result()
        self._result = result

    def _look_behind_the_result(self) -> None:
        result = self._result
        if result and lines.may_end_in_a_reply(result):
            self._result = b""
            self.read_by_the_rules(result)

    def _took_in(self, line: shapes.Line, data: bytes) -> bool:
        """The two everyday cases: the first line of a reply, and its next. False for any other."""
        carry = self._carry
        latest = carry.row
        if latest is not None and latest.id == line.message.id:
            if self._usage is None or carry.between == records.TYPED:
                return False
            if not shapes.continued(latest, self._usage, line):
                return False
        else:
            row = shapes.row_of(line)
            if row is None:
                return False
            # A request that reads just what the latest one cached has none hidden before it.
            follows = latest is not None and row.read == latest.read + latest.write > 0
            if not follows and lines.may_end_in_a_reply(self._result):
                return False
            logged = carry.logged.pop(line.request_ref, None) if line.request_ref else None
            if line.forked_from or (line.request_ref and logged is None) or not carry.session:
                self._note_origin(row, shapes.origin_of(data), logged)
            if line.cwd != self._cwd:
                self._enter(line.cwd)
            self._begin(row, logged)
            self._usage = line.message.usage
        self._reply = data
        self._result = b""
        if carry.between:
            carry.between = ""
            carry.asked = 0.0
        return True

    def _note_origin(self, row: Row, record: Object, logged: _Logged | None) -> None:
        row.copied = requests.is_copy(record, logged is not None)
        self._carry.session = self._carry.session or text(record.get("sessionId"))

    def _assistant(self, record: Object) -> None:
        request = requests.of(record)
        if request is None or not (request.context or request.output):
            return
        carry = self._carry
        row = rows.of(record, request)
        self._take_in_the_result()
        if carry.row and self._continues(carry.row, row, request):
            carry.row.continue_with(row)
            carry.row.side = carry.row.side and row.side  # /btw replays the main thread
            if not request.context:  # it cannot tell one reply from the next
                return
        else:
            logged = carry.logged.pop(text(record.get("requestRef")), None)
            self._note_origin(row, record, logged)
            self._enter(text(record.get("cwd")))
            self._begin(row, logged)
        self._reply = b""
        self._usage = None
        carry.request = vars(request)
        carry.between = ""
        carry.asked = 0.0

    def _continues(self, latest: Row, row: Row, request: requests.Request) -> bool:
        if latest.id != row.id:
            return False
        return requests.is_same_reply(self._latest_request(), request, self._carry.between)

    def _latest_request(self) -> requests.Request:
        if self._reply:
            (record,), _ = lines.parse(self._reply)
            request = requests.of(record)
            self._carry.request = vars(request) if request else None
            self._reply = b""
        return requests.Request(**(self._carry.request or {}))

    def _begin(self, row: Row, logged: _Logged | None) -> None:
        carry = self._carry
        if self._untimed and not self._is_brisk(row):
            self._time_the_latest_request()
        self._untimed = b""
        if logged is not None:
            row.thinking = logged.thinking
        if logged is not None and requests.can_have_started(logged.started, row.ended):
            row.started = logged.started
        elif self._result:
            self._untimed = self._result
            row.started = row.ended
        else:
            row.started = requests.start_time(0.0, carry.asked, row.ended)
        row.directory = carry.directory
        if (carry.since or carry.trimmed) and not row.side:
            self._hand_over_events(row)
        self._before = carry.row
        carry.row = row
        self.rows.append(row)

    def _is_brisk(self, following: Row) -> bool:
        """Whether the latest request's own time will do for its start, which saves decoding.

        It does in the middle of a quick tool loop, where no cache can have expired.
        """
        before = self._before
        latest = self._carry.row
        return (
            before is not None
            and latest is not None
            and before.side is latest.side is following.side
            and latest.model == following.model
            and 0.0 <= following.ended - before.started < _BRISK
        )

    def _time_the_latest_request(self) -> None:
        if self._untimed:
            row = self.rows[-1]
            row.started = requests.start_time(0.0, lines.time_of(self._untimed), row.ended)
            self._untimed = b""

    def _take_in_the_result(self) -> None:
        if self._result:
            self._carry.asked = lines.time_of(self._result)
            self._carry.between = self._carry.between or records.RESULT
            self._result = b""

    def _hand_over_events(self, row: Row) -> None:
        carry = self._carry
        row.prompt = carry.prompt
        row.summary = carry.since.get("summary")
        row.trimmed = carry.trimmed
        row.automatic = carry.automatic
        carry.since = {}
        carry.prompt = None
        carry.trimmed = False
        carry.automatic = False

    def _user(self, record: Object) -> None:
        carry = self._carry
        kind = records.user_kind(record)
        since = events.of_user(record, kind)
        self._result = b""
        carry.asked = since.asked
        carry.between = carry.between or records.RESULT
        if kind == records.RESULT:
            return
        self._enter(text(record.get("cwd")))
        if not record.get("isSidechain"):
            carry.since = {**carry.since, **vars(since)}
            if kind == records.TYPED:
                carry.prompt = carry.since
                carry.between = records.TYPED

    def _event(self, record: Object) -> None:
        carry = self._carry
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
            self._carry.directory = projects.started_in(self._carry.directory, cwd, self._folder)

    def _log(self, reference: str, request: _Logged) -> None:
        if not reference:
            return
        logged = self._carry.logged
        logged[reference] = request
        if len(logged) > _MOST_LOGGED:
            del logged[next(iter(logged))]

    def _total(self, record: Object) -> None:
        counter = cost_state.counter_of(record)
        usage = {model: Counts(**vars(one)) for model, one in cost_state.usage_of(record).items()}
        if counter and usage:
            replied = self.rows[-1].ended if self.rows else self._carry.replied
            self.totals.append(ClientTotal(counter, replied or counter, usage))
