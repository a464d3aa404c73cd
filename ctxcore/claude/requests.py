"""What a request is: its usage, its identity and its start.

The client writes one reply as several lines, one per block of content. The live reading and
the ledger both use these rules to put the lines together again.
"""

from __future__ import annotations

from ctxcore import models, ttl
from ctxcore.claude import records
from ctxcore.fields import Fields
from ctxcore.jsonio import count, obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.jsonio import Object

SYNTHETIC = "<synthetic>"  # the "model" of an API error
FAST = "fast"
US_ONLY = "us"
TOOL_USE = "tool_use"
ON = "on"
OFF = "off"
THINKING_BY_TYPE = {"adaptive": ON, "enabled": ON, "disabled": OFF}

# A record further than this before a reply cannot be what set its request off.
_LONGEST_WAIT = 3600
# A server that corrects its usage does so as the reply ends, not seconds afterwards.
_RESTATED_WITHIN = 5


class Tokens(Fields):
    plain: int = 0  # input that was neither read from the cache nor written to it
    write: int = 0
    write_1h: int = 0  # the part of `write` that is kept for an hour
    read: int = 0
    output: int = 0

    @property
    def context(self) -> int:
        return self.plain + self.write + self.read

    @property
    def cached(self) -> int:
        """What the cache holds after the request."""
        return self.write + self.read


class Request(Tokens):
    """One answered request. If it took several passes, the counts are the last one's."""

    id: str = ""  # the message's; some relays give every reply the same
    http_id: str = ""  # most gateways send none
    model: str = ""
    version: str = ""  # the client's
    effort: str = ""  # set only where changing it breaks the cache
    thinking: str = ""  # ON or OFF, where the client logged the request
    fast: bool = False
    us_only: bool = False
    ttl: int = 0
    stop_reason: str = ""
    started: float = 0.0
    ended: float = 0.0


def tokens(usage: Object) -> Tokens:
    write = count(usage.get("cache_creation_input_tokens"))
    write_1h = count(obj(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"))
    return Tokens(
        plain=count(usage.get("input_tokens")),
        write=write,
        write_1h=min(write, write_1h),
        read=count(usage.get("cache_read_input_tokens")),
        output=count(usage.get("output_tokens")),
    )


def passes(usage: Object) -> list[Object]:
    """The usage of each pass, if the server took several: an advisor, or a fallback model."""
    iterations = usage.get("iterations")
    if type(iterations) is not list or len(iterations) < 2:
        return []
    return [obj(one) for one in iterations]


def last_pass(usage: Object) -> Object:
    """The pass that holds the context. The top level adds the passes together."""
    for one in reversed(passes(usage)):
        if one.get("type") in ("message", "fallback_message"):
            return one
    return usage


def of(record: Object) -> Request | None:
    """What one line says of its request. Behind some gateways every count is 0."""
    if record.get("type") != "assistant":
        return None
    message = obj(record.get("message"))
    model = text(message.get("model"))
    if not message or model == SYNTHETIC or record.get("isApiErrorMessage"):
        return None
    usage = obj(message.get("usage"))
    last = last_pass(usage)
    counts = tokens(last)
    write_5m = count(obj(last.get("cache_creation")).get("ephemeral_5m_input_tokens"))
    requested = text(record.get("promptCacheRequested"))
    return Request(
        id=_id(record, message),
        http_id=text(record.get("requestId")),
        model=model,
        version=text(record.get("version")),
        effort="" if record.get("perTurnEffort") else text(record.get("effort")),
        fast=usage.get("speed") == FAST,
        us_only=usage.get("inference_geo") == US_ONLY,
        ttl=ttl_of(model, counts.write, write_5m, counts.write_1h, requested),
        stop_reason=text(message.get("stop_reason")),
        ended=records.time_of(record),
        **vars(counts),
    )


def of_main_chat(record: Object) -> Request | None:
    """The request, if it shows the context of the main conversation."""
    if record.get("isSidechain"):
        return None
    request = of(record)
    return request if request and request.context else None


def _id(record: Object, message: Object) -> str:
    given = message.get("id") or record.get("requestId") or record.get("uuid")
    return text(given) or text(record.get("timestamp"))


def ttl_of(model: str, write: int, write_5m: int, write_1h: int, requested: str) -> int:
    """By what the reply says it wrote, else by what was asked for; 0 if neither tells."""
    if write_1h and write_1h * 2 >= write:
        return ttl.ONE_HOUR
    if write_1h or (write and write_5m):
        return ttl.FIVE_MINUTES
    # Other vendors cache by rules of their own, whatever the client asks for.
    return ttl.BY_NAME.get(requested, 0) if models.is_claude(model) else 0


def is_same_reply(earlier: Request, later: Request, between: str) -> bool:
    """Whether two lines belong to one reply.

    `between` is `records.TYPED` if a prompt stands between them, else `records.RESULT` if
    any other user record does, else empty. The ids alone do not settle it, because some
    relays give every reply the same ones.
    """
    if earlier.id != later.id:
        return False
    same_http_id = bool(earlier.http_id) and earlier.http_id == later.http_id
    # A line without counts of the input has nothing to tell a new reply by.
    same_input = earlier.context == later.context or not (earlier.context and later.context)
    if between == records.TYPED:
        return same_http_id and same_input
    # The results of parallel tools stand between the lines of one reply.
    if same_input:
        return True
    if between:
        return False
    if same_http_id or not earlier.stop_reason:
        return True
    return later.ended - earlier.ended <= _RESTATED_WITHIN


def final_usage(earlier: Request, later: Request) -> Request:
    """Two lines of one reply as one: the last complete statement of its input.

    Early lines hold a partial output count, and some servers first count cached input as
    plain and correct that at the end. The largest of each count would add both versions up.
    """
    is_restated = states_input(later.plain, later.cached, earlier.plain)
    final = later.copy() if is_restated else earlier.copy()
    final.output = max(earlier.output, later.output)
    final.stop_reason = later.stop_reason or earlier.stop_reason
    final.ended = later.ended
    return final


def states_input(plain: int, cached: int, earlier_plain: int) -> bool:
    """False for a closing line that gives only the output, or leaves the cache counts out."""
    if cached:
        return True
    return plain > 0 and plain != earlier_plain


def diagnosis_of(record: Object) -> str:
    """The API's own reason for a cache miss, such as "tools_changed", if the reply gives one."""
    diagnostics = obj(obj(record.get("message")).get("diagnostics"))
    return text(obj(diagnostics.get("cache_miss_reason")).get("type"))


def thinking_of(logged: Object) -> str:
    """From the client's record of sending a request. The reply does not say."""
    kind = obj(obj(logged.get("params")).get("thinking")).get("type")
    return THINKING_BY_TYPE.get(text(kind), "")


def start_time(logged: float, asked: float, first_block: float) -> float:
    """When a request left: as the client logged it, else at the user record before it."""
    if can_have_started(logged, first_block):
        return logged
    if can_have_started(asked, first_block):
        return asked
    return first_block


def can_have_started(when: float, first_block: float) -> bool:
    return 0 <= first_block - when < _LONGEST_WAIT


def is_copy(record: Object, logged: bool) -> bool:
    """Whether a reply was copied from the conversation that this one was forked from.

    A copy keeps the old `session_id`, but so does a reply after `/clear`. Only the
    copy lacks the `api-request` line that it refers to.
    """
    if record.get("forkedFrom"):
        return True
    if logged or not record.get("requestRef"):
        return False
    return bool(record.get("session_id", record.get("sessionId")) != record.get("sessionId"))
