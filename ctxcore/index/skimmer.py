"""Gives the rows that `Scanner` gives, several times faster, by decoding as little as it can.

Every byte of history passes through here. Tool results are told by their bytes, everyday
replies and prompts are decoded into `shapes`, and any other line goes by the rules.
"""

from __future__ import annotations

from ctxcore import ttl
from ctxcore.claude import cost_state, events, records, requests
from ctxcore.claude.events import Since
from ctxcore.index import lines, shapes
from ctxcore.index.rows import Row
from ctxcore.index.scanner import EVENTS, Carry, Logged, Scanner
from ctxcore.jsonio import Object

_QUOTE = ord('"')
_BRACE = ord("}")
# Three requests that fit into this many seconds are nowhere near an expiry.
_BRISK = float(ttl.FIVE_MINUTES - 2 * ttl.GRACE)


class Skimmer(Scanner):
    def __init__(self, carry: Carry, folder: str) -> None:
        super().__init__(carry, folder)
        self._result_at = 0  # nearly all results of a transcript open at one place in their line
        self._mark_of_reply = b""  # every line holds this, so none is skipped until it is known
        # Of the latest reply. None if another line of it would have to go by the rules.
        self._usage: shapes.Usage | None = None
        # These lines are decoded only if it turns out that they have to be.
        self._reply = b""  # the latest line of the latest reply
        self._result = b""  # a tool result since then
        self._untimed = b""  # the tool result that set the latest request off

    def skim(self, block: list[bytes]) -> None:
        carry = self.carry
        for data in block:
            at = self._result_at
            if (
                len(data) > at
                and data[at] == _QUOTE  # most lines fail here, which costs no call
                and data.startswith(lines.RESULT_OPENINGS, at)
                # Where a writer left out the newline, a reply may be joined on.
                and data.find(self._mark_of_reply, -lines.TAIL) < 0
                and data[-2] == _BRACE
            ):
                self._result = data
                continue
            try:
                line = shapes.decode(data)
            except shapes.ERRORS:
                self.read(data)
                continue
            if line.type != "assistant":
                self._other(line, data)
                continue
            latest = carry.row
            if line.is_api_error_message:
                is_everyday = False
            elif latest is not None and latest.id == line.message.id:
                is_everyday = shapes.continued(latest, self._usage, line)
            else:
                is_everyday = self._began(line, data)
            if is_everyday:
                self._reply = data
                self._result = b""
            else:
                self.read(data)

    def finish(self) -> None:
        """Decode what was put off, so that the carry is complete. Reading may go on."""
        self._take_in_what_was_put_off()
        self._latest_request()

    def _other(self, line: shapes.Line, data: bytes) -> None:
        kind = line.type
        if kind == records.LOGGED_REQUEST:
            self._log(line.id, Logged(shapes.time_of(line), shapes.thinking_of(line)))
        elif kind == "user":
            self._user_line(line, data)
        elif kind == cost_state.TYPE or line.subtype in EVENTS:
            self.read(data)

    def _user_line(self, line: shapes.Line, data: bytes) -> None:
        if shapes.is_typed(data):
            since = events.user_at(shapes.time_of(line), line.version, records.TYPED)
            self._asked(since, records.TYPED, line.cwd, line.is_sidechain)
        elif place := lines.place_of_result(data):
            self._result_at = place
            self._mark_of_reply = lines.mark_of_reply(self._reply)
            self._result = data
        else:
            self.read(data)

    def _began(self, line: shapes.Line, data: bytes) -> bool:
        carry = self.carry
        row = shapes.row_of(line)
        if row is None:
            return False
        is_logged = line.request_ref in carry.logged
        if line.forked_from or (line.request_ref and not is_logged) or not carry.session:
            try:
                self._note_origin(row, shapes.origin_of(data), is_logged)
            except shapes.ERRORS:
                return False
        if line.cwd != self._cwd:
            self._enter(line.cwd)
        if self._untimed and not self._is_brisk(row):
            self._time_the_latest_request()
        self._untimed = self._result
        if carry.between:
            if not self._result:
                row.started = requests.start_time(0.0, carry.asked, row.ended)
            carry.between = ""
            carry.asked = 0.0
        if is_logged:
            logged = carry.logged.pop(line.request_ref)
            row.thinking = logged.thinking
            if requests.can_have_started(logged.started, row.ended):
                row.started = logged.started
                self._untimed = b""
        self._usage = line.message.usage
        self._begin(row)
        return True

    def _is_brisk(self, following: Row) -> bool:
        """Whether the latest request's own time will do for its start, which saves decoding.

        It does in the middle of a quick tool loop, where no cache can have expired.
        """
        if len(self.rows) < 2:
            return False
        before = self.rows[-2]
        latest = self.rows[-1]
        return (
            before.side is latest.side is following.side
            and latest.model == following.model
            and 0.0 <= following.ended - before.started < _BRISK
        )

    # What is put off

    def _time_the_latest_request(self) -> None:
        row = self.rows[-1]
        row.started = requests.start_time(0.0, lines.time_of(self._untimed), row.ended)
        self._untimed = b""

    def _take_in_what_was_put_off(self) -> None:
        if self._untimed:
            self._time_the_latest_request()
        if self._result:
            self.carry.asked = lines.time_of(self._result)
            self.carry.between = self.carry.between or records.RESULT
            self._result = b""
            self._usage = None

    # Where the rules need what was put off, or replace it

    def _assistant(self, record: Object) -> None:
        self._take_in_what_was_put_off()
        super()._assistant(record)

    def _asked(self, since: Since, kind: str, cwd: str, is_side: bool) -> None:
        self._result = b""
        self._usage = None
        super()._asked(since, kind, cwd, is_side)

    def _latest_request(self) -> requests.Request:
        if self._reply:
            # Its content was skipped, and may hold what cannot be parsed, such as a huge number.
            parsed, is_whole = lines.parse(self._reply)
            request = requests.of(parsed[0]) if is_whole else None
            self.carry.request = vars(request or self.rows[-1].as_request())
            self._reply = b""
        return super()._latest_request()

    def _remember(self, request: requests.Request) -> None:
        self._reply = b""
        self._usage = None
        super()._remember(request)
