"""The safe edit of a settings file, and its backups."""

import json
import os
import subprocess
import sys
import threading

import pytest

from ctxcore import locks
from ctxcore.errors import UserError
from ctxcore.setup import entries, settings_edit
from tests.chat import NOW
from tests.conftest import ROOT
from tests.setup.support import (
    SECRET,
    THEIRS,
    backups,
    change,
    files_in,
    git,
    line_of,
    local_settings,
    rows,
    saved,
    what_git_takes,
)


def editing(home):
    return settings_edit.editing(str(home.config), str(home.settings), NOW)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a": 1,}', "not valid JSON"),
        (b"{ // note\n}", "comments"),
        (b'{"a": NaN}', "NaN"),
        (b"[]", "JSON object"),
        (b'{"hooks": []}', '"hooks" must be an object'),
        (b'{"statusLine": "echo"}', '"statusLine" must be an object'),
        (b'{"env": 1}', '"env" must be an object'),
        (b'{"hooks": {"Stop": {}}}', '"hooks.Stop" must be a list'),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"a": 1e999}', "too large"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_settings_that_cannot_be_written_back_are_refused_untouched(home, content, cause):
    home.settings.write_bytes(content)
    ran = home.cli("install")
    assert ran.status == 1 and cause in ran.err and ran.err.count("\n") == 1
    assert "settings.json" in ran.err
    assert os.listdir(home.config) == ["settings.json"] and home.settings.read_bytes() == content


def test_the_files_style_is_kept_but_for_a_bom(home):
    home.settings.write_bytes('\ufeff{\r\n\t"name": "ñ \\ud83d"\r\n}\r\n'.encode())
    with editing(home) as edit:
        edit.save({**edit.values, "n": 1})
    assert home.settings.read_bytes() == '{\r\n\t"name": "ñ \\ud83d",\r\n\t"n": 1\r\n}\r\n'.encode()


def test_a_plain_file_stays_plain(home):
    home.settings.write_bytes(b'{\n    "a": 1\n}')
    with editing(home) as edit:
        edit.save({"a": 2})
    assert home.settings.read_bytes() == b'{\n    "a": 2\n}\n'


def test_a_change_by_another_program_meanwhile_is_not_overwritten(home):
    home.write_settings({"model": "opus"})
    with editing(home) as edit, pytest.raises(UserError, match="changed by another program"):
        home.write_settings({"model": "haiku"})
        edit.save({"model": "opus", "n": 1})
    assert saved(home.settings) == {"model": "haiku"}


@pytest.mark.parametrize("content", [b"{}", None])
def test_a_reader_that_has_the_file_open_only_delays_the_edit(home, content):
    home.write_settings({"model": "opus"})
    with editing(home) as edit, home.settings.open() as reader:
        closing = threading.Timer(0.3, reader.close)
        closing.start()
        edit.write(content)
        closing.join()
    assert (home.settings.read_bytes() if home.settings.exists() else None) == content


def test_a_second_edit_gives_up_with_a_clear_line(home, monkeypatch):
    monkeypatch.setattr(locks, "WAIT", 0.01)
    with editing(home), pytest.raises(UserError, match="another ctxcore"), editing(home):
        pass


