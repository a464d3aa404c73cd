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
from pathlib import Path

from ctxcore.setup.runtime import interpreter
from tests.bench import generate, timing

SIZES = {"100 KB": 100_000, "60 MB": 60_000_000, "600 MB": 600_000_000}


class Growing:
    """A conversation of a given size that gains a reply whenever its payload is asked for."""

    def __init__(self, folder, size, seed):
        rng = random.Random(seed)
        self.writer = generate.Writer(rng, generate.source_text(rng), "app", time.time(), 35_000)
        self.path = Path(folder, ".claude/projects/-home-user-app", f"{self.writer.session}.jsonl")
        generate.write(self.path, self.writer.lines(size // 10_000))

    def payload(self, event):
        writer = self.writer
        writer.clock, writer.context, writer.cached = (
            time.time() - 20,
            250_000 + writer.context % 999,
            0,
        )
        context = writer.context
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines([writer.prompt(), *writer.request(last=True)])
        found = {
            "session_id": writer.session,
            "transcript_path": str(self.path),
            "cwd": str(timing.ROOT),
        }
        if event:
            return json.dumps({**found, "hook_event_name": event, "prompt": "go on"}).encode()
        usage = {"input_tokens": 3, "output_tokens": 9, "cache_creation_input_tokens": context - 3}
        window = {
            "context_window_size": 1_000_000,
            "used_percentage": 63,
            "total_input_tokens": context,
        }
        cache = {
            "ttl": "1h",
            "expires_at": int(time.time()) + 3580,
            "recache_tokens_if_cold": context,
        }
        found |= {
            "version": "2.1.358",
            "model": {"id": writer.model, "display_name": "Model"},
            "workspace": {"current_dir": str(timing.ROOT), "project_dir": str(timing.ROOT)},
            "cost": {"total_cost_usd": 3.2},
            "context_window": {**window, "current_usage": {**usage, "cache_read_input_tokens": 0}},
            "prompt_cache": cache,
        }
        return json.dumps(found).encode()


def measure(command, env, stdin, runs):
    """Each run is paired with a bare interpreter, so that drift cancels out."""
    bare = [interpreter(), "-I", "-S", "-c", "pass"]
    pairs = [
        (timing.seconds(timing.shell(command), env, stdin()), timing.seconds(bare, env))
        for _ in range(runs)
    ]
    ours, base = map(statistics.median, zip(*pairs))
    return f"{ours / base:.2f}x ({ours * 1000:.1f} ms)"


def main(peers, runs, seed):
    with tempfile.TemporaryDirectory() as folder:
        env = timing.scratch_env(folder)
        timing.seconds(timing.ctxcore("install"), env)
        registered = json.loads(Path(folder, ".claude/settings.json").read_text())
        line = registered["statusLine"]["command"]
        hook = registered["hooks"]["Stop"][0]["hooks"][0]["command"]
        chats = {name: Growing(folder, size, seed + size) for name, size in SIZES.items()}
        subjects = {
            "status line": (line, env, None),
            "every segment": (line, {**env, "CTX_GUARD_SEGMENTS": "all"}, None),
            "beside `echo`": (line + " --beside 'echo other'", env, None),
            "hook": (hook, env, "UserPromptSubmit"),
            **{name: (command, env, None) for name, command in peers.items()},
        }
        print("| |", " | ".join(SIZES), "| MiB |")
        for name, (command, variables, event) in subjects.items():
            count = max(5, runs // 10) if name in peers else runs
            cells = [
                measure(command, variables, lambda c=c, e=event: c.payload(e), count)
                for c in chats.values()
            ]
            memory = timing.peak_mib(
                timing.shell(command), variables, chats["600 MB"].payload(event)
            )
            print(f"| {name} |", " | ".join(cells), f"| {memory:.0f} |", flush=True)
        hard_cases(folder, env, line, chats["60 MB"], runs // 5)


def hard_cases(folder, env, line, chat, runs):
    def first_call():
        shutil.rmtree(f"{folder}/.claude/.ctx-guard")
        return chat.payload(None)

    def cold():
        stdin = chat.payload(None)
        timing.drop_page_cache(f"{folder}/.claude")
        return stdin

    idle = chat.payload(None)
    print(
        "| idle tick beside another line |",
        measure(line + " --beside 'echo other'", env, lambda: idle, runs),
    )
    print("| cold page cache |", measure(line, env, cold, runs))
    print("| first call of a conversation |", measure(line, env, first_call, runs))
    head = b"".join(itertools.islice(chat.path.open("rb"), 6))
    for number in range(5000):
        chat.path.with_stem(str(number)).write_bytes(head.replace(b"msg_", b"%d" % number))
    print("| the same among 5,000 conversations |", measure(line, env, first_call, runs))
    print("| later calls among them |", measure(line, env, lambda: chat.payload(None), runs))
    with chat.path.open("a") as file:
        file.write(generate.dump({"type": "user", "message": {"content": "x" * 20_000_000}}))
    print("| behind a 20 MB line |", measure(line, env, lambda: idle, runs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    main(timing.peers(args.peer), args.runs, args.seed)
