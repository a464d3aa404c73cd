"""Opens a chat's files for a reading, and saves what should be remembered."""

from __future__ import annotations

from ctxcore import system
from ctxcore.claude import payload as payloads
from ctxcore.claude.transcript import Transcript
from ctxcore.live import conversation, state
from ctxcore.live.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.payload import Payload
    from ctxcore.config import Config
    from ctxcore.live.reading import Reading


class Chat:
    """A reading and the files that it came from. Change `memory`, then call `save`."""

    def __init__(
        self, path: str, reading: Reading, file: state.StateFile, loaded: Memory, memory: Memory
    ) -> None:
        self.path = path
        self.reading = reading
        self.state_file = file
        self.memory = memory
        self._loaded = loaded
        self.problems: list[str] = []  # with the transcript

    def save(self) -> bool:
        """False if another process has announced something meanwhile. Raises OSError."""
        return self.state_file.save(self._loaded, self.memory, self.reading.now, "said")


def read(payload: Payload, config: Config, now: float) -> Chat:
    """Reads what there is: a transcript or state file that cannot be used is only reported."""
    state_file = state.StateFile(config.state_dir, payload.session)
    loaded = state_file.load(Memory) if payload.session else Memory()
    path = _transcript_path(payload, config)
    try:
        with Transcript(path) as file:
            reading, memory = conversation.read(payload, file, loaded, config, now)
            problem = None if reading.occasion.has_replies else file.fault()
    except OSError as error:
        reading, memory = conversation.read(payload, None, loaded, config, now)
        problem = _why_unread(error, payload)
    chat = Chat(path, reading, state_file, loaded, memory)
    if problem:
        chat.problems.append(f"{path or payload.session}: {problem}")
    return chat


def of_transcript(path: str, config: Config, now: float, project_dir: str = "") -> Chat:
    """For a command, which has no payload."""
    return read(payloads.of_transcript(path, project_dir), config, now)


def _why_unread(error: OSError, payload: Payload) -> str | None:
    if not isinstance(error, FileNotFoundError):
        return error.strerror
    # A new chat or a fork has no file yet; by the end of a turn there must be one.
    return "no such transcript" if payload.event == payloads.STOP or payload.cache else None


def _transcript_path(payload: Payload, config: Config) -> str:
    """The payload's path, or else the chat's file in whichever project holds it now."""
    if system.exists(payload.transcript_path) or not state.is_plain_name(payload.session):
        return payload.transcript_path
    root = config.config_dir + "/projects"
    for _, folder in system.files_by_age(root):
        path = f"{root}/{folder}/{payload.session}.jsonl"
        if system.exists(path):
            return path
    return payload.transcript_path
