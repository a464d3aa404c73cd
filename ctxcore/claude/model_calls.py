"""Side requests: those that the client makes for itself, such as the summary of a compaction.

It records them apart from the conversation: one record as a request is sent, then the
request's messages, then one record for what came back. Each names the one before as its parent.
"""

from __future__ import annotations

from ctxcore.jsonio import obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ctxcore.jsonio import Object

FILE_NAME = "calls.jsonl.record"
# Below the folder that is named after the conversation.
PATH = "subagents/model-calls/" + FILE_NAME


def replies(records: Iterable[Object]) -> Iterator[tuple[str, Object]]:
    """The purpose of each answered request, and its answer in the form of an assistant record."""
    models: dict[str, str] = {}  # by the uuid of each record of a call
    latest = ""
    for record in records:
        call = obj(record.get("attachment"))
        if "sent" in call:
            latest = text(obj(call["sent"]).get("model"))
            model = latest
        else:
            model = models.get(text(record.get("parentUuid")), latest)
        models[text(record.get("uuid"))] = model
        came = obj(call.get("came"))
        if came.get("usage"):
            yield text(call.get("source")) or "other", _as_reply(record, came, model)


def _as_reply(record: Object, came: Object, model: str) -> Object:
    message = {**came, "id": came.get("requestId"), "model": came.get("model") or model}
    return {**record, "type": "assistant", "isSidechain": False, "message": message}
