"""Kills, Ctrl-C, other runs, and systems without workers or locks."""

import errno
import json
import multiprocessing
import os
import shutil
import signal
import sqlite3
import time

import pytest

from ctxcore.index import database, marker, scan, update, workers
from tests.bench import generate
from tests.chat import NOW
from tests.index.helpers import connect, requests, start, totals

WITH_WORKERS = """
from ctxcore.index import workers
workers.WORTH_WORKERS = 0
workers._BATCH_BYTES = 0
workers._cores = lambda: 3
"""
# Each worker leaves a file that is named after its process. All readers take their time.
SLOW_WORKERS = f"""{WITH_WORKERS}
import os, pathlib, time
from ctxcore.index import scan
main = os.getpid()
real = scan.run
def run(*args):
    if os.getpid() != main:
        pathlib.Path(os.environ["HOME"], f"{{os.getpid()}}.worker").touch()
        time.sleep(0.5)
    time.sleep(0.1)
    return real(*args)
scan.run = run
"""
forks_workers = pytest.mark.skipif(
    workers.START_METHOD != "fork", reason="the workers must inherit the test's patches"
)


@pytest.fixture
def expected(home):
    """The totals of some history that the ledger has not seen yet."""
    generate.history(home.config, files=20, requests=1500, now=NOW, scale=0.1)
    whole = totals(home)
    shutil.rmtree(home.state)
    return whole


@pytest.fixture
def with_workers(monkeypatch):
    monkeypatch.setattr(workers, "WORTH_WORKERS", 0)
    monkeypatch.setattr(workers, "_BATCH_BYTES", 0)
    monkeypatch.setattr(workers, "_cores", lambda: 3)


def running_workers(home):
    deadline = time.monotonic() + 60
    while len(files := list(home.root.glob("*.worker"))) < 2 and time.monotonic() < deadline:
        time.sleep(0.01)
    return [int(file.stem) for file in files]


@pytest.mark.parametrize("command", [("audit", "--all"), ("history", "--quiet")])
def test_killed_and_simultaneous_runs_lose_and_double_nothing(home, expected, command):
    often = WITH_WORKERS + "from ctxcore.index import update; update._CHECKPOINT_SECONDS = 0"
    for moment in range(4, 25, 3):
        processes = [start(*command, before=often) for _ in range(2)]
        time.sleep(moment / 100)
        for process in processes:
            process.kill()
            process.communicate(timeout=60)  # no worker is left holding the pipe
    for process in [start("audit", "--all", "--json") for _ in range(3)]:
        assert json.loads(process.communicate(timeout=60)[0])["totals"] == expected


def test_what_was_read_before_a_failure_is_kept_and_not_read_again(home, expected, monkeypatch):
    real = scan.run
    read = []

    def failing_once(batch, summarise):
        read.extend(batch)
        if len(read) == 8:
            raise KeyboardInterrupt
        return real(batch, summarise)

    monkeypatch.setattr(workers, "_BATCH_BYTES", 0)
    monkeypatch.setattr(update, "_CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(scan, "run", failing_once)
    assert home.cli("audit").status == 130
    assert totals(home) == expected
    assert len(read) == 21


def test_a_checkpoint_that_fails_ends_in_one_line_and_loses_nothing(home, expected, monkeypatch):
    def full(self):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(update, "_CHECKPOINT_SECONDS", -1)
        patch.setattr(database.Database, "checkpoint", full)
        ran = home.cli("audit")
    assert ran.status == 1 and ran.err.count("\n") == 1 and "disk is full" in ran.err
    assert totals(home) == expected


def test_no_other_run_gets_in_at_a_checkpoint(home):
    with (
        database.opened(database.Database, str(home.state), on_wait=None) as first,
        first.changing(),
    ):
        first.query("CREATE TABLE some (thing)")
        first.checkpoint()
        other = sqlite3.connect(home.state / database.NAME, timeout=0)
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("BEGIN EXCLUSIVE")
        other.close()


def test_the_history_is_free_for_others_while_a_report_is_written(home):
    with database.opened(database.Database, str(home.state), on_wait=None) as first:
        with first.changing():
            first.query("CREATE TABLE some (thing)")
        with connect(home) as other:
            other.execute("DROP TABLE some")
        assert list(first.query("SELECT name FROM sqlite_master")) == []


def test_workers_give_the_same_result(home, expected, with_workers):
    assert totals(home) == expected


def test_workers_that_start_afresh_give_the_same_result(home, expected):
    spawning = WITH_WORKERS + "workers.START_METHOD = 'spawn'"
    out, err = start("audit", "--all", "--json", before=spawning).communicate(timeout=120)
    assert (json.loads(out)["totals"], err) == (expected, "")


def test_where_no_process_may_be_started_one_does_the_work(
    home, expected, with_workers, monkeypatch
):
    def refusing(self):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", refusing)
    assert totals(home) == expected


@forks_workers
def test_a_killed_workers_share_is_still_read(home, expected):
    process = start("audit", "--all", "--json", before=SLOW_WORKERS)
    for worker in running_workers(home):
        os.kill(worker, signal.SIGKILL)
    out, err = process.communicate(timeout=60)
    assert (json.loads(out)["totals"], err) == (expected, "")


@forks_workers
@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_ends_the_run_and_its_workers(home, expected, presses):
    process = start("audit", before=SLOW_WORKERS, start_new_session=True)
    running_workers(home)
    for _ in range(presses):
        os.killpg(process.pid, signal.SIGINT)
        time.sleep(0.0005)
    _, err = process.communicate(timeout=60)
    assert process.returncode in (130, -signal.SIGINT)
    assert err in ("ctxcore: interrupted\n", "")
    assert totals(home) == expected


@forks_workers
def test_ctrl_c_is_not_lost_while_a_worker_starts(home, expected):
    pressing = "import os; os.register_at_fork(after_in_parent=lambda: os.kill(os.getpid(), 2))"
    process = start("audit", before=WITH_WORKERS + pressing)
    assert process.communicate(timeout=60) == ("", "ctxcore: interrupted\n")


@pytest.fixture
def no_locks(monkeypatch):
    fcntl = pytest.importorskip("fcntl")

    def refusing(*args):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refusing)
    monkeypatch.setattr(fcntl, "lockf", refusing)


def test_without_locks_the_history_is_still_kept(home, chat, no_locks):
    assert requests(home) == 1
    chat.path.unlink()
    assert requests(home) == 1
    assert not (home.state / marker.NAME).exists()


def test_without_locks_a_second_run_waits_and_then_says_why(home, chat, no_locks, monkeypatch):
    home.state.mkdir()
    monkeypatch.setattr(marker, "LONGEST_WAIT", -1)
    with marker.held(str(home.state), on_wait=None):
        ran = home.cli("audit")
    assert ran.status == 1 and "another run has the history" in ran.err


def test_without_locks_a_killed_run_holds_nobody_up(home, chat, no_locks):
    home.state.mkdir()
    dying = f"""
import os
from ctxcore.index import marker
with marker.held({str(home.state)!r}, None):
    os._exit(0)
"""
    start(before=dying).communicate(timeout=60)
    assert (home.state / marker.NAME).exists()
    assert requests(home) == 1
