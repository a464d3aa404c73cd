"""The mod's calls, started as the mod starts them, and `chats`.

    python -m tests.bench.mod

The usual size is a chat of 300 requests. A reply is appended before each run.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from tests import mod
from tests.bench import generate, timing

SIZES = (300, 3000)
HOLD = {"CTX_GUARD_HOLD_USD": "0.01"}


class Window:
    def __init__(self, folder, requests, seed):
        rng = random.Random(seed)
        self.writer = generate.Writer(rng, generate.source_text(rng), "app", time.time(), 35_000)
        self.path = Path(folder, ".claude/projects/-home-user-app", f"{self.writer.session}.jsonl")
        generate.write(self.path, self.writer.lines(requests))

    def event(self, name, details, fields):
        writer = self.writer
        writer.clock = time.time() - 20
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines([writer.prompt(), *writer.request(last=True)])
        if name == "PostToolBatch":
            details = {"transcript_path": str(self.path), "hook_event_name": name}
        stdin = mod.event(name, self.path, details, model=writer.model, **fields)
        if details.get("args") == "handover":
            stdin = mod.event(name, self.path.with_name("new.jsonl"), details)
            stdin["memory"]["cleared"] = str(self.path)
        return json.dumps(stdin).encode()


# Each is an event, its details, the other fields that it differs in, and its variables.
CALLS = {
    "a turn begins or ends": ("state", {}, {}, {}),
    "the plugin's line": ("timer", {}, {"hooks": {}}, {"CLAUDE_PLUGIN_ROOT": "."}),
    "a round of tools, in an IDE": ("PostToolBatch", {}, {"surfaces": ["vscode"]}, {}),
    "a prompt, with the hold on": ("prompt", {"origin": "composer", "text": "go on"}, {}, HOLD),
    "`/ctx`": ("command", {"args": "", "columns": 80}, {}, {}),
    "`/ctx handover`": ("command", {"args": "handover"}, {}, {}),
}


def milliseconds(argv, env, stdin, runs):
    times = [timing.seconds(argv, env, stdin()) for _ in range(runs)]
    return f"{statistics.median(times) * 1000:.0f}"


def launcher(folder):
    root = Path(folder, ".claude/skills/ctxcore")
    launch = json.loads((root / ".claude-plugin/launch.json").read_text())
    return [*launch["pythons"][0], "-ES", str(root / launch["script"]), "mod"]


def main(runs, seed):
    with tempfile.TemporaryDirectory() as folder:
        env = {**timing.scratch_env(folder), "CTX_GUARD_HISTORY": "0"}
        timing.seconds(timing.ctxcore("install"), env)
        argv = launcher(folder)
        windows = [Window(folder, requests, seed + requests) for requests in SIZES]
        sizes = [f"{window.path.stat().st_size / 1e6:.0f} MB" for window in windows]
        print("| milliseconds |", " | ".join(sizes), "|")
        bare = milliseconds([argv[0], "-I", "-S", "-c", "pass"], env, bytes, runs)
        print(f"| a bare interpreter | {bare} | {bare} |")
        for title, (name, details, fields, variables) in CALLS.items():
            cells = []
            for window in windows:
                stdin = partial(window.event, name, details, fields)
                cells.append(milliseconds(argv, {**env, **variables}, stdin, runs))
            print(f"| {title} |", " | ".join(cells), "|", flush=True)
        errors = Path(folder, ".claude/.ctx-guard/errors.log")
        assert not errors.exists(), errors.read_text()
    for files in 100, 1000:
        print(f"`chats` among {files} transcripts: {among(files, runs, seed)} ms")


def among(files, runs, seed):
    with tempfile.TemporaryDirectory() as folder:
        generate.history(Path(folder, ".claude"), files, files * 10, seed)
        return milliseconds(timing.ctxcore("chats"), timing.scratch_env(folder), bytes, runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    main(options.runs, options.seed)
