"""The floor, and the x-factor over it."""

import shutil

import pytest


def test_the_floor_is_the_median_first_request_of_the_project(home):
    for number, size in enumerate([20_000, 50_000, 24_000, 60_000]):
        home.chat(f"other-{number}").begin(floor=size, id="msg_1").turn(140_000)
    home.chat("far", project="elsewhere").begin(floor=90_000)
    reading = home.read(home.chat().begin(floor=30_000).turn(240_000))
    assert (reading.floor, reading.x_factor) == (30_000, 8)


def test_a_transcript_rewritten_in_place_is_read_anew(home, chat):
    home.line(chat)
    chat.path.write_bytes(chat.path.read_bytes().replace(b"T11:", b"T02:"))
    assert home.read(chat).alive == 10 * 3600


def test_the_variable_wins(home, chat):
    assert home.read(chat.turn(250_000), CTX_GUARD_FLOOR="50k").x_factor == 5


def test_a_huge_first_request_is_no_sample(home):
    assert home.read(home.chat().begin(floor=150_001)).floor == 35_000


def test_copied_history_is_no_sample(home):
    original = home.chat("original").begin(floor=90_000)
    for name in "fork-1", "fork-2":
        shutil.copy(original.path, original.path.with_stem(name))
    home.chat("branch").begin(floor=80_000, record={"forkedFrom": {"sessionId": "gone"}})
    home.chat("fork-3").begin(floor=80_000, record={"requestRef": "r", "session_id": "gone"})
    home.chat("continued").compact().turn(80_000)
    home.chat("agent-1", side=True).begin(floor=80_000)
    home.chat("other").begin(floor=20_000)
    assert home.read(home.chat().begin(floor=30_000)).floor == 30_000


def test_a_chat_after_clear_is_a_sample_though_it_names_the_old_session(home):
    chat = home.chat().line({"type": "api-request", "id": "ref-1"})
    chat.begin(floor=28_000, record={"requestRef": "ref-1", "session_id": "before-clear"})
    assert home.read(chat).floor == 28_000


def test_it_is_worked_out_once_the_first_request_is_in_and_then_kept(home):
    chat = home.chat()
    home.line(chat)
    assert home.line(chat.begin(floor=20_000).turn(100_000)).startswith("100k · 5.0x")
    for name in "ab":
        home.chat(name).begin(floor=50_000)
    assert home.line(chat).startswith("100k · 5.0x")
    assert home.json("status", "--transcript", chat.path)["floor"] == 20_000


@pytest.mark.parametrize(
    ("model", "context", "env", "surcharge"),
    [
        ("claude-haiku-5-5", 100_000, {}, 1),
        ("claude-haiku-5-5", 100_001, {}, 5),
        ("claude-haiku-5-5", 210_000, {"CTX_GUARD_LONG_MULT": "2"}, 5),
        ("claude-opus-5-6", 200_000, {"CTX_GUARD_LONG_MULT": "2"}, 1),
        ("claude-opus-5-6", 210_000, {"CTX_GUARD_LONG_MULT": "2"}, 2),
        ("other", 210_000, {"CTX_GUARD_LONG_MULT": "2"}, 2),
    ],
)
def test_a_long_context_surcharge_multiplies_the_factor(home, chat, model, context, env, surcharge):
    reading = home.read(chat.turn(context, model=model), **env)
    assert reading.x_factor == pytest.approx(context / 35_000 * surcharge)
