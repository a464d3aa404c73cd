"""Every test runs in a scratch home, with nothing inherited from the real one."""

import json
import os
import subprocess
import sys
import time
from collections import namedtuple
from datetime import datetime, timezone
from pathlib import Path

import pytest
from freezegun import freeze_time

import ctxcore.index.shapes  # noqa: F401  (first imported under freezegun, it gets a fake datetime)
from ctxcore.claude import payload as payloads
from ctxcore.claude import settings
from ctxcore.claude.projects import folder_name
from ctxcore.cli.main import main
from ctxcore.config import Config
from ctxcore.live import chat as chats
from ctxcore.scripts import run
from tests.chat import NOW, OPUS, Chat

ROOT = Path(__file__).resolve().parents[1]
Ran = namedtuple("Ran", "status out err")
_INHERITED = ("CTX_GUARD_", "CLAUDE", "ANTHROPIC", "AI_AGENT", "DISABLE_", "FORCE_", "LC_")


class Home:
    """A user's machine: a config folder, one project, and ways to run the product there."""

    def __init__(self, root, capsys):
        self.root, self._capsys = root, capsys
        self.config, self.project = root / ".claude", root / "app"
        self.state, self.settings = self.config / ".ctx-guard", self.config / "settings.json"
        self.config.mkdir(parents=True)
        self.project.mkdir()

    def chat(self, name="chat", project=None, **options):
        folder = self.config / "projects" / (project or folder_name(str(self.project)))
        return Chat(folder / f"{name}.jsonl", **{"cwd": str(self.project), **options})

    def write_settings(self, values, path=None):
        path = path or self.settings
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values, indent=2) + "\n")

    def payload(self, chat, context=None, model=OPUS, **fields):
        """The status line's stdin. Without a context, it carries only the chat's name."""
        found = {"session_id": chat.session, "transcript_path": str(chat.path)}
        if context is not None:
            counts = {"input_tokens": 0, "cache_read_input_tokens": context}
            found |= {"model": {"id": model}, "context_window": {"current_usage": counts}}
        return {**found, **fields}

    def read(self, source, later=0, **env):
        """The reading of a chat or of a payload."""
        payload = self.payload(source) if isinstance(source, Chat) else source
        return chats.read(
            payloads.parse(payload), Config({**os.environ, **env}), NOW + later
        ).reading

    def run(self, script, stdin, later=0, args=(), **env):
        stdin = stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode()
        env = {**os.environ, **env}
        output, afterwards = run.run(script, lambda: stdin, list(args), env, NOW + later)
        if afterwards:
            afterwards()
        return output.decode()

    def line(self, source, later=0, args=(), **env):
        payload = self.payload(source) if isinstance(source, Chat) else source
        env = {"NO_COLOR": "1", **env}
        return self.run(run.status_line, payload, later, args, **env).removesuffix("\n")

    def hook(self, chat, event="UserPromptSubmit", later=0, env=None, **fields):
        """The warning, or None."""
        payload = self.payload(chat, hook_event_name=event, **fields)
        output = self.run(run.hook, payload, later, **(env or {}))
        if not output:
            return None
        assert list(json.loads(output)) == ["systemMessage"]
        return json.loads(output)["systemMessage"]

    def cli(self, *args):
        """Runs a command in this process, with the clock at NOW."""
        self._capsys.readouterr()
        with freeze_time(datetime.fromtimestamp(NOW, timezone.utc), tick=False):
            status = main([str(arg) for arg in args])
        return Ran(status, *self._capsys.readouterr())

    def json(self, *args):
        ran = self.cli(*args, "--json")
        assert ran.status == 0, ran.err
        return json.loads(ran.out)

    def spawn(self, *args, stdin=b"", **env):
        """Runs Python in a new process, on the real clock."""
        env = {**os.environ, "PYTHONPATH": str(ROOT), **env}
        argv = [sys.executable, *map(str, args)]
        done = subprocess.run(argv, input=stdin, capture_output=True, env=env, timeout=60)
        return Ran(done.returncode, done.stdout.decode(), done.stderr.decode())

    def log(self):
        path = self.state / "errors.log"
        return path.read_text() if path.exists() else ""


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("posix"):
        pytest.skip("needs POSIX")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, capsys):
    made = Home(tmp_path.resolve() / "home", capsys)
    for name in list(os.environ):
        if name == "CLAUDE_CODE_GIT_BASH_PATH":  # under Wine, the only shell
            continue
        if name.startswith(_INHERITED) or name in ("NO_COLOR", "COLUMNS"):
            monkeypatch.delenv(name)
    env = {"HOME": made.root, "USERPROFILE": made.root, "CLAUDE_CONFIG_DIR": made.config}
    for name, value in {**env, "TZ": "UTC", "LANG": "C.UTF-8", "CTX_GUARD_HISTORY": "0"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setitem(settings.MANAGED_FOLDERS, sys.platform, str(tmp_path / "managed"))
    monkeypatch.chdir(made.project)
    if hasattr(time, "tzset"):
        time.tzset()
    return made


@pytest.fixture
def chat(home):
    """A conversation an hour old, with a floor of 35k."""
    return home.chat().begin()
