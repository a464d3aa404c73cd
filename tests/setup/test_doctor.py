"""doctor finds each way of being broken, and gives the fix."""

import json

import pytest

from ctxcore import log
from ctxcore.setup import runtime
from tests.chat import DAY, NOW

OTHER_LINE = {"statusLine": {"type": "command", "command": "echo other"}}
GUIDE = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "node ctx-guard.mjs"}]}]}}


@pytest.fixture
def installed(home, chat):
    home.cli("install")
    return json.loads(home.settings.read_text())


def failures(home):
    ran = home.cli("doctor", "--json")
    found = [check for check in json.loads(ran.out)["checks"] if check["status"] == "fail"]
    assert ran.status == bool(found) and all(check["fix"] for check in found)
    return " | ".join(f"{check['message']} -> {check['fix']}" for check in found)


def test_a_good_install_passes_and_the_limits_are_named(home, installed):
    assert failures(home) == ""
    shown = home.cli("doctor").out
    assert "statusline.py answers in" in shown and "VS Code" in shown


def test_nothing_installed(home):
    assert failures(home).count("not registered") == 2


@pytest.mark.parametrize(
    ("project_settings", "cause"),
    [
        (OTHER_LINE, "shadowed by the status line in"),
        ({"disableAllHooks": True}, "disableAllHooks"),
        (GUIDE, "ctx-guard.mjs still runs"),
        ({"env": {"CTX_GUARD_WARN": "lots"}}, "CTX_GUARD_WARN is 'lots'"),
        ({"env": {"CTX_GUARD_URGNET": "1"}}, "did you mean CTX_GUARD_URGENT"),
        ({"env": {"CTX_GUARD_SEGMENTS": "weather"}}, "weather"),
        ({"env": {"CTX_GUARD_STATE_DIR": "/dev/null/x"}}, "cannot write to /dev/null/x"),
        ([], "does not hold a JSON object"),
    ],
)
def test_faults_in_another_scope(home, installed, project_settings, cause):
    home.write_settings(project_settings, home.project / ".claude/settings.json")
    assert cause in failures(home)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (runtime.interpreter(), "/gone/python3", "/gone/python3 is gone"),
        (runtime.interpreter(), "python3", "depends on PATH"),
        ("; exit 0", "", "would block every prompt"),
        ("resume|fork", "startup", "wrong type or matcher"),
        ('"type": "command"', '"type": "comand"', 'its "type" is not'),
        ("refreshInterval", "other", "countdown stands still"),
    ],
)
def test_damaged_entries_are_found_and_install_mends_them(home, installed, old, new, cause):
    home.settings.write_text(home.settings.read_text().replace(old, new))
    assert cause in failures(home)
    home.cli("install")
    assert failures(home) == ""


def test_registered_twice(home, installed):
    installed["hooks"]["Stop"] *= 2
    home.write_settings(installed)
    assert "registered twice for Stop" in failures(home)


def test_an_older_or_broken_copy(home, installed):
    copy = home.config / runtime.FOLDER
    (copy / "ctxcore/__init__.py").write_text('__version__ = "0.0.1"')
    (copy / "hook.py").write_text("broken(")
    assert "0.0.1 is older" in failures(home) and "hook.py fails" in failures(home)


def test_unpriced_models_logged_errors_and_old_clients(home, installed):
    home.chat("newer", version="2.1.250").turn(50_000, model="claude-opus-9")
    log.write(str(home.state), ["long ago"], NOW - 2 * DAY)
    assert failures(home).startswith("claude-opus-9 has no price") and "|" not in failures(home)
    log.write(str(home.state), ["just now"], NOW)
    assert "1 logged in the last day" in failures(home)
    assert "lacks the cache clock" in home.cli("doctor").out


def test_a_cloned_projects_commands_are_not_run(home, installed):
    planted = home.project / "python"
    planted.write_text("#!/bin/sh\ntouch ran\n")
    planted.chmod(0o755)
    (home.project / "ctxcore").mkdir()
    (home.project / "ctxcore/statusline.py").touch()
    line = {
        "type": "command",
        "command": f"{planted} {home.project}/ctxcore/statusline.py",
        "refreshInterval": 5,
    }
    home.write_settings({"statusLine": line}, home.project / ".claude/settings.local.json")
    assert "did not run" in home.cli("doctor").out
    assert not (home.project / "ran").exists()
