"""The real client in tmux: scratch home, empty environment, dummy key, loopback only."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from datetime import datetime

import pytest

from tests.chat import stamp
from tests.e2e.api import Api

KEY = "not-a-key-0123456789abcdefghij"


class Client:
    def __init__(self, home, program, api, sockets):
        self.home, self.program, self.api = home, program, api
        self.socket = f"{sockets}/tmux"
        self.env = {
            "HOME": str(home.root),
            "CLAUDE_CONFIG_DIR": str(home.config),
            "TMPDIR": sockets,
            "PATH": f"{os.path.dirname(sys.executable)}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{api.server_port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        accepted = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(home.project): {"hasTrustDialogAccepted": True}},
        }
        (home.config / ".claude.json").write_text(json.dumps(accepted))

    def run(self, *argv):
        return subprocess.run(
            argv, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=90
        )

    def tmux(self, *args):
        return self.run(shutil.which("tmux"), "-u", "-f", "/dev/null", "-S", self.socket, *args)

    def screen(self):
        """With wrapped lines joined."""
        return " ".join(self.tmux("capture-pane", "-p").stdout.split())

    def wait_for(self, pattern):
        for _ in range(300):
            if found := re.search(pattern, self.screen()):
                return found
            time.sleep(0.1)
        raise AssertionError(f"{pattern!r} never appeared in: {self.screen()}")

    def start(self, *args):
        self.tmux(
            "new-session",
            "-d",
            "-x",
            "140",
            "-y",
            "100",
            self.program,
            "--permission-mode",
            "default",
            *args,
        )
        self.wait_for("mode on")

    def type(self, text):
        self.tmux("send-keys", "-l", text)
        self.wait_for(re.escape(text))
        time.sleep(0.3)  # an Enter straight after the text counts as part of a paste
        self.tmux("send-keys", "Enter")

    def weigh(self, context):
        self.type(f"weigh {context}")
        self.wait_for(rf"Weighed {context}\..* done .*{context // 1000}k · ")

    def quit(self):
        self.type("/exit")
        for _ in range(100):
            if self.tmux("has-session").returncode:
                return
            time.sleep(0.1)
        raise AssertionError(f"still running: {self.screen()}")

    def pause(self, seconds):
        """Moves the conversation into the past."""

        def earlier(found):
            return stamp(datetime.fromisoformat(found.group(1) + "+00:00").timestamp() - seconds)

        for path in self.home.config.glob("projects/*/*.jsonl"):
            path.write_text(re.sub(r'(?<="timestamp":")([^"]+)Z', earlier, path.read_text()))


@pytest.fixture
def client(home):
    program = os.environ.get("CTXCORE_TEST_CLIENT")
    if not program or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("needs the real client in a network namespace: run tests/e2e/run")
    with Api() as api, tempfile.TemporaryDirectory() as sockets:
        made = Client(home, program, api, sockets)
        yield made
        made.tmux("kill-server")
        api.shutdown()
        time.sleep(0.5)  # the client writes as it goes
