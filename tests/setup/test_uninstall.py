"""`uninstall` gives everything back, and keeps the history."""

import shutil

import pytest

from ctxcore.setup import entries, runtime
from tests.setup.support import (
    THEIR_HOOK,
    THEIRS,
    backups,
    change,
    files_in,
    line_of,
    local_settings,
    rows,
    saved,
)

UNTIDY = b'\xef\xbb\xbf{"statusLine":{"command":"echo hi","type":"command"},\r\n"hooks":{},"n":1e3}'


@pytest.mark.parametrize("content", [UNTIDY, b"", b"{}", None])
def test_the_very_same_file_comes_back_and_nothing_else_stays(home, content):
    if content is not None:
        home.settings.write_bytes(content)
    before = sorted(home.root.rglob("*"))
    home.cli("install")
    home.cli("install")
    said = home.cli("uninstall").out
    assert "Removed ctxcore" in said and "Backup" not in said
    assert sorted(home.root.rglob("*")) == before
    assert content is None or home.settings.read_bytes() == content


def test_the_history_stays(home, chat):
    home.cli("install")
    home.cli("audit")
    chat.path.unlink()
    assert "history is kept" in home.cli("uninstall").out
    assert home.json("audit", "--all")["totals"]["requests"] == 1


@pytest.mark.parametrize("has_config_folder", [True, False])
def test_with_nothing_installed_nothing_is_written(home, has_config_folder):
    if not has_config_folder:
        home.config.rmdir()
    before = sorted(home.root.rglob("*"))
    said = home.cli("uninstall").out
    assert "not registered" in said and "history" not in said
    assert sorted(home.root.rglob("*")) == before


@pytest.mark.parametrize("lost", [None, runtime.FOLDER, "ctxcore-backups"])
def test_what_changed_since_is_kept(home, lost):
    home.write_settings(THEIRS)
    home.cli("install")
    change(home, theme="light")
    last = home.settings.read_bytes()
    if lost:
        shutil.rmtree(home.config / lost)
    said = home.cli("uninstall").out
    assert saved(home.settings) == {**THEIRS, "theme": "light"}
    (backup,) = backups(home)
    assert backup.read_bytes() == last and f"Backup: {backup}" in said


def test_a_damaged_backup_costs_only_the_layout(home):
    home.write_settings(THEIRS)
    home.cli("install")
    backups(home)[0].write_text("{")
    home.cli("uninstall")
    assert saved(home.settings) == THEIRS


def test_a_dry_run_changes_nothing(home):
    assert "not registered" in home.cli("uninstall", "--dry-run").out
    home.cli("install")
    before = files_in(home.root)
    assert '-  "statusLine"' in home.cli("uninstall", "--dry-run").out
    assert files_in(home.root) == before and entries.is_installed(saved(home.settings))


@pytest.mark.parametrize(("first", "second"), [("beside", "replace"), ("replace", None)])
def test_a_line_set_between_two_installs_is_the_one_that_comes_back(home, first, second):
    home.cli("install", "--line", first)
    change(home, **line_of("echo newer"))
    said = home.cli("install", *(["--line", second] if second else [])).out
    assert ("is off" if second else "keeps running") in said
    home.cli("uninstall")
    assert saved(home.settings) == line_of("echo newer")


def test_the_copy_stays_while_another_file_needs_it(home, chat):
    local = local_settings(home.project)
    home.cli("install", "--project")
    home.cli("install")
    assert f"stay for the sake of {local}" in home.cli("uninstall").out
    assert rows(home, chat, local) == ["35k"]
    change(home, local, theme="light")
    home.cli("uninstall", "--project")
    assert saved(local) == {"theme": "light"} and not (home.config / runtime.FOLDER).exists()


