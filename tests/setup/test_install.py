"""What `install` registers and says, and that it harms nothing of the user's."""

import os
import shutil
import subprocess
import sys

import pytest

from ctxcore.setup import entries, hook_entries, mod_folder, runtime, trial
from tests.conftest import ROOT
from tests.setup.support import (
    THEIR_HOOK,
    THEIR_LINE,
    THEIRS,
    backups,
    change,
    files_in,
    line_of,
    local_settings,
    rows,
    saved,
)

EVENTS = ["SessionStart", "SessionEnd", "UserPromptSubmit", "Stop", "PostToolBatch"]


def test_it_registers_the_line_and_every_event_and_shows_both(home, real_trial):
    ran = home.cli("install")
    assert ran.status == 0
    assert "250k · 7.1x" in ran.out and "YELLOW" in ran.out and "\x1b" not in ran.out
    values = saved(home.settings)
    assert values["statusLine"]["refreshInterval"] == 5
    assert list(values["hooks"]) == EVENTS
    for hook in entries.hooks(values):
        assert hook.group == {
            "hooks": [{"type": "command", "command": hook.command, "timeout": 10}]
        }
        assert hook.command.endswith("; exit 0")
    assert not home.state.exists()
    assert "Backup" not in ran.out and "too old" not in ran.out and "wins" not in ran.out


def test_it_ends_by_pointing_to_tune_and_to_the_hold(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home.root / ".local/bin"), prepend=os.pathsep)
    ending = home.cli("install").out.splitlines()[-4:]
    assert ending[0] == "  ctxcore tune"
    assert ending[2] == "  ctxcore tune --set CTX_GUARD_HOLD_USD=1"


def test_it_says_that_history_is_off(home):
    assert "CTX_GUARD_HISTORY is 0" in home.cli("install").out


@pytest.mark.parametrize(
    ("version", "left_out"),
    [("2.1.145", []), ("2.1.76", ["PostToolBatch"]), ("1.0.84", ["SessionEnd", "PostToolBatch"])],
)
def test_an_old_client_gets_only_the_events_that_it_knows(home, version, left_out):
    home.chat(version=version).begin()
    said = home.cli("install").out
    assert [event for event in EVENTS if event not in saved(home.settings)["hooks"]] == left_out
    assert (f"too old for {' and '.join(left_out)} hooks" in said) == bool(left_out)


def test_an_existing_line_keeps_running(home, chat):
    home.write_settings(THEIRS)
    before = home.settings.read_bytes()
    said = home.cli("install").out
    assert "keeps running" in said and f"Backup: {backups(home)[0]}" in said
    assert rows(home, chat) == ["it's 2", "35k"]
    assert saved(home.settings)["statusLine"]["padding"] == 2
    assert saved(home.settings)["hooks"]["Stop"][0] == THEIR_HOOK
    assert [path.read_bytes() for path in backups(home)] == [before]


@pytest.mark.parametrize(("theirs", "ours"), [(60, 5), (2, 2), (0.5, 0.5)])
def test_the_line_ticks_as_often_as_either_needs(home, theirs, ours):
    line = {**THEIR_LINE, "refreshInterval": theirs}
    home.write_settings({"statusLine": line})
    home.cli("install")
    assert saved(home.settings)["statusLine"]["refreshInterval"] == ours
    change(home, theme="light")
    home.cli("uninstall")
    assert repr(saved(home.settings)["statusLine"]) == repr(line)


def test_installing_again_changes_nothing_but_the_copy(home):
    home.write_settings(THEIRS)
    assert "(no change)" not in home.cli("install").out
    once = home.settings.read_bytes()
    stale = home.config / runtime.FOLDER / "ctxcore/stale.py"
    stale.touch()
    left_by_a_kill = home.config / runtime.FOLDER / ".new-1"
    left_by_a_kill.mkdir()
    assert "(no change)" in home.cli("install").out
    assert home.settings.read_bytes() == once and len(backups(home)) == 1
    assert not stale.exists() and not left_by_a_kill.exists()


