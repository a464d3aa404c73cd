"""Commands as Claude Code runs them: through sh, Git Bash or PowerShell."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

_NEEDS_NO_QUOTES = re.compile(r"[\w/.:-]+", re.ASCII)
_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\|\\\\")
_ROOT = re.compile(r"(?:[A-Za-z]:)?/|")
# PowerShell also takes curly quotes for apostrophes.
_APOSTROPHES = "'\u2018\u2019\u201a\u201b"
_PIECES = re.compile(f"[{_APOSTROPHES}]+|[^{_APOSTROPHES}]+")


def quote(word: str) -> str:
    """A path or an argument as one word that sh, Git Bash and PowerShell all read alike.

    PowerShell takes a command that opens with a quote for a string, so a root stays bare.
    """
    if _WINDOWS_PATH.match(word):
        word = word.replace("\\", "/")
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    rest = _ROOT.sub("", word, count=1)
    quoted = word.removesuffix(rest)
    for piece in _PIECES.findall(rest):
        quoted += f'"{piece}"' if piece[0] in _APOSTROPHES else f"'{piece}'"
    return quoted


def join(argv: Sequence[str]) -> str:
    """A command that the user can paste into any of those shells."""
    return " ".join(quote(word) for word in argv)


def search_path(env: Mapping[str, str]) -> list[Path]:
    """The folders on PATH, less any that depend on the current folder."""
    folders = (Path(entry.strip('"')) for entry in env.get("PATH", "").split(os.pathsep))
    return [folder for folder in folders if folder.is_absolute()]


def find_program(name: str, env: Mapping[str, str]) -> Path | None:
    """On Windows, `shutil.which` and `subprocess` would take a project's own file first."""
    file_name = name + ".exe" if sys.platform == "win32" else name
    for folder in search_path(env):
        program = folder / file_name
        if os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    return None


def shell_argv(command: str, env: Mapping[str, str]) -> list[str]:
    if sys.platform != "win32":
        return ["/bin/sh", "-c", command]
    if bash := _git_bash(env):
        return [str(bash), "-c", command]
    windows = env.get("SYSTEMROOT", "C:/Windows")
    built_in = Path(windows, "System32/WindowsPowerShell/v1.0/powershell.exe")
    return [str(find_program("pwsh", env) or built_in), "-NoProfile", "-Command", command]


def uses_powershell(env: Mapping[str, str]) -> bool:
    return sys.platform == "win32" and _git_bash(env) is None


def _git_bash(env: Mapping[str, str]) -> Path | None:
    """The `bash` on PATH may be WSL's, so find the one that came with git."""
    candidates = [Path(env.get("CLAUDE_CODE_GIT_BASH_PATH", ""))]
    if git := find_program("git", env):
        candidates += [folder / "bin/bash.exe" for folder in git.parents]
    for bash in candidates:
        if bash.is_absolute() and bash.is_file():
            return bash
    return None
