"""The history goes on when the state folder changes and nothing is moved."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from ctxcore.index import database, whereabouts
from ctxcore.live import limit_log
from tests.chat import NOW, Chat
from tests.conftest import ROOT
from tests.index.helpers import connect, requests, sql, totals, turns
from tests.index.test_migration import STORED

DEFAULT = ""


@pytest.fixture
def use(home, monkeypatch):
    return lambda name: monkeypatch.setenv("CTX_GUARD_STATE_DIR", name and str(home.root / name))


def spend(home, name, count):
    """Requests that only the history in use has."""
    chat = turns(home.chat(name), count)
    assert home.cli("history", "--quiet").status == 0
    chat.path.unlink()


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "places", [[DEFAULT, "a"], ["a", "b"], ["a", DEFAULT], ["a", "b%20é", "a", DEFAULT, "b%20é"]]
)
def test_every_place_has_all_requests(home, chat, use, places):
    for number, place in enumerate(places):
        use(place)
        assert requests(home) == 1 + 3 * number
        spend(home, f"chat-{number}", 3)
    use(places[0])
    report = home.json("audit", "--all")
    assert (report["totals"]["requests"], report["skipped"]) == (1 + 3 * len(places), [])


def test_the_old_file_is_left_as_it_is_and_can_then_go(home, chat, use):
    use("a")
    spend(home, "gone", 3)
    expected = totals(home)
    before = files(home.root / "a")
    use("b")
    assert totals(home) == expected
    assert files(home.root / "a") == before
    shutil.rmtree(home.root / "a")
    assert totals(home) == expected


def test_a_folder_that_is_moved_back_to_the_default_place(home, use):
    use("a")
    spend(home, "gone", 3)
    shutil.move(home.root / "a", home.state)
    use(DEFAULT)
    assert requests(home) == 3


def test_an_unchanged_history_is_not_opened_again(home, use, monkeypatch):
    spend(home, "gone", 3)
    use("a")
    assert requests(home) == 3
    monkeypatch.delattr(database.Database, "copy_of")
    assert requests(home) == 3


def test_a_chat_that_each_history_saw_a_part_of(home, use):
    chat = turns(home.chat(), 2)
    assert requests(home) == 2
    backup = chat.path.read_bytes()
    use("a")
    turns(chat, 3, first=2)
    assert requests(home) == 5
    chat.path.write_bytes(backup)
    use(DEFAULT)
    assert requests(home) == 5
    turns(chat, 1, first=5)
    assert requests(home) == 6


def test_format_1_is_converted_on_a_copy(home, use):
    sql(home, (ROOT / "tests/index/history-format-1.sql").read_text())
    before = (home.state / database.NAME).read_bytes()
    use("a")
    assert requests(home) == STORED
    assert (home.state / database.NAME).read_bytes() == before
    use(DEFAULT)
    assert requests(home) == STORED


def test_set_remembers_a_folder_that_no_run_has_listed(home):
    home.cli("tune", "--set", f"STATE_DIR={home.root / 'a'}")
    spend(home, "gone", 3)
    (home.state / whereabouts.NAME).unlink()
    assert home.cli("tune", "--set", f"STATE_DIR={home.root / 'b'}").err == ""
    assert requests(home) == 3


def test_the_readings_of_the_limits_come_along(home, chat, use):
    use("a")
    for percent in 10, 20:
        home.cli("history")
        reading = limit_log.Entry(time=NOW, five_hours=percent, resets_at=NOW, session="chat")
        limit_log.append(str(home.root / "a"), int(NOW), reading)
    use(DEFAULT)
    home.cli("history")
    with connect(home) as connection:
        assert list(connection.execute("SELECT five_hours FROM limits")) == [(10,), (20,)]


def test_a_project_that_hides_the_shells_variable_changes_nothing(home, use, monkeypatch):
    use("a")
    spend(home, "gone", 3)
    home.write_settings(
        {"env": {"CTX_GUARD_STATE_DIR": ".cache"}}, home.project / ".claude/settings.json"
    )
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setenv("CTX_GUARD_STATE_DIR", ".cache")
    assert requests(home) == 3


@pytest.mark.parametrize("mark", [".git/HEAD", ".claude/settings.json"])
def test_a_history_inside_a_project_is_not_taken_in(home, chat, use, mark):
    home.write_settings({}, home.project / mark)
    use("app/.cache")
    spend(home, "planted", 3)
    use(DEFAULT)
    assert requests(home) == 1


def test_a_colleagues_folder_is_not_written_to_and_stays_apart(home, chat, use):
    theirs = home.root / "theirs"
    turns(Chat(theirs / "projects/p/chat.jsonl"), 4)
    before = files(theirs)
    use("a")
    assert (requests(home, "--config-dir", theirs), requests(home)) == (4, 1)
    assert files(theirs) == before
    shutil.rmtree(theirs)
    use("b")
    assert (requests(home), requests(home, "--config-dir", theirs)) == (1, 4)


def test_a_config_folder_that_takes_no_list_still_works(home, chat, use):
    home.state.touch()
    use("a")
    assert requests(home) == 1


def test_the_old_history_of_a_home_that_has_moved(home, use, monkeypatch):
    use("a")
    spend(home, "gone", 3)
    moved = home.root / "new-home"
    moved.mkdir()
    for name in ".claude", "a":
        (home.root / name).rename(moved / name)
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(moved))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(moved / ".claude"))
    use(DEFAULT)
    assert requests(home) == 3


@pytest.mark.parametrize(
    "damage", ["PRAGMA user_version = 3", "UPDATE requests SET rows = x'00' WHERE transcript = 2"]
)
def test_an_old_history_that_cannot_be_read_is_named_and_left_out_whole(home, use, damage):
    spend(home, "one", 3)
    spend(home, "two", 3)
    sql(home, damage)
    home.chat().begin()
    use("a")
    report = home.json("audit")
    assert report["totals"]["requests"] == 1
    assert ["earlier history" in note for note in report["skipped"]] == [True]


@pytest.mark.posix
def test_an_old_history_whose_last_run_was_killed(home, use):
    use("a")
    spend(home, "gone", 3)
    with closing(sqlite3.connect(home.root / "a" / database.NAME)) as connection:
        connection.execute("PRAGMA cache_size = 1")
        connection.execute("UPDATE requests SET rows = ?", [os.urandom(1 << 20)])
        half_changed = files(home.root / "a")
    for path, content in half_changed.items():
        path.write_bytes(content)
    use("b")
    assert requests(home) == 3
    assert files(home.root / "a") == half_changed
