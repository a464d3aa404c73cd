"""The registered commands: under another home, Python or shell, and after the user edits them."""

import json
import os
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxcore.setup import commands, entries, registration, runtime
from tests.setup.support import (
    THEIR_LINE,
    THEIRS,
    change,
    damage,
    edit_line,
    hook_command,
    line_command,
    line_of,
    rows,
    run,
    saved,
)

AWKWARD = "it's a dir $HOME `x` \u2019ñ; (1)"
COPY = runtime.Runtime("/config")
SHELL_TEXT = st.text(st.sampled_from([*"'\"\\`$;&|()<>#= \n\ta\ud83dñ"]), min_size=1)


@pytest.fixture
def installed(home):
    home.write_settings(THEIRS)
    home.cli("install")


@pytest.mark.posix
@pytest.mark.parametrize("shell", ["sh", "bash", "zsh"])
def test_they_survive_any_folder_name_and_never_block(home, chat, monkeypatch, shell, real_trial):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    argv = (shell, "-c") if shell != "zsh" else (shell, "--emulate", "sh", "-c")
    config = home.root / AWKWARD
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(config))
    home.cli("install")
    settings = config / "settings.json"
    payload = home.payload(chat.turn(250_000), hook_event_name="Stop")
    assert run(line_command(settings), payload, argv)[1].startswith("250k · 7.1x")
    assert "YELLOW" in json.loads(run(hook_command(settings), payload, argv)[1])["systemMessage"]
    damage(config / runtime.FOLDER / "hook.py", "raise SystemExit(2)")
    assert run(hook_command(settings), payload, argv) == (0, "")
    shutil.rmtree(config / runtime.FOLDER)
    assert run(hook_command(settings), payload, argv) == (0, "")


@pytest.mark.posix
@pytest.mark.parametrize("argv", [("bash", "-c"), ("pwsh", "-NoProfile", "-Command")])
def test_the_windows_form_suits_both_of_its_shells(home, chat, monkeypatch, argv):
    if not shutil.which(argv[0]):
        pytest.skip(f"needs {argv[0]}")
    config = home.root / AWKWARD
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(config))
    home.cli("install")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        plan = registration.Plan(runtime.Runtime(str(config)))
        home.write_settings(registration.add({}, plan))
    payload = home.payload(chat.turn(250_000), hook_event_name="Stop")
    assert run(line_command(home.settings), payload, argv)[1].startswith("250k · 7.1x")
    shutil.rmtree(config / runtime.FOLDER)
    assert run(hook_command(home.settings), payload, argv) == (0, "")


@pytest.mark.posix
def test_synced_settings_work_in_another_home(home, chat, installed, monkeypatch):
    assert str(home.root) not in home.settings.read_text()
    other = home.root / "other home"
    other_settings = other / ".claude/settings.json"
    home.write_settings(saved(home.settings), other_settings)
    shutil.rmtree(home.config / runtime.FOLDER)
    monkeypatch.setenv("HOME", str(other))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert run(line_command(other_settings), home.payload(chat)) == (0, "it's 2\n")
    assert run(hook_command(other_settings), home.payload(chat)) == (0, "")
    assert "(no change)" in home.cli("install").out
    assert rows(home, chat, other_settings, CTX_GUARD_STATE_DIR=str(home.state)) == [
        "it's 2",
        "35k",
    ]
    home.cli("uninstall")
    assert saved(other_settings) == THEIRS


@pytest.mark.posix
@pytest.mark.parametrize(("before", "theirs"), [(THEIRS, ["it's 2"]), ({}, [])])
def test_the_linked_python_comes_first_and_any_other_stands_in(
    home, chat, monkeypatch, before, theirs
):
    home.write_settings(before)
    home.cli("install")
    assert rows(home, chat, PATH=str(home.project)) == [*theirs, "35k"]
    link = home.config / runtime.FOLDER / runtime.PYTHON_LINK
    link.unlink()
    link.symlink_to("/gone/python3")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=":")
    assert rows(home, chat) == [*theirs, "35k"]


@pytest.mark.posix
def test_their_line_gets_the_path_as_it_was(home, chat):
    home.write_settings(line_of("echo $PATH"))
    home.cli("install")
    assert rows(home, chat, PATH="/theirs") == ["/theirs", "35k"]


@pytest.mark.posix
def test_our_line_alone_can_be_edited_too(home, chat):
    home.cli("install")
    edit_line(home, "CTX_GUARD_FLOOR=1k OURS | cut -c1-2; echo end")
    assert "(no change)" in home.cli("install").out
    assert rows(home, chat) == ["35", "end"]
    home.cli("uninstall")
    assert rows(home, chat) == ["end"]


@pytest.mark.posix
def test_their_line_gets_its_input_when_our_copy_is_broken(home, chat):
    home.write_settings(line_of("grep -o session_id"))
    home.cli("install")
    shutil.rmtree(home.config / runtime.FOLDER / "ctxcore")
    assert rows(home, chat) == ["session_id"]


