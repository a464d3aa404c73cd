"""Whether the advice of `tune` holds for the chats that come after those it was drawn from.

    python -m tests.bench.tune_advice CONFIG_FOLDER... [--chats N]

Within each project folder, every run of N chats gives advice, which is then replayed on the
next 10 to 20 chats. The runs overlap, so the cases are not independent.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections import defaultdict
from typing import NamedTuple

from ctxcore.audit import savings, spend
from ctxcore.audit.in_effect import InEffect
from ctxcore.audit.replay import results
from ctxcore.audit.selection import EVERYTHING
from ctxcore.cli import period
from ctxcore.cli.invocation import Invocation
from tests.bench import timing

FEWEST_LATER = 10
MOST_LATER = 20
A_LOSS = -0.01


class Chat(NamedTuple):
    replayed: results.Replayed
    usd: float


def chats_by_project(folders):
    with tempfile.TemporaryDirectory() as home:
        invocation = Invocation(timing.scratch_env(home), home, time.time())
        with period.up_to_date(folders, invocation, invocation.history_config()) as history:
            parts = history.parts(EVERYTHING)
    by_project = defaultdict(list)
    for part in sorted(parts, key=lambda part: part.days[0].first):
        days = [day.replayed for day in part.days if day.replayed]
        if days and not days[0].subagent:
            chat = Chat(results.added_up(days, subagent=False), spend.total([part]).usd)
            by_project[part.entry.folder].append(chat)
    return by_project


def advice(chats):
    spent = sum(chat.usd for chat in chats)
    return savings.build([chat.replayed for chat in chats], spent, 0, InEffect())


def main(folders, size):
    shares = defaultdict(list)
    for chats in chats_by_project(folders).values():
        for end in range(size, len(chats) - FEWEST_LATER + 1):
            later = advice(chats[end : end + MOST_LATER])
            for given, result in zip(advice(chats[end - size : end]).levers, later.levers):
                if given.recommended:
                    name = f"{given.setting.value} {given.value}"
                    shares[name].append(result.saving_usd / later.spend_usd)
    print("| Advice | Cases | Lost over 1% | Mean saving | Worst |")
    for name, each in sorted(shares.items()):
        losses = [share for share in each if share < A_LOSS]
        figures = f"{statistics.mean(each):.0%} | {min(each):.0%}"
        print(f"| {name} | {len(each)} | {len(losses)} | {figures} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=os.path.abspath)
    parser.add_argument("--chats", type=int, default=10)
    args = parser.parse_args()
    main(args.folders, args.chats)
