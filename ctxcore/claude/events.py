"""What happens between two requests, and bears on the second."""

from __future__ import annotations

from ctxcore import models
from ctxcore.claude import records
from ctxcore.fields import Fields
from ctxcore.jsonio import count, obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.jsonio import Object

_MODEL_SET = ">Set model to "


class Since(Fields):
    """What a transcript holds after a request. Times are epoch seconds."""

    compacted: bool = False
    compacted_at: float = 0.0
    summary: int = 0  # tokens that the compaction left, without system prompt and tools
    recap: float = 0.0  # the client summed the chat up for an absent user
    abandoned: float = 0.0  # the newest reply that a rewind left behind
    unmetered: bool = False  # a later reply came with no token counts
    asked: float = 0.0  # the newest user record, whose request may be on its way
    busy: bool = False  # the turn has not ended
    exited: bool = False
    model: str = ""  # chosen with /model
    version: str = ""  # of the client that wrote the newest user record


def of(record: Object) -> Since:
    """What a record that is no request says about the next one."""
    if record.get("type") == "user":
        return of_user(record, records.user_kind(record))
    if records.is_compaction(record):
        summary = count(obj(record.get("compactMetadata")).get("postTokens"))
        return Since(compacted=True, compacted_at=records.time_of(record), summary=summary)
    if record.get("subtype") == records.RECAP:
        return Since(recap=records.time_of(record))
    if record.get("type") == "assistant":  # an API error
        return Since(busy=False)
    return Since()


def of_user(record: Object, kind: str) -> Since:
    since = user_at(records.time_of(record), text(record.get("version")), kind)
    if kind == records.EXIT:
        since.exited = True
    elif kind == records.OUTPUT:
        label = records.user_text(record)[:200].partition(_MODEL_SET)[2]
        if model := models.in_label(label):
            since.model = model
    return since


def user_at(when: float, version: str, kind: str) -> Since:
    """What every user record says, whatever its text."""
    since = Since(asked=when, busy=kind in (records.TYPED, records.RESULT))
    if version and version.isascii():
        since.version = version
    return since
