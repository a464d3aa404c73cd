"""One run of a script: its input, and what went wrong on the way."""

from __future__ import annotations

import time

from ctxcore import jsonio
from ctxcore.claude import payload as payloads
from ctxcore.claude import process
from ctxcore.config import Config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from ctxcore.jsonio import Object
    from ctxcore.live.chat import Chat
    from ctxcore.live.facts import Facts

# How saving a chat's memory can end.
SAVED = "saved"
OVERTAKEN = "overtaken"  # another process has announced something meanwhile
UNSAVED = "unsaved"  # there is nowhere to save it

_POLLS = 15
_POLLS_FOR_THE_LINE = 40
_POLL_SECONDS = 0.02


class Call:
    def __init__(
        self, read: Callable[[], bytes], args: list[str], env: Mapping[str, str], now: float
    ) -> None:
        self.args = args
        self.now = now
        self.config = Config(env)
        self.problems: list[str] = []
        # Work that the client need not wait for. It is done once the answer has been given.
        self.afterwards: Callable[[], None] | None = None
        self.raw: Object = {}
        self.stdin = b""
        try:
            self.stdin = read()
            self.raw = jsonio.load_object(self.stdin)
        except OSError as error:
            self.problems.append(f"stdin: {error.strerror}")
        except ValueError as error:
            self.problems.append(f"stdin: {error if self.stdin else 'empty'}")
        self.payload = payloads.parse(self.raw)

    def read(self) -> Chat:
        """Waits a moment if the client is about to write what its payload tells of."""
        from ctxcore.live import chat as chats

        chat = chats.read(self.payload, self.config, self.now)
        for _ in range(_POLLS):
            if not self._transcript_lags(chat):
                break
            time.sleep(_POLL_SECONDS)
            chat = chats.read(self.payload, self.config, self.now)
        self.problems += chat.problems + chat.state_file.problems
        return chat

    def save(self, chat: Chat) -> str:
        if not self.payload.session:
            return UNSAVED
        try:
            saved = chat.save()
        except OSError as error:
            self.problems.append(f"state: {error}")
            return UNSAVED
        if chat.memory.start.provisional:
            self.afterwards = self._settle_the_floor
        return SAVED if saved else OVERTAKEN

    def wait_for_the_limits(self, facts: Facts) -> None:
        """Only the line is told them, and it runs about 0.3 s after the turn's last reply."""
        if not (facts.subscribed and self.payload.event == payloads.STOP and self._from_client):
            return
        from ctxcore.live import limits

        for _ in range(_POLLS_FOR_THE_LINE):
            if limits.recorded_since(self.config.state_dir, facts):
                return
            time.sleep(_POLL_SECONDS)

    @property
    def _from_client(self) -> bool:
        return process.is_started_by(self.config, self.payload.session)

    def _settle_the_floor(self) -> None:
        self.payload.hurried = False
        self.save(self.read())

    def _transcript_lags(self, chat: Chat) -> bool:
        """The client writes a reply or a compaction up to 100 ms after it reports one."""
        if not self._from_client:
            return False
        occasion = chat.reading.occasion
        if self.payload.event == payloads.STOP:
            return occasion.busy
        usage = self.payload.usage
        reports_compaction = usage is not None and not (usage.context or usage.output)
        return reports_compaction and occasion.context_on_disk > 0
