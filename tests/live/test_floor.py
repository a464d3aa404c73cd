"""The floor, and the x-factor over it."""

import shutil

import pytest

from ctxcore.claude.projects import folder_name
from ctxcore.live import survey
from tests.chat import HOUR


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


def begun(home, sizes):
    """One chat for each size, oldest first. Gives the newest."""
    for number, size in enumerate(sizes):
        chat = home.chat(f"chat-{number}").begin(ago=(len(sizes) - number) * HOUR, floor=size)
    return chat


@pytest.mark.parametrize(
    ("sizes", "floor"),
    [
        ([20_000] * 20 + [30_000] * 7 + [45_000] * 3, 45_000),
        ([20_000] * 20 + [30_000] * 7 + [45_000] * 2, 30_000),
        ([45_000] * 8 + [20_000] * 3, 20_000),
        ([21_000] * 15 + [20_000] * 10, 20_000),  # too small a step; only the last ten count
    ],
)
def test_every_command_takes_the_floor_from_the_latest_chats(home, sizes, floor):
    assert home.read(begun(home, sizes)).floor == floor


def test_a_worktree_shares_its_repositorys_floor(home):
    begun(home, [20_000] * 3)
    tree = home.project / ".claude/worktrees/x"
    chat = home.chat(project=folder_name(str(tree)), cwd=str(tree)).begin(floor=26_000)
    assert home.read(chat).floor == 20_000


def test_two_directories_that_share_a_folder_do_not(home):
    for name in "abc":
        home.chat(name, project="---", cwd="/가나").begin(floor=20_000)
    assert home.read(home.chat(project="---", cwd="/다라").begin(floor=50_000)).floor == 50_000


def test_among_a_crowd_the_first_line_is_an_estimate_and_the_next_is_not(home, monkeypatch):
    monkeypatch.setattr(survey, "CROWD", 3)
    chat = begun(home, [20_000, 20_000, 20_000, 25_000]).turn(100_000)
    assert home.line(chat).startswith("100k · ~4.0x")
    assert home.line(chat).startswith("100k · 5.0x")
