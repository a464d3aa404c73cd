"""The audit and the other commands, on generated history.

    python -m tests.bench.commands [--files N --requests N --days N] [--peer 'NAME=COMMAND']...
    python -m tests.bench.commands --forks 100 300 1000

Each row gives the median seconds of wall time and of CPU, and the peak MiB of the largest
process. Needs Linux and GNU time.
"""

import argparse
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from tests.bench import generate, timing

AUDIT = timing.ctxcore("audit", "--all")
BACKGROUND = timing.ctxcore("history", "--quiet")
REQUESTS_OF_A_FORK = 3000


class Bench:
    def __init__(self, folder):
        self.env = timing.scratch_env(folder)
        self.config = Path(folder, ".claude")
        self.growing = None  # the transcript that gets one more reply before a repeat run

    def forget(self):
        shutil.rmtree(self.config / ".ctx-guard", ignore_errors=True)

    def forget_and_cool(self):
        self.forget()
        timing.drop_page_cache(self.config)

    def grow(self):
        with self.growing.open("rb") as file:
            reply = next(line for line in file if b'"role":"assistant"' in line)
        with self.growing.open("ab") as file:
            file.write(reply.replace(b"msg_", b"%d" % file.tell()))

    def size(self):
        return f"{sum(path.stat().st_size for path in self.config.rglob('*.jsonl')) / 1e6:.0f} MB"


def table(subjects, env, runs):
    """The subjects take turns, so that drift hits all alike. Gives their wall times."""
    walls = {name: [] for name in subjects}
    cpus = {name: [] for name in subjects}
    for _ in range(runs):
        for name, (argv, prepare) in subjects.items():
            prepare()
            before = timing.cpu_seconds()
            walls[name].append(timing.seconds(argv, env))
            cpus[name].append(timing.cpu_seconds() - before)
    medians = {name: statistics.median(times) for name, times in walls.items()}
    for name, (argv, prepare) in subjects.items():
        prepare()
        cpu = statistics.median(cpus[name])
        peak = timing.peak_mib(argv, env)
        print(f"| {name} | {medians[name]:.2f} | {cpu:.2f} | {peak:.0f} |", flush=True)
    return medians


def beside_peers(bench, peers, runs):
    ours = {
        "audit, first run": (AUDIT, bench.forget),
        "audit, one file grown": (AUDIT, bench.grow),
    }
    theirs = {name: (timing.shell(command), bench.grow) for name, command in peers.items()}
    seconds = table({**ours, **theirs}, bench.env, runs)
    for peer in peers:
        for name in ours:
            print(f"{name}: {seconds[peer] / seconds[name]:.2f}x as fast as {peer}")


def commands(folder, peers, runs, **shape):
    bench = Bench(folder)
    paths = sorted(generate.history(bench.config, **shape), key=lambda path: path.stat().st_size)
    bench.growing = paths[len(paths) // 2]
    os.sync()  # or the first runs would share the machine with the writing of all those files
    print(bench.size(), shape)
    beside_peers(bench, peers, runs)
    table({"audit, first run, cold page cache": (AUDIT, bench.forget_and_cool)}, bench.env, 1)
    background = {
        "background run, the first": (BACKGROUND, bench.forget),
        "background run, one file grown": (BACKGROUND, bench.grow),
        "the first audit after those": (AUDIT, bench.grow),
    }
    table(background, bench.env, min(runs, 3))
    page = Path(folder, "page.html")
    others = {
        "audit of the last 14 days": timing.ctxcore("audit"),
        **{f"audit {flag}": [*AUDIT, flag] for flag in ("--json", "--csv", "--backtest")},
        "audit --html": [*AUDIT, "--html", str(page)],
        "floor": timing.ctxcore("floor", "--all"),
        "tune": timing.ctxcore("tune", "--all"),
        "status": timing.ctxcore("status", "--transcript", paths[-1]),
        **{name: timing.ctxcore(name) for name in ("chats", "preview", "install", "doctor")},
    }
    table({name: (argv, bench.grow) for name, argv in others.items()}, bench.env, min(runs, 3))
    print(f"page: {page.stat().st_size / 1e6:.2f} MB")


def forks(folder, count, runs, seed):
    bench = Bench(folder)
    bench.growing = generate.forks(bench.config, count, REQUESTS_OF_A_FORK, seed)[0]
    print(f"{count} forks of a chat of {REQUESTS_OF_A_FORK} requests, {bench.size()}")
    beside_peers(bench, {}, runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--forks", type=int, nargs="+", default=[])
    for name, default in {"files": 500, "requests": 100_000, "days": 13, "seed": 1}.items():
        parser.add_argument("--" + name, type=int, default=default)
    parser.add_argument("--runs", type=int, default=7)
    args = vars(parser.parse_args())
    peers = timing.peers(args.pop("peer"))
    counts = args.pop("forks")
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            forks(folder, count, args["runs"], args["seed"])
    if not counts:
        with tempfile.TemporaryDirectory() as folder:
            commands(folder, peers, **args)


if __name__ == "__main__":
    main()
