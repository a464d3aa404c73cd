"""Upgrading the installations that version 0.1.0 wrote."""

import itertools
import json
import os
import shutil
import subprocess
import sys

import pytest

from ctxcore.setup import hook_entries
from tests.conftest import ROOT
from tests.setup.support import (
    BEFORE_0_1,
    SECRET,
    backups,
    change,
    files_in,
    git,
    line_command,
    local_settings,
    restore_0_1,
    rows,
    saved,
    what_git_takes,
)

pytestmark = pytest.mark.posix  # the recorded commands are


@pytest.mark.parametrize("upgrade", [True, False])
def test_the_settings_come_back_whole(home, chat, upgrade, real_trial):
    restore_0_1(home, "user")
    if upgrade:
        assert home.cli("doctor").status == 1
        home.cli("install")
        assert rows(home, chat) == ["MINE", "35k"] and home.cli("doctor").status == 0
        assert set(saved(home.settings)["hooks"]) == set(hook_entries.EVENTS)
        assert "matcher" not in home.settings.read_text()
    home.cli("uninstall")
    assert home.settings.read_bytes() == BEFORE_0_1
    assert not list(home.root.rglob("*ctxcore*"))


def test_the_ctx_guard_hooks_come_back_after_other_changes(home):
    restore_0_1(home, "user")
    home.cli("install")
    change(home, theme="light")
    home.cli("uninstall")
    assert saved(home.settings) == {**json.loads(BEFORE_0_1), "theme": "light"}


def test_the_old_backups_move_out_of_gits_reach(home):
    restore_0_1(home, "user")
    git(home.config, "init")
    (home.config / ".gitignore").write_text("settings.json\n")
    assert "where git can take it" in home.cli("doctor").out
    assert "change any key" in home.cli("install").out
    assert SECRET not in what_git_takes(home.config) and len(backups(home)) <= 3
    assert BEFORE_0_1 in [backup.read_bytes() for backup in backups(home)]
    assert "change any key" not in home.cli("install").out


def test_one_install_also_takes_the_secret_out_of_a_project(home, chat):
    restore_0_1(home, "user and project")
    local = local_settings(home.project)
    assert SECRET in local.read_text()
    assert f"up to date in {local}" in home.cli("install").out
    assert SECRET not in local.read_text() and rows(home, chat, local) == ["MINE", "35k"]
    assert home.cli("doctor").status == 0
    assert "up to date" not in home.cli("install").out
    home.cli("uninstall")
    home.cli("uninstall", "--project")
    assert home.settings.read_bytes() == BEFORE_0_1 and files_in(home.project) == []


def test_a_project_whose_file_cannot_be_changed_does_not_stop_the_upgrade(home):
    restore_0_1(home, "user and project")
    change(home, local_settings(home.project), env=[])
    ran = home.cli("install")
    assert ran.status == 0 and "up to date" not in ran.out


def test_a_line_that_was_wrapped_twice_prints_once(home, chat):
    restore_0_1(home, "wrapped twice")
    assert line_command(home.settings).count("statusline.py") == 2
    home.cli("install")
    assert rows(home, chat) == ["MINE", "35k"]
    home.cli("uninstall")
    assert home.settings.read_bytes() == BEFORE_0_1


def test_settings_from_another_home_and_python_are_taken_over(home, chat):
    restore_0_1(home, "user")
    foreign = home.settings.read_text().replace(str(home.root), "/Users/me")
    home.settings.write_text(foreign.replace("/usr/bin", "/opt/homebrew/bin"))
    assert "/opt/homebrew/bin/python3 is gone" in home.cli("doctor").out
    home.cli("install")
    assert rows(home, chat) == ["MINE", "35k"] and "/Users/me" not in home.settings.read_text()


def dies_at_step(step, *words, home):
    """Runs a command in a process that is killed just before its nth change to a file."""
    process = os.fork()
    if process:
        return os.waitpid(process, 0)[1] != 0
    steps = itertools.count()

    def kill(event, details):
        is_a_change = event in ("os.rename", "os.remove", "shutil.rmtree")
        inside_a_removal = event == "os.remove" and details[1] != -1
        if is_a_change and not inside_a_removal and next(steps) == step:
            os._exit(9)

    try:
        sys.addaudithook(kill)
        home.cli(*words)
    finally:
        os._exit(0)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_run_that_is_killed_at_any_step_loses_nothing(home, command):
    for step in itertools.count():
        shutil.rmtree(home.config)
        restore_0_1(home, "user")
        if command == "uninstall":
            home.cli("install")
        if not dies_at_step(step, command, home=home):
            break
        assert "echo MINE" in line_command(home.settings)
        assert home.cli("install").status == home.cli("uninstall").status == 0
        assert home.settings.read_bytes() == BEFORE_0_1, step
        assert not list(home.root.rglob("*ctxcore*")), step
    assert step > 5


def test_two_upgrades_at_once(home, chat, real_packages):
    restore_0_1(home, "user")
    argv = [sys.executable, ROOT / "ctxcore/__main__.py", "install"]
    runs = [subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    said = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0] and "Could not" not in "".join(said)
    assert rows(home, chat) == ["MINE", "35k"] and home.cli("doctor").status == 0
    home.cli("uninstall")
    assert home.settings.read_bytes() == BEFORE_0_1
