"""What the scripts remember about one chat. Losing it repeats a warning, no more."""

from __future__ import annotations

from ctxcore.claude.last_request import Bookmark
from ctxcore.claude.requests import Request
from ctxcore.fields import Fields
from ctxcore.live import floor
from ctxcore.live.facts import Facts


class Start(Fields):
    """What is worked out once per chat."""

    floor: int = floor.DEFAULT
    samples: int = 0
    provisional: bool = False  # the neighbours' first requests are still to be read
    born: float = 0.0
    # What the first request found already cached: the system prompt and tools that other
    # chats keep warm. It tends to survive a pause, /compact and /clear too.
    prefix: int = 0
    # The file that this is about, and how many of its first bytes `identity` covers.
    identity: str = ""
    head: int = 0


class Note(Fields):
    """What a payload said beyond the transcript, such as a rewind or a switch of model.

    Only the status line sees those, so it leaves this for the hook and the commands.
    """

    facts: Facts = Facts()
    # The transcript's last request at the time. A newer one outdates the note.
    anchor: str = ""
    size: int = 0
    client: int = 0  # its process; quitting undoes a rewind


class Switch(Fields):
    """The result of looking for the last request of a newly chosen model."""

    anchor: str = ""
    model: str = ""
    earlier: Request = Request()


class Pause(Fields):
    """Names a pause by the request before it."""

    anchor: str = ""
    started: float = 0.0


class Said(Fields):
    """What the hook has announced."""

    step: int = 0  # in hundreds of thousands of tokens
    level: int = 0
    old: bool = False
    compacting: bool = False
    short_expiry: bool = False
    rebuilt: float = 0.0  # when the last rebuild that was reported happened
    resumed: float = 0.0
    # The pause that the last notice of each kind was about.
    resume: Pause = Pause()
    cold: Pause = Pause()
    held: Pause = Pause()
    # This turn began with a message, so another waits until the context reaches this.
    quiet_below: int = 0
    stepped: bool = False  # this turn has had a step, with its advice
    crons: bool = False  # prompts are scheduled, which only the end of a turn tells


class Memory(Fields):
    start: Start = Start()
    bookmark: Bookmark = Bookmark()
    note: Note = Note()
    switch: Switch = Switch()
    said: Said = Said()
