"""The audit and the other commands, on generated history.

    python -m tests.bench.commands [--files N --requests N --days N] [--peer 'NAME=COMMAND']...

Needs Linux and GNU time.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from tests.bench import generate, timing


def main(peers, runs, **shape):
    with tempfile.TemporaryDirectory() as folder:
        env, config = timing.scratch_env(folder), Path(folder, ".claude")
        paths = sorted(generate.history(config, **shape), key=lambda path: path.stat().st_size)
        size = sum(path.stat().st_size for path in config.rglob("*.jsonl"))
        print(f"{size / 1e6:.0f} MB, {shape}")
        typical = paths[len(paths) // 2]
        with typical.open("rb") as file:
            turn = file.readline() + file.readline()

        def forget():
            shutil.rmtree(config / ".ctx-guard", ignore_errors=True)

        def forget_and_cool():
            forget()
            timing.drop_page_cache(config)

        def grow():
            with typical.open("ab") as file:
                file.write(turn.replace(b"msg_", b"%d" % file.tell()))

        audit = timing.ctxcore("audit", "--all")
        rivals = {name: (timing.shell(command), grow) for name, command in peers.items()}
        table({"audit, first run": (audit, forget), **rivals}, env, runs)
        table({"audit, first run, cold page cache": (audit, forget_and_cool)}, env, 1)
        others = {
            "audit, one file grown": audit,
            "audit of the last 14 days": timing.ctxcore("audit"),
            **{f"audit {flag}": [*audit, flag] for flag in ("--json", "--csv", "--backtest")},
            "audit --html": [*audit, "--html", f"{folder}/page.html"],
            "floor": timing.ctxcore("floor", "--all"),
            "status": timing.ctxcore("status", "--transcript", paths[-1]),
            **{name: timing.ctxcore(name) for name in ("chats", "preview", "install", "doctor")},
        }
        table({name: (argv, grow) for name, argv in others.items()}, env, min(runs, 3))
        print(f"page: {Path(folder, 'page.html').stat().st_size / 1e6:.2f} MB")


def table(subjects, env, runs):
    """The subjects take turns, so that drift hits all alike."""
    times = {name: [] for name in subjects}
    for _ in range(runs):
        for name, (argv, prepare) in subjects.items():
            prepare()
            times[name].append(timing.seconds(argv, env))
    for name, (argv, prepare) in subjects.items():
        prepare()
        print(
            f"| {name} | {statistics.median(times[name]):.2f} | {timing.peak_mib(argv, env):.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", action="append", default=[])
    for name, default in {
        "files": 500,
        "requests": 100_000,
        "days": 13,
        "seed": 1,
        "runs": 7,
    }.items():
        parser.add_argument("--" + name, type=int, default=default)
    args = vars(parser.parse_args())
    main(timing.peers(args.pop("peer")), **args)
