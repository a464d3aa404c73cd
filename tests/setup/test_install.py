"""install and uninstall: what is registered, and that nothing of the user's is harmed."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from ctxcore.claude import shell
from ctxcore.setup import entries, line_entry, registration, runtime
from tests.conftest import ROOT

THEIR_LINE = {"type": "command", "command": 'echo "it\'s" $((1 + 1))', "padding": 2}
THEIR_HOOK = {"hooks": [{"type": "command", "command": "notify-send done"}]}
THEIRS = {
    "model": "opus",
    "statusLine": THEIR_LINE,
    "hooks": {"Stop": [THEIR_HOOK], "PreToolUse": []},
}
AWKWARD = 'it\'s a "dir" $HOME `x` \u2019ñ; (1)'


def saved(path):
    return json.loads(path.read_text(encoding="utf-8"))


def commands(path):
    values = saved(path)
    return values["statusLine"]["command"], values["hooks"]["Stop"][-1]["hooks"][0]["command"]


def run(command, payload, argv=("/bin/sh", "-c")):
    env, stdin = {**os.environ, "NO_COLOR": "1"}, json.dumps(payload).encode()
    done = subprocess.run([*argv, command], input=stdin, capture_output=True, env=env)
    return done.returncode, done.stdout.decode()


def test_install_registers_and_shows_both(home):
    ran = home.cli("install")
    assert "250k · 7.1x" in ran.out and "[ctx-guard] YELLOW" in ran.out
    values = saved(home.settings)
    assert values["statusLine"]["refreshInterval"] == 5
    assert list(values["hooks"]) == ["SessionStart", "UserPromptSubmit", "Stop"]
    assert values["hooks"]["SessionStart"][0]["matcher"] == "resume|fork"
    assert not (home.root / ".claude/.ctx-guard").exists()


def test_an_existing_line_keeps_running_and_comes_back(home, chat):
    home.settings.write_text(json.dumps(THEIRS))
    before = home.settings.read_bytes()
    home.cli("install")
    assert run(commands(home.settings)[0], home.payload(chat))[1].startswith("it's 2\n35k · 1.0x")
    assert saved(home.settings)["hooks"]["Stop"][0] == THEIR_HOOK
    assert [path.read_bytes() for path in home.config.glob("*.bak")] == [before]
    home.cli("uninstall")
    assert home.settings.read_bytes() == before
    assert not (home.config / runtime.FOLDER).exists()


def test_installing_again_changes_nothing_but_the_copy(home):
    home.write_settings(THEIRS)
    home.cli("install")
    once, copy = home.settings.read_bytes(), home.config / runtime.FOLDER / "ctxcore/stale.py"
    copy.touch()
    assert "(no change)" in home.cli("install").out
    assert home.settings.read_bytes() == once and not copy.exists()
    assert len(list(home.config.glob("*.bak"))) == 1


@pytest.mark.parametrize("lose_our_files", [False, True])
def test_uninstall_keeps_what_changed_since(home, lose_our_files):
    theirs = {**THEIRS, "statusLine": {**THEIR_LINE, "refreshInterval": 60}}
    home.write_settings(theirs)
    home.cli("install")
    home.write_settings({**saved(home.settings), "theme": "light"})
    if lose_our_files:
        shutil.rmtree(home.config / runtime.FOLDER)
    home.cli("uninstall")
    assert saved(home.settings) == {**theirs, "theme": "light"}


def test_uninstall_removes_a_file_it_created_and_keeps_the_history(home, chat):
    home.cli("install")
    home.cli("audit")
    home.cli("uninstall")
    assert not home.settings.exists() and (home.state / "history.sqlite").exists()
    assert "not registered" in home.cli("uninstall").out


@pytest.mark.parametrize(("choice", "rows"), [("replace", ["35k"]), ("skip", ["it's"])])
def test_the_line_can_be_replaced_or_left_alone(home, chat, choice, rows):
    home.write_settings(THEIRS)
    home.cli("install", "--line", choice)
    home.cli("install")
    output = run(commands(home.settings)[0], home.payload(chat))[1]
    assert [row.split()[0] for row in output.splitlines()] == rows
    home.write_settings({**saved(home.settings), "theme": "light"})
    home.cli("uninstall")
    assert saved(home.settings)["statusLine"] == THEIR_LINE


def test_a_project_install_is_local_and_keeps_the_inherited_line(home, chat):
    home.write_settings(THEIRS)
    local = home.project / ".claude/settings.local.json"
    home.cli("install", "--project")
    home.cli("install")
    home.cli("uninstall")
    assert saved(home.settings) == THEIRS
    assert run(commands(local)[0], home.payload(chat))[1].startswith("it's 2\n35k")
    home.write_settings({**saved(local), "theme": "light"}, local)
    home.cli("uninstall", "--project")
    assert saved(local) == {"theme": "light"} and os.listdir(local.parent) == [local.name]


def test_a_dry_run_writes_nothing_and_shows_no_secret(home):
    home.write_settings({"env": {"TOKEN": "secret"}, "apiKeyHelper": "echo secret"})
    before = home.settings.read_bytes()
    shown = home.cli("install", "--dry-run").out
    assert "statusline.py" in shown and "secret" not in shown
    assert os.listdir(home.config) == ["settings.json"] and home.settings.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a": 1,}', "not valid JSON"),
        (b"{ // note\n}", "comments"),
        (b'{"a": NaN}', "NaN"),
        (b"[]", "JSON object"),
        (b'{"hooks": []}', '"hooks" must be an object'),
        (b'{"hooks": {"Stop": {}}}', '"hooks.Stop" must be a list'),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b"[" * 100_000, "not valid JSON"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_settings_that_do_not_parse_are_refused_untouched(home, content, cause):
    home.settings.write_bytes(content)
    ran = home.cli("install")
    assert ran.status == 1 and cause in ran.err and ran.err.count("\n") == 1
    assert os.listdir(home.config) == ["settings.json"] and home.settings.read_bytes() == content


def test_the_files_style_is_kept_but_for_a_bom(home):
    home.settings.write_bytes('\ufeff{\r\n\t"name": "ñ \\ud83d"\r\n}\r\n'.encode())
    home.cli("install")
    assert home.settings.read_bytes().startswith(
        '{\r\n\t"name": "ñ \\ud83d",\r\n\t"status'.encode()
    )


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


def test_the_guides_hooks_are_replaced_and_their_variables_kept(home):
    shell_form = {
        "type": "command",
        "command": "CTX_GUARD_WARN=150000 node ~/s/ctx-guard.mjs prompt",
    }
    exec_form = {"type": "command", "command": "node", "args": ["/s/ctx-guard.mjs", "resume"]}
    events = {
        "UserPromptSubmit": [{"hooks": [shell_form]}],
        "SessionStart": [{"hooks": [exec_form]}],
    }
    before = {"env": {"CTX_GUARD_HOURS": "4", "CTX_GUARD_WARN": "90000"}, "hooks": events}
    home.write_settings(before)
    assert "Replaced the ctx-guard.mjs hooks" in home.cli("install").out
    assert "mjs" not in home.settings.read_text()
    assert saved(home.settings)["env"] == {"CTX_GUARD_HOURS": "4", "CTX_GUARD_WARN": "150000"}
    home.write_settings({**saved(home.settings), "theme": "light"})
    home.cli("uninstall")
    assert saved(home.settings) == {**before, "theme": "light"}


@pytest.mark.parametrize("command", ["node ctx-guard.mjs prompt && notify", "cp ctx-guard.mjs old"])
def test_a_hook_that_does_more_than_the_guides_is_left_alone(home, command):
    home.write_settings({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})
    assert "left as it is" in home.cli("install").out
    assert command in home.settings.read_text()


@pytest.mark.parametrize(("first", "second"), [("beside", "replace"), ("replace", None)])
def test_a_line_set_between_two_installs_is_the_one_that_comes_back(home, first, second):
    newer = {"type": "command", "command": "echo newer"}
    home.cli("install", "--line", first)
    home.write_settings({**saved(home.settings), "statusLine": newer})
    said = home.cli("install", *(["--line", second] if second else [])).out
    assert ("is off" if second else "keeps running") in said
    shutil.rmtree(home.config / runtime.FOLDER)
    home.cli("uninstall")
    assert saved(home.settings) == {"statusLine": newer}


def test_an_inherited_line_is_followed_and_never_left_behind(home):
    local = home.project / ".claude/settings.local.json"
    for command in "echo old", "echo new":
        home.write_settings({"statusLine": {"type": "command", "command": command}})
        home.cli("install", "--project")
    assert "echo new" in commands(local)[0]
    home.write_settings({})
    home.cli("uninstall", "--project")
    assert not local.exists()


def test_variables_in_front_of_our_commands_stay(home):
    home.cli("install")
    edited = home.settings.read_text().replace('"command": "', '"command": "NO_COLOR=1 A=\'b c\' ')
    home.settings.write_text(edited)
    assert "(no change)" in home.cli("install").out
    home.cli("uninstall")
    assert not home.settings.exists()


def test_the_copy_stays_while_the_users_own_line_embeds_it(home):
    embedding = f"echo $(python3 {home.config / runtime.FOLDER}/statusline.py)"
    home.write_settings({"statusLine": {"type": "command", "command": embedding}})
    home.cli("install", "--line", "skip")
    home.cli("uninstall")
    assert (home.config / runtime.FOLDER / "statusline.py").exists()


@pytest.fixture
def moved(home, monkeypatch):
    """Installed from a clone that is then deleted, into a folder with an awkward name."""
    clone, config = home.root / "clone", home.root / AWKWARD
    shutil.copytree(ROOT / "ctxcore", clone / "ctxcore")
    for name in "hook.py", "statusline.py":
        shutil.copy(ROOT / name, clone)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(config))
    assert home.spawn("-S", "-m", "ctxcore", "install", PYTHONPATH=str(clone)).status == 0
    shutil.rmtree(clone)
    return config


@pytest.mark.parametrize("argv", [("sh", "-c"), ("bash", "-c"), ("pwsh", "-NoProfile", "-Command")])
def test_the_commands_survive_any_path_and_shell_and_never_block(home, chat, moved, argv):
    if not shutil.which(argv[0]):
        pytest.skip(f"{argv[0]} is not installed")
    line, hook = commands(moved / "settings.json")
    payload = home.payload(chat.turn(250_000), hook_event_name="Stop")
    assert run(line, payload, argv)[1].startswith("250k · 7.1x")
    assert "YELLOW" in json.loads(run(hook, payload, argv)[1])["systemMessage"]
    assert not home.settings.exists()
    shutil.rmtree(moved / runtime.FOLDER)
    assert run(hook, payload, argv) == (0, "")


def test_the_copy_runs_from_bytecode_on_a_real_interpreter(home, moved):
    _, python, script, _ = entries.our_line(saved(moved / "settings.json"))
    assert "/shims/" not in python and (
        sys.prefix == sys.base_prefix or not python.startswith(sys.prefix)
    )
    trace = subprocess.run([python, "-ESv", script], input=b"{}", capture_output=True).stderr
    loaded = [row for row in trace.splitlines() if b"code object from" in row and b"ctxcore" in row]
    assert len(loaded) <= 3 and all(b".pyc" in row for row in loaded)  # the rest are bundled
    assert b"import 'ctxcore.live.reading'" in trace


def test_windows_paths_get_forward_slashes_and_no_leading_quote():
    assert shell.quote_path(r"C:\Python314\python.exe") == "C:/Python314/python.exe"
    assert (
        shell.quote_path(r"C:\Program Files\O'Neil\s.py") == "C:/'Program Files/O'\"'\"'Neil/s.py'"
    )


def test_on_windows_the_earlier_command_is_out_of_the_shells_reach(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    plan = registration.Plan("C:/python.exe -ES C:/ctxcore-runtime/statusline.py", "hook")
    entry = registration.add(THEIRS, plan)["statusLine"]
    assert entry["command"].split()[-1].isalnum() and line_entry.theirs(entry) == THEIR_LINE


def test_the_interpreter_path_survives_a_homebrew_upgrade(tmp_path):
    python = tmp_path / "Cellar/python@3.13/3.13.1/bin/python3.13"
    python.parent.mkdir(parents=True)
    python.touch()
    (tmp_path / "opt").mkdir()
    (tmp_path / "opt/python@3.13").symlink_to(python.parents[1])
    assert runtime.lasting_path(str(python)) == str(tmp_path / "opt/python@3.13/bin/python3.13")
