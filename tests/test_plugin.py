"""The marketplace plugin: its manifest, and the command that its hooks run."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from ctxcore import __version__
from tests.conftest import ROOT

MANIFEST = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())
MODULES, HOOKS = MANIFEST["hooks"]
COMMAND = HOOKS["Stop"][0]["hooks"][0]["command"]
SHELLS = [("sh", "-c"), ("bash", "-c"), ("pwsh", "-NoProfile", "-Command")]
# What Windows runs as `python3` and `python` until one is installed from its Store.
STORE_STUB = "#!/bin/sh\necho Python was not found >&2\nexit 49\n"


def test_every_event_runs_the_same_command_whatever_its_source():
    events = ["SessionStart", "SessionEnd", "UserPromptSubmit", "PostToolBatch", "Stop"]
    group = {"hooks": [{"type": "command", "command": COMMAND, "timeout": 10}]}
    assert {event: [group] for event in events} == HOOKS
    assert MANIFEST["version"] == __version__
    assert (ROOT / MODULES).is_file()


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins for Python are shell scripts")
@pytest.mark.parametrize("shell", SHELLS, ids=lambda shell: shell[0])
@pytest.mark.parametrize("real", ["python3", "python", "py", None])
def test_the_hook_finds_a_python_that_is_no_stub_and_never_blocks(home, chat, shell, real):
    program = shutil.which(shell[0])
    if not program:
        pytest.skip(f"needs {shell[0]}")
    programs = home.root / "bin"
    programs.mkdir()
    launcher = f'#!/bin/sh\n[ "$1" = -3 ] && shift\nexec "{sys.executable}" "$@"\n'
    for name in "python3", "python", "py":
        (programs / name).write_text(launcher if name == real else STORE_STUB)
        (programs / name).chmod(0o755)
    root = home.root / "it's my $plugin"
    root.symlink_to(ROOT)
    payload = home.payload(chat.turn(250_000), hook_event_name="Stop")
    done = subprocess.run(
        [program, *shell[1:], COMMAND],
        input=json.dumps(payload).encode(),
        env={**os.environ, "PATH": f"{programs}:/usr/bin:/bin", "CLAUDE_PLUGIN_ROOT": str(root)},
        capture_output=True,
    )
    assert done.returncode == 0
    if real:
        assert "250k" in json.loads(done.stdout)["systemMessage"]
    else:
        assert done.stdout == b""
