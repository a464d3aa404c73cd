"""What a clean chat weighs in this project, and how this conversation began."""

from __future__ import annotations

from ctxcore import jsonio, system
from ctxcore.claude import records
from ctxcore.claude.records import Request
from ctxcore.claude.transcript import USAGE, Transcript
from ctxcore.live.state import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.state import State

DEFAULT = 35_000
# A first request above this came with a huge paste or with copied history.
LARGEST_SAMPLE = 150_000
SAMPLES = 10
# A step is a jump that holds for three chats in a row, so one long prompt makes none.
PERSISTS = 3
SMALLEST_STEP = 2000
SMALLEST_SHARE = 0.05
_FILES_TRIED = 30
_HEAD = 2048
Samples = dict[tuple[str, int], int]  # by request, so that a copy counts once


class Start:
    """What is worked out once per conversation."""

    def __init__(
        self, floor: int = DEFAULT, samples: int = 0, prefix: int = 0, born: float = 0.0
    ) -> None:
        self.floor, self.samples, self.born = floor, samples, born
        # What the first request found already cached: the system prompt and tools that
        # other chats keep warm. It tends to survive a pause, /compact and /clear too.
        self.prefix = prefix


# The samples read so far, by path and modification time: `chats` reads many neighbours.
_seen: dict[tuple[str, float], Samples] = {}


def start(path: str, file: Transcript | None, state: State) -> Start:
    """`file` is the conversation's transcript, once it has a request."""
    saved = state.get("start")
    if saved and saved["for"] == _identity(path, file, saved["head"]):
        return Start(**saved["value"])
    found, head = _work_out(path, file), min(file.size, _HEAD) if file else 0
    state.set("start", {"for": _identity(path, file, head), "head": head, "value": vars(found)})
    return found


def _identity(path: str, file: Transcript | None, head: int) -> str:
    """Changes if the file is another, or was rewritten."""
    return f"{system.split(path)[1]}:{digest(file.read(0, head)) if file else ''}"


def _work_out(path: str, file: Transcript | None) -> Start:
    samples: Samples = {}
    born, prefix = 0.0, 0
    if file:
        born = next(filter(None, (records.time_of(r) for _, r in file.forwards(b'"timestamp"'))), 0)
        first, clean = first_request(file)
        prefix = first.read if first else 0
        samples = _as_sample(path, first, clean)
    for modified, other in conversations(system.split(path)[0])[:_FILES_TRIED] if path else []:
        if len(samples) < SAMPLES and other != path:
            if (other, modified) not in _seen:
                _seen[other, modified] = _sample(other)
            samples.update(_seen[other, modified])
    return Start(median(list(samples.values())) or DEFAULT, len(samples), prefix, born)


def _sample(path: str) -> Samples:
    try:
        with Transcript(path) as file:
            return _as_sample(path, *first_request(file))
    except OSError:
        return {}


def _as_sample(path: str, first: Request | None, clean: bool) -> Samples:
    return {(first.id or path, first.context): first.context} if first and clean else {}


def first_request(file: Transcript) -> tuple[Request | None, bool]:
    """A conversation's first request, and whether it is a sample of the floor."""
    for offset, record in file.forwards(USAGE):
        if found := records.main_request(record):
            reference = record.get("requestRef")
            logged = bool(reference) and file.rfind(jsonio.dump(reference), 0, offset) >= 0
            compacted = file.find(b'"compact_boundary"', 0, offset) >= 0
            return found, is_sample(found.context, records.is_copy(record, logged), compacted)
    return None, False


def is_sample(context: int, copied: bool, compacted: bool) -> bool:
    """Whether a conversation's first request shows what a clean chat weighs."""
    return context <= LARGEST_SAMPLE and not copied and not compacted


def current(sizes: list[int]) -> int:
    """A project's floor, from the first requests of its chats, oldest first; 0 without any.

    It is the median of the last ten, or of those since the floor last stepped.
    """
    recent = sizes[-SAMPLES:]
    while len(stepped := _beyond_the_median(recent)) >= PERSISTS:
        recent = stepped
    return median(recent)


def margin(level: int) -> float:
    """The least that counts as a step from a level."""
    return max(SMALLEST_STEP, level * SMALLEST_SHARE)


def _beyond_the_median(sizes: list[int]) -> list[int]:
    """The latest sizes that lie, in a row, well to one side of the median."""
    level = median(sizes)
    direction = 1 if sizes and sizes[-1] > level else -1
    first = len(sizes)
    while first and (sizes[first - 1] - level) * direction >= margin(level):
        first -= 1
    return sizes[first:]


def median(values: list[int]) -> int:
    """0 if there are none."""
    ordered = sorted(values) or [0]
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) // 2


def conversations(folder: str) -> list[tuple[float, str]]:
    """Modification time and path of a project's main transcripts, newest first."""
    found = system.files_by_age(folder, ".jsonl")
    return [(when, f"{folder}/{name}") for when, name in found if not name.startswith("agent-")]
