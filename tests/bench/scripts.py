"""The two scripts through their registered commands, as a multiple of a bare interpreter.

    python -m tests.bench.scripts [--peer 'NAME=COMMAND']...

A reply is appended before each run. Needs Linux and GNU time.
"""

import argparse
import itertools
import json
import random
import shutil
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from ctxcore.setup.runtime import interpreter
from tests.bench import generate, timing

SIZES = {"100 KB": 100_000, "60 MB": 60_000_000, "600 MB": 600_000_000}
BYTES_PER_REQUEST = 10_000


class Growing:
    """A conversation of a given size that gains a reply whenever a payload is asked for."""

    def __init__(self, folder, size, seed):
        rng = random.Random(seed)
        self.writer = generate.Writer(rng, generate.source_text(rng), "app", time.time(), 35_000)
        self.path = Path(folder, ".claude/projects/-home-user-app", f"{self.writer.session}.jsonl")
        generate.write(self.path, self.writer.lines(size // BYTES_PER_REQUEST))
        self.started = time.time()
        self.percent = 30.0

    def grow(self, rounds=0, context=250_000):
        """A prompt and its reply, or so many rounds of tools in the turn that is running."""
        writer = self.writer
        with self.path.open("a", encoding="utf-8") as file:
            for _ in range(rounds or 1):
                writer.clock = writer.renewed = time.time() - 20
                writer.cached = context - 2000
                writer.context = context + writer.context % 999
                sent = writer.context
                file.writelines([] if rounds else [writer.prompt()])
                file.writelines(writer.request(last=not rounds))
        return sent

    def names(self):
        return {
            "session_id": self.writer.session,
            "transcript_path": str(self.path),
            "cwd": str(timing.ROOT),
        }

    def prompt(self):
        self.grow()
        return encode(self.names(), hook_event_name="UserPromptSubmit", prompt="go on")

    def tools(self, context=250_000):
        self.grow(rounds=1, context=context)
        call = {"tool_name": "Bash", "tool_response": self.writer.text(1750)}
        return encode(self.names(), hook_event_name="PostToolBatch", tool_calls=[call])

    def line(self, **more):
        context = self.grow()
        usage = {"input_tokens": 3, "output_tokens": 900, "cache_read_input_tokens": context - 3}
        return encode(
            self.names(),
            version="2.1.358",
            model={"id": self.writer.model, "display_name": "Model"},
            workspace={"current_dir": str(timing.ROOT), "project_dir": str(timing.ROOT)},
            cost={"total_cost_usd": 3.2},
            thinking={"enabled": True},
            context_window={
                "context_window_size": 1_000_000,
                "used_percentage": 63,
                "total_input_tokens": context,
                "current_usage": usage,
            },
            prompt_cache={
                "ttl": "1h",
                "expires_at": int(time.time()) + 3580,
                "recache_tokens_if_cold": context,
            },
            **more,
        )

    def subscribers_line(self):
        """Each reply moves the limit, so each run has a change to record."""
        self.percent += 0.1
        five_hours = {"used_percentage": self.percent, "resets_at": int(self.started) + 9000}
        seven_days = {"used_percentage": 12, "resets_at": int(self.started) + 300_000}
        return self.line(rate_limits={"five_hour": five_hours, "seven_day": seven_days})


def encode(common, **fields):
    return json.dumps({**common, **fields}).encode()


def measure(command, env, stdin, runs):
    """Each run is paired with a bare interpreter, so that drift cancels out."""
    bare = [interpreter(), "-I", "-S", "-c", "pass"]
    pairs = [
        (timing.seconds(timing.shell(command), env, stdin()), timing.seconds(bare, env))
        for _ in range(runs)
    ]
    ours, base = map(statistics.median, zip(*pairs))
    return f"{ours / base:.2f}x ({ours * 1000:.1f} ms)"


class Bench:
    def __init__(self, folder, runs):
        self.folder = folder
        self.runs = runs
        self.env = {**timing.scratch_env(folder), "CTX_GUARD_HISTORY": "0"}
        timing.seconds(timing.ctxcore("install"), self.env)
        registered = json.loads(Path(folder, ".claude/settings.json").read_text())
        self.line = registered["statusLine"]["command"]
        self.hook = registered["hooks"]["Stop"][0]["hooks"][0]["command"]

    def by_size(self, chats, name, command, payload, runs=None, **variables):
        env = {**self.env, **variables}
        cells = [measure(command, env, partial(payload, chat), runs or self.runs) for chat in chats]
        memory = timing.peak_mib(timing.shell(command), env, payload(chats[-1]))
        print(f"| {name} |", " | ".join(cells), f"| {memory:.0f} |", flush=True)

    def case(self, name, command, stdin):
        print(f"| {name} |", measure(command, self.env, stdin, self.runs // 5), "|", flush=True)

    def forget(self):
        time.sleep(0.2)  # lets the last run finish what it does after it has answered
        shutil.rmtree(f"{self.folder}/.claude/.ctx-guard", ignore_errors=True)


def usual_cases(bench, chats, peers):
    print("| |", " | ".join(SIZES), "| MiB |")
    bench.by_size(chats, "status line", bench.line, Growing.line)
    bench.by_size(chats, "a subscriber's", bench.line, Growing.subscribers_line)
    bench.by_size(chats, "every segment", bench.line, Growing.line, CTX_GUARD_SEGMENTS="all")
    bench.by_size(chats, "beside `echo`", bench.line + " --beside 'echo other'", Growing.line)
    bench.forget()
    bench.by_size(chats, "hook, at a prompt", bench.hook, Growing.prompt)
    bench.by_size(chats, "hook, in a turn", bench.hook, Growing.tools)
    for name, command in peers.items():
        bench.by_size(chats, name, command, Growing.line, runs=max(5, bench.runs // 10))


def hard_cases(bench, chat):
    def first_call():
        bench.forget()
        return chat.line()

    def not_in_memory():
        stdin = chat.line()
        timing.drop_page_cache(f"{bench.folder}/.claude")
        return stdin

    idle = chat.line()
    bench.case("idle tick", bench.line, lambda: idle)
    bench.case("idle tick beside another line", bench.line + " --beside 'echo other'", lambda: idle)
    bench.case("cold page cache", bench.line, not_in_memory)
    bench.case("first call of a conversation", bench.line, first_call)
    for rounds in 50, 500, 5000:
        long_turn(bench, chat, rounds)
    add_neighbours(chat, 5000)
    bench.case("first call among 5,000 conversations", bench.line, first_call)
    bench.case("later calls among them", bench.line, chat.line)
    with chat.path.open("a") as file:
        file.write(generate.dump({"type": "user", "message": {"content": "x" * 20_000_000}}))
    bench.case("behind a 20 MB line", bench.line, lambda: idle)


def long_turn(bench, chat, rounds):
    def crossing_a_step():
        timing.seconds(timing.shell(bench.hook), bench.env, chat.tools(250_000))
        return chat.tools(300_000)

    chat.grow()
    chat.grow(rounds)
    bench.case(f"a silent round, {rounds:,} into a turn", bench.hook, chat.tools)
    bench.case("a round that warns there", bench.hook, crossing_a_step)


def add_neighbours(chat, count):
    with chat.path.open("rb") as file:
        head = b"".join(itertools.islice(file, 6))
    for number in range(count):
        chat.path.with_stem(str(number)).write_bytes(head.replace(b"msg_", b"%d" % number))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, args.runs)
        chats = [Growing(folder, size, args.seed + size) for size in SIZES.values()]
        usual_cases(bench, chats, timing.peers(args.peer))
        hard_cases(bench, chats[1])
