"""Quoting, and finding a program, as the client's shells need."""

import os
import shlex
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxcore.claude import shell


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\Python314\python.exe", "C:/Python314/python.exe"),
        (r"C:\Program Files\O'Neil\s.py", "C:/'Program Files/O'\"'\"'Neil/s.py'"),
        ("/home/O\u2019Neil", "/'home/O'\"\u2019\"'Neil'"),
        ("rich>=13", "'rich>=13'"),
    ],
)
def test_windows_paths_get_forward_slashes_and_no_leading_quote(word, quoted):
    assert shell.quote(word) == quoted


@given(st.text(st.sampled_from([*"'\"\\`$;/ a\u2019\n"])))
def test_a_shell_reads_a_quoted_path_back(name):
    assert shlex.split(shell.quote("/" + name)) == ["/" + name]


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return path


def test_a_program_is_never_taken_from_the_current_folder(home):
    name = "git.exe" if sys.platform == "win32" else "git"
    program(home.project / name)
    program(home.project / "tools" / name)
    here = os.pathsep.join(["", ".", "tools"])
    assert shell.find_program("git", {"PATH": here}) is None
    real = program(home.root / "bin" / name)
    assert shell.find_program("git", {"PATH": f"{here}{os.pathsep}{real.parent}"}) == real


def test_on_windows_git_bash_comes_first_then_powershell(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    program(home.project / "pwsh.exe")
    program(home.project / "bash.exe")
    folders = [home.root / "Git/cmd", home.root / "PowerShell"]
    env = {"PATH": os.pathsep.join(map(str, folders)), "CLAUDE_CODE_GIT_BASH_PATH": "bash.exe"}
    assert shell.shell_argv("x", env)[0].endswith("powershell.exe")
    pwsh = program(folders[1] / "pwsh.exe")
    assert shell.shell_argv("x", env) == [str(pwsh), "-NoProfile", "-Command", "x"]
    assert shell.uses_powershell(env)
    program(folders[0] / "git.exe")
    bash = program(home.root / "Git/bin/bash.exe")
    assert shell.shell_argv("x", env) == [str(bash), "-c", "x"]
    assert not shell.uses_powershell(env)