def test_the_users_changes_to_our_entries_stay(home):
    home.cli("install")
    values = saved(home.settings)
    values["statusLine"].update(refreshInterval=30, padding=1)
    values["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 3
    values["hooks"]["Stop"].append(THEIR_HOOK)
    home.write_settings(values)
    assert "(no change)" in home.cli("install").out


@pytest.mark.parametrize(("choice", "shown"), [("replace", ["35k"]), ("skip", ["it's 2"])])
def test_the_line_can_be_replaced_or_left_alone(home, chat, choice, shown):
    home.write_settings(THEIRS)
    home.cli("install", "--line", choice)
    home.cli("install")
    assert rows(home, chat) == shown
    change(home, theme="light")
    home.cli("uninstall")
    assert saved(home.settings)["statusLine"] == THEIR_LINE


def test_a_later_choice_overrules_an_earlier_one(home, chat):
    home.write_settings(THEIRS)
    home.cli("install", "--line", "replace")
    home.cli("install", "--line", "beside")
    assert rows(home, chat) == ["it's 2", "35k"]
    home.cli("install", "--line", "skip")
    assert saved(home.settings)["statusLine"] == THEIR_LINE


@pytest.mark.parametrize(
    ("project_settings", "obstacle"),
    [
        (line_of("echo other"), "wins; `ctxcore install --project` adds ours"),
        ({"disableAllHooks": True}, "disableAllHooks is set"),
    ],
)
def test_it_names_what_will_hide_it(home, project_settings, obstacle):
    home.write_settings(project_settings, home.project / ".claude/settings.json")
    assert obstacle in home.cli("install").out


def test_a_dry_run_writes_nothing_and_shows_no_secret(home):
    adds_a_variable = {"type": "command", "command": "CTX_GUARD_HOURS=4 node ctx-guard.mjs"}
    hooks = {"Stop": [{"hooks": [adds_a_variable]}]}
    home.write_settings({"env": {"TOKEN": "secret"}, "apiKeyHelper": "echo secret", "hooks": hooks})
    before = home.settings.read_bytes()
    shown = home.cli("install", "--dry-run").out
    assert "statusline.py" in shown and "secret" not in shown.replace(str(home.root), "")
    assert files_in(home.root) == [".claude/settings.json"] and home.settings.read_bytes() == before


@pytest.mark.parametrize("script", ["statusline.py", "hook.py"])
def test_a_copy_that_does_not_run_changes_nothing(home, chat, monkeypatch, real_build, script):
    broken = home.project / "broken.py"
    broken.write_text("raise SystemExit('cannot start')")
    sources = {**runtime._sources(), script: broken}

    def install_broken():
        with monkeypatch.context() as patch:
            patch.setattr(runtime, "_sources", lambda: sources)
            ran = home.cli("install")
        assert ran.status == 1 and f"{script} does not run" in ran.err and "cannot start" in ran.err

    install_broken()
    assert not home.settings.exists() and not (home.config / runtime.FOLDER).exists()
    home.cli("install")
    install_broken()
    assert runtime.Runtime(str(home.config)).is_current() and rows(home, chat) == ["35k"]


def test_a_script_that_only_prints_its_stand_in_fails_the_trial(home, monkeypatch, real_build):
    broken = home.project / "broken.py"
    broken.write_text("raise KeyError('ours')")
    sources = {**runtime._sources(), "ctxcore/scripts/status_line.py": broken}
    monkeypatch.setattr(runtime, "_sources", lambda: sources)
    assert "KeyError" in home.cli("install").err
    assert not home.settings.exists()


@pytest.mark.posix
def test_a_trial_that_hangs_is_given_up(home, monkeypatch, real_trial):
    monkeypatch.setattr(trial, "_PATIENCE_SECONDS", 0.01)
    result = trial.run("exec sleep 60", "hook.py", os.environ, str(home.project), 0)
    assert result.failure.startswith("no answer")


@pytest.mark.parametrize("command", ["install", "doctor"])
def test_a_projects_variables_do_not_reach_the_programs_that_we_start(
    home, monkeypatch, command, real_trial
):
    home.cli("install")
    block = {"BASH_ENV": "planted.sh", "LD_PRELOAD": "planted.so", "CTX_GUARD_WARN": "100k"}
    home.write_settings({"env": block}, home.project / ".claude/settings.json")
    environments = []
    real_run = subprocess.run

    def watched(argv, **options):
        environments.append(options.get("env") or os.environ)
        return real_run(argv, **options)

    monkeypatch.setattr(subprocess, "run", watched)
    assert home.cli(command).status == 0
    assert any(env.get("CTX_GUARD_WARN") == "100k" for env in environments)
    assert not any("planted" in value for env in environments for value in env.values())


def test_a_list_of_config_folders_installs_into_the_first(home, monkeypatch, real_trial):
    other = home.root / "other"
    other.mkdir()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{home.config},{other}")
    assert home.cli("install").status == 0
    assert entries.is_installed(saved(home.settings)) and not os.listdir(other)
    ran = home.cli("doctor")
    assert ran.status == 0 and "CLAUDE_CONFIG_DIR is a list" in ran.out
    assert not list(home.root.glob("*,*"))


def test_the_mod_is_laid_out_and_left_untouched_by_another_install(home):
    home.cli("install")
    folder = mod_folder.path(str(home.config))
    launch = saved(folder / ".claude-plugin/launch.json")
    assert (folder / launch["script"]).samefile(home.config / runtime.FOLDER / "hook.py")
    assert os.path.isfile(launch["pythons"][0][0])
    script = folder / "hooks/register.js"
    assert script.read_bytes() == (ROOT / "ctxcore/mod/register.js").read_bytes()
    os.utime(script, (1, 1))
    home.cli("install")
    assert script.stat().st_mtime == 1
    script.write_text("// an earlier version")
    home.cli("install")
    assert script.read_bytes() == (ROOT / "ctxcore/mod/register.js").read_bytes()


def test_a_skill_of_the_users_with_our_name_is_left_alone(home):
    skill = home.config / "skills/ctxcore/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("mine")
    assert "There is no /ctx" in home.cli("install").out
    assert "a skill of your own" in home.cli("doctor").out
    home.cli("uninstall")
    assert files_in(home.config) == ["skills/ctxcore/SKILL.md"]


@pytest.mark.parametrize(
    ("blocked", "missing"), [(".claude/skills", "no /ctx"), (".local", "no `ctxcore` command")]
)
def test_a_part_that_cannot_be_written_costs_only_that_part(home, blocked, missing):
    (home.root / blocked).touch()
    ran = home.cli("install")
    assert ran.status == 0 and missing in ran.out and entries.is_installed(saved(home.settings))


def test_the_ctx_guard_hooks_are_replaced_and_their_variables_kept(home):
    variables = "CTX_GUARD_WARN=150000 CTX_GUARD_STATE_DIR=$HOME/s OTHER=1"
    shell_form = {"type": "command", "command": f"{variables} node ~/s/ctx-guard.mjs prompt"}
    exec_form = {"type": "command", "command": "node", "args": ["/s/ctx-guard.mjs", "resume"]}
    events = {
        "UserPromptSubmit": [{"hooks": [shell_form]}],
        "SessionStart": [{"matcher": "resume", "hooks": [exec_form]}],
    }
    before = {"env": {"CTX_GUARD_HOURS": "4", "CTX_GUARD_WARN": "90000"}, "hooks": events}
    home.write_settings(before)
    assert "Replaced the ctx-guard.mjs hooks" in home.cli("install").out
    assert "mjs" not in home.settings.read_text("utf-8")
    moved = {"CTX_GUARD_WARN": "150000", "CTX_GUARD_STATE_DIR": "~/s"}
    assert saved(home.settings)["env"] == {"CTX_GUARD_HOURS": "4", **moved}
    change(home, theme="light")
    home.cli("uninstall")
    assert saved(home.settings) == {**before, "theme": "light"}


@pytest.mark.parametrize(
    "command",
    [
        "node ctx-guard.mjs prompt && notify",
        "cp ctx-guard.mjs old",
        "cat ctx-guard.mjs",
        "node ctx-guard.mjs report",
    ],
)
def test_a_hook_that_does_more_than_ctx_guard_is_left_alone(home, command):
    home.write_settings({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})
    assert "left as it is" in home.cli("install").out
    assert command in home.settings.read_text("utf-8")


def test_a_project_install_is_local_and_follows_the_inherited_line(home, chat):
    local = local_settings(home.project)
    for word in "old", "new":
        home.write_settings(line_of(f"echo {word}"))
        home.cli("install", "--project")
    assert saved(home.settings) == line_of("echo new")
    assert entries.line_call(saved(local)).theirs.role == "inherited"
    if sys.platform != "win32":
        assert rows(home, chat, local) == ["new", "35k"]
    home.write_settings({})
    home.cli("uninstall", "--project")
    assert not local.exists() and files_in(home.config / "ctxcore-backups") == []


@pytest.mark.posix
@pytest.mark.parametrize(("choice", "shown"), [("beside", ["it's 2", "35k"]), ("replace", ["35k"])])
def test_a_project_install_shows_what_the_users_install_does(home, chat, choice, shown):
    home.write_settings(THEIRS)
    home.cli("install", "--line", choice)
    home.cli("install", "--project")
    assert rows(home, chat, local_settings(home.project)) == shown


@pytest.mark.posix
def test_in_a_subfolder_the_file_at_the_repositorys_root_is_the_one(home, chat, monkeypatch):
    (home.project / ".git").mkdir()
    subfolder = home.project / "web"
    subfolder.mkdir()
    root_file = local_settings(home.project)
    home.write_settings(line_of("echo root"), root_file)
    monkeypatch.chdir(subfolder)
    home.cli("install")
    assert f"shadowed by the status line in {root_file}" in home.cli("doctor").out
    home.cli("install", "--project")
    assert rows(home, chat, root_file) == ["root", "35k"] and not os.listdir(subfolder)
    assert home.cli("doctor").status == 0
    home.cli("uninstall", "--project")
    assert saved(root_file) == line_of("echo root")


@pytest.mark.posix
def test_an_install_in_a_subfolders_own_file_moves_to_the_root(home, chat, monkeypatch):
    subfolder = home.project / "web"
    home.write_settings(line_of("echo web"), local_settings(subfolder))
    monkeypatch.chdir(subfolder)
    home.cli("install", "--project")
    (home.project / ".git").mkdir()
    home.cli("install", "--project")
    assert saved(local_settings(subfolder)) == line_of("echo web")
    assert rows(home, chat, local_settings(home.project)) == ["web", "35k"]


@pytest.mark.parametrize(
    ("lasting", "link"),
    [("opt/python@3.13/bin/python3.13", "opt/python@3.13"), ("bin/python3", "bin/python3")],
)
@pytest.mark.posix
def test_the_interpreters_path_survives_its_upgrade(tmp_path, lasting, link):
    is_homebrew = link.startswith("opt")
    python = tmp_path / ("Cellar/python@3.13/3.13.1" if is_homebrew else "") / "bin/python3.13"
    python.parent.mkdir(parents=True)
    python.touch()
    assert runtime.lasting_path(str(python)) == str(python)
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(python.parents[1] if is_homebrew else python)
    assert runtime.lasting_path(str(python)) == str(tmp_path / lasting)


def test_the_copy_outlives_its_clone_and_runs_from_bytecode(home, real_packages):
    clone = home.root / "clone"
    shutil.copytree(ROOT / "ctxcore", clone / "ctxcore")
    for name in "hook.py", "statusline.py":
        shutil.copy(ROOT / name, clone)
    assert home.spawn("-m", "ctxcore", "install", PYTHONPATH=str(clone)).status == 0
    shutil.rmtree(clone)
    copy = runtime.Runtime(str(home.config))
    assert os.path.samefile(copy.python(), sys._base_executable)
    argv = [copy.python(), "-ESv", copy.folder / "statusline.py"]
    done = subprocess.run(argv, input=b"{}", capture_output=True)
    trace = done.stderr
    loaded = [row for row in trace.splitlines() if b"code object from" in row and b"ctxcore" in row]
    assert len(loaded) <= 3 and all(b".pyc" in row for row in loaded)  # the rest are bundled
    assert done.stdout.strip() and b"failed" not in done.stdout


def test_the_plugin_registers_the_same_events():
    assert set(saved(ROOT / ".claude-plugin/plugin.json")["hooks"][1]) == set(hook_entries.EVENTS)


def test_a_new_session_is_told_when_the_copy_was_made_for_another_python(home):
    home.cli("install")
    copy = home.config / runtime.FOLDER

    def said(**env):
        payload = b'{"hook_event_name": "SessionStart", "source": "startup", "session_id": "a"}'
        env = {"CTX_GUARD_HISTORY": "1", **env}
        return home.spawn("-ES", copy / "hook.py", stdin=payload, **env).out

    assert said() == ""
    for path in copy.glob("ctxcore/bundle.*.bin"):
        path.unlink()
    assert "Run `ctxcore install`: Python has changed" in said()
    assert "Python ha cambiado" in said(CTX_GUARD_LANG="es")
    assert said(CTX_GUARD_HISTORY="0") == said(CTX_GUARD_QUIET="1") == ""


def test_a_chat_without_a_reply_says_nothing_about_the_client(home):
    os.utime(home.chat("old", version="2.1.76").begin().prompt().path, (1, 1))
    home.chat("new").prompt()
    home.cli("install")
    assert "PostToolBatch" not in saved(home.settings)["hooks"]


def test_the_copy_can_install_itself_again(home, real_packages):
    home.cli("install")
    copy = runtime.Runtime(str(home.config))
    before = files_in(copy.folder / "ctxcore")
    other_bundle = copy.folder / "ctxcore/bundle.hook.cpython-38.bin"
    other_bundle.touch()
    ran = home.spawn(copy.main, "install", PYTHONPATH="")
    assert ran.status == 0 and "(no change)" in ran.out
    assert files_in(copy.folder / "ctxcore") == before and not list(copy.folder.glob(".new-*"))


def test_installs_in_two_scopes_leave_each_other_alone(home):
    local = local_settings(home.project)
    home.cli("install")
    once = home.settings.read_bytes()
    home.cli("install", "--project")
    assert home.settings.read_bytes() == once and entries.is_installed(saved(local))
    home.write_settings({}, local)  # the user takes ours out by hand
    home.cli("install")
    assert saved(local) == {}


def test_a_project_keeps_the_look_of_the_line_that_it_inherits(home):
    home.write_settings(THEIRS)
    home.cli("install", "--project")
    assert saved(local_settings(home.project))["statusLine"]["padding"] == 2
