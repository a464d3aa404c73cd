"""The user's earlier status line, running beside ours."""

import os
import sys

import pytest

from ctxcore.claude import shell
from ctxcore.scripts import other_line
from tests.setup.support import eventually


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A loaded machine must not make a quick command look like a slow one."""
    monkeypatch.setattr(other_line, "PATIENCE", 60)


def python(home, code):
    """A command that every platform's shell can run."""
    script = home.root / "line.py"
    script.write_text("import os, subprocess, sys, time\n" + code)
    return shell.join([sys.executable, "-IS", str(script)])


def rows(home, payload, command, later=0, every=None, **env):
    args = ["--beside", command, *(["--every", every] if every else [])]
    return [row.split(" · ")[0] for row in home.line(payload, later, args, **env).split("\n")]


@pytest.mark.parametrize("state_dir", ["~/state", "~/line.py/state"])
@pytest.mark.parametrize(
    ("code", "theirs"),
    [
        ("print(input()[2:12])", ["session_id"]),
        (r"os.write(1, b'one\ntwo\n\n')", ["one", "two"]),
        (r"os.write(1, b'\033[31mred')", ["\x1b[31mred\x1b[0m"]),
        (r"os.write(1, b'\377')", ["\ufffd"]),
        ("print('broken'); sys.exit(1)", []),
    ],
)
def test_its_rows_come_first_and_its_faults_cost_us_nothing(home, chat, code, theirs, state_dir):
    assert rows(home, chat, python(home, code), CTX_GUARD_STATE_DIR=state_dir) == [*theirs, "35k"]


@pytest.mark.parametrize("command", ["no-such-command", "echo 'unclosed", "echo \0"])
def test_a_command_that_cannot_run_costs_us_nothing(home, chat, command):
    assert rows(home, chat, command) == ["35k"]


def test_one_that_was_replaced_does_not_run(home, chat):
    shown = home.line(chat, args=["--beside", "echo mine", "--as", other_line.REPLACED])
    assert shown.startswith("35k")


def test_the_windows_form_carries_it_in_hex():
    assert other_line.Options(["--beside-hex", "c3b1eda0bd"]).command == "ñ\ud83d"
    assert other_line.Options(["--beside-hex", "zz"]).command == ""


def test_our_timer_does_not_run_it(home, chat):
    command = python(home, "open('runs', 'a').write('x'); print(os.path.getsize('runs'))")

    def runs(later, context=35_000, **options):
        payload = home.payload(chat, context, cost={"total_duration_ms": later * 1000})
        return rows(home, payload, command, later, **options)[0].strip()

    assert [runs(0), runs(5), runs(10), runs(11, 36_000), runs(45, 36_000)] == list("11123")
    assert runs(47, 36_000, every="2") == "4"
    assert runs(48, 36_000, COLUMNS="100") == "5"


def test_a_slow_one_shows_up_at_a_later_refresh_and_stays_while_it_runs_again(
    home, chat, monkeypatch
):
    monkeypatch.setattr(other_line, "PATIENCE", 0.01)
    code = "open('runs', 'a').write('x')\nwhile not os.path.exists('go'): time.sleep(0.02)\n"
    command = python(home, code + "os.unlink('go'); os.write(1, b'late')")
    assert rows(home, chat, command) == rows(home, chat, command, 5) == ["35k"]
    (home.project / "go").touch()
    assert eventually(lambda: rows(home, chat, command, 10) == ["late", "35k"])
    assert (home.project / "runs").read_text() == "x"
    try:
        assert rows(home, chat, command, 40) == rows(home, chat, command, 45) == ["late", "35k"]
    finally:
        (home.project / "go").touch()


@pytest.mark.posix
def test_a_child_that_it_leaves_in_the_background_does_not_hide_it(home, chat):
    command = "echo MINE; (until [ -e go ]; do sleep 0.05; done; echo >> cache) 2>/dev/null &"
    try:
        shown = [rows(home, chat, command, later) for later in (0, 5, 40, 80)]
    finally:
        (home.project / "go").touch()
    assert shown == [["MINE", "35k"]] * 4
    cache = home.project / "cache"
    assert eventually(lambda: cache.exists() and cache.read_text() == "\n" * 3)


@pytest.mark.posix
def test_one_that_hangs_is_stopped(home, chat, monkeypatch):
    monkeypatch.setattr(other_line, "PATIENCE", 0.01)
    command = "echo $PPID > pid; exec sleep 600"
    rows(home, chat, command)
    watcher = home.project / "pid"
    assert eventually(lambda: watcher.exists() and watcher.read_text())
    assert rows(home, chat, command, 31) == ["35k"]
    assert os.waitpid(int(watcher.read_text()), 0)[1] == 9
    assert "ran over 30 s" in home.log()
