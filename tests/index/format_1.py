"""The history in `history-format-1.sql`, and how that file was made.

python -m tests.index.format_1 CHECKOUT_OF_22ce56d > tests/index/history-format-1.sql
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.chat import HOUR, Chat

CWD = "/work/app"
FOLDER = "projects/-work-app"


def kept(config):
    chat = Chat(config / FOLDER / "kept.jsonl", cwd=CWD)
    chat.begin(9 * HOUR, id="kept-1").turn(150_000, 8 * HOUR, id="kept-2", ttl="1h")
    return chat.compact(ago=7 * HOUR).turn(45_000, 7 * HOUR, id="kept-3")


def shortened(config, count):
    chat = Chat(config / FOLDER / "shortened.jsonl", cwd=CWD)
    chat.path.unlink(missing_ok=True)
    for number in range(count):
        chat.turn(40_000 + number, 6 * HOUR - number, id=f"shortened-{number}")
    return chat


def relayed(config):
    """Format 1 took these three replies for one, and the restated one for 235k."""
    chat = Chat(config / FOLDER / "relayed.jsonl", cwd=CWD)
    for number in range(3):
        chat.turn(50_000 + number, 5 * HOUR - number, id="relayed")
    chat.prompt(ago=4 * HOUR)
    for counts in (
        {"input_tokens": 120_000},
        {"input_tokens": 5000, "cache_read_input_tokens": 115_000},
    ):
        chat.reply(3, 4 * HOUR, id="restated", message={"usage": {**counts, "output_tokens": 9}})
    return chat


def others(config):
    """A fork, a subagent, and a request of several passes in another project."""
    fork = Chat(config / FOLDER / "fork.jsonl", cwd=CWD)
    fork.begin(9 * HOUR, id="kept-1").turn(60_000, HOUR, id="fork-1")
    agent = Chat(config / FOLDER / "kept/subagents/agent-a.jsonl", "kept", CWD, side=True)
    agent.begin(8 * HOUR, floor=20_000, id="agent-1")
    passes = [
        {"type": "advisor_message", "input_tokens": 70_000, "model": "claude-fable-5-2"},
        {"type": "message", "input_tokens": 80_000, "output_tokens": 50},
    ]
    advised = Chat(config / "projects/-work-shop/advised.jsonl", cwd="/work/shop")
    advised.turn(150_000, HOUR, id="advised-1", iterations=passes)


def main(checkout):
    with tempfile.TemporaryDirectory() as home:
        config = Path(home, ".claude")
        env = {"PATH": os.environ["PATH"], "HOME": home, "CLAUDE_CONFIG_DIR": str(config)}
        kept(config)
        relayed(config)
        others(config)
        for count in 5, 2, 4, 3:
            shortened(config, count)
            audit = [sys.executable, "-B", "-m", "ctxcore", "audit", "--all"]
            subprocess.run(audit, cwd=checkout, env=env, check=True, stdout=subprocess.DEVNULL)
        print("-- An index that 22ce56d wrote; see format_1.py. Every later version must read it.")
        print(*sqlite3.connect(config / ".ctx-guard/history.sqlite").iterdump(), sep="\n")
        print("PRAGMA user_version = 1;")


if __name__ == "__main__":
    main(sys.argv[1])
