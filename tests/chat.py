"""Builds transcripts in the client's shape, one call per thing that happens."""

import itertools
import json
from datetime import datetime, timezone

NOW = datetime(2027, 1, 2, 12, tzinfo=timezone.utc).timestamp()
MINUTE, HOUR, DAY = 60, 3600, 86400
OPUS = "claude-opus-5-6"
_ids = itertools.count(1)


def stamp(when):
    text = datetime.fromtimestamp(when, timezone.utc).isoformat(timespec="milliseconds")
    return text.replace("+00:00", "Z")


def usage(context, write=1000, ttl="5m", output=200, **extra):
    """`context` tokens, of which 3 are plain input and `write` are written to the cache."""
    write = min(write, context - 3)
    split = {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 0}
    return {
        "input_tokens": 3,
        "cache_creation_input_tokens": write,
        "cache_read_input_tokens": context - 3 - write,
        "output_tokens": output,
        **({"cache_creation": {**split, f"ephemeral_{ttl}_input_tokens": write}} if ttl else {}),
        **extra,
    }


class Chat:
    """Every method appends to the file at once. `ago` is in seconds before NOW."""

    def __init__(self, path, session=None, cwd="/work/app", version="2.1.358", side=False):
        self.path, self.session = path, session or path.stem
        self.cwd, self.version, self.side = cwd, version, side
        self.last = None
        path.parent.mkdir(parents=True, exist_ok=True)

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def line(self, record):
        text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
        return self.raw(text.encode("utf-8", "backslashreplace") + b"\n")

    def record(self, ago, **fields):
        own = f"uuid-{next(_ids):08}"
        common = {"uuid": own, "timestamp": stamp(NOW - ago), "cwd": self.cwd}
        common |= {"sessionId": self.session, "version": self.version}
        head = {"parentUuid": self.last, "isSidechain": self.side}
        if not fields.get("isSidechain"):
            self.last = own
        return self.line({**head, **fields, **{k: v for k, v in common.items() if k not in fields}})

    def prompt(self, text="go on", ago=0, **fields):
        return self.record(ago, type="user", message={"role": "user", "content": text}, **fields)

    def result(self, text="ok", ago=0, call="call", **fields):
        block = {"tool_use_id": call, "type": "tool_result", "content": text}
        return self.prompt([block], ago, **fields)

    def reply(self, context, ago=0, model=OPUS, id=None, message=None, record=None, **counts):
        """`counts` go to `usage`; `message` and `record` add fields at those levels."""
        body = {"id": id or f"msg-{next(_ids):08}", "type": "message", "role": "assistant"}
        body |= {"model": model, "content": [{"type": "text", "text": "done"}]}
        body |= {"stop_reason": "end_turn", "usage": usage(context, **counts), **(message or {})}
        return self.record(ago, message=body, type="assistant", **(record or {}))

    def turn(self, context, ago=0, **options):
        return self.prompt(ago=ago).reply(context, ago, **options)

    def begin(self, ago=HOUR, floor=35_000, **options):
        """A first turn, which makes the floor."""
        return self.turn(floor, ago, **{"write": floor, **options})

    def error(self, ago=0):
        zeros = dict.fromkeys(("input_tokens", "output_tokens", "cache_read_input_tokens"), 0)
        return self.reply(3, ago, model="<synthetic>", message={"usage": zeros})

    def system(self, subtype, ago=0, **fields):
        return self.record(ago, type="system", subtype=subtype, **fields)

    def compact(self, post=3000, ago=0):
        metadata = {"trigger": "manual", **({"postTokens": post} if post else {})}
        self.system("compact_boundary", ago, parentUuid=None, compactMetadata=metadata)
        return self.prompt("summary", ago, isCompactSummary=True)
