"""doctor finds each way of being broken, and gives the fix."""

import errno
import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ctxcore import locks, log
from ctxcore.claude import settings, shell
from ctxcore.live import mod_trace
from ctxcore.scripts import keep_history
from ctxcore.setup import mod_folder, runtime
from tests.chat import DAY, HOUR, NOW
from tests.setup.support import change, damage, line_of, local_settings, saved

CTX_GUARD = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "node ctx-guard.mjs"}]}]}}
PLUGIN = {"enabledPlugins": {"ctxcore@ctxcore": True}}
SKILLS = {"source": "skills-dir"}
ONLY_MANAGED_MODS = {
    "pluginConfigs": {"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": True}}}
}


@pytest.fixture
def installed(home, chat):
    home.cli("install")
    return saved(home.settings)


def findings(home, **wanted):
    ran = home.cli("doctor", "--json")
    report = json.loads(ran.out)
    failed = [check for check in report["checks"] if check["status"] == "fail"]
    assert ran.status == bool(failed) != report["ok"] and all(check["fix"] for check in failed)
    chosen = [check for check in report["checks"] if wanted.items() <= check.items()]
    return " | ".join("{status}: {message} -> {fix}".format(**check) for check in chosen)


def failures(home):
    return findings(home, status="fail")


def manage(home, values, name="managed-settings.json"):
    home.write_settings(values, Path(settings.MANAGED_FOLDERS[sys.platform], name))


def test_a_good_install_passes(home, installed, real_trial):
    assert failures(home) == ""
    shown = home.cli("doctor").out
    assert "statusline.py answers in" in shown and "hook.py answers in" in shown
    assert shown.endswith("All is in order.\n") and not home.state.exists()


def test_nothing_installed(home):
    assert failures(home).count("not registered") == 2
    assert findings(home, check="mod") == ""
    shown = home.cli("doctor").out
    assert shown.count("FAIL") == shown.count("fix: run `ctxcore install`") == 2
    assert shown.endswith("2 to fix.\n")


def test_the_plugin_alone_is_enough(home):
    home.write_settings(PLUGIN)
    assert failures(home) == "" and "registered by the plugin" in findings(home, check="hooks")
    home.write_settings(
        {"enabledPlugins": {"ctxcore@ctxcore": False}}, local_settings(home.project)
    )
    assert "not registered" in failures(home)


def test_choices_of_the_users_are_notes(home):
    home.write_settings({"env": {"CTX_GUARD_QUIET": "1", "CTX_GUARD_WARN": "500k"}})
    home.cli("install", "--line", "skip")
    notes = findings(home, status="note")
    assert "--line skip" in notes and "QUIET silences" in notes and "yellow never comes" in notes
    assert failures(home) == ""


@pytest.mark.parametrize(
    ("project_settings", "cause"),
    [
        (line_of("echo other"), "shadowed by the status line in"),
        ({"disableAllHooks": True}, "disableAllHooks"),
        (CTX_GUARD, "ctx-guard.mjs still runs"),
        ({"env": {"CTX_GUARD_WARN": "lots"}}, "CTX_GUARD_WARN is 'lots'"),
        ({"env": {"CTX_GUARD_URGNET": "1"}}, "did you mean CTX_GUARD_URGENT"),
        ({"env": {"CTX_GUARD_SEGMENTS": "weather"}}, "weather"),
        ({"env": {"CTX_GUARD_STATE_DIR": "~/.claude/settings.json/x"}}, "cannot write to"),
        ({"env": {"CTX_GUARD_PRICES": "~/gone.json"}}, "gone.json: No such file"),
        ([], "does not hold a JSON object"),
    ],
)
def test_faults_in_another_scope(home, installed, project_settings, cause):
    home.write_settings(project_settings, home.project / ".claude/settings.json")
    assert cause in failures(home) and " | " not in failures(home)


@pytest.mark.parametrize("name", ["managed-settings.json", "managed-settings.d/9.json", "remote"])
@pytest.mark.parametrize("values", [{"allowManagedHooksOnly": True}, line_of("echo company")])
def test_every_source_of_managed_settings_is_read(home, installed, name, values):
    manage(home, values, home.config / "remote-settings.json" if name == "remote" else name)
    assert failures(home).endswith("ask your administrator")


