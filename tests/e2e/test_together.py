"""One line and each warning once, whatever is installed; and nothing lost if the mod fails."""

import json
import re
import shutil
import sys

import pytest

from tests.e2e.clock import until

THEIRS = {"statusLine": {"type": "command", "command": "echo my own line"}}
LINE = r"250k · 7\.1x · cache"


def one_warning(client, window):
    window.weigh(35_000)
    window.weigh(249_000)
    window.weigh(250_000)
    assert window.screen().count("YELLOW") == 1, window.rows()
    client.assert_free("YELLOW")


@pytest.mark.parametrize(
    ("install", "plugin", "settings", "lines"),
    [
        ([], False, {}, 1),
        (None, True, {}, 1),
        (None, True, THEIRS, 1),
        ([], True, THEIRS, 1),
        (["--project"], True, {}, 1),
        (["--line", "skip"], False, THEIRS, 0),
        (["--line", "skip"], True, THEIRS, 0),
    ],
    ids=["install", "plugin", "plugin+theirs", "both+theirs", "project", "skip", "skip+plugin"],
)
def test_one_line_and_one_warning(home, client, install, plugin, settings, lines):
    home.write_settings(settings)
    if install is not None:
        client.ctxcore("install", *install)
    if plugin:
        client.add_plugin()
    window = client.window(columns=80)
    one_warning(client, window)
    if lines:
        window.wait_for(LINE)
    if settings:
        window.wait_for("my own line")
    window.ask_ctx("250k")
    assert len(re.findall(LINE, window.footer())) == lines


def test_the_plugins_line_follows_a_pause_a_compaction_a_clear_and_a_resume(client):
    market = client.add_plugin()
    assert client.run(client.program, "plugin", "validate", market).returncode == 0
    client.use_clock()
    window = client.window(columns=80)
    window.wait_for("new chat")
    window.weigh(35_000)
    window.weigh(250_000)
    client.skip(7200)
    window.wait_for(r"250k · 7\.1x · cold \(idle 2h\) · rewrite \$1\.25")
    window.quit()
    window = client.window("--continue", columns=80)
    window.wait_for(r"250k · 7\.1x · cold \(idle 2h\) · rewrite \$1\.25")
    window.compact()
    window.wait_for(r"~\d\dk ·.*compacted")
    window.type("/clear")
    window.wait_for("new chat")
    client.assert_free()


@pytest.mark.parametrize("fault", ["no python", "crash", "garbage", "hang", "syntax", "unloaded"])
def test_a_broken_mod_lets_prompts_through_and_leaves_the_rest(home, client, fault):
    client.install()
    folder = home.config / "skills/ctxcore"
    pythons = {
        "no python": ["/nowhere/python"],
        "crash": [sys.executable, "-c", "raise SystemExit(2)"],
        "garbage": [sys.executable, "-c", "print('ctx-guard')"],
        "hang": [sys.executable, "-c", "import time; time.sleep(60)"],
    }
    if fault == "unloaded":
        shutil.rmtree(folder)
    elif fault == "syntax":
        (folder / "hooks/register.js").write_text("export function register(on) {")
    else:
        launch = {"pythons": [pythons[fault]], "script": "hook.py"}
        (folder / ".claude-plugin/launch.json").write_text(json.dumps(launch))
    window = client.window()
    one_warning(client, window)
    window.wait_for(LINE)


def test_uninstall_takes_the_mod_away(client):
    client.install()
    assert "ctxcore" in client.run(client.program, "plugin", "list").stdout
    client.ctxcore("uninstall")
    assert "ctxcore" not in client.run(client.program, "plugin", "list").stdout


def test_an_install_for_one_project_leaves_the_others_alone(home, client):
    client.ctxcore("install", "--project")
    shutil.rmtree(home.project / ".claude")
    window = client.window()
    window.weigh(35_000)
    window.weigh(250_000)
    window.type("/ctx")
    window.wait_for("(?i)unknown command")
    assert "250k" not in window.screen()


def test_a_users_script_that_runs_our_line_gets_no_second_one(home, client):
    script = home.root / "my-line.sh"
    home.write_settings({"statusLine": {"type": "command", "command": f"sh {script}"}})
    market = client.add_plugin()
    script.write_text(f"echo my own line; python3 {market}/statusline.py")
    window = client.window()
    one_warning(client, window)
    until(lambda: len(re.findall(LINE, window.footer())) == 1, window.rows)
    window.ask_ctx("250k")
    assert window.footer().count("250k") == 1


def test_doctor_tells_whether_the_mod_has_loaded(home, client):
    client.install()
    assert "not seen yet" in client.ctxcore("doctor")
    window = client.window()
    window.weigh(35_000)
    window.ask_ctx("35k")
    assert "last loaded" in client.ctxcore("doctor")
