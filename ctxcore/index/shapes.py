"""The everyday shape of a record, which msgspec reads and checks several times faster than dicts.

These types are strict on purpose. A line with anything unusual in it fails to decode, and then
goes through `claude.requests` and `rows.of`. A property test holds the two ways equal.
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timezone
from sys import intern
from typing import Annotated, Any, Literal, Optional, TypedDict

import msgspec

from ctxcore import jsonio
from ctxcore.claude import requests
from ctxcore.claude.records import EARLIEST, LATEST, NOT_TYPED
from ctxcore.claude.requests import FAST, SYNTHETIC, US_ONLY
from ctxcore.index.rows import Row

Count = Annotated[int, msgspec.Meta(ge=0, lt=jsonio.LARGEST)]


class _Split(msgspec.Struct, gc=False, frozen=True):
    ephemeral_5m_input_tokens: Count = 0
    ephemeral_1h_input_tokens: Count = 0


class _OnePass(msgspec.Struct, gc=False, array_like=True, forbid_unknown_fields=True):
    """A list of one at most."""

    only: msgspec.Raw = msgspec.Raw()


class _NoSearches(msgspec.Struct, gc=False):
    web_search_requests: Literal[0] = 0


class _NoDiagnosis(msgspec.Struct, gc=False):
    cache_miss_reason: None = None


class Usage(msgspec.Struct, gc=False, frozen=True):
    input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    output_tokens: Count = 0
    cache_creation: _Split = _Split()
    server_tool_use: Optional[_NoSearches] = None
    inference_geo: Optional[str] = None
    speed: Optional[Literal["standard", "fast"]] = None
    iterations: Optional[_OnePass] = None


class Message(msgspec.Struct, gc=False, frozen=True):
    model: str = ""
    id: str = ""
    # Not "refusal", which may be free of charge.
    stop_reason: Optional[Literal["tool_use", "end_turn", "stop_sequence", "max_tokens"]] = None
    usage: Usage = Usage()
    diagnostics: Optional[_NoDiagnosis] = None


class _Thinking(msgspec.Struct, gc=False, frozen=True):
    type: str = ""


class _Params(msgspec.Struct, gc=False, frozen=True):
    thinking: _Thinking = _Thinking()


class Line(msgspec.Struct, gc=False, rename="camel"):
    """Each field costs time on every line, and least in the order that the client writes them."""

    is_sidechain: bool = False
    message: Message = Message()
    request_ref: str = ""
    prompt_cache_requested: str = ""
    type: str = ""
    uuid: str = ""
    timestamp: datetime = datetime.fromtimestamp(0, timezone.utc)
    effort: str = ""
    per_turn_effort: Any = None
    cwd: str = ""
    version: str = ""
    subtype: str = ""
    id: str = ""
    params: _Params = _Params()
    is_api_error_message: Any = None
    forked_from: Any = None


class _Text(msgspec.Struct, gc=False):
    content: str


class _Human(msgspec.Struct, gc=False):
    kind: Literal["human"]


class _Prompt(msgspec.Struct, gc=False, rename="camel"):
    message: _Text
    origin: Optional[_Human] = None
    is_meta: None = None
    is_compact_summary: None = None


class _Origin(TypedDict, total=False):
    """The keys that say which conversation a reply is from."""

    forkedFrom: Any
    requestRef: Any
    sessionId: Any
    session_id: Any


decode = msgspec.json.Decoder(Line).decode
origin_of: Callable[[bytes], Any] = msgspec.json.Decoder(_Origin).decode
_prompt_of = msgspec.json.Decoder(_Prompt).decode
ERRORS = (msgspec.DecodeError, ValueError, RecursionError, OverflowError, OSError)


def time_of(line: Line) -> float:
    when = line.timestamp.timestamp()
    return when if EARLIEST < when < LATEST else 0.0


def thinking_of(line: Line) -> str:
    return requests.THINKING_BY_TYPE.get(line.params.thinking.type, "")


def is_typed(data: bytes) -> bool:
    """For a user record. False wherever `records.user_kind` has more to look at."""
    try:
        return not _prompt_of(data).message.content.startswith(NOT_TYPED)
    except ERRORS:
        return False


def continued(row: Row, earlier: Usage | None, line: Line) -> bool:
    """As `Row.continue_with`, for a line that gives the same counts of the input. Else False."""
    later = line.message.usage
    if not (
        earlier is not None
        and later.cache_read_input_tokens == earlier.cache_read_input_tokens
        and later.cache_creation_input_tokens == earlier.cache_creation_input_tokens
        and later.input_tokens == earlier.input_tokens
        and later.cache_creation == earlier.cache_creation
        and line.is_sidechain is row.side
        and line.message.model == row.model
    ):
        return False
    if later.output_tokens > row.output:
        row.output = later.output_tokens
    # These two come with the end of a reply.
    if later.speed == FAST:
        row.fast = True
    if later.inference_geo == US_ONLY:
        row.us_only = True
    return True


def row_of(line: Line) -> Row | None:
    """As `rows.of`, or None where the rules are needed after all."""
    message = line.message
    model = message.model
    usage = message.usage
    ended = time_of(line)
    read = usage.cache_read_input_tokens
    write = usage.cache_creation_input_tokens
    write_5m = usage.cache_creation.ephemeral_5m_input_tokens
    write_1h = usage.cache_creation.ephemeral_1h_input_tokens
    if not ((read or write or usage.input_tokens) and message.id and line.uuid and ended):
        return None
    if write_1h > write or model == SYNTHETIC:
        return None
    # With one more keyword, CPython would build a dict for each call.
    return Row(
        message.id,
        intern(model),  # rows that share their names stay longer in the CPU's caches
        version=intern(line.version),
        effort="" if line.per_turn_effort else intern(line.effort),
        fast=usage.speed == FAST,
        us_only=usage.inference_geo == US_ONLY,
        ttl=requests.ttl_of(model, write, write_5m, write_1h, line.prompt_cache_requested),
        plain=usage.input_tokens,
        write=write,
        write_1h=write_1h,
        read=read,
        output=usage.output_tokens,
        ended=ended,
        started=ended,
        side=line.is_sidechain,
        line=line.uuid,
    )
