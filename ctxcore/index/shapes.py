"""The everyday shape of a record, which msgspec reads and checks several times faster than dicts.

These types are strict on purpose. A line with anything unusual in it fails to decode, and then
goes through `claude.requests` and `rows.of`. A property test holds the two ways equal.
"""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any, Literal, Optional

import msgspec

from ctxcore import jsonio
from ctxcore.claude import records, requests
from ctxcore.index.rows import Row

Count = Annotated[int, msgspec.Meta(ge=0, lt=jsonio.LARGEST)]


class _Split(msgspec.Struct, gc=False, frozen=True):
    ephemeral_5m_input_tokens: Count = 0
    ephemeral_1h_input_tokens: Count = 0


class _NoSearches(msgspec.Struct, gc=False):
    web_search_requests: Literal[0] = 0


class _NoDiagnosis(msgspec.Struct, gc=False):
    cache_miss_reason: None = None


class Usage(msgspec.Struct, gc=False):
    input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    output_tokens: Count = 0
    cache_creation: _Split = _Split()
    server_tool_use: Optional[_NoSearches] = None
    inference_geo: Optional[str] = None
    speed: Optional[Literal["standard", "fast"]] = None
    iterations: Optional[Annotated[tuple[msgspec.Raw, ...], msgspec.Meta(max_length=1)]] = None


class Message(msgspec.Struct, gc=False):
    model: str = ""
    id: str = ""
    # Not "refusal", which may be free of charge.
    stop_reason: Optional[Literal["tool_use", "end_turn", "stop_sequence", "max_tokens"]] = None
    usage: Optional[Usage] = None
    diagnostics: Optional[_NoDiagnosis] = None


class _Thinking(msgspec.Struct, gc=False, frozen=True):
    type: str = ""


class _Params(msgspec.Struct, gc=False, frozen=True):
    thinking: _Thinking = _Thinking()


class Line(msgspec.Struct, gc=False, rename="camel"):
    is_sidechain: bool = False
    message: Optional[Message] = None
    request_ref: str = ""
    prompt_cache_requested: str = ""
    type: str = ""
    uuid: str = ""
    timestamp: Optional[datetime] = None
    effort: str = ""
    per_turn_effort: Any = None
    cwd: str = ""
    version: str = ""
    subtype: str = ""
    id: str = ""
    params: _Params = _Params()
    is_api_error_message: Any = None
    forked_from: Any = None
    session_id: Optional[str] = None
    first_session_id: Optional[str] = msgspec.field(default=None, name="session_id")


decode = msgspec.json.Decoder(Line).decode
ERRORS = (msgspec.DecodeError, ValueError, RecursionError, OverflowError, OSError)


def time_of(line: Line) -> float:
    when = line.timestamp.timestamp() if line.timestamp else 0.0
    return when if records.EARLIEST < when < records.LATEST else 0.0


def thinking_of(line: Line) -> str:
    return requests.THINKING_BY_TYPE.get(line.params.thinking.type, "")


def continued(row: Row, earlier: Usage, line: Line, later: Usage) -> bool:
    """As `Row.continue_with`, for a line that gives the same counts of the input. Else False."""
    if not (
        later.cache_read_input_tokens == earlier.cache_read_input_tokens
        and later.cache_creation_input_tokens == earlier.cache_creation_input_tokens
        and later.input_tokens == earlier.input_tokens
        and later.cache_creation == earlier.cache_creation
        and line.is_sidechain is row.side
    ):
        return False
    if later.output_tokens > row.output:
        row.output = later.output_tokens
    # These two come with the end of a reply.
    if later.speed == requests.FAST:
        row.fast = True
    if later.inference_geo == requests.US_ONLY:
        row.us_only = True
    return True


def row_of(line: Line, message: Message, usage: Usage) -> Row | None:
    """As `rows.of`, or None where the rules are needed after all."""
    ended = time_of(line)
    write = usage.cache_creation_input_tokens
    write_5m = usage.cache_creation.ephemeral_5m_input_tokens
    write_1h = usage.cache_creation.ephemeral_1h_input_tokens
    has_input = write or usage.cache_read_input_tokens or usage.input_tokens
    if not (has_input and message.id and line.uuid and ended) or write_1h > write:
        return None
    # With one more keyword, CPython would build a dict for each call.
    return Row(
        id=message.id,
        model=message.model,
        version=line.version,
        effort="" if line.per_turn_effort else line.effort,
        fast=usage.speed == requests.FAST,
        us_only=usage.inference_geo == requests.US_ONLY,
        ttl=requests.ttl_of(message.model, write, write_5m, write_1h, line.prompt_cache_requested),
        plain=usage.input_tokens,
        write=write,
        write_1h=write_1h,
        read=usage.cache_read_input_tokens,
        output=usage.output_tokens,
        ended=ended,
        side=line.is_sidechain,
        line=line.uuid,
    )


def marks_of(line: Line) -> jsonio.Object:
    """The keys that `requests.is_copy` reads."""
    return {
        "forkedFrom": line.forked_from,
        "requestRef": line.request_ref,
        "sessionId": line.session_id,
        "session_id": line.first_session_id,
    }
