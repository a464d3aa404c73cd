"""The client in a terminal, which is a tmux server of its own."""

import re
import shlex
import shutil
import signal
from contextlib import suppress
from os import kill
from pathlib import Path

from tests.e2e.clock import until
from tests.e2e.replies import Reply

_NOTIFICATION = re.compile(r"\x1b\]9;(?!4;)(.*?)(?:\x07|\x1b)", re.DOTALL)
_RULE = re.compile(r"^─{20,}.*$", re.MULTILINE)


class Window:
    def __init__(self, client, name, columns, rows):
        self._client = client
        self._socket = client.scratch / name
        self._output = client.scratch / f"{name}.out"
        self._size = ("-x", columns, "-y", rows)
        self.process = None

    def tmux(self, *args):
        # tmux stays on the real clock.
        program = ("env", "-u", "LD_PRELOAD", shutil.which("tmux"), "-u", "-f", "/dev/null")
        return self._client.run(*program, "-S", self._socket, *args).stdout

    def open(self, *argv):
        # Without TMUX, the client writes notifications as it would to any terminal.
        preload = self._client.env.get("LD_PRELOAD", "")
        launcher = ("env", "-u", "TMUX", "TERM=xterm-256color", f"LD_PRELOAD={preload}")
        self.tmux("new-session", "-d", *self._size, *launcher, *argv)
        self.tmux("pipe-pane", f"cat > {shlex.quote(str(self._output))}")
        self.process = int(self.tmux("display-message", "-p", "#{pane_pid}"))
        self.wait_for("mode on")

    def rows(self, *flags):
        """The screen as it is drawn. The flag `-e` keeps the colours."""
        return self.tmux("capture-pane", "-p", *flags).rstrip()

    def screen(self):
        """The screen on one line, so that wrapping does not matter."""
        return " ".join(self.rows().split())

    def box(self):
        """What is in the input box, which lies between the last two rules."""
        parts = _RULE.split(self.rows())
        return " ".join(parts[-2].split()[1:]) if len(parts) > 2 else ""

    def footer(self):
        """What is under the input box: the status line and the hints."""
        return " ".join(_RULE.split(self.rows())[-1].split())

    def wait_for(self, pattern):
        return until(lambda: re.search(pattern, self.screen()), lambda: f"{pattern}\n{self.rows()}")

    def notifications(self):
        """What the client has asked the terminal to pop up."""
        written = self._output.read_text(errors="replace")
        return [text.strip() for text in _NOTIFICATION.findall(written)]

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def choose(self, key):
        """Answers a dialog, which ignores keys for its first moment. Needs the moved clock."""
        self._client.skip(2)
        self.press(key)

    def paste(self, text):
        """Marked as a paste, so that an Enter straight after it is not taken for a part of it."""
        file = self._socket.with_suffix(".paste")
        file.write_text(text)
        self.tmux("load-buffer", file, ";", "paste-buffer", "-p")

    def type(self, text):
        """Enters one line."""
        self.paste(text)
        until(lambda: text in self.box(), self.rows)
        self.press("Enter")

    def turn(self, prompt, *replies):
        """Sends the prompt, has it answered with these replies, and waits for the turn's end."""
        self._client.api.script.extend(replies)
        self.type(prompt)
        self.wait_for(rf"{re.escape(prompt)}.*{re.escape(replies[-1].words())}.* done ")

    def weigh(self, context):
        """One turn of one request."""
        self.turn(f"weigh {context}", Reply(context))

    def ask_ctx(self, pattern):
        """Runs /ctx, and waits until the pattern stands once more above the input box."""

        def times():
            return len(re.findall(pattern, _RULE.split(self.rows())[0]))

        earlier = times()
        self.type("/ctx")
        until(lambda: times() > earlier, self.rows)

    def compact(self):
        self.type("/compact")
        self.wait_for("Compacted")

    def wake(self):
        """The client looks at its timers whenever something happens."""
        if self.is_running():
            kill(self.process, signal.SIGWINCH)

    def is_running(self):
        try:
            status = Path(f"/proc/{self.process}/status").read_text()
        except OSError:
            return False
        return "(zombie)" not in status

    def quit(self):
        self.type("/exit")
        until(lambda: not self.is_running(), self.rows)

    def close(self):
        if self.is_running():
            with suppress(ProcessLookupError):
                kill(self.process, signal.SIGKILL)
        self.tmux("kill-server")
        until(lambda: not self.is_running())
