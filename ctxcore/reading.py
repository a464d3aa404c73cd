"""One reading of a conversation. The line, the hook and the commands only present it."""

from __future__ import annotations

from ctxcore import facts as fact_sources
from ctxcore import floor, records, system, tail
from ctxcore.cache import OFF, Cache
from ctxcore.jsonio import obj, text
from ctxcore.state import State, is_plain_name
from ctxcore.transcript import Transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ctxcore.config import Config
    from ctxcore.facts import Facts
    from ctxcore.jsonio import Object
    from ctxcore.prices import Rates

GREEN, YELLOW, RED = 0, 1, 2
HEAVY = 100_000
# What a compaction leaves on top of the floor, where the client does not record it.
TYPICAL_SUMMARY = 11_000
# Facts about the client, which outlast a request.
_LASTING = ("window", "gauge")
_TIMES, _SAME_TIME = ("started", "ended"), 5


class Reading:
    """Context, x-factor, cache and dollars at one moment. None means unknown."""

    def __init__(self, facts: Facts, start: floor.Start, config: Config, now: float) -> None:
        self.facts, self.start, self.config, self.now = facts, start, config, now
        self.floor = config.floor or start.floor
        self.model = facts.get("model") or None
        self.context = facts.get("context") or None
        self.compacted = facts.get("compacted", False)
        self.estimated = self.compacted or facts.get("rough", False)
        self.cold_usd = facts.get("rewrite_usd")
        if self.compacted:
            self.context = self.floor + (facts.get("summary") or TYPICAL_SUMMARY)
        elif self.estimated and self.context and self.context < start.floor // 2:
            # Of a compacted chat the client counts, and prices, only the summary.
            self.cold_usd = self.cold_usd and self.cold_usd * (1 + self.floor / self.context)
            self.context += self.floor
        self.cache = Cache(facts, now)
        last_active = max(facts.get("ended", 0), facts.get("started", 0))
        self.idle = max(0.0, now - last_active) if last_active else None
        self.alive = max(0.0, now - start.born) if start.born else None
        self.x_factor: float | None = None
        self.warm_usd: float | None = None
        if self.context:
            self._price(self.context)

    def rates(self, context: int) -> Rates | None:
        fast, us_only = self.facts.get("fast", False), self.facts.get("us_only", False)
        return self.config.prices.rates(self.model or "", context, self.now, fast, us_only)

    def _price(self, context: int) -> None:
        rates = self.rates(context)
        surcharge = rates.surcharge if rates else self.config.prices.user_surcharge(context)
        self.x_factor = context / self.floor * surcharge
        if rates and self.cache.state == OFF:
            self.warm_usd = self.cold_usd = context * rates.plain
        elif rates:
            self.warm_usd = context * rates.read
            self.cold_usd = context * rates.write(self.cache.ttl)

    @property
    def level(self) -> int:
        context = self.context or 0
        if context >= self.config.urgent:
            return RED
        return YELLOW if context >= self.config.warn else GREEN

    @property
    def heavy(self) -> bool:
        return (self.context or 0) >= HEAVY and not self.compacted


class Conversation:
    """Gathers the facts: the transcript's, then the last payload's, then this payload's.

    Only the status line sees a rewind or a model switch. What it knows beyond the
    transcript is kept as a note, which holds until the transcript has a newer request.
    """

    def __init__(self, payload: Object, config: Config, now: float) -> None:
        self.payload = payload
        self.problems: list[str] = []
        self.path = text(payload.get("transcript_path"))
        self.session = self.session_of(payload)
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

    @staticmethod
    def session_of(payload: Object) -> str:
        name = system.split(text(payload.get("transcript_path")))[1]
        return text(payload.get("session_id")) or name.removesuffix(".jsonl")

    def _read_transcript(self, config: Config) -> tuple[tail.Tail, floor.Start]:
        try:
            with self._open(config) as file:
                found = tail.read(file, self.state)
                if not found.request and (fault := file.fault()):
                    self.problems.append(f"{self.path}: {fault}")
                return found, floor.start(self.path, file if found.request else None, self.state)
        except FileNotFoundError:
            # A new chat or a fork has no file yet; by the end of a turn there must be one.
            if self.payload.get("hook_event_name") == "Stop" or self.payload.get("prompt_cache"):
                self.problems.append(f"{self.path or self.session}: no such transcript")
        except OSError as error:
            self.problems.append(f"{self.path}: {error.strerror}")
        return tail.Tail(), floor.start(self.path, None, self.state)

    def _open(self, config: Config) -> Transcript:
        try:
            return Transcript(self.path)
        except FileNotFoundError:
            self.path = _find(config.config_dir, self.session) or self.path
            return Transcript(self.path)

    def _gather(self, config: Config, now: float) -> Facts:
        known: Facts = {**self.on_disk, **self._note()}
        if version := _running_version(config, self.session):
            known["version"] = version
        asked = self.tail.since.get("asked", 0.0)
        facts: Facts = {**known, **fact_sources.from_payload(self.payload, known, asked, now)}
        if "model" in facts:
            facts["model"] = fact_sources.answered_by(
                facts["model"], self.tail.alias, self.tail.request
            )
        self._leave_note(facts)
        if not facts.get("ttl"):
            facts["ttl"] = _requested_ttl(config)
        return facts

    def _note(self) -> Facts:
        # Quitting undoes a rewind, and the new process may have other settings.
        if not self.session or self.payload.get("hook_event_name") == "SessionStart":
            return {}
        note = self.state.get("note")
        current = note.get("anchor") == self.anchor
        kept: Any = {key: note[key] for key in note if current or key in _LASTING}
        return kept  # type: ignore[no-any-return]

    def _leave_note(self, facts: Facts) -> None:
        note = {key: value for key, value in facts.items() if self._is_news(key, value)}
        if not note.keys() <= set(_LASTING):
            note["anchor"] = self.anchor
        self.state.set("note", note)

    def _is_news(self, key: str, value: Any) -> bool:
        on_disk: Any = self.on_disk.get(key, False)
        if key in _TIMES:
            return bool(abs(value - on_disk) > _SAME_TIME)
        if key == "effort":
            return self.on_disk.get("cached_effort", "") not in ("", value)
        return key != "anchor" and bool(value != on_disk)


def _find(config_dir: str, session: str) -> str | None:
    """A conversation's transcript, in whichever project holds it."""
    if is_plain_name(session):
        for _, project in system.files_by_age(config_dir + "/projects"):
            path = f"{config_dir}/projects/{project}/{session}.jsonl"
            if system.os.access(path, system.os.F_OK):
                return path
    return None


def _running_version(config: Config, session: str) -> str:
    """Hooks get no version in their payload, but AI_AGENT is "claude-code_2-1-358_harness"."""
    name, _, rest = config.env.get("AI_AGENT", "").partition("_")
    if name == "claude-code" and config.env.get("CLAUDE_CODE_SESSION_ID") == session:
        return rest.partition("_")[0].replace("-", ".")
    return ""


def _requested_ttl(config: Config) -> int:
    """The TTL that the environment asks for, where no request has shown one."""
    if config.client_switch("FORCE_PROMPT_CACHING_5M"):
        return 300
    return records.TTL_SECONDS.get(config.env.get("CLAUDE_CODE_PROMPT_CACHE_TTL", ""), 0)
