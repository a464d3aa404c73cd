"""Seeded, realistic transcripts for benchmarks and pictures.

    python -m tests.bench.generate FOLDER --files 500 --requests 100000

FOLDER becomes a config folder. A request takes about 10 kB, as in real transcripts.
"""

import argparse
import json
import math
import random
import time
import uuid
from collections import Counter
from datetime import datetime, timezone
from pathlib import Path

PROJECTS = ["storefront", "billing-api", "mobile-app", "docs-site", "data-pipeline"]
MODELS = ["claude-opus-5-6"] * 5 + ["claude-sonnet-5-6"] * 2 + ["claude-fable-5-2"]
TOOLS = ["Read", "Read", "Bash", "Bash", "Edit", "Grep", "Write"]
VERBS = ["Fix", "Refactor", "Speed up", "Document", "Test", "Migrate", "Debug"]
THINGS = ["checkout", "the invoice export", "login", "search", "the nightly job", "webhooks"]
SHARED_PREFIX = 17_000
VERSION = "2.1.358"
CLIENT_NAMES = {
    "input_tokens": "inputTokens",
    "output_tokens": "outputTokens",
    "cache_read_input_tokens": "cacheReadInputTokens",
    "cache_creation_input_tokens": "cacheCreationInputTokens",
}
WORDS = """the of request value result error user order cache index test file line return import
config handler query response token payment session retry timeout schema should update"""


