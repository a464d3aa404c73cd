"""The commands' error boundary."""

import subprocess
import sys

import pytest

from tests.conftest import ROOT


def test_a_bug_is_one_line_and_leaves_a_traceback(home, chat, monkeypatch):
    monkeypatch.setattr("ctxcore.live.details.gather", lambda *args: {}["missing"])
    ran = home.cli("status")
    assert (ran.status, ran.out, ran.err.count("\n")) == (1, "", 1)
    assert "KeyError" in ran.err and "errors.log" in ran.err
    assert "Traceback" in home.log() and "status.py" in home.log()


def test_where_it_cannot_be_logged_the_traceback_is_shown(home, chat, monkeypatch):
    monkeypatch.setattr("ctxcore.live.details.gather", lambda *args: {}["missing"])
    monkeypatch.setenv("CTX_GUARD_STATE_DIR", str(chat.path / "state"))
    assert "Traceback" in home.cli("status").err


def test_an_error_that_names_a_file_cannot_drive_the_terminal(home):
    ran = home.cli("status", "--transcript", "a\x1b[2Jb")
    assert ran.status == 1 and "a [2Jb" in ran.err


INTERRUPTED_TWICE = """
import os, signal, time
from ctxcore.cli import main, status

def slow_to_stop(args, invocation):
    try:
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(60)
    finally:
        for _ in range({more}):
            os.kill(os.getpid(), signal.SIGINT)

status.run = slow_to_stop
main.start()
"""


@pytest.mark.posix
@pytest.mark.parametrize(("more", "ending"), [(0, (130, "ctxcore: interrupted\n")), (1, (-2, ""))])
def test_ctrl_c_once_or_twice_prints_no_traceback(home, more, ending):
    ran = home.spawn("-c", INTERRUPTED_TWICE.format(more=more))
    assert (ran.status, ran.err) == ending


@pytest.mark.posix
def test_a_closed_pipe_is_no_error(home, chat):
    argv = [sys.executable, "-m", "ctxcore", "status", "--transcript", chat.path]
    process = subprocess.Popen(argv, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.posix
def test_a_run_without_standard_error_still_succeeds(home, chat):
    command = ["sh", "-c", '"$0" -m ctxcore history --quiet 2>&-', sys.executable]
    assert subprocess.run(command, cwd=ROOT).returncode == 0
