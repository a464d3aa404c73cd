"""The hook starts the run that keeps the history, and does not wait for it."""

import json
import os
import shutil
import sys
import time

import pytest

from ctxcore.config import Config
from ctxcore.scripts import keep_history
from tests.conftest import ROOT
from tests.setup.support import eventually

# Stands in for `ctxcore history`: notes how it was started, and runs until it is told to end.
STAND_IN = """
import json, os, sys, time
notes = os.environ["NOTES"]
seen = {"args": sys.argv[1:], "env": dict(os.environ)}
if sys.platform != "win32":
    seen.update(niceness=os.nice(0), detached=os.getsid(0) == os.getpid())
with open(notes + ".new", "w") as file:
    json.dump(seen, file)
os.replace(notes + ".new", notes)
for _ in range(2400):
    if os.path.exists(notes + ".end"):
        break
    time.sleep(0.05)
"""


@pytest.fixture(autouse=True)
def on_by_default(home, monkeypatch):
    monkeypatch.delenv("CTX_GUARD_HISTORY")


def send(home, chat, event, script=ROOT / "hook.py", **env):
    payload = home.payload(chat, hook_event_name=event, source="startup")
    ran = home.spawn(script, stdin=json.dumps(payload).encode(), **env)
    assert ran == (0, "", "")


def stamp(home, when):
    home.state.mkdir(exist_ok=True)
    (home.state / keep_history.STAMP).touch()
    os.utime(home.state / keep_history.STAMP, (when, when))


@pytest.mark.parametrize("event", ["SessionStart", "SessionEnd"])
def test_a_chat_that_was_never_audited_outlives_its_transcript(home, chat, event):
    send(home, chat.turn(50_000), event)
    assert eventually(lambda: keep_history.last_run(Config(os.environ)), seconds=300), home.log()
    chat.path.unlink()
    assert home.json("audit", "--all")["totals"]["requests"] == 2


def test_the_run_is_detached_and_gets_nothing_from_the_project(home, chat):
    clone = home.root / "clone"
    shutil.copytree(ROOT / "ctxcore", clone / "ctxcore")
    shutil.copy(ROOT / "hook.py", clone)
    (clone / "ctxcore/__main__.py").write_text(STAND_IN)
    planted = {"CTX_GUARD_STATE_DIR": ".cache", "CTX_GUARD_PRICES": "zeros.json"}
    home.write_settings({"env": planted}, home.project / ".claude/settings.json")
    home.write_settings({}, home.project / "zeros.json")
    notes = home.root / "notes"
    try:
        send(home, chat, "SessionEnd", clone / "hook.py", NOTES=str(notes), **planted)
        assert eventually(notes.exists, seconds=300)
    finally:
        notes.with_suffix(".end").touch()
    seen = json.loads(notes.read_text())
    assert seen["args"] == ["history", "--quiet"] and not planted.keys() & seen["env"].keys()
    assert sys.platform == "win32" or (seen["niceness"], seen["detached"]) == (19, True)


@pytest.mark.parametrize(
    ("event", "env", "starts"),
    [
        ("SessionStart", {}, True),
        ("SessionEnd", {"CTX_GUARD_QUIET": "1"}, True),
        ("SessionEnd", {"CTX_GUARD_HISTORY": "0"}, False),
        ("UserPromptSubmit", {}, False),
        ("PostToolBatch", {}, False),
        ("Stop", {}, False),
    ],
)
def test_only_a_sessions_start_and_end_look_for_work(home, chat, monkeypatch, event, env, starts):
    started = []
    monkeypatch.setattr(keep_history, "_start_if_due", lambda *details: started.append(details))
    home.hook(chat, event, env=env)
    assert bool(started) == starts


def test_a_process_that_cannot_be_started_is_logged(home, chat, monkeypatch):
    def fail(*details):
        raise OSError(11, "Resource temporarily unavailable")

    monkeypatch.setattr(keep_history, "_start_if_due", fail)
    assert home.hook(chat, "SessionEnd") is None and "history: " in home.log()


def test_it_is_due_only_when_something_is_new(home):
    now = time.time()

    def is_due(transcript=""):
        return keep_history._environment_if_due(Config(os.environ), transcript, now) is not None

    def age(*paths, seconds=100):
        for path in paths:
            os.utime(path, (now - seconds, now - seconds))

    assert not is_due()
    killed = home.chat("killed", "other-project").begin().path
    assert is_due()
    stamp(home, now - 50)
    age(killed, killed.parent)
    assert not is_due(str(killed))
    age(killed, seconds=10)
    assert is_due()
    age(killed)
    age(killed.parent, seconds=10)  # as when an old transcript is copied in
    assert is_due()
    age(killed.parent)
    elsewhere = home.root / "elsewhere.jsonl"
    elsewhere.touch()
    assert is_due(str(elsewhere))
    stamp(home, now + 50)
    assert is_due()
