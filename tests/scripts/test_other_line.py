"""The user's earlier status line, running beside ours."""

import os
import time

import pytest

from ctxcore.scripts import other_line


def rows(home, payload, command, later=0, every=None, **env):
    args = ["--beside", command, *(["--every", every] if every else [])]
    return [row.split(" · ")[0] for row in home.line(payload, later, args, **env).split("\n")]


def eventually(check):
    return any(check() or time.sleep(0.02) for _ in range(500))


@pytest.mark.parametrize("state_dir", ["~/state", "/dev/null/state"])
@pytest.mark.parametrize(
    ("command", "theirs"),
    [
        ("grep -o session_id", ["session_id"]),
        (r"printf 'one\ntwo\n\n'", ["one", "two"]),
        (r"printf '\033[31mred'", ["\x1b[31mred\x1b[0m"]),
        (r"printf '\377'", ["\ufffd"]),
        ("echo broken; exit 1", []),
        ("no-such-command", []),
        ("echo 'unclosed", []),
    ],
)
def test_its_rows_come_first_and_its_faults_cost_us_nothing(home, chat, command, theirs, state_dir):
    assert rows(home, chat, command, CTX_GUARD_STATE_DIR=state_dir) == [*theirs, "35k"]


def test_our_timer_does_not_run_it(home, chat):
    def runs(later, context=35_000, **options):
        payload = home.payload(chat, context, cost={"total_duration_ms": later * 1000})
        return rows(home, payload, "echo >> runs; wc -l < runs", later, **options)[0].strip()

    assert [runs(0), runs(5), runs(10), runs(11, 36_000), runs(45, 36_000)] == list("11123")
    assert runs(47, 36_000, every="2") == "4"


def test_a_slow_one_shows_up_at_a_later_refresh(home, chat, monkeypatch):
    monkeypatch.setattr(other_line, "PATIENCE", 0.01)
    command = "echo >> runs; until [ -e go ]; do sleep 0.02; done; echo late"
    assert rows(home, chat, command) == rows(home, chat, command, 5) == ["35k"]
    (home.project / "go").touch()
    assert eventually(lambda: rows(home, chat, command, 10) == ["late", "35k"])
    assert (home.project / "runs").read_text() == "\n"


def test_one_that_hangs_is_stopped(home, chat, monkeypatch):
    monkeypatch.setattr(other_line, "PATIENCE", 0.01)
    command = "echo $PPID > pid; exec sleep 600"
    rows(home, chat, command)
    assert eventually(
        lambda: (home.project / "pid").exists() and (home.project / "pid").read_text()
    )
    assert rows(home, chat, command, 31) == ["35k"]
    assert os.waitpid(int((home.project / "pid").read_text()), 0)[1] == 9
    assert "ran over 30 s" in home.log()
