"""Keeps a local settings file out of git, as Claude Code does when it creates one itself."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping
from pathlib import Path

from ctxcore.claude import shell

_RULE = b"\n# ctxcore install --project\n**/.claude/settings.local.json\n"
_NOT_IGNORED = 1  # the exit status of `git check-ignore`


def add(settings_path: str, env: Mapping[str, str]) -> None:
    """The rule goes in the repository's own list, which is never committed."""
    rules = _rules_file(settings_path, env)
    if rules is None or _RULE in _content(rules):
        return
    check = _git(settings_path, env, "check-ignore", "--quiet", "--no-index", settings_path)
    if check and check.returncode == _NOT_IGNORED:
        rules.parent.mkdir(exist_ok=True)
        with rules.open("ab") as file:
            file.write(_RULE)


def remove(settings_path: str, env: Mapping[str, str]) -> None:
    rules = _rules_file(settings_path, env)
    if rules and _RULE in _content(rules):
        rules.write_bytes(_content(rules).replace(_RULE, b"\n").rstrip(b"\n") + b"\n")


def _content(rules: Path) -> bytes:
    return rules.read_bytes() if rules.exists() else b""


def _rules_file(settings_path: str, env: Mapping[str, str]) -> Path | None:
    answer = _git(settings_path, env, "rev-parse", "--git-path", "info/exclude")
    if answer is None or answer.returncode:
        return None
    return _project(settings_path) / answer.stdout.rstrip("\n")


def _project(settings_path: str) -> Path:
    return Path(settings_path).parents[1]


def _git(
    settings_path: str, env: Mapping[str, str], *arguments: str
) -> subprocess.CompletedProcess[str] | None:
    git = shell.find_program("git", env)
    if git is None:
        return None
    return subprocess.run(
        # A repository's own configuration could name a program as its file monitor.
        [str(git), "-c", "core.fsmonitor=false", *arguments],
        cwd=_project(settings_path),
        env=env,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
    )
