"""Whatever arrives, the scripts exit 0, show what they know and log the cause."""

import json
import os
import re
import subprocess
import sys
import time

import pytest

from ctxcore import jsonio, locks, log
from ctxcore.claude import transcript
from ctxcore.scripts import run
from tests.chat import NOW
from tests.conftest import ROOT

LINE, HOOK = ROOT / "statusline.py", ROOT / "hook.py"


def start(script, payload, **options):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    process = subprocess.Popen([sys.executable, "-ES", script], **pipes, **options)
    process.stdin.write(json.dumps(payload).encode())
    return process


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [
        (b"", "empty"),
        (b'{"session_id": "a', "not valid JSON"),
        (b"\xff\x00", "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_stdin(home, stdin, cause):
    assert home.spawn("-ES", LINE, stdin=stdin, NO_COLOR="1") == (0, "context unknown\n", "")
    assert home.spawn("-ES", HOOK, "--no-such-flag", stdin=stdin) == (0, "", "")
    assert cause in home.log()


def test_a_pasted_prompt_is_normal(home, chat):
    payload = home.payload(chat.turn(250_000), prompt="x" * 8_000_000)
    assert "YELLOW" in home.spawn("-ES", HOOK, stdin=json.dumps(payload).encode()).out


@pytest.mark.posix
def test_more_than_the_limit_is_refused(home):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20,) * 2)

    with open("/dev/zero") as endless:
        argv = [sys.executable, "-ES", HOOK]
        done = subprocess.run(argv, stdin=endless, capture_output=True, preexec_fn=cap, timeout=30)
    assert (done.returncode, done.stdout) == (0, b"") and "limit of 64 MiB" in home.log()


def test_wrong_types_cost_only_their_own_part(home, chat):
    window = {"current_usage": {"input_tokens": "many", "cache_read_input_tokens": True}}
    payload = home.payload(
        chat.turn(250_000, ago=5), context_window=window, prompt_cache=[], cost=7
    )
    assert home.line(payload | {"model": 5}) == "250k · 7.1x · cache 4m left · $0.05/request"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_bytes(bytes(range(256)) * 99), "not a transcript"),
        (lambda path: path.write_text('{"type":"user"}\n', "utf-16"), "UTF-16"),
        (lambda path: path.write_text('{"type":"us'), "half-written"),
        (lambda path: path.mkdir(), "Not a regular file|Permission denied"),
        pytest.param(lambda path: os.mkfifo(path), "Not a regular file", marks=pytest.mark.posix),
        (lambda path: None, "such|not found"),
    ],
    ids=["empty", "binary", "utf-16", "half", "folder", "pipe", "missing"],
)
def test_a_bad_transcript(home, make, cause):
    chat = home.chat()
    make(chat.path)
    assert home.hook(chat, "Stop") is None and re.search(cause, home.log())
    assert home.line(home.payload(chat, 250_000)).startswith("250k · 7.1x")
    ran = home.cli("status", "--transcript", chat.path)
    assert (ran.status, ran.out, ran.err.count("\n")) == (1, "", 1) and re.search(cause, ran.err)


def test_a_line_past_the_limit_is_passed_over(home, chat, monkeypatch):
    monkeypatch.setattr(transcript, "LONGEST_LINE", 300_000)
    huge = {"content": "x" * 400_000}
    assert home.read(chat.turn(250_000).reply(260_000, message=huge)).context == 250_000


@pytest.mark.parametrize("value", ["lots", "-5", "0", "nan", "inf", "1e400", "200,000"])
def test_a_bad_variable(home, chat, monkeypatch, value):
    monkeypatch.setenv("CTX_GUARD_FLOOR", value)
    assert home.line(chat.turn(250_000)).startswith("250k · 7.1x")
    assert f"CTX_GUARD_FLOOR is '{value}'" in home.log()
    assert home.cli("status").status == 1


def test_without_a_state_folder_the_hook_says_only_what_cannot_repeat(home, chat):
    env = {"CTX_GUARD_STATE_DIR": str(chat.path / "state")}
    assert home.line(chat.turn(250_000), **env).startswith("250k")
    assert home.hook(chat, env=env) is None
    assert "Resumed" in home.hook(chat, "SessionStart", env=env)


@pytest.mark.posix
def test_a_full_disk_loses_nothing(home, chat):
    import resource

    home.hook(chat.turn(250_000))
    before = (home.state / "sessions/chat-chat.json").read_bytes()
    process = start(
        HOOK,
        home.payload(chat.turn(310_000)),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)),
    )
    assert (process.communicate()[0], process.returncode) == (b"", 0)
    assert (home.state / "sessions/chat-chat.json").read_bytes() == before
    assert "310k" in home.hook(chat)


def test_the_log_is_bounded_and_does_not_repeat_itself(home):
    for _ in range(5):
        home.run(run.hook, b"")
    assert home.log().count("\n") == 1
    for number in range(150):
        log.write(str(home.state), [f"{number}\n\x1b" + "é" * 9000], NOW)
    assert len(log.read(str(home.state))) == 100 and len(home.log()) < 50_000


def test_bytes_in_and_out_are_utf8_whatever_the_locale(home):
    chat = home.chat("año", project="日本").begin().turn(250_000)
    stdin = json.dumps(home.payload(chat), ensure_ascii=False).encode()
    assert "250k · 7.1x" in home.spawn(LINE, stdin=stdin, PYTHONIOENCODING="cp1252").out
    assert (
        "日本"
        in home.spawn("-m", "ctxcore", "--transcript", chat.path, PYTHONIOENCODING="cp1252").out
    )


def test_fifty_at_once_announce_a_step_once(home, chat):
    payload = home.payload(chat.turn(250_000))
    processes = [start(HOOK if number % 2 else LINE, payload) for number in range(50)]
    for process in processes:
        process.stdin.close()
    outputs = [process.stdout.read() for process in processes]
    assert [process.wait() for process in processes] == [0] * 50
    assert sum(b"YELLOW" in output for output in outputs) == 1
    assert all(b"250k" in output for output in outputs[::2])


@pytest.mark.parametrize("kill", [subprocess.Popen.terminate, subprocess.Popen.kill])
def test_a_kill_at_any_moment_leaves_the_state_whole(home, chat, kill):
    home.hook(chat.turn(250_000))
    for moment in range(30):
        process = start(LINE, home.payload(chat, 250_000 + moment))
        process.stdin.close()
        time.sleep(moment / 2000)
        kill(process)
        process.wait()
        assert jsonio.load_object((home.state / "sessions/chat-chat.json").read_bytes())["said"]
    assert home.hook(chat) is None


def test_a_lock_that_is_never_freed_does_not_hang_the_line(home, chat, monkeypatch):
    monkeypatch.setattr(locks, "WAIT", 0.02)
    (home.state / "sessions").mkdir(parents=True)
    with locks.FolderLock(str(home.state / "sessions")):
        assert home.line(chat).startswith("35k")
    assert "Locked by another process" in home.log()
