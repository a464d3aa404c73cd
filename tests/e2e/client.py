"""The real client on a scratch home, with an empty environment and a dummy key."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from tests.conftest import ROOT
from tests.e2e.api import CHAT, Api
from tests.e2e.clock import PATIENCE, Clock, until
from tests.e2e.host import Host
from tests.e2e.replies import limit_headers
from tests.e2e.window import Window

KEY = "not-a-key-0123456789abcdefghij"
ARGUMENTS = ("--permission-mode", "default", "--allowedTools", "Bash(echo:*),WebSearch")
# The names on our messages, our command, and the price that most tests show.
OURS = ("ctx-guard", "ctxcore:", "/ctx", "with a hand-over", "dropped by a hook", "$1.25")


class Client:
    """Opens windows and hosts, which share one home, one stand-in API and one clock."""

    def __init__(self, home, program, scratch):
        self.home = home
        self.program = program
        self.scratch = scratch
        self.clock = Clock(scratch)
        self.api = Api(self.clock)
        self.env = {
            "HOME": str(home.root),
            "CLAUDE_CONFIG_DIR": str(home.config),
            "TMPDIR": str(scratch),
            "CLAUDE_CODE_TMPDIR": str(scratch),
            "PATH": f"{os.path.dirname(sys.executable)}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.api.server_port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        self._opened = []
        first_run = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(home.project): {"hasTrustDialogAccepted": True}},
            "preferredNotifChannel": "iterm2",
        }
        (home.config / ".claude.json").write_text(json.dumps(first_run))

    def run(self, *argv, **env):
        return subprocess.run(
            [str(word) for word in argv],
            env={**self.env, **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def ctxcore(self, *args):
        """The output of one of our commands, run on the client's clock."""
        done = self.run(sys.executable, "-m", "ctxcore", *args, PYTHONPATH=str(ROOT))
        assert done.returncode == 0, done
        return done.stdout

    def install(self, *args, **settings):
        """Installs ctxcore over these settings, as a user would."""
        self.home.write_settings(settings)
        return self.ctxcore("install", *args)

    def add_plugin(self):
        """Installs the plugin from a marketplace on disk, and gives its folder."""
        market = self.home.root / "market"
        for name in ".claude-plugin", "ctxcore":
            shutil.copytree(ROOT / name, market / name)
        for name in "hook.py", "statusline.py", "README.md", "LICENSE":
            shutil.copy(ROOT / name, market)
        for args in ("marketplace", "add", market), ("install", "ctxcore@ctxcore"):
            done = self.run(self.program, "plugin", *args)
            assert done.returncode == 0, done
        return market

    def assert_free(self, *also):
        """Nothing of ours has been in any request, and nothing of ours has failed."""
        assert self.api.of_kind(CHAT), "no request was made, so this would prove nothing"
        sent = [text for text in (*OURS, *also) if self.api.saw(text)]
        assert not sent, sent
        assert not self.home.log(), self.home.log()

    def subscribe(self):
        """Windows opened from now on see a subscription, and so ask for the 1-hour cache."""
        del self.env["ANTHROPIC_API_KEY"]
        self.env["CLAUDE_CODE_OAUTH_TOKEN"] = KEY
        self._resets = (self.clock.now() + 4 * 3600, self.clock.now() + 4 * 86400)
        self.set_limits(10, 20)

    def set_limits(self, five_hour, seven_day):
        """The percentages that replies report from now on."""
        self.api.headers = limit_headers(five_hour, seven_day, *self._resets)

    def wait_for_subagents(self):
        """By default they run in the background, and their requests come in no set order."""
        self.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"

    def use_clock(self):
        """Whatever is started from now on follows `skip`."""
        self.env.update(self.clock.environment())

    def skip(self, seconds):
        """Lets time pass at once."""
        assert "LD_PRELOAD" in self.env, "call use_clock before the first window"
        # The client would take a call that is under way for one that has timed out.
        until(self._is_settled)
        self.clock.move(seconds)
        for opened in self._opened:
            opened.wake()

    def _is_settled(self):
        """The mod sets its timer a moment after its call ends, and that must precede the move."""
        for _ in range(10):
            if self._is_a_hook_running():
                return False
            time.sleep(0.05)
        return True

    def _is_a_hook_running(self):
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                command = (process / "cmdline").read_bytes()
                if b"hook.py" in command and os.fsencode(self.home.root) in command:
                    return True
        return False

    def window(self, *args, columns=140, rows=100):
        window = Window(self, f"window-{len(self._opened)}", columns, rows)
        self._opened.append(window)
        window.open(self.program, *ARGUMENTS, *args)
        return window

    def host(self, *args, entrypoint="claude-vscode"):
        host = Host(self, [self.program, *ARGUMENTS, *args], entrypoint)
        self._opened.append(host)
        host.request("initialize")
        return host

    def close(self):
        for opened in self._opened:
            opened.close()
        self.api.shutdown()
        self.api.server_close()
