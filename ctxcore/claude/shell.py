"""Commands as Claude Code runs them: through sh, Git Bash or PowerShell."""

from __future__ import annotations

import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

_BARE = re.compile(r"[\w/.:-]+", re.ASCII)
_ROOT = re.compile(r"(?:[A-Za-z]:)?/")
# PowerShell also takes curly quotes for apostrophes.
_APOSTROPHES = re.compile("(['‘’‚‛]+)")  # noqa: RUF001


def quote_path(path: str) -> str:
    """An absolute path as one word that sh, Git Bash and PowerShell all read alike.

    PowerShell takes a command that opens with a quote for a string, so the root stays bare.
    """
    if re.match(r"[A-Za-z]:\\|\\\\", path):
        path = path.replace("\\", "/")
    if _BARE.fullmatch(path):
        return path
    root = found.group() if (found := _ROOT.match(path)) else ""
    pieces = _APOSTROPHES.split(path[len(root) :])
    return root + "".join(f'"{p}"' if i % 2 else f"'{p}'" for i, p in enumerate(pieces) if p)


def shell_argv(command: str, env: Mapping[str, str]) -> list[str]:
    if sys.platform != "win32":
        return ["/bin/sh", "-c", command]
    # The `bash` on PATH may be WSL's, so find the one that came with git.
    git = shutil.which("git")
    beside_git = [str(folder / "bin/bash.exe") for folder in Path(git).parents] if git else []
    for bash in (env.get("CLAUDE_CODE_GIT_BASH_PATH"), *beside_git):
        if bash and Path(bash).is_file():
            return [bash, "-c", command]
    return [shutil.which("pwsh") or "powershell", "-NoProfile", "-Command", command]
