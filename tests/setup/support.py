"""What the tests of installing share."""

import json
import os
import subprocess
import time
from pathlib import Path

from ctxcore.claude import shell

THEIR_LINE = {"type": "command", "command": 'echo "it\'s" $((1 + 1))', "padding": 2}
THEIR_HOOK = {"hooks": [{"type": "command", "command": "notify-send done"}]}
THEIRS = {
    "model": "opus",
    "statusLine": THEIR_LINE,
    "hooks": {"Stop": [THEIR_HOOK], "PreToolUse": []},
}
SECRET = "sk-secret"
_WRITTEN_BY_0_1 = json.loads(Path(__file__).with_name("written-by-0.1.json").read_text())
BEFORE_0_1 = _WRITTEN_BY_0_1["original"].encode()


def saved(path):
    return json.loads(path.read_text(encoding="utf-8"))


def line_of(command):
    return {"statusLine": {"type": "command", "command": command}}


def line_command(path):
    return saved(path)["statusLine"]["command"]


def hook_command(path):
    return saved(path)["hooks"]["Stop"][-1]["hooks"][0]["command"]


def local_settings(folder):
    return folder / ".claude/settings.local.json"


def backups(home):
    return sorted((home.config / "ctxcore-backups").glob("*.bak"))


def files_in(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()
    )


def damage(path, content):
    """Not in place: the files of the copy are links that all tests share."""
    path.unlink()
    path.write_text(content)


def change(home, path=None, **values):
    """As the user or the client would, after an install."""
    home.write_settings({**saved(path or home.settings), **values}, path)


def edit_line(home, template):
    entry = saved(home.settings)["statusLine"]
    change(home, statusLine={**entry, "command": template.replace("OURS", entry["command"])})


def run(command, payload, argv=None, **env):
    """As the client does. Gives the exit status and the output."""
    env = {**os.environ, "NO_COLOR": "1", **env}
    argv = [*argv, command] if argv else shell.shell_argv(command, env)
    done = subprocess.run(argv, input=json.dumps(payload).encode(), capture_output=True, env=env)
    return done.returncode, done.stdout.decode()


def rows(home, chat, path=None, **env):
    """The first field of each row of the registered line, once the user's own has had its time."""
    command = line_command(path or home.settings)
    records = home.state / "sessions"
    output = run(command, home.payload(chat), **env)[1]
    if not all(path.read_bytes() for path in records.glob("*.end")):
        assert eventually(lambda: all(path.read_bytes() for path in records.glob("*.end")))
    if any(records.glob("*.end")):
        output = run(command, home.payload(chat), **env)[1]
    return [row.split(" · ")[0] for row in output.splitlines()]


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not check():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    argv = ["git", "-C", str(folder), *identity, *arguments]
    return subprocess.run(argv, capture_output=True, text=True, check=True).stdout


def what_git_takes(repository):
    git(repository, "add", "-A")
    return git(repository, "diff", "--cached", "--text")


def restore_0_1(home, scenario):
    """The files that version 0.1.0 really wrote, but for its code, oldest first."""
    for age, (name, content) in enumerate(_WRITTEN_BY_0_1[scenario].items()):
        path = home.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.replace("{HOME}", home.root.as_posix()).encode())
        os.utime(path, (age, age))
