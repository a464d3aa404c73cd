"""A stand-in for the Messages API on loopback. "weigh N" in a prompt sets the reply's context."""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def events(model, context):
    usage = {
        "input_tokens": 5,
        "cache_creation_input_tokens": context - 5,
        "cache_read_input_tokens": 0,
        "cache_creation": {"ephemeral_5m_input_tokens": context - 5},
        "output_tokens": 20,
    }
    head = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    words = {"type": "text_delta", "text": f"Weighed {context}."}
    return {
        "message_start": {"message": {**head, "model": model, "content": [], "usage": usage}},
        "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
        "content_block_delta": {"index": 0, "delta": words},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 20}},
        "message_stop": {},
    }


class Api(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Messages)
        self.received = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Messages(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        self.server.received.append(body)
        context = int([1000, *re.findall(r"weigh (\d+)", body)][-1])
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for name, data in events(json.loads(body)["model"], context).items():
            self.wfile.write(
                f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n".encode()
            )

    def log_message(self, *args):
        pass
