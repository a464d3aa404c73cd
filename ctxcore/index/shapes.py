"""The everyday shape of a record, which msgspec reads and checks several times faster than dicts.

A line that does not fit, or that `plain_row` declines, goes through `records` instead.
"""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any, Optional

import msgspec

from ctxcore import jsonio
from ctxcore.claude import records
from ctxcore.index.rows import Row

Count = Annotated[int, msgspec.Meta(ge=0, lt=jsonio.LARGEST)]


class _Split(msgspec.Struct, gc=False, frozen=True):
    ephemeral_5m_input_tokens: Count = 0
    ephemeral_1h_input_tokens: Count = 0


class _Tools(msgspec.Struct, gc=False, frozen=True):
    web_search_requests: Count = 0


class Usage(msgspec.Struct, gc=False):
    input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    output_tokens: Count = 0
    cache_creation: _Split = _Split()
    server_tool_use: _Tools = _Tools()
    iterations: Optional[list[msgspec.Raw]] = None
    speed: Any = None
    inference_geo: Any = None


class Message(msgspec.Struct, gc=False):
    id: str = ""
    model: str = ""
    stop_reason: Any = None
    diagnostics: Any = None
    usage: Optional[Usage] = None


class Line(msgspec.Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: Any = None
    id: str = ""
    message: Optional[Message] = None
    timestamp: Optional[datetime] = None
    version: str = ""
    is_sidechain: bool = False
    request_ref: str = ""
    forked_from: Any = None
    effort: str = ""
    per_turn_effort: Any = None
    prompt_cache_requested: str = ""


decode = msgspec.json.Decoder(Line).decode
ERRORS = (msgspec.DecodeError, ValueError, RecursionError, OverflowError, OSError)


def time_of(line: Line) -> float:
    return line.timestamp.timestamp() if line.timestamp else 0.0


def plain_row(line: Line, message: Message) -> Row | None:
    """The row of a one-pass reply that has nothing else to explain."""
    usage = message.usage
    if usage is None:
        return None
    write, split = usage.cache_creation_input_tokens, usage.cache_creation
    write_1h, ended = split.ephemeral_1h_input_tokens, time_of(line)
    if (
        not (message.id and usage.output_tokens and records.EARLIEST < ended < records.LATEST)
        or message.diagnostics
        or line.forked_from
        or usage.server_tool_use.web_search_requests
        or write_1h > write
        or (usage.iterations and len(usage.iterations) > 1)
        or message.model == records.SYNTHETIC
    ):
        return None
    return Row(
        message.id,
        message.model,
        line.version,
        "" if line.per_turn_effort else line.effort,
        usage.speed == records.FAST,
        usage.inference_geo == records.US_ONLY,
        records.ttl_of(
            write, split.ephemeral_5m_input_tokens, write_1h, line.prompt_cache_requested
        ),
        usage.input_tokens,
        write,
        write_1h,
        usage.cache_read_input_tokens,
        usage.output_tokens,
        ended,
        0.0,
        line.is_sidechain,
    )