def test_edits_at_once_all_count(home):
    script = """
import sys
from ctxcore.setup import settings_edit
for turn in range(5):
    with settings_edit.editing(sys.argv[1], sys.argv[2], 0) as edit:
        edit.save({"count": edit.values.get("count", 0) + 1})
"""
    argv = [sys.executable, "-c", script, home.config, home.settings]
    processes = [subprocess.Popen(argv, cwd=ROOT) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert saved(home.settings) == {"count": 15}


def test_the_drafts_of_a_killed_run_are_swept(home):
    drafts = [home.config / ".ctxcore-1/draft", home.config / "ctxcore-backups/.ctxcore-2/draft"]
    for draft in drafts:
        home.write_settings({"env": {"ANTHROPIC_API_KEY": SECRET}}, draft)
    with editing(home) as edit:
        edit.save({"n": 1})
    assert not any(draft.parent.exists() for draft in drafts)


def test_only_the_newest_backups_and_the_original_stay(home):
    home.write_settings({"count": 0})
    home.cli("install")
    for count in range(1, 6):
        for backup in backups(home):  # some file systems keep time coarsely
            os.utime(backup, (0, backup.stat().st_mtime - 10))
        with editing(home) as edit:
            edit.save({**edit.values, "count": count})
    assert sorted(saved(backup)["count"] for backup in backups(home)) == [0, 3, 4]


@pytest.mark.posix
def test_new_files_are_private(home):
    home.cli("install")
    with editing(home) as edit:
        backup = edit.save({})
    for path in home.settings, backup, backup.parent:
        assert path.stat().st_mode & 0o077 == 0


@pytest.mark.posix
def test_a_symlink_and_the_mode_survive(home):
    real = home.root / "dotfiles/claude.json"
    home.write_settings(THEIRS, real)
    real.chmod(0o640)
    home.settings.symlink_to(real)
    for command in "install", "uninstall":
        home.cli(command)
        assert home.settings.is_symlink() and real.stat().st_mode & 0o777 == 0o640
        assert entries.is_installed(saved(real)) == (command == "install")
    assert os.listdir(real.parent) == [real.name]


@pytest.mark.posix
def test_a_link_that_led_nowhere_stays_a_link(home):
    home.settings.symlink_to(home.root / "dotfiles/claude.json")
    home.cli("install")
    home.cli("uninstall")
    assert home.settings.is_symlink() and saved(home.settings) == {}


def test_a_read_only_folder_is_named(home, monkeypatch):
    home.write_settings({})
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert "read-only folder" in home.cli("install").err
    assert files_in(home.config) == ["settings.json"]


@pytest.mark.posix
@pytest.mark.parametrize("repository", ["config", "root"])
def test_nothing_of_ours_takes_a_key_into_a_dotfiles_repository(home, chat, repository):
    folder = getattr(home, repository)
    git(folder, "init")
    (folder / ".gitignore").write_text("settings.json\nprojects/\n")
    home.write_settings({"env": {"ANTHROPIC_API_KEY": SECRET}, **line_of(f"echo {SECRET}")})
    for cycle in range(2):
        home.cli("install")
        home.cli("install", "--project")
        assert rows(home, chat) == [SECRET, "35k"]
        assert SECRET not in what_git_takes(folder)
        assert set(git(folder, "ls-files").split()) <= {".gitignore", ".local/bin/ctxcore"}
        change(home, cycle=cycle)
        home.cli("uninstall", "--project")
        home.cli("uninstall")
        assert SECRET not in what_git_takes(folder) and len(backups(home)) == 1


@pytest.mark.posix
def test_a_project_gets_no_secret_of_the_users_and_git_ignores_its_file(home, chat):
    git(home.project, "init")
    rules = home.project / ".git/info/exclude"
    rules.parent.mkdir(exist_ok=True)
    rules.write_text("*.log\n")
    home.write_settings(line_of(f"TOKEN={SECRET} sh -c 'echo $TOKEN'"))
    local = local_settings(home.project)
    home.cli("install", "--project")
    home.cli("install", "--project")
    assert rows(home, chat, local) == [SECRET, "35k"]
    assert SECRET not in json.dumps(saved(local)) and what_git_takes(home.project) == ""
    home.cli("uninstall", "--project")
    assert rules.read_text() == "*.log\n"


@pytest.mark.posix
def test_the_rule_stays_while_the_file_does(home):
    git(home.project, "init")
    home.cli("install", "--project")
    change(home, local_settings(home.project), env={"TOKEN": SECRET})
    home.cli("uninstall", "--project")
    assert what_git_takes(home.project) == ""


@pytest.mark.posix
def test_a_file_that_git_already_ignores_needs_no_rule(home):
    git(home.project, "init")
    (home.project / ".gitignore").write_text(".claude/\n")
    before = files_in(home.project / ".git"), (home.project / ".git/info/exclude").read_text()
    home.cli("install", "--project")
    after = files_in(home.project / ".git"), (home.project / ".git/info/exclude").read_text()
    assert after == before


@pytest.mark.posix
def test_a_repository_without_a_list_of_its_own_gets_one(home):
    git(home.project, "init", "--template=")
    assert home.cli("install", "--project").status == 0
    assert what_git_takes(home.project) == ""


def test_a_project_install_needs_no_git(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert home.cli("install", "--project").status == home.cli("uninstall", "--project").status == 0


@pytest.mark.posix
def test_a_users_install_leaves_the_rules_of_a_dotfiles_repository_alone(home):
    git(home.root, "init", "--template=")
    home.cli("install")
    assert not (home.root / ".git/info").exists()


def test_saving_the_same_values_writes_nothing(home):
    home.settings.write_bytes(b'{"a":1}')
    with editing(home) as edit:
        assert edit.save({"a": 1}) is None
    assert home.settings.read_bytes() == b'{"a":1}' and not backups(home)