def source_text(rng, size=2_000_000):
    """Code and prose with the quotes, escapes and non-ASCII text that slow a JSON parser."""
    shapes = [
        '    {0}_{1} = {2}.get("{3}", None)\n',
        "def {0}_{1}({2}, {3}):\n",
        '\tif err := {0}.{1}("{2}\\n"); err != nil {{\n',
        "The {0} {1} is {2} when a {3} fails, so the {1} must be {0} first.\n",
        "   {4}\u2192  const {0} = await {1}({{ {2}: '{3}' }});\n",
        "src/{0}/{1}_{2}.py:{4}: {3} \u2713\n",
    ]
    words = WORDS.split()
    lines = []
    for _ in range(size // 40):
        lines.append(rng.choice(shapes).format(*rng.choices(words, k=4), rng.randrange(999)))
    return "".join(lines)


class Writer:
    """One conversation, in the shape that Claude Code 2.1.358 writes."""

    def __init__(self, rng, text, project, clock, floor, session=None, scale=1.0):
        self.rng = rng
        self.source = text
        self.clock = self.began = self.renewed = clock
        self.scale = scale
        self.side = session is not None
        self.session = session or self.id()
        self.cwd = f"/home/user/{project}"
        self.model = rng.choice(MODELS)
        self.parent = None
        self.floor = self.context = floor
        self.cached = SHARED_PREFIX
        self.ttl = "5m" if self.side else "1h"
        # Some clients write a reply's early lines before its output is counted.
        self.streams = self.side or rng.random() < 0.5
        self.spent = Counter()

    def id(self):
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def text(self, median):
        size = min(int(self.rng.lognormvariate(math.log(median * self.scale), 1.2)), 900_000)
        start = self.rng.randrange(len(self.source) - size)
        return self.source[start : start + size]

    def stamp(self):
        moment = datetime.fromtimestamp(self.clock, timezone.utc)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def line(self, before, **after):
        own = self.id()
        record = {"parentUuid": self.parent, "isSidechain": self.side, **before, "uuid": own}
        record |= {"timestamp": self.stamp(), **after, "userType": "external"}
        record |= {"cwd": self.cwd, "sessionId": self.session, "version": VERSION}
        self.parent = own
        return dump({**record, "gitBranch": "main"})

    def prompt(self):
        return self.line({"type": "user", "message": {"role": "user", "content": self.text(150)}})

    def usage(self):
        if self.clock - self.renewed > (3600 if self.ttl == "1h" else 300):
            self.cached = SHARED_PREFIX
        write = self.context - 3 - self.cached
        split = {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 0}
        one = {
            "input_tokens": 3,
            "cache_creation_input_tokens": write,
            "cache_read_input_tokens": self.cached,
            "output_tokens": int(self.rng.lognormvariate(5.9, 0.9)),
            "cache_creation": {**split, f"ephemeral_{self.ttl}_input_tokens": write},
        }
        self.cached = self.context - 3
        self.renewed = self.clock
        self.spent.update({name: one[key] for key, name in CLIENT_NAMES.items()})
        self.context += one["output_tokens"] + int(self.rng.lognormvariate(6.2, 1.1))
        extra = {"service_tier": "standard", "inference_geo": "", "speed": "standard"}
        extra["server_tool_use"] = {"web_search_requests": 0, "web_fetch_requests": 0}
        return {**one, **extra, "iterations": [{**one, "type": "message"}]}

    def logged(self, reference):
        """The client's record of a request as it leaves."""
        head = {"type": "api-request", "sessionId": self.session, "id": reference}
        betas = [f"some-feature-of-the-api-2026-0{month}-01" for month in range(1, 10)]
        params = {"model": self.model, "betas": betas, "max_tokens": 128_000}
        marks = [{"path": ["system", at], "value": {"type": "ephemeral"}} for at in range(3)]
        hashes = [f"{self.rng.getrandbits(256):064x}" for _ in range(4)]
        rest = {"version": VERSION, "params": params, "tail": hashes, "cacheControl": marks}
        return dump({**head, "timestamp": self.stamp(), **rest})

    def total(self):
        """The client's own count, which includes the request for a title."""
        usage = {self.model: self.spent, "claude-haiku-5-5": {"inputTokens": 900}}
        head = {"type": "cost-state", "sessionId": self.session}
        return dump({**head, "startTime": int(self.began * 1000), "modelUsage": usage})

    def request(self, last):
        """A reply, split over lines, and its tool's result unless the turn ends."""
        tag = f"{self.rng.getrandbits(96):024x}"
        usage = self.usage()
        marks = {"requestId": "req_" + tag}
        if not self.streams:
            marks["requestRef"] = self.id()
            yield self.logged(marks["requestRef"])
        call = {"type": "tool_use", "id": "toolu_" + tag, "name": self.rng.choice(TOOLS)}
        blocks = [{"type": "text", "text": self.text(200)}]
        if not last:
            blocks.append({**call, "input": {"command": self.text(200)}})
        message = {"model": self.model, "id": "msg_" + tag, "type": "message", "role": "assistant"}
        for block in blocks:
            self.clock += self.rng.uniform(1, 8)
            stop = "end_turn" if last else "tool_use"
            body = {**message, "content": [block], "stop_reason": stop, "usage": usage}
            if self.streams and block is not blocks[-1]:
                so_far = {**usage, "output_tokens": min(usage["output_tokens"], 9)}
                del so_far["iterations"], so_far["server_tool_use"], so_far["speed"]
                body |= {"stop_reason": None, "usage": so_far}
            yield self.line({"message": body, **marks, "type": "assistant"})
        if last:
            yield self.line({"type": "system", "subtype": "turn_duration", "durationMs": 900})
            return
        self.clock += self.rng.uniform(0.1, 6)
        output = self.text(1600)
        result = {"tool_use_id": call["id"], "type": "tool_result", "content": output}
        body = {"type": "user", "message": {"role": "user", "content": [result]}}
        yield self.line(body, toolUseResult={"stdout": output, "stderr": ""})

    def compact(self):
        self.parent = None
        self.context = self.floor + 11_000
        self.cached = SHARED_PREFIX
        body = {"type": "system", "subtype": "compact_boundary"}
        return self.line(body, compactMetadata={"trigger": "auto", "postTokens": 9000})

    def lines(self, requests):
        title = f"{self.rng.choice(VERBS)} {self.rng.choice(THINGS)}"
        yield self.prompt()
        for number in range(requests):
            if self.context > 460_000:
                yield self.compact()
            last = number == requests - 1 or (not self.side and self.rng.random() < 0.1)
            yield from self.request(last)
            if last and not self.side:
                yield dump({"type": "ai-title", "aiTitle": title, "sessionId": self.session})
            if last and number < requests - 1:
                self.clock += self.rng.choices([90, 900, 7000, 55_000], [85, 10, 2, 3])[0]
                yield self.prompt()
        if not self.streams:
            yield self.total()


def dump(record):
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(lines)
    return path


def history(folder, files, requests, seed=1, days=13, now=None, scale=1.0, projects=PROJECTS):
    """Writes a config folder and returns its main transcripts. Every fifth file is a subagent."""
    rng = random.Random(seed)
    now = now or time.time()
    made = []
    text = source_text(rng)
    weights = [rng.lognormvariate(0, 1.1) for _ in range(files)]
    for number, weight in enumerate(weights):
        count = max(1, round(requests * weight / sum(weights)))
        # About 230 s a request, pauses included; long chats start early enough to end by now.
        age = rng.uniform(0, days * 86400) + count * 420
        if number % 5 == 4:
            path, parent = made[-1]
            agent = Writer(
                rng, text, "x", parent.renewed - count * 20, 21_000, parent.session, scale
            )
            write(path.with_suffix("") / f"subagents/agent-{number}.jsonl", agent.lines(count))
            continue
        project = rng.choice(projects)
        floor = 24_000 + 1500 * len(project) + 9000 * (age < days * 40_000) + rng.randrange(900)
        chat = Writer(rng, text, project, now - age, floor, scale=scale)
        path = Path(folder, "projects", f"-home-user-{project}", f"{chat.session}.jsonl")
        made.append((write(path, chat.lines(count)), chat))
    return [path for path, _ in made]


def forks(folder, count, requests, seed=1, scale=0.05):
    """A chat, and `count` forks that each copy all of it and add a turn. Returns the forks."""
    rng = random.Random(seed)
    chat = Writer(rng, source_text(rng), "storefront", time.time() - requests * 3000, 30_000)
    chat.scale = scale
    original = chat.session
    project = Path(folder, "projects", "-home-user-storefront")
    copied = "".join(chat.lines(requests))
    write(project / f"{original}.jsonl", [copied])
    made = []
    for _ in range(count):
        chat.session = chat.id()
        lines = [copied.replace(original, chat.session), chat.prompt(), *chat.request(last=True)]
        made.append(write(project / f"{chat.session}.jsonl", lines))
    return made


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    for name, default in {"files": 500, "requests": 100_000, "seed": 1, "days": 13}.items():
        parser.add_argument("--" + name, type=int, default=default)
    history(**vars(parser.parse_args()))
