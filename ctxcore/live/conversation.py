"""Gathers what is known about a conversation into its reading."""

from __future__ import annotations

from ctxcore import prices, system
from ctxcore.claude import last_request, records
from ctxcore.claude.transcript import Transcript
from ctxcore.jsonio import count, obj, text
from ctxcore.live import facts as fact_sources
from ctxcore.live import floor
from ctxcore.live.reading import Reading
from ctxcore.live.state import State, is_plain_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ctxcore.config import Config
    from ctxcore.jsonio import Object
    from ctxcore.live.facts import Facts

# Facts about the client, which outlast a request.
_LASTING = ("window", "gauge", "alias")
_TIMES, _SAME_TIME = ("started", "ended"), 5


class Conversation:
    """The transcript's facts, under the last payload's, under this payload's.

    Only the status line sees a rewind or a model switch. What it knows beyond the
    transcript is kept as a note, which holds until the transcript has a newer request
    or the client has quit.
    """

    def __init__(self, payload: Object, config: Config, now: float) -> None:
        self.payload = payload
        self.problems: list[str] = []
        self.path = text(payload.get("transcript_path"))
        self.session = self.session_of(payload)
        self._from_client = config.env.get("CLAUDE_CODE_SESSION_ID") == self.session
        self.project_dir = (
            text(obj(payload.get("workspace")).get("project_dir"))
            or config.env.get("CLAUDE_PROJECT_DIR")
            or text(payload.get("cwd"))
        )
        self.state = State(config.state_dir, self.session)
        self.tail, start = self._read_transcript(config)
        request = self.tail.request
        self.anchor = f"{request.id if request else ''}/{self.tail.since.get('compacted', '')}"
        self.on_disk = fact_sources.from_transcript(request, self.tail.since)
        self.reading = Reading(self._gather(config, now), start, config, now)

    @property
    def lags(self) -> bool:
        """The client writes a reply or a compaction up to 100 ms after it reports one."""
        if not self._from_client:
            return False
        if self.payload.get("hook_event_name") == "Stop":
            return self.tail.since.get("busy", False)
        counts = fact_sources.current_usage(self.payload)
        zeros = bool(counts) and not any(counts.values())
        return zeros and bool(self.tail.request) and "compacted" not in self.tail.since

    @staticmethod
    def session_of(payload: Object) -> str:
        name = system.split(text(payload.get("transcript_path")))[1]
        return text(payload.get("session_id")) or name.removesuffix(".jsonl")

    def _read_transcript(self, config: Config) -> tuple[last_request.Tail, floor.Start]:
        try:
            with self._open(config) as file:
                found = last_request.read(file, self.state)
                if not found.request and (fault := file.fault()):
                    self.problems.append(f"{self.path}: {fault}")
                return found, floor.start(self.path, file if found.request else None, self.state)
        except FileNotFoundError:
            # A new chat or a fork has no file yet; by the end of a turn there must be one.
            if self.payload.get("hook_event_name") == "Stop" or self.payload.get("prompt_cache"):
                self.problems.append(f"{self.path or self.session}: no such transcript")
        except OSError as error:
            self.problems.append(f"{self.path}: {error.strerror}")
        return last_request.Tail(), floor.start(self.path, None, self.state)

    def _open(self, config: Config) -> Transcript:
        try:
            return Transcript(self.path)
        except FileNotFoundError:
            self.path = _find(config.config_dir, self.session) or self.path
            return Transcript(self.path)

    def _gather(self, config: Config, now: float) -> Facts:
        known: Facts = {**self.on_disk, **self._note()}
        if self._from_client and (version := _running_version(config)):
            known["version"] = version
        facts: Facts = {
            **known,
            **fact_sources.from_payload(self.payload, known, self.tail.since, now),
        }
        if "model" in facts:
            facts["model"] = self._answering_model(facts)
        facts["ttl"] = facts.get("ttl") or _priced_ttl(facts, config, now)
        self._leave_note(facts, config)
        facts["ttl"] = facts["ttl"] or _requested_ttl(config)
        return facts

    def _answering_model(self, facts: Facts) -> str:
        name, note = facts["model"], self.state.get("note")
        unlisted = prices.canonical(name) not in prices.LIST
        # Old clients do not record what they asked for. A reply that came while this
        # name was chosen shows who answers to it.
        if note.get("model") == name and note.get("anchor") != self.anchor and unlisted:
            facts["alias"] = name
        alias = self.tail.alias or facts.get("alias", "")
        return fact_sources.answered_by(name, alias, self.tail.request)

    def _note(self) -> Facts:
        # Quitting undoes a rewind, and the new process may have other settings.
        if not self.session or self.payload.get("hook_event_name") == "SessionStart":
            return {}
        note = self.state.get("note")
        current = note.get("anchor") == self.anchor
        if current and not self._from_client and system.has_ended(count(note.get("client"))):
            current = False
        known: Any = {key: note[key] for key in note if current or key in _LASTING}
        return known  # type: ignore[no-any-return]

    def _leave_note(self, facts: Facts, config: Config) -> None:
        note = {key: value for key, value in facts.items() if self._is_news(key, value)}
        if not note.keys() <= set(_LASTING):
            note["anchor"] = self.anchor
            note["client"] = count(config.env.get("CLAUDE_PID")) if self._from_client else 0
        self.state.set("note", note)

    def _is_news(self, key: str, value: Any) -> bool:
        on_disk: Any = self.on_disk.get(key, False)
        if key in _TIMES:
            return bool(abs(value - on_disk) > _SAME_TIME)
        if key == "effort":
            return self.on_disk.get("cached_effort", "") not in ("", value)
        return key not in ("anchor", "client") and bool(value != on_disk)


def of_transcript(path: str, config: Config, now: float) -> Reading:
    """The reading of a chat on disk, for a command."""
    return Conversation({"transcript_path": path}, config, now).reading


def _find(config_dir: str, session: str) -> str | None:
    """A conversation's transcript, in whichever project holds it."""
    if is_plain_name(session):
        for _, project in system.files_by_age(config_dir + "/projects"):
            path = f"{config_dir}/projects/{project}/{session}.jsonl"
            if system.os.access(path, system.os.F_OK):
                return path
    return None


def _running_version(config: Config) -> str:
    """Hooks get no version in their payload, but AI_AGENT is "claude-code_2-1-358_harness"."""
    name, _, rest = config.env.get("AI_AGENT", "").partition("_")
    return rest.partition("_")[0].replace("-", ".") if name == "claude-code" else ""


def _priced_ttl(facts: Facts, config: Config, now: float) -> int:
    """The TTL that the client's price for a fork's rewrite implies; 0 without one."""
    context, usd = facts.get("context", 0), facts.get("client_usd")
    if not (usd and (rates := config.prices.rates(facts.get("model", ""), context, now))):
        return 0
    return 3600 if usd > context * (rates.write_5m + rates.write_1h) / 2 else 300


def _requested_ttl(config: Config) -> int:
    """The TTL that the environment asks for, where no request has shown one."""
    if config.client_switch("FORCE_PROMPT_CACHING_5M"):
        return 300
    return records.TTL_SECONDS.get(config.env.get("CLAUDE_CODE_PROMPT_CACHE_TTL", ""), 0)
