"""`ctxcore history`, as the hook starts it and as a user types it."""

import os
import time

import pytest

from ctxcore.cli import history
from ctxcore.live import limit_log
from tests.chat import DAY, HOUR, NOW
from tests.index.helpers import connect, requests, sql, start


def last_run(home):
    stamp = home.state / "history.ran"
    return stamp.stat().st_mtime if stamp.exists() else None


def test_a_quiet_run_keeps_a_chat_that_was_never_audited(home, chat):
    assert home.cli("history", "--quiet") == (0, "", "")
    chat.path.unlink()
    assert requests(home) == 1


def test_it_says_what_the_history_holds(home, chat):
    home.chat("earlier").begin(3 * DAY)
    shown = home.cli("history").out
    assert "history.sqlite" in shown and "Requests: 2, 2026-12-30 to 2027-01-02" in shown


def test_no_transcripts_yet_is_no_error(home):
    ran = home.cli("history")
    assert ran.status == 0 and "Requests: 0\n" in ran.out


@pytest.mark.parametrize("command", [("history", "--quiet"), ("history",), ("audit",)])
def test_a_complete_run_is_stamped_with_its_start(home, chat, command):
    home.cli(*command)
    assert last_run(home) == NOW


def test_a_run_over_other_folders_is_not_stamped(home, chat):
    home.cli("audit", "--config-dir", home.config)
    assert last_run(home) is None


def test_a_bad_setting_keeps_no_request_out(home, chat, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("CTX_GUARD_PRICES", "missing.json")
        assert home.cli("history", "--quiet").status == 0
    chat.path.unlink()
    assert requests(home) == 1


def test_a_quiet_run_logs_its_failure(home, chat):
    sql(home, "PRAGMA user_version = 3")
    assert home.cli("history", "--quiet") == (1, "", "")
    assert "upgrade ctxcore" in home.log() and last_run(home) is None


def test_a_history_that_cannot_be_written_is_an_error(home, chat, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    ran = home.cli("history")
    assert ran.status == 1 and "no history is kept" in ran.err and last_run(home) is None


def test_a_quiet_run_does_not_queue_for_long(home, chat, monkeypatch):
    monkeypatch.setattr(history, "PATIENCE", -1)
    with connect(home) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert home.cli("history", "--quiet") == (0, "", "")
    assert last_run(home) is None and home.log() == ""


def test_a_run_waits_for_the_one_before_it(home, chat):
    with connect(home) as other:
        other.execute("BEGIN EXCLUSIVE")
        process = start("history")
        time.sleep(0.7)
    assert "Requests: 1" in process.communicate(timeout=60)[0]


def log_reading(home, week, ago, percent):
    entry = limit_log.Entry(time=NOW - ago, five_hours=percent, resets_at=NOW, session="chat")
    limit_log.append(str(home.state), week, entry)
    path = limit_log.path_of(str(home.state), week)
    os.utime(path, (NOW - ago, NOW - ago))
    return path


def kept_percentages(home):
    assert home.cli("history", "--quiet").status == 0
    with connect(home) as connection:
        return [value for (value,) in connection.execute("SELECT five_hours FROM limits")]


def test_each_reading_of_a_limit_joins_the_history_once(home):
    log_reading(home, NOW + DAY, 20, 10.0)
    assert kept_percentages(home) == [10.0]
    with open(log_reading(home, NOW + DAY, 10, 11.0), "ab") as log:
        log.write(b"half a li")
    log_reading(home, NOW + DAY, 10, 12.0)
    assert kept_percentages(home) == [10.0, 11.0, 12.0]


@pytest.mark.parametrize(
    ("week", "ago", "stays"),
    [
        (NOW + DAY, 5 * DAY, True),
        (NOW - HOUR, DAY, True),
        (NOW - DAY, DAY, False),
        (0, HOUR, True),
        (0, DAY, False),
    ],
)
def test_a_log_goes_once_the_line_has_no_use_for_it(home, week, ago, stays):
    path = log_reading(home, week, ago, 10.0)
    assert kept_percentages(home) == [10.0]
    assert os.path.exists(path) == stays


def test_a_log_that_begins_again_is_taken_in_though_it_has_the_same_size(home):
    log_reading(home, 0, 2 * DAY, 10.0)
    kept_percentages(home)
    log_reading(home, 0, DAY, 20.0)
    assert kept_percentages(home) == [10.0, 20.0]
