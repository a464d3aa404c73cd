"""`tune` on generated history, at the usual size and at ten times that.

    python -m tests.bench.tune [--runs N]

Needs Linux and GNU time. The texts are short: reading them is the audit's cost, not `tune`'s.
"""

import argparse
import gc
import json
import tempfile
import time

from ctxcore.audit import savings, spend
from ctxcore.audit.replay import results
from ctxcore.audit.runs import Thread
from ctxcore.audit.scope import Scope
from ctxcore.audit.selection import EVERYTHING
from ctxcore.cli import period
from ctxcore.cli.invocation import Invocation
from tests.bench import commands, generate, timing

SIZES = {"a busy month": (150, 20_000), "ten times that": (1_500, 200_000)}


def main(runs):
    gc.disable()  # as the commands do
    for name, (files, requests) in SIZES.items():
        print(f"{name}: {files:,} transcripts, {requests:,} requests")
        print("| Run | Wall, s | CPU, s | Peak, MiB |")
        with tempfile.TemporaryDirectory() as folder:
            bench = commands.Bench(folder)
            bench.growing = generate.history(bench.config, files, requests, days=28, scale=0.02)[0]
            commands.table(subjects(bench), bench.env, runs)
            print_shares(bench.env, runs)


def subjects(bench):
    windows = iter(range(400_000, 1_000_000, 1_000))

    def change_a_setting():
        values = {"autoCompactWindow": next(windows)}
        (bench.config / "settings.json").write_text(json.dumps(values))

    return {
        "tune, with no history kept yet": (timing.ctxcore("tune"), bench.forget),
        "tune, after a setting changed": (timing.ctxcore("tune"), change_a_setting),
        "tune, one file grown": (timing.ctxcore("tune"), bench.grow),
        "audit, one file grown": (timing.ctxcore("audit", "--all"), bench.grow),
    }


def print_shares(env, runs):
    """What the savings add to a first audit, and to a repeated one."""
    invocation = Invocation(env, env["HOME"], time.time())
    config = invocation.history_config()
    with period.up_to_date(None, invocation, config) as history:
        threads = [thread for _, thread in history.threads(history.entries)]
        scope = Scope(history, EVERYTHING, config.home)
        total = spend.total(scope.parts)

    def replay():
        for thread in threads:
            results.by_day(Thread(thread, [True] * len(thread)), history.prices, history.in_effect)

    print(f"| replaying every transcript | | {cpu_seconds(replay, runs):.3f} |")
    adding = cpu_seconds(lambda: savings.of(scope, total), runs)
    print(f"| adding up the stored replays | | {adding:.3f} |")


def cpu_seconds(work, runs):
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    main(parser.parse_args().runs)
