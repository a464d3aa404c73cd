"""What the tests of the ledger share."""

import sqlite3
import subprocess
import sys
from contextlib import closing

from tests.conftest import ROOT


def totals(home, *args):
    return home.json("audit", "--all", *args)["totals"]


def requests(home, *args):
    return totals(home, *args)["requests"]


def counts(home, table, *args):
    """The requests in each row of one of the audit's tables."""
    rows = home.json("audit", "--all", *args)[f"by_{table}"]
    return {row[table]: row["requests"] for row in rows}


def turns(chat, count, first=0):
    for number in range(first, first + count):
        chat.turn(40_000 + number, ago=1000 - number)
    return chat


def connect(home):
    home.state.mkdir(exist_ok=True)
    return closing(sqlite3.connect(home.state / "history.sqlite", isolation_level=None))


def sql(home, script):
    with connect(home) as connection:
        connection.executescript(script)


def start(*args, before="", **options):
    """A command in a process of its own, which first runs the code in `before`."""
    program = f"{before}\nfrom ctxcore.cli.main import start\nstart()"
    argv = [sys.executable, "-c", program, *args]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(argv, cwd=ROOT, text=True, **pipes, **options)