def test_a_switch_counts_only_where_the_client_reads_it(home, installed):
    change(home, allowManagedHooksOnly=True, disableAllHooks=True, **ONLY_MANAGED_MODS)
    home.write_settings({"disableAllHooks": False}, local_settings(home.project))
    assert failures(home) == "" and "organisation" not in findings(home)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("; exit 0", "", "could block every prompt"),
        ('"hooks": [', '"matcher": "resume", "hooks": [', "wrong type or matcher"),
        ('"type": "command"', '"type": "comand"', 'its "type" is not'),
        ("refreshInterval", "other", "countdown stands still"),
        ("PostToolBatch", "Notification", "not registered for PostToolBatch"),
    ],
)
def test_damaged_entries_are_found_and_install_mends_them(home, installed, old, new, cause):
    home.settings.write_bytes(home.settings.read_bytes().replace(old.encode(), new.encode()))
    assert cause in failures(home)
    home.cli("install")
    assert failures(home) == ""


@pytest.mark.parametrize(
    ("python", "script", "cause"),
    [
        ("python3", runtime.FOLDER, "depends on PATH"),
        ("~/.pyenv/shims/python3", runtime.FOLDER, "is a shim"),
        ("~/gone/python3", runtime.FOLDER, "python3 is gone"),
        (runtime.interpreter(), "gone/ctxcore", "statusline.py is gone"),
    ],
)
def test_a_command_that_names_its_interpreter_is_checked(home, installed, python, script, cause):
    command = shell.join([python, "-ES", str(home.config / script / "statusline.py")])
    change(home, statusLine={**installed["statusLine"], "command": command})
    assert cause in failures(home)
    home.cli("install")
    assert failures(home) == ""


def test_registered_twice(home, installed):
    home.cli("install", "--project")
    assert failures(home) == ""  # the client runs an identical command once
    installed["hooks"]["Stop"] *= 2
    home.write_settings(installed)
    assert "registered twice for Stop" in failures(home)


def test_an_event_that_the_client_does_not_know(home, installed, chat):
    chat.version = "2.1.76"
    chat.turn(40_000)
    assert "too old for PostToolBatch" in failures(home)
    assert "loads it from 2.1.333" in findings(home, check="mod")
    home.cli("install")
    assert failures(home) == ""


def test_a_copy_that_is_older_newer_broken_or_gone(home, installed, real_trial):
    copy = home.config / runtime.FOLDER
    damage(copy / "hook.py", "broken(")
    assert "differs from this" in failures(home) and "hook.py fails" in failures(home)
    damage(copy / "ctxcore/__init__.py", '__version__ = "0.0.1"')
    assert "0.0.1 is older" in failures(home)
    damage(copy / "ctxcore/__init__.py", '__version__ = "10.0"')
    assert findings(home, check="copy").startswith("note: version 10.0 is installed, newer")
    shutil.rmtree(copy)
    assert "statusline.py is gone" in failures(home) and "hook.py is gone" in failures(home)


def test_unpriced_models_logged_errors_and_old_clients(home, installed):
    home.chat("newer", version="2.1.250").turn(50_000, model="claude-opus-9")
    os.utime(home.chat().path, (1, 1))
    log.write(str(home.state), ["long ago"], NOW - 2 * DAY)
    assert "claude-opus-9 has no price" in failures(home) and "|" not in failures(home)
    log.write(str(home.state), ["just now"], NOW)
    assert "1 logged in the last day" in failures(home)
    assert "lacks the cache clock" in findings(home, check="client")


def test_a_broken_price_file(home, installed):
    home.state.mkdir()
    (home.state / "prices.json").write_text("{")
    assert "prices.json" in findings(home, check="prices", status="fail")


@pytest.mark.parametrize("content", [b"", b"[]", b'{"at": "x", "facts": 1}', b"\xff\0"])
def test_damaged_files_of_ours_do_not_stop_it(home, installed, chat, content):
    home.line(chat)
    mod_trace.leave(str(home.state), mod_trace.Trace(at=NOW))
    for path in [*home.state.glob("sessions/*"), home.config / runtime.FOLDER / "installs.json"]:
        path.write_bytes(content)
    assert failures(home) == ""


