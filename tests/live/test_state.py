"""A chat's state: as the last release stored it, damaged, and saved by two at once."""

import itertools
import json
import os
from pathlib import Path

import pytest

from ctxcore.config import Config
from ctxcore.live import chat as chats
from ctxcore.live import conversation
from ctxcore.live.memory import Said
from tests.chat import HOUR, NOW

# What version 0.1 wrote for the three chats that the tests below build again.
FORMAT_1 = json.loads(Path(__file__).with_name("state-format-1.json").read_text())


def state_of(home, name="chat"):
    return home.state / f"sessions/chat-{name}.json"


@pytest.fixture
def stored(home, monkeypatch):
    monkeypatch.setattr("tests.chat._ids", itertools.count(1))

    def make(name):
        home.write_settings(FORMAT_1[name], state_of(home, name))
        return home.chat(name, project="p", cwd="/work/app")

    return make


def test_format_1_keeps_what_was_said_the_floor_and_the_window(home, stored):
    chat = stored("warned").begin(9 * HOUR, floor=20_000, id="first").turn(350_000, 60, id="last")
    for name in "ab":
        home.chat(name, project="p", cwd="/work/app").begin(floor=50_000)
    reading = home.read(chat)
    assert (reading.floor, reading.facts.window) == (20_000, 1_000_000)
    assert home.hook(chat) is None
    assert "RED" in home.hook(chat.turn(410_000))
    migrated = json.loads(state_of(home, "warned").read_text())
    assert (migrated["format"], migrated["start"]["floor"]) == (2, 20_000)
    assert home.log() == ""


def test_format_1_keeps_that_a_prompt_was_held(home, stored):
    chat = stored("held").begin(3 * HOUR, id="first").turn(250_000, 2 * HOUR, id="last")
    env = {"CTX_GUARD_HOLD_USD": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
    assert "expired" not in home.hook(chat, prompt="go on", env=env)
    assert home.log() == ""


def test_format_1_keeps_what_only_the_line_had_seen(home, stored):
    chat = stored("rewound").begin(id="first").turn(120_000, 90).turn(250_000, 60, id="last")
    reading = home.read(chat.result("x" * 300_000))
    assert (reading.context, reading.model) == (120_000, "claude-sonnet-5-6")
    assert (reading.facts.fast, reading.cache.age) == (True, 20)


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b"\0\xff",
        b"[]",
        b'{"format":1,"note":{"anchor":5},"said":{"cold":3,"step":"x"},"start":{"value":7}}',
        b'{"format":2,"said":{"step":-1},"start":{"floor":"x"},"note":{"facts":[]},"other":1}',
        b'{"format":2,"start":{"floor":0},"bookmark":{"end":1e99,"tail":{"request":{"id":1}}}}',
        b'{"format":2,"said":{"copy":1,"__class__":{}},"note":{"facts":{"earlier":null}}}',
    ],
)
def test_damage_stops_nothing_and_mends_itself(home, chat, damage):
    home.line(chat.turn(250_000))
    state_of(home).write_bytes(damage)
    assert home.json("status")["context"] == home.json("chats")[0]["context"] == 250_000
    assert "a bug" not in home.cli("doctor").err
    assert home.line(chat).startswith("250k · 7.1x")
    assert "damaged state" in home.log() and "Traceback" not in home.log()
    assert "YELLOW" in home.hook(chat)
    assert home.hook(chat) is None


def test_a_floor_of_zero_is_damage_too(home, chat):
    home.line(chat.turn(250_000))
    state_of(home).write_text(state_of(home).read_text().replace('"floor":35000', '"floor":0'))
    assert home.line(chat).startswith("250k · 7.1x")


def test_damage_in_one_section_repeats_no_warning(home, chat):
    assert home.hook(chat.turn(250_000))
    state_of(home).write_text(state_of(home).read_text().replace('"floor":35000', '"floor":[]'))
    assert home.hook(chat) is None


def test_a_bug_of_ours_is_not_taken_for_damage(home, chat, monkeypatch):
    assert home.hook(chat.turn(250_000))
    with monkeypatch.context() as broken:
        broken.setattr(conversation, "_occasion", lambda *args: {}["missing"])
        assert home.hook(chat) is None
        assert home.line(chat) == "ctxcore failed: run `ctxcore doctor`"
    assert "KeyError" in home.log() and "conversation.py" in home.log()
    assert "damaged" not in home.log()
    assert home.hook(chat) is None


def opened(chat):
    return chats.of_transcript(str(chat.path), Config(os.environ), NOW)


def test_reading_writes_nothing(home, chat):
    assert opened(chat.turn(250_000)).reading.context == 250_000
    assert not home.state.exists()


def test_of_two_that_would_announce_one_thing_only_the_first_may(home, chat):
    first, second = opened(chat), opened(chat)
    first.memory.said = second.memory.said = Said(step=2)
    assert (first.save(), second.save()) == (True, False)


def test_a_section_that_another_saved_meanwhile_is_kept(home, chat):
    home.line(chat)
    slow = opened(chat)
    home.line(home.payload(chat, context_window={"context_window_size": 200_000}))
    slow.memory.said = Said(step=2)
    assert slow.save()
    assert opened(chat).reading.facts.window == 200_000