@pytest.mark.posix
@pytest.mark.parametrize(
    ("edit", "shown", "afterwards"),
    [
        ("OURS | cut -c1-3", ["it'", "35k"], ["it's 2"]),
        ("OURS 2>/dev/null", ["it's 2", "35k"], ["it's 2"]),
        ("NO_COLOR=1 A='b c' OURS", ["it's 2", "35k"], ["it's 2"]),
        ("echo top; OURS", ["top", "it's 2", "35k"], ["top", "it's 2"]),
        ("OURS && echo end", ["it's 2", "35k", "end"], ["it's 2", "end"]),
        ('echo "$(OURS)"', ["it's 2", "35k"], ["it's 2"]),
        ("(OURS)", ["it's 2", "35k"], ["it's 2"]),
    ],
)
def test_an_edited_line_is_not_wrapped_again_and_can_be_uninstalled(
    home, chat, installed, edit, shown, afterwards
):
    edit_line(home, edit)
    assert "(no change)" in home.cli("install").out
    assert rows(home, chat) == shown
    assert home.cli("doctor").status == 0
    assert "Removed" in home.cli("uninstall").out
    assert "ctxcore" not in home.settings.read_text() and rows(home, chat) == afterwards


def test_a_command_added_to_our_hook_survives_both(home, installed):
    values = saved(home.settings)
    hook = values["hooks"]["Stop"][-1]["hooks"][0]
    hook["command"] = "beep; " + hook["command"].removesuffix("; exit 0")
    home.write_settings(values)
    home.cli("install")
    assert hook_command(home.settings) == hook["command"] + "; exit 0"
    home.cli("uninstall")
    assert hook_command(home.settings) == "beep; true; exit 0"


def test_a_hook_with_ours_deep_inside_is_not_doubled_and_keeps_the_copy(home):
    nested = 'bash -c "python3 ~/.claude/ctxcore-runtime/hook.py"; exit 0'
    before = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": nested}]}]}}
    home.write_settings(before)
    home.cli("install")
    assert saved(home.settings)["hooks"]["Stop"] == before["hooks"]["Stop"]
    assert "still runs ctxcore from inside" in home.cli("uninstall").out
    assert saved(home.settings) == before and (home.config / runtime.FOLDER).exists()


@pytest.mark.parametrize("home_folder", ["~", "$HOME", "${HOME}"])
def test_a_script_of_the_users_that_calls_ours_is_left_as_the_line(home, home_folder):
    (home.root / "line.sh").write_text("python3 ~/.claude/ctxcore-runtime/statusline.py")
    line = line_of(f"sh {home_folder}/line.sh")
    home.write_settings(line)
    assert "already runs ours from inside" in home.cli("install").out
    assert saved(home.settings)["statusLine"] == line["statusLine"]
    home.cli("uninstall")
    assert saved(home.settings) == line and (home.config / runtime.FOLDER).exists()


def test_a_line_that_embeds_the_copy_keeps_it(home):
    home.cli("install", "--line", "skip")
    change(home, **line_of("echo $(python3 ~/.claude/ctxcore-runtime/statusline.py)"))
    home.cli("uninstall")
    assert entries.line_runs_ours(saved(home.settings))
    assert (home.config / runtime.FOLDER / "statusline.py").exists()


def test_after_a_word_that_takes_a_program_our_call_stays_a_program():
    command = "nice /usr/bin/python3 -ES /old/ctxcore-runtime/statusline.py"
    after = registration.add(line_of(command), registration.Plan(COPY))
    assert after["statusLine"]["command"] == command


@pytest.mark.parametrize("platform", ["linux", "win32"])
@given(command=SHELL_TEXT)
def test_any_command_of_the_users_is_carried_and_given_back(platform, command):
    values = {"statusLine": {**THEIR_LINE, "command": command}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        patch.setattr(runtime, "interpreter", lambda: "C:\\Program Files\\python.exe")
        once = registration.add(values, registration.Plan(COPY))
        assert registration.add(once, registration.Plan(COPY)) == once
    assert registration.remove(once, {}) == values
    assert platform == "linux" or once["statusLine"]["command"].split()[-1].isalnum()


@given(before=SHELL_TEXT, after=SHELL_TEXT)
def test_nothing_written_around_our_call_is_lost(before, after):
    command = before + " " + commands.write(COPY, "statusline.py") + " " + after
    call = commands.find(command, "statusline.py")
    assert call is None or call.rewritten(call.text) == command
    assert isinstance(commands.words(before), list)


@pytest.mark.parametrize("around", ["echo `{}`", "sh -c '{}'", "echo $({})"])
def test_a_call_inside_quotes_or_brackets_cannot_be_cut_out(around):
    command = around.format(" python3 /old/ctxcore/statusline.py ")
    assert commands.find(command, "statusline.py") is None


def test_a_script_of_the_users_that_does_not_call_ours_runs_beside_it(home):
    (home.root / "line.sh").write_text("echo mine")
    home.write_settings(line_of("sh ~/line.sh"))
    home.cli("install")
    assert entries.line_call(saved(home.settings)).theirs.command == "sh ~/line.sh"
