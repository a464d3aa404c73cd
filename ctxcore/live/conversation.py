"""From a payload, a transcript and what is remembered, to a reading. Nothing here writes."""

from __future__ import annotations

from ctxcore import models, system, ttl
from ctxcore.claude import last_request, process, records, requests, settings
from ctxcore.claude.payload import PROMPT, SEVEN_DAYS, START, STOP, TOOLS
from ctxcore.live import answerer, autocompact, notes, reported
from ctxcore.live import facts as fact_sources
from ctxcore.live.facts import Facts
from ctxcore.live.memory import Note, Start, Switch
from ctxcore.live.reading import Occasion, Reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.last_request import Tail
    from ctxcore.claude.payload import Payload
    from ctxcore.claude.transcript import Transcript
    from ctxcore.config import Config
    from ctxcore.live.memory import Memory

# From this version, the client puts a blocked prompt back in the input box.
RESTORES_PROMPT = (2, 1, 295)
_HEAD = 2048
# Esc before the first output leaves no trace. No reply takes this long to begin.
_LONGEST_SILENCE = 600


def read(
    payload: Payload, file: Transcript | None, memory: Memory, config: Config, now: float
) -> tuple[Reading, Memory]:
    """The reading, and what to remember for the next one."""
    memory = memory.copy()
    tail = last_request.Tail()
    if file:
        tail, memory.bookmark = last_request.read(file, memory.bookmark)
    facts, memory.note = _gather(payload, tail, memory.note, config, now)
    if file and tail.request.context and not models.same(facts.model, tail.request.model):
        memory.switch = _switch(file, tail, facts.model, memory.switch)
        facts.earlier = memory.switch.earlier
    # The floor is fixed at the first reply. Before that, only a command has a use for it.
    if facts.context or facts.compacted or facts.unmetered or not payload.hurried:
        memory.start = _start(payload, file, tail, memory.start)
    occasion = _occasion(payload, file, tail, facts, config, now)
    return Reading(facts, memory.start, config, now, occasion), memory


def _gather(
    payload: Payload, tail: Tail, note: Note, config: Config, now: float
) -> tuple[Facts, Note]:
    """The transcript's facts, under the last payload's, under this payload's."""
    from_client = process.is_started_by(config, payload.session)
    # Quitting undoes a rewind, and the new process may have other settings.
    if payload.event == START:
        note = Note(facts=Facts(alias=note.facts.alias))
    on_disk = fact_sources.of_request(tail.request, tail.since)
    on_disk.summed = tail.summed
    known = on_disk.updated(notes.recall(note, tail, from_client))
    if payload.event == START:
        known.resumed = now
    if from_client:
        known.version = process.client_version(config) or known.version
    known = known.updated(notes.thinking_switch(known, payload.thinking, tail))
    known = known.updated(reported.choices(payload))
    known = known.updated(answerer.resolve(known, tail, notes.chosen_before(note, tail)))
    facts = reported.apply(payload, known, tail.since, now)
    if payload.cache or payload.limits:  # after a reply, a subscriber's payload has both
        facts.subscribed = bool(payload.limits)
    for limit in payload.limits:
        if limit.window == SEVEN_DAYS:
            facts.week = int(limit.resets_at)
    facts.ttl = facts.ttl or _ttl_in_the_clients_price(facts, config, now)
    client = process.client_id(config) if from_client else note.client
    note = notes.leave(facts, on_disk, tail, client)
    facts.ttl = facts.ttl or process.requested_ttl(config)
    if not models.is_claude(facts.cached_model or facts.model):
        # The client applies Anthropic's rules to any vendor. Only the replies can be trusted.
        facts.ttl = on_disk.ttl
        facts.expired = False
        facts.client_usd = 0.0
    return facts, note


def _ttl_in_the_clients_price(facts: Facts, config: Config, now: float) -> int:
    """A fork has no transcript yet, but the client's price for its rewrite tells the TTL."""
    rates = config.prices.rates(facts.model, facts.context, now) if facts.client_usd else None
    if rates is None:
        return 0
    midway = facts.context * (rates.write_5m + rates.write_1h) / 2
    return ttl.ONE_HOUR if facts.client_usd > midway else ttl.FIVE_MINUTES


def _switch(file: Transcript, tail: Tail, model: str, saved: Switch) -> Switch:
    anchor = f"{notes.anchor(tail)}/{tail.offset}"
    if saved.anchor == anchor and saved.model == model:
        return saved
    earlier = last_request.on_model(file, model, tail.request)
    return Switch(anchor=anchor, model=model, earlier=earlier)


def _start(payload: Payload, file: Transcript | None, tail: Tail, saved: Start) -> Start:
    path = file.path if file else payload.transcript_path
    answered = file if tail.request.context else None
    is_saved = saved.floor > 0 and saved.identity == _identity(path, answered, saved.head)
    if is_saved and (payload.hurried or not saved.provisional):
        return saved
    from ctxcore.live import survey

    start = survey.start_of(path, answered, payload.hurried)
    start.head = min(answered.size, _HEAD) if answered else 0
    start.identity = _identity(path, answered, start.head)
    return start


def _identity(path: str, file: Transcript | None, head: int) -> str:
    """Changes if the file is another, was rewritten, or has gained its first request."""
    return f"{system.split(path)[1]}:{system.digest(file.read(0, head)) if file else ''}"


def _occasion(
    payload: Payload, file: Transcript | None, tail: Tail, facts: Facts, config: Config, now: float
) -> Occasion:
    busy = _is_busy(tail, facts, now)
    outdated = tail.since.compacted or tail.since.unmetered
    occasion = Occasion(
        event=payload.event,
        anchor=notes.anchor(tail),
        has_replies=bool(tail.request.context) or tail.since.unmetered,
        context_on_disk=0 if outdated else tail.request.context,
        busy=busy,
        has_crons=payload.has_crons,
        # A prompt queued during a turn would be stopped with no reason on screen.
        prompt_comes_back=not busy and _prompt_comes_back(payload, facts, config),
    )
    if facts.context or facts.compacted:
        project_dir = payload.project_dir or config.env.get("CLAUDE_PROJECT_DIR")
        layers = settings.layers(config, project_dir or payload.directory)
        occasion.compaction = autocompact.choices(config, layers, facts.model)
    if facts.subscribed and not payload.event:
        from ctxcore.live import limits

        occasion.limits = limits.standing(config.state_dir, payload.limits, facts, now)
    if file and payload.event in (TOOLS, STOP):
        from ctxcore.live import rebuilds

        occasion.rebuild = rebuilds.latest(file, config.prices)
    return occasion


def _is_busy(tail: Tail, facts: Facts, now: float) -> bool:
    """A turn that was cut off looks, in the transcript, like one that is still running."""
    asked = tail.since.asked
    if not tail.since.busy or facts.resumed > max(asked, tail.request.ended):
        return False
    is_waiting_for_a_tool = tail.request.stop_reason == requests.TOOL_USE and not asked
    return is_waiting_for_a_tool or now - asked < _LONGEST_SILENCE


def _prompt_comes_back(payload: Payload, facts: Facts, config: Config) -> bool:
    """Whether a person typed this prompt, would see why it was held, and would get it back."""
    return (
        payload.event == PROMPT
        and process.is_at_a_terminal(config)
        and records.version_tuple(facts.version) >= RESTORES_PROMPT
        # A slash command is not put back, and the client's own prompts open with a tag.
        and payload.prompt.lstrip()[:1] not in ("", "/", "<")
    )
