"""`tune --apply`, `--undo` and `--set`."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ctxcore.claude import settings
from ctxcore.config import Config
from ctxcore.setup import tuned
from tests import histories
from tests.chat import MINUTE, NOW
from tests.setup.support import backups, change

WINDOW, TTL = "autoCompactWindow", "promptCacheTtl"
ADVICE = {WINDOW: 233_000, TTL: "1h"}
THEIRS = {"model": "opus", WINDOW: 900_000, "env": {"ANTHROPIC_API_KEY": "secret-key"}}
# Runs the command, and dies without any clean-up at the nth step that changes a file.
KILLED = """
import os, sys
from ctxcore.cli.main import main

steps = int(sys.argv[1])

def die_in_time(event, args):
    global steps
    if event in ("os.rename", "os.remove", "os.mkdir", "os.chmod", "tempfile.mkstemp"):
        steps -= 1
        if steps == 0:
            os._exit(9)

sys.addaudithook(die_in_time)
main(sys.argv[2:])
"""


@pytest.fixture
def history(home):
    histories.long_chats(home, ttl="5m", pause=6 * MINUTE)


def saved(home):
    return json.loads(home.settings.read_text("utf-8-sig"))


def applied_at():
    return tuned.applied_at(Config(os.environ))


def test_apply_writes_the_advice_and_undo_gives_back_what_was_there(home, history):
    home.write_settings(THEIRS)
    original = home.settings.read_bytes()
    said = home.cli("tune", "--apply").out
    assert "autoCompactWindow: 900000 -> 233000" in said
    assert 'promptCacheTtl: not set -> "1h"' in said
    assert saved(home) == {**THEIRS, **ADVICE}
    assert applied_at() == NOW
    assert "secret-key" not in said + tuned.path_of(Config(os.environ)).read_text()

    assert "Nothing was changed" in home.cli("tune", "--apply").out
    assert "autoCompactWindow: 233000 -> 900000" in home.cli("tune", "--undo").out
    assert home.settings.read_bytes() == original
    assert applied_at() is None
    assert "Nothing to undo" in home.cli("tune", "--undo").out


@pytest.mark.parametrize(
    "original", [b'{"model":"opus"}', b'\xef\xbb\xbf{\r\n\t"a": [1, 2]\r\n}', b"", None]
)
def test_undo_gives_back_the_very_file(home, history, original):
    if original is not None:
        home.settings.write_bytes(original)
    assert len(home.json("tune", "--apply")["changes"]) == 2
    assert len(home.json("tune", "--undo")["changes"]) == 2
    assert (home.settings.read_bytes() if home.settings.exists() else None) == original


STEPS = {
    "install": ["install"],
    "uninstall": ["uninstall"],
    "apply": ["tune", "--apply"],
    "undo": ["tune", "--undo"],
    "set": ["tune", "--set", "WARN=150k"],
    "unset": ["tune", "--set", "WARN="],
}


@pytest.mark.parametrize(
    "original", [b'{"a":[1,2],  "hooks":{}}', b'{"hooks":{"Stop":[]},"statusLine":null}', None]
)
@pytest.mark.parametrize(
    "order",
    [
        "apply undo",
        "apply install uninstall undo",
        "apply install undo uninstall",
        "install apply uninstall undo",
        "install apply undo uninstall",
        "apply set unset set unset undo",
        "apply install undo install set unset uninstall",
        "install apply undo apply uninstall install uninstall undo",
    ],
)
def test_in_any_order_the_very_file_comes_back_and_no_backup_stays(home, history, order, original):
    if original is not None:
        home.settings.write_bytes(original)
    for step in order.split():
        assert home.cli(*STEPS[step]).status == 0
        assert step != "apply" or ADVICE.items() <= saved(home).items()
    assert (home.settings.read_bytes() if home.settings.exists() else None) == original
    assert not (home.config / "ctxcore-backups").exists()


@pytest.mark.parametrize("order", ["uninstall undo", "undo uninstall"])
def test_after_another_change_it_is_kept_with_one_backup(home, history, order):
    home.write_settings(THEIRS)
    home.cli("tune", "--apply")
    home.cli("install")
    change(home, theme="light")
    for step in order.split():
        home.cli(*STEPS[step])
    assert saved(home) == {**THEIRS, "theme": "light"} and len(backups(home)) == 1


def test_undo_keeps_what_the_user_changed_since(home, history):
    home.cli("tune", "--apply")
    home.write_settings({**ADVICE, WINDOW: 300_000, "model": "opus"})
    home.cli("tune", "--undo")
    assert saved(home) == {WINDOW: 300_000, "model": "opus"}


def test_undo_goes_back_to_before_the_first_apply(home):
    home.write_settings({TTL: "5m"})
    histories.small_chats(home, "5m", 20 * MINUTE)
    home.cli("tune", "--apply")
    histories.long_chats(home, ttl="5m", pause=6 * MINUTE)
    home.cli("tune", "--apply")
    assert saved(home) == ADVICE
    home.cli("tune", "--undo")
    assert saved(home) == {TTL: "5m"}


@pytest.mark.parametrize(
    ("theirs", "name", "blocked"),
    [
        ({"modelSettings": {"claude-opus-5-6": {WINDOW: 10**6}}}, "modelSettings.claude", WINDOW),
        ({"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "500000"}}, "CLAUDE_CODE_AUTO", WINDOW),
        ({"env": {"DISABLE_AUTO_COMPACT": "1"}}, "DISABLE_AUTO_COMPACT", WINDOW),
        ({"autoCompactEnabled": False}, "autoCompactEnabled", WINDOW),
        ({"env": {"FORCE_PROMPT_CACHING_5M": "1"}}, "FORCE_PROMPT_CACHING_5M", TTL),
        ({"env": {"CLAUDE_CODE_PROMPT_CACHE_TTL": "5m"}}, "CLAUDE_CODE_PROMPT_CACHE_TTL", TTL),
    ],
)
def test_a_value_that_would_be_overridden_is_named_and_not_written(
    home, history, theirs, name, blocked
):
    home.write_settings(theirs)
    assert name in home.cli("tune").out
    assert name in home.cli("tune", "--apply").out
    assert set(saved(home)) == {*theirs, *ADVICE} - {blocked}


def test_the_shell_and_managed_settings_override_too(home, history, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CODE_PROMPT_CACHE_TTL", "5m")
    managed = tmp_path / "managed/managed-settings.json"
    assert settings.MANAGED_FOLDERS[sys.platform] == str(managed.parent)
    home.write_settings({WINDOW: 400_000}, managed)
    figures = home.json("tune", "--apply")
    assert [one["setting"] for one in figures["overrides"]] == [WINDOW, TTL]
    assert figures["overrides"][1]["place"] == "the environment"
    assert not home.settings.exists()
    assert "tune --apply" not in home.cli("tune").out


def test_a_value_that_is_overridden_only_in_places_is_written_with_a_warning(home, history):
    theirs = {"modelSettings": {"claude-sonnet-5-6": {WINDOW: 10**6}}}
    home.write_settings(theirs)
    said = " ".join(home.cli("tune", "--apply").out.split())
    assert said.count("only part of the saving") == 1
    assert saved(home) == {**theirs, **ADVICE}


def test_one_projects_history_does_not_decide_for_all(home, history):
    ran = home.cli("tune", "--apply", "--project", home.project)
    assert (ran.status, home.settings.exists()) == (1, False)
    assert "every project" in ran.err


def test_settings_that_do_not_parse_are_left_alone(home, history):
    home.settings.write_text('{"model": "opus",}')
    for args in ("--apply",), ("--set", "WARN=150k"):
        ran = home.cli("tune", *args)
        assert ran.status == 1
        assert "not valid JSON" in ran.err
    assert home.settings.read_text() == '{"model": "opus",}'
    assert applied_at() is None


def test_a_damaged_record_is_named_and_does_not_stop_the_audit(home, history):
    home.cli("tune", "--apply")
    tuned.path_of(Config(os.environ)).write_text('{"changes": [1]}')
    assert "tuned.json is damaged" in home.cli("tune", "--undo").err
    assert saved(home) == ADVICE
    assert home.cli("audit").status == 0


@pytest.mark.parametrize("action", ["--apply", "--undo"])
def test_a_run_that_is_killed_at_any_step_loses_nothing(home, history, action):
    home.write_settings(THEIRS)
    tuned_settings = {**THEIRS, **ADVICE}
    for step in range(1, 100):
        if action == "--undo":
            home.cli("tune", "--apply")
        status = home.spawn("-c", KILLED, step, "tune", "--all", action).status
        assert saved(home) in (THEIRS, tuned_settings)
        assert (applied_at() is None) == (saved(home) == THEIRS)
        if action == "--apply":
            home.cli("tune", "--apply")
            assert len(tuned.load(Config(os.environ)).changes) == 2
        assert home.cli("tune", "--undo").status == 0
        assert saved(home) == THEIRS
        if status != 9:
            break
    assert (status, step > 3) == (0, True)


def test_two_runs_at_once_change_it_once(home, history):
    home.write_settings(THEIRS)
    for action, expected in ("--apply", {**THEIRS, **ADVICE}), ("--undo", THEIRS):
        args = ("-m", "ctxcore", "tune", "--all", "--json", action)
        with ThreadPoolExecutor() as pool:
            runs = [pool.submit(home.spawn, *args) for _ in range(3)]
        assert sorted(len(json.loads(run.result().out)["changes"]) for run in runs) == [0, 0, 2]
        assert saved(home) == expected


def test_set_writes_our_variables_and_takes_them_out(home):
    home.write_settings(THEIRS)
    ran = home.cli("tune", "--set", "CTX_GUARD_WARN=150k", "--set", "lang=es")
    assert 'CTX_GUARD_WARN: not set -> "150k"' in ran.out
    assert saved(home)["env"] == {**THEIRS["env"], "CTX_GUARD_WARN": "150k", "CTX_GUARD_LANG": "es"}
    assert "Nothing to change" in home.cli("tune", "--set", "WARN=150k").out
    home.cli("tune", "--set", "WARN=", "--set", "LANG=")
    assert saved(home) == THEIRS


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("WARN=soon", "expected a positive number"),
        ("QUIET=2", "expected 1 or 0"),
        ("SEGMENTS=dir,weather", "weather"),
        ("PRICES=missing.json", "missing.json"),
        ("STATE_DIR=a\nb", "control characters"),
        ("WRAN=150k", "did you mean CTX_GUARD_WARN?"),
        ("PATH=/tmp", "not one of ctxcore's variables"),
        ("WARN", "NAME=VALUE"),
    ],
)
def test_set_checks_everything_before_it_writes_anything(home, assignment, cause):
    ran = home.cli("tune", "--set", "URGENT=300k", "--set", assignment)
    assert (ran.status, home.settings.exists()) == (1, False)
    assert cause in ran.err


def test_set_refuses_a_file_as_the_state_folder_and_an_env_that_is_no_object(home):
    home.write_settings({"env": []})
    assert "is a file" in home.cli("tune", "--set", f"STATE_DIR={home.settings}").err
    assert "env is not a JSON object" in home.cli("tune", "--set", "WARN=150k").err
    assert saved(home) == {"env": []}


def test_set_mends_a_bad_value_while_another_is_still_bad(home):
    home.write_settings({"env": {"CTX_GUARD_WARN": "soon", "CTX_GUARD_HOURS": "long"}})
    assert home.cli("tune", "--set", "WARN=150k").status == 0
    assert saved(home)["env"] == {"CTX_GUARD_WARN": "150k", "CTX_GUARD_HOURS": "long"}


def test_set_takes_a_path_from_here_and_names_a_file_that_wins(home):
    local = home.project / ".claude/settings.local.json"
    home.write_settings({"env": {"CTX_GUARD_STATE_DIR": "elsewhere"}}, local)
    ran = home.cli("tune", "--set", "STATE_DIR=state")
    assert saved(home)["env"] == {"CTX_GUARD_STATE_DIR": str(home.project / "state")}
    assert "settings.local.json also sets CTX_GUARD_STATE_DIR" in ran.err


def test_set_needs_no_packages(home):
    assert home.spawn("-S", "-m", "ctxcore", "tune", "--set", "WARN=150k").status == 0
    assert saved(home) == {"env": {"CTX_GUARD_WARN": "150k"}}


def test_undo_survives_a_state_folder_that_moved(home, history, monkeypatch):
    home.cli("tune", "--apply")
    monkeypatch.setenv("CTX_GUARD_STATE_DIR", str(home.state.rename(home.root / "moved")))
    assert len(home.json("tune", "--undo")["changes"]) == 2


def test_undo_works_after_the_backup_has_gone(home, history):
    home.write_settings(THEIRS)
    home.cli("tune", "--apply")
    for value in "150k", "160k", "":
        home.cli("tune", "--set", f"WARN={value}")
    for backup in tuned.path_of(Config(os.environ)).parent.glob("*.bak"):
        backup.unlink()
    home.cli("tune", "--undo")
    assert saved(home) == THEIRS


def test_the_overrides_of_every_replayed_project_are_named_from_anywhere(home, history):
    for number in range(5):
        project = home.root / f"other-{number}"
        home.chat(f"other-{number}", project=project.name, cwd=str(project)).begin()
        home.write_settings({WINDOW: 500_000}, project / ".claude/settings.json")
    assert len(home.json("tune")["overrides"]) == 5
    said = " ".join(home.cli("tune").out.split())
    assert said.count("has its own autoCompactWindow, which overrides yours") == 3
    assert "--json lists 2 more overrides" in said
