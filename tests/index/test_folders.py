"""Which config folders a run is about, and what happens when they or the history move."""

import shutil

import pytest

from tests.chat import Chat
from tests.index.helpers import requests, turns


@pytest.fixture
def deleted(home):
    """Five requests in the history, of which three are in no transcript any more."""
    gone = turns(home.chat("gone"), 3)
    turns(home.chat("present"), 2)
    assert requests(home) == 5
    gone.path.unlink()


def move_state(home, monkeypatch):
    monkeypatch.setenv("CTX_GUARD_STATE_DIR", str(shutil.move(home.state, home.root / "state")))


def move_config(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.config.rename(home.root / "moved")))


def copy_config(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(shutil.copytree(home.config, home.root / "copy")))


def clear_transcripts(home, monkeypatch):
    shutil.rmtree(home.config / "projects")


def take_state_to_a_new_config(home, monkeypatch):
    (home.root / "new").mkdir()
    shutil.move(home.state, home.root / "new")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.root / "new"))


@pytest.mark.parametrize("audited_between", [False, True])
@pytest.mark.parametrize(
    "steps",
    [
        [move_state],
        [move_config],
        [copy_config],
        [take_state_to_a_new_config],
        [clear_transcripts, move_config],
        [move_state, move_config],
        [move_state, copy_config],
        [move_state, clear_transcripts, move_config],
    ],
    ids=lambda steps: "+".join(step.__name__ for step in steps),
)
def test_the_history_follows(home, deleted, monkeypatch, steps, audited_between):
    for step in steps:
        step(home, monkeypatch)
        assert not audited_between or requests(home) == 5
    assert requests(home) == 5


def test_a_moved_folders_transcripts_are_still_found_for_their_titles(home, deleted, monkeypatch):
    move_state(home, monkeypatch)
    requests(home)
    move_config(home, monkeypatch)
    report = home.json("audit")
    assert report["sources"] == [str(home.root / "moved")]
    assert [row["title"] for row in report["by_conversation"]] == [None, "go on"]


def test_a_colleagues_folder_never_joins_the_users_own(home, chat):
    theirs = home.root / "theirs"
    turns(Chat(theirs / "projects/p/chat.jsonl"), 4)
    assert requests(home, "--config-dir", theirs) == 4
    assert (requests(home), home.json("audit")["skipped"]) == (1, [])
    shutil.rmtree(theirs)
    assert (requests(home), requests(home, "--config-dir", theirs)) == (1, 4)


def test_a_second_account_that_shares_the_state_folder_is_named(home, chat, monkeypatch):
    monkeypatch.setenv("CTX_GUARD_STATE_DIR", str(home.root / "state"))
    assert requests(home) == 1
    turns(Chat(home.root / "work/projects/p/other.jsonl"), 4)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.root / "work"))
    report = home.json("audit")
    assert report["totals"]["requests"] == 4
    assert [str(home.config) in note for note in report["skipped"]] == [True]


USUAL = [
    ".config/claude",
    "Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig",
    "Library/Application Support/Claude/local-agent-mode-sessions/a/b/local_1/.claude",
    ".config/Claude/local-agent-mode-sessions/a/b/local_1/.claude",
    "AppData/Roaming/Claude/local-agent-mode-sessions/a/b/local_1/.claude",
]


@pytest.mark.parametrize("folder", USUAL)
def test_the_other_usual_folders_count_unless_one_was_chosen(home, chat, monkeypatch, folder):
    for name in "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA":
        monkeypatch.delenv(name, raising=False)
    Chat(home.root / folder / "projects/p/other.jsonl").begin()
    assert requests(home) == 1
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert requests(home) == 2
    assert requests(home, "--config-dir", home.config) == 1
    shutil.rmtree(home.root / folder)
    assert requests(home) == 2


def test_a_list_in_the_variable_is_read_whole(home, chat, monkeypatch):
    Chat(home.root / "second/projects/p/other.jsonl").begin()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{home.config},{home.root / 'second'}")
    assert requests(home) == 2
    assert sorted(path.name for path in home.root.iterdir()) == [".claude", "app", "second"]


def test_a_mistyped_folder_is_an_error_also_beside_a_good_one(home, chat):
    ran = home.cli("audit", "--config-dir", home.config, "--config-dir", home.root / "nope")
    assert ran.status == 1 and "nope: no such folder" in ran.err


def test_a_folder_without_transcripts_is_named(home, chat):
    alone = home.cli("audit", "--config-dir", home.project)
    assert alone.status == 1 and "no transcripts" in alone.err
    beside = home.json("audit", "--config-dir", home.config, "--config-dir", home.project)
    assert ["no transcripts" in note for note in beside["skipped"]] == [True]


def test_a_repository_cannot_steer_the_audit(home, deleted):
    (home.project / "zero.json").write_text('{"claude-opus-5-6": {"input": 0, "cache_read": 0}}')
    before = home.json("audit")
    steering = {
        "CTX_GUARD_STATE_DIR": str(home.project / ".cache"),
        "CTX_GUARD_PRICES": str(home.project / "zero.json"),
    }
    home.write_settings({"env": steering}, home.project / ".claude/settings.json")
    assert home.json("audit") == before
    assert not (home.project / ".cache").exists()


def test_a_colleagues_folder_is_not_taken_for_ones_own_that_is_empty(home, deleted, monkeypatch):
    clear_transcripts(home, monkeypatch)
    turns(Chat(home.root / "theirs/projects/p/chat.jsonl"), 4)
    assert (requests(home, "--config-dir", home.root / "theirs"), requests(home)) == (4, 5)


@pytest.fixture
def two_accounts(home, chat, monkeypatch):
    """One request of the user's, and four of an account that shares the state folder."""
    monkeypatch.setenv("CTX_GUARD_STATE_DIR", str(home.root / "state"))
    assert requests(home) == 1
    turns(Chat(home.root / "work/projects/p/other.jsonl"), 4)
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CONFIG_DIR", str(home.root / "work"))
        assert requests(home) == 4


def change_state(home, monkeypatch):
    monkeypatch.setenv("CTX_GUARD_STATE_DIR", str(home.root / "other-state"))


def move_config_under_its_name(home, monkeypatch):
    (home.root / "new").mkdir()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(shutil.move(home.config, home.root / "new")))


@pytest.mark.parametrize(
    "steps",
    [
        [],
        [change_state],
        [move_config],
        [copy_config],
        [clear_transcripts, move_config_under_its_name],
    ],
    ids=lambda steps: "+".join(step.__name__ for step in steps),
)
def test_a_second_account_stays_apart_once_it_is_deleted(home, two_accounts, monkeypatch, steps):
    shutil.rmtree(home.root / "work")
    for step in steps:
        step(home, monkeypatch)
    assert (requests(home), requests(home)) == (1, 1)


def test_a_folder_that_moves_twice_without_transcripts(home, deleted, monkeypatch):
    move_state(home, monkeypatch)
    clear_transcripts(home, monkeypatch)
    move_config(home, monkeypatch)
    assert requests(home) == 5
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str((home.root / "moved").rename(home.root / "again")))
    assert requests(home) == 5
