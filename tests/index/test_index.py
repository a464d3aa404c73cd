"""The history that outlives the transcripts."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from ctxcore.index import scan, workers
from tests.bench import generate
from tests.chat import NOW
from tests.conftest import ROOT


def requests(home):
    return home.json("audit", "--all")["totals"]["requests"]


def sql(home, script):
    home.state.mkdir(exist_ok=True)
    with closing(sqlite3.connect(home.state / "history.sqlite")) as connection:
        connection.executescript(script)


@pytest.fixture
def scanned(monkeypatch):
    stretches, real = [], scan.scan

    def recording(path, start, end, carry):
        stretches.append((start, end))
        return real(path, start, end, carry)

    monkeypatch.setattr(scan, "scan", recording)
    return stretches


def test_a_repeat_run_reads_only_new_bytes(home, chat, scanned):
    size = chat.path.stat().st_size
    assert (requests(home), requests(home)) == (1, 1)
    chat.turn(40_000)
    assert requests(home) == 2
    assert scanned == [(0, size), (size, chat.path.stat().st_size)]


def test_a_half_written_line_counts_once_it_is_whole(home, chat):
    whole = chat.turn(40_000).path.read_bytes()
    chat.path.write_bytes(whole[:-50])
    assert (requests(home), home.json("audit")["unreadable_lines"]) == (1, 1)
    chat.raw(whole[-50:])
    assert (requests(home), home.json("audit")["unreadable_lines"]) == (2, 0)


def test_requests_stay_after_their_transcript_is_deleted_and_the_folder_moved(
    home, chat, monkeypatch
):
    before = home.json("audit")["totals"]
    shutil.rmtree(home.config / "projects")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.config.rename(home.root / "moved")))
    assert home.json("audit")["totals"] == before


def test_what_a_shortened_file_loses_is_set_aside_and_said(home, chat):
    short = chat.path.read_bytes()
    chat.turn(40_000, id="vanishing")
    assert requests(home) == 2
    chat.path.write_bytes(short)
    assert all("1 request vanished" in home.cli("audit").out for _ in range(2))
    assert requests(home) == 1 and b"vanishing" in (home.state / "history.sqlite").read_bytes()


def test_a_renamed_project_takes_its_requests_along(home, chat):
    requests(home)
    chat.turn(40_000).path.parent.rename(home.config / "projects/-work-shop")
    report = home.json("audit", "--project", "-work-shop")
    assert [(row["project"], row["requests"]) for row in report["by_project"]] == [
        ("-work-shop", 2)
    ]
    assert requests(home) == 2


def test_it_is_private_and_holds_no_text(home, chat):
    chat.prompt("secret prompt").reply(40_000, message={"content": "secret reply"})
    chat.result("secret result" * 500).line({"aiTitle": "secret title"}).prompt("secret again")
    home.cli("audit")
    index = home.state / "history.sqlite"
    assert b"secret" not in index.read_bytes() and index.stat().st_mode & 0o777 == 0o600


def test_an_index_of_format_1_opens_whole(home):
    sql(home, (ROOT / "tests/index/history-format-1.sql").read_text())
    assert list(home.json("audit", "--all")["totals"].values())[:6] == [
        3,
        9,
        155_997,
        135_000,
        98_994,
        600,
    ]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda home: sql(home, "PRAGMA user_version = 2"), "upgrade ctxcore"),
        (lambda home: (home.state / "history.sqlite").write_bytes(b"junk" * 999), "left as it is"),
    ],
)
def test_an_index_it_cannot_read_is_never_dropped(home, chat, spoil, cause):
    requests(home)
    spoil(home)
    before = (home.state / "history.sqlite").read_bytes()
    ran = home.cli("audit")
    assert ran.status == 1 and cause in ran.err
    assert (home.state / "history.sqlite").read_bytes() == before


def test_a_read_only_home_still_gets_its_whole_history(home, chat, monkeypatch):
    requests(home)
    chat.path.unlink()
    home.chat("new").begin()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert requests(home) == 2 and "cannot be written" in home.cli("audit").out


def test_pipes_loops_and_overlong_lines_hang_nothing(home, chat, monkeypatch):
    os.mkfifo(chat.path.with_stem("pipe"))
    (chat.path.parent / "loop").symlink_to(home.config / "projects")
    monkeypatch.setattr(scan, "LONGEST_LINE", 200_000)
    chat.prompt("x" * 900_000).turn(40_000)
    report = home.json("audit")
    assert (report["totals"]["requests"], report["unreadable_lines"]) == (2, 1)
    assert ["pipe.jsonl: Not a regular file" in problem for problem in report["skipped"]] == [True]


def test_a_large_file_is_read_in_pieces_by_several_processes(home, monkeypatch):
    generate.history(home.config, files=3, requests=400, now=NOW)
    whole = home.json("audit", "--all", "--backtest")
    shutil.rmtree(home.state)
    monkeypatch.setattr(workers, "PIECE", 300_000)
    assert home.json("audit", "--all", "--backtest") == whole


def test_killed_and_simultaneous_runs_lose_and_double_nothing(home):
    generate.history(home.config, files=40, requests=6000, now=NOW)
    expected = home.json("audit", "--all")["totals"]
    shutil.rmtree(home.state)

    def start():
        argv = [sys.executable, "-m", "ctxcore", "audit", "--all", "--json"]
        return subprocess.Popen(argv, cwd=ROOT, stdout=subprocess.PIPE)

    for moment in range(6, 20, 2):
        process = start()
        time.sleep(moment / 100)
        process.kill()
        process.communicate(timeout=30)  # no worker is left holding the pipe
    for process in [start() for _ in range(3)]:
        assert json.loads(process.communicate(timeout=60)[0])["totals"] == expected