def test_a_file_system_without_locks_is_named(home, installed, monkeypatch):
    def no_locks(descriptor):
        raise locks.Unsupported(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(locks, "try_lock", no_locks)
    assert "without locks" in findings(home, check="state", status="note")


def test_it_says_when_the_history_last_ran(home, installed, monkeypatch):
    assert "automatic run is off" in findings(home, check="history")
    monkeypatch.delenv("CTX_GUARD_HISTORY")
    assert findings(home, check="history").startswith("note: has not run yet")
    home.state.mkdir()
    stamp = home.state / keep_history.STAMP
    stamp.touch()
    os.utime(stamp, (0, NOW - 2 * HOUR))
    assert findings(home, check="history").startswith("ok: last ran 2h ago")
    os.utime(stamp, (0, NOW - 3 * DAY))
    assert "3d ago" in findings(home, check="history", status="note")


@pytest.fixture
def history_file(home, installed):
    home.cli("history")
    assert failures(home) == ""
    return home.state / "history.sqlite"


@pytest.mark.parametrize("kept_bytes", [0, 20_000])
def test_a_damaged_history_fails_and_is_left_as_it_is(home, history_file, kept_bytes):
    whole = history_file.read_bytes()
    damaged = whole[:kept_bytes].ljust(len(whole), b"x")
    history_file.write_bytes(damaged)
    said = findings(home, check="history")
    assert said.startswith("fail") and "cannot be read" in said and "move it away" in said
    assert history_file.read_bytes() == damaged


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("PRAGMA user_version = 99", "format 99, so no history is kept -> upgrade ctxcore"),
        ("PRAGMA user_version = 0", "another program's"),
        ("UPDATE transcripts SET entry = x'00'", "cannot be read"),
    ],
)
def test_a_history_that_is_not_ours_to_read_fails(home, history_file, statement, said):
    with closing(sqlite3.connect(history_file, isolation_level=None)) as sql:
        sql.execute(statement)
    assert said in failures(home)


def test_a_history_that_is_in_use_or_still_empty_is_no_fault(home, history_file):
    with closing(sqlite3.connect(history_file, isolation_level=None)) as sql:
        sql.execute("BEGIN EXCLUSIVE")
        assert failures(home) == ""
    history_file.write_bytes(b"")
    assert failures(home) == ""


def test_without_msgspec_it_says_that_the_history_was_not_checked(home):
    ran = home.spawn("-S", "-m", "ctxcore", "doctor")
    assert "was not checked" in ran.out and ran.err == ""


def test_whether_the_mod_loads(home, installed):
    os.utime(mod_folder.path(str(home.config)) / ".claude-plugin/launch.json", (0, NOW - DAY))

    def open_window(ago):
        window = {"pid": os.getpid(), "startedAt": int(NOW - ago) * 1000}
        home.write_settings(window, home.config / "sessions/1.json")

    open_window(2 * DAY)
    assert "not seen yet" in findings(home, check="mod")
    open_window(HOUR)
    assert "failed to start" in findings(home, check="mod")
    mod_trace.leave(str(home.state), mod_trace.Trace(at=NOW - HOUR - 1))
    assert findings(home, check="mod").startswith("ok: last loaded 1h ago")
    open_window(60)
    assert "failed to start" in findings(home, check="mod")


@pytest.mark.parametrize(
    ("rule", "forbids"),
    [
        (ONLY_MANAGED_MODS, True),
        ({"strictKnownMarketplaces": []}, True),
        ({"strictKnownMarketplaces": [SKILLS]}, False),
        ({"blockedMarketplaces": [SKILLS]}, True),
        ({"blockedMarketplaces": [{"source": "github"}]}, False),
        ({"strictPluginOnlyCustomization": True}, True),
        ({"strictPluginOnlyCustomization": ["skills"]}, True),
        ({"strictPluginOnlyCustomization": ["agents"]}, False),
    ],
)
def test_an_organisation_that_forbids_the_mod(home, installed, rule, forbids):
    manage(home, rule)
    assert ("your organisation forbids it" in findings(home, check="mod")) == forbids


def test_a_mod_that_is_turned_off_or_gone(home, installed):
    change(home, enabledPlugins={mod_folder.PLUGIN_ID: False})
    assert "turned off" in findings(home, check="mod")
    change(home, enabledPlugins={mod_folder.PLUGIN_ID: True})
    shutil.rmtree(mod_folder.path(str(home.config)))
    assert "missing or out of date" in failures(home)


@pytest.mark.parametrize("name", ["python", "python.exe"])
def test_a_cloned_projects_programs_are_not_run(home, installed, monkeypatch, name, real_trial):
    """Windows looks for a program in the current folder first, and so does a PATH with a dot."""
    for planted in name, "pwsh", "pwsh.bat", "git", "git.bat":
        start = "" if planted.endswith(".bat") else "#!/bin/sh\n"
        (home.project / planted).write_text(start + "echo > ran\n")
        (home.project / planted).chmod(0o755)
    for module in "json", "pip", "runpy", "importlib", "ctxcore/statusline":
        (home.project / module).parent.mkdir(exist_ok=True)
        (home.project / f"{module}.py").write_text("open('ran', 'w')")
    monkeypatch.setenv("PATH", ".", prepend=os.pathsep)
    command = shell.join([str(home.project / name), str(home.project / "ctxcore/statusline.py")])
    home.write_settings(line_of(command), local_settings(home.project))
    assert "did not run" in home.cli("doctor").out
    home.cli("install", "--project")
    assert not (home.project / "ran").exists()
