"""A stand-in for the Messages API on loopback, with a prompt cache that hits and expires.

A chat's requests are answered from `Api.script`, in order. When that is empty, the last
"weigh N" in the conversation sets the reply's context.
"""

import json
import re
import threading
import time
import uuid
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.e2e.replies import Reply

CHAT, SUBAGENT, COMPACTION, SEARCH, SIDE = "chat", "subagent", "compaction", "search", "side"
TTL_SECONDS = {"5m": 300, "1h": 3600}
UNCACHED_TOKENS = 5
SMALL_CONTEXT = 1000
# The client creates and writes its transcript every 100 ms. Only a stand-in could outrun that.
_LATENCY = 0.2


@dataclass
class Request:
    """One request as it arrived, and the usage that it was answered with."""

    raw: str
    body: dict
    at: float
    kind: str = CHAT
    usage: dict = None

    @property
    def ttl(self):
        """The lifetime that the client asks for, or None if it does not cache."""
        if '"cache_control"' not in self.raw:
            return None
        return "1h" if re.search(r'"ttl":\s*"1h"', self.raw) else "5m"

    def user_messages(self):
        return [message for message in self.body["messages"] if message["role"] == "user"]

    def prompts(self):
        """The last piece of text of each user message; the client's reminders come before it."""
        texts = [_texts(message) for message in self.user_messages()]
        return [pieces[-1] for pieces in texts if pieces]

    def cache_key(self):
        """A cached prefix serves one model, and a conversation that begins the same way."""
        return self.body["model"], str(self.body.get("metadata")), self.prompts()[0]


def _texts(message):
    if isinstance(message["content"], str):
        return [message["content"]]
    return [block["text"] for block in message["content"] if block["type"] == "text"]


@dataclass
class Cached:
    tokens: int
    expires_at: float


class Api(ThreadingHTTPServer):
    def __init__(self, clock):
        super().__init__(("127.0.0.1", 0), Messages)
        self.clock = clock
        self.script = deque()
        self.requests = []
        self.headers = {}
        self._errands = {}
        self._cache = {}
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def of_kind(self, kind):
        return [request for request in self.requests if request.kind == kind]

    def saw(self, text):
        """Whether any request held the text, which is to say that it cost tokens."""
        escaped = json.dumps(text, ensure_ascii=False)[1:-1]
        return any(escaped in request.raw for request in self.requests)

    def answer(self, request):
        with self._lock:
            request.kind = self._kind(request)
            reply = self._reply(request)
            request.usage = self._usage(request, reply)
            for tool in reply.tools:
                if tool.subagent:
                    self._errands[tool.arguments["prompt"]] = deque(tool.subagent)
            self.requests.append(request)
        return reply

    def _kind(self, request):
        tools = request.body.get("tools", [])
        if any(tool.get("type", "").startswith("web_search") for tool in tools):
            return SEARCH
        if not tools:
            return SIDE
        if "<summary>" in " ".join(_texts(request.user_messages()[-1])[-1:]):
            return COMPACTION
        return SUBAGENT if request.prompts()[0] in self._errands else CHAT

    def _reply(self, request):
        if request.kind == SEARCH:
            return Reply(SMALL_CONTEXT, text="Nothing found.", searches=1)
        if request.kind == SIDE:
            return Reply(SMALL_CONTEXT, text='{"title": "A chat"}')
        cached = self._cache.get(request.cache_key())
        context = cached.tokens + UNCACHED_TOKENS if cached else SMALL_CONTEXT
        if request.kind == COMPACTION:
            return Reply(context, text="<summary>Work so far.</summary>", output=2000)
        script = self._errands.get(request.prompts()[0], self.script)
        if script:
            return script.popleft()
        weights = re.findall(r"weigh (\d+)", request.raw)
        return Reply(int(weights[-1]) if weights else context)

    def _usage(self, request, reply):
        cacheable = reply.context - UNCACHED_TOKENS if request.ttl else 0
        cached = self._cache.get(request.cache_key())
        read = 0
        if cached and request.at < cached.expires_at and not reply.miss:
            read = min(cached.tokens, cacheable)
        written = {f"ephemeral_{ttl}_input_tokens": 0 for ttl in TTL_SECONDS}
        if request.ttl:
            written[f"ephemeral_{request.ttl}_input_tokens"] = cacheable - read
            expires_at = request.at + TTL_SECONDS[request.ttl]
            self._cache[request.cache_key()] = Cached(cacheable, expires_at)
        return {
            "input_tokens": reply.context - cacheable,
            "cache_creation_input_tokens": cacheable - read,
            "cache_read_input_tokens": read,
            "cache_creation": written,
            "output_tokens": reply.output,
            "server_tool_use": {"web_search_requests": reply.searches},
        }


def _blocks(reply):
    """Each content block as it starts, with the one delta that fills it."""
    yield {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.words()}
    for tool in reply.tools:
        call = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool.name}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(tool.arguments)}
        yield {**call, "input": {}}, delta


def _events(request, reply):
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": [],
        "usage": {**request.usage, "output_tokens": 1},
    }
    yield {"type": "message_start", "message": message}
    for index, (block, delta) in enumerate(_blocks(reply)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": "tool_use" if reply.tools else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": request.usage}
    yield {"type": "message_stop"}


class Messages(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"])).decode()
        if not self.path.partition("?")[0].endswith("/messages"):
            self.send_error(404)
            return
        request = Request(raw, json.loads(raw), self.server.clock.now())
        reply = self.server.answer(request)
        time.sleep(_LATENCY)
        if reply.gate:
            reply.gate.wait()
        try:
            self._stream(request, reply)
        except ConnectionError:  # the user pressed Esc
            return

    def _stream(self, request, reply):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("request-id", f"req_{uuid.uuid4().hex}")
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        self.end_headers()
        for event in _events(request, reply):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *args):
        pass