def test_what_tune_set_stays_and_is_named(home):
    home.cli("install")
    change(home, autoCompactWindow=233_000)
    changes = [{"setting": "autoCompactWindow"}, {"setting": "promptCacheTtl"}]
    home.write_settings({"changes": changes}, home.config / "ctxcore-backups/tuned.json")
    assert "`tune` set stays in the file: autoCompactWindow\n" in home.cli("uninstall").out
    assert saved(home.settings) == {"autoCompactWindow": 233_000}
    assert (home.config / "ctxcore-backups/tuned.json").exists()


def test_a_hook_that_the_user_put_in_our_group_stays(home):
    home.cli("install")
    values = saved(home.settings)
    values["hooks"]["Stop"][0]["hooks"] += THEIR_HOOK["hooks"]
    home.write_settings(values)
    home.cli("uninstall")
    assert saved(home.settings) == {"hooks": {"Stop": [THEIR_HOOK]}}


@pytest.mark.parametrize("deleted", ["statusLine", "hooks"])
def test_half_an_install_is_still_not_the_original(home, deleted):
    home.cli("install")
    values = saved(home.settings)
    del values[deleted]
    home.write_settings(values)
    home.cli("install")
    home.write_settings(values)
    assert "Removed" in home.cli("uninstall").out and not home.settings.exists()


def test_a_choice_is_forgotten_with_its_install(home):
    home.cli("install")
    home.cli("install", "--project", "--line", "skip")
    home.cli("uninstall", "--project")
    home.cli("install", "--project")
    assert "statusLine" in saved(local_settings(home.project))


def test_a_line_with_ours_deep_inside_goes_back_to_none(home):
    home.cli("install")
    change(home, **line_of("echo $(python3 ~/.claude/ctxcore-runtime/statusline.py)"), n=1)
    home.cli("uninstall")
    assert saved(home.settings) == {"n": 1}


def test_a_line_that_had_ours_inside_before_the_install_keeps_its_edits(home):
    nested = "echo $(python3 ~/ctxcore/statusline.py)"
    home.write_settings(line_of(nested))
    home.cli("install")
    change(home, **line_of(nested + " edited"))
    home.cli("uninstall")
    assert saved(home.settings) == line_of(nested + " edited")


@pytest.mark.parametrize("line", [line_of("echo newer"), {}])
def test_a_line_that_has_since_replaced_ours_stays(home, line):
    home.write_settings(THEIRS)
    home.cli("install")
    values = saved(home.settings)
    del values["statusLine"]
    home.write_settings({**values, **line})
    home.cli("uninstall")
    assert saved(home.settings).get("statusLine") == line.get("statusLine")


@pytest.mark.parametrize("command", ["~/ctx-guard.mjs prompt", "node --no-warnings ctx-guard.mjs"])
@pytest.mark.parametrize("since", ["nothing", "variable", "hook"])
def test_ctx_guard_comes_back_once_and_later_changes_stay(home, command, since):
    group = {"hooks": [{"type": "command", "command": "CTX_GUARD_HOURS=4 " + command}]}
    home.write_settings({"hooks": {"Notification": [group]}})
    home.cli("install")
    values = {**saved(home.settings), "n": 1}
    assert "Notification" not in values["hooks"]
    if since == "variable":
        values["env"]["CTX_GUARD_HOURS"] = "5"
    if since == "hook":
        values["hooks"]["Notification"] = [group]
    home.write_settings(values)
    home.cli("uninstall")
    assert saved(home.settings)["hooks"] == {"Notification": [group]}
    assert saved(home.settings).get("env") == (None if since == "nothing" else values["env"])


def test_the_original_of_one_file_outlives_the_uninstall_of_another(home):
    home.settings.write_bytes(UNTIDY)
    home.cli("install")
    home.cli("install", "--project")
    home.cli("uninstall", "--project")
    home.cli("uninstall")
    assert home.settings.read_bytes() == UNTIDY


def test_a_project_can_be_uninstalled_after_the_config_folder_is_gone(home):
    home.cli("install", "--project")
    shutil.rmtree(home.config)
    home.cli("uninstall", "--project")
    assert saved(local_settings(home.project)) == {}
