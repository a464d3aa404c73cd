"""The chats of all projects side by side: which are open, and what each costs to go on with."""

from __future__ import annotations

import os

from ctxcore.claude import conversations, process, titles, windows
from ctxcore.claude.transcript import Transcript
from ctxcore.live import advice, cache, clearing
from ctxcore.live import chat as chats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ctxcore.config import Config

OPEN = "open"
CLOSED = "closed"
CLEARED = "cleared"
UNKNOWN = "unknown"  # the client does not say which are open


class Entry:
    def __init__(self, path: str, config_in: Callable[[str], Config], now: float) -> None:
        """Raises OSError."""
        with Transcript(path) as file:
            directory = conversations.directory_of(file)
            self.title = titles.title_of(file)
        # A relative one would be taken from wherever the command is run.
        self.directory = directory if os.path.isabs(directory) else ""
        self.session = conversations.id_of(path)
        config = config_in(self.directory)
        self.reading = chats.of_transcript(path, config, now, self.directory).reading
        self.state = CLOSED
        self.activity = ""  # of an open window, in the client's words

    @property
    def resume_usd(self) -> float | None:
        """At most, unless the cache is known to be warm."""
        is_warm = self.reading.cache.state == cache.WARM
        return self.reading.warm_usd if is_warm else self.reading.cold_usd

    @property
    def is_at_risk(self) -> bool:
        """Whether the user is likely to come back to it, and to pay for a rewrite then."""
        if self.state == UNKNOWN:
            return self.reading.cache.state == cache.WARM
        return self.state == OPEN

    @property
    def before_a_break(self) -> str:
        """The advice for a user who is about to leave."""
        reading = self.reading
        advised = advice.of(reading)
        if advised.cold:
            return advised.action
        if reading.compacts_in is not None:
            return advice.LEAVE_IT_TO_THE_CLIENT
        is_worth_it = reading.heavy and advised.compact.saves and not reading.facts.uncached
        return advice.COMPACT if is_worth_it else advice.CONTINUE


class Overview:
    """Every open chat, and the most recent `others`. Newest first."""

    def __init__(
        self, config: Config, config_in: Callable[[str], Config], now: float, others: int
    ) -> None:
        self.entries: list[Entry] = []
        self.skipped: list[str] = []
        self.has_more = False
        self._windows_are_listed = windows.are_listed(config.config_dir)
        self._open = _open_windows(config)
        for session, path in _newest_copies(config.config_dir).items():
            if session not in self._open and others <= 0:
                self.has_more = True
                continue
            entry = self._read(path, config_in, now)
            if entry and (entry.reading.context or entry.reading.facts.unmetered):
                self._add(entry)
                if entry.state != OPEN:
                    others -= 1
        self.entries.sort(key=lambda entry: entry.reading.idle or 0)

    def _read(self, path: str, config_in: Callable[[str], Config], now: float) -> Entry | None:
        try:
            return Entry(path, config_in, now)
        except OSError as error:
            self.skipped.append(f"{path}: {error.strerror}")
            return None

    def _add(self, entry: Entry) -> None:
        reading = entry.reading
        if entry.session in self._open:
            entry.state = OPEN
            entry.activity = self._open[entry.session]
        # A chat that was cleared can be resumed, and go on.
        elif clearing.cleared_at(reading.config.state_dir, entry.session) > reading.facts.started:
            entry.state = CLEARED
        elif not self._windows_are_listed:
            entry.state = UNKNOWN
        self.entries.append(entry)


def _open_windows(config: Config) -> dict[str, str]:
    """What each open chat is doing, by its id."""
    activities = {window.session: window.status for window in windows.open_now(config.config_dir)}
    if own := process.session(config):  # from its sandbox, the client's process is not seen
        activities.setdefault(own, "")
    return activities


def _newest_copies(config_dir: str) -> dict[str, str]:
    """A chat that was moved to another project leaves a copy behind."""
    paths: dict[str, str] = {}
    for path in conversations.newest_first(config_dir):
        paths.setdefault(conversations.id_of(path), path)
    return paths
