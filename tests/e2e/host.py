"""The client under a host that speaks `stream-json`, as VS Code and Desktop do."""

import json
import subprocess
import threading
import uuid

from tests.e2e.clock import PATIENCE, until

_STREAMS = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")


def _in_brief(message):
    words = message.get("text") or message.get("content") or message.get("result") or ""
    return f"{message.get('subtype') or message['type']} {words}"


class Host:
    def __init__(self, client, argv, entrypoint):
        self._client = client
        self.messages = []
        self._process = subprocess.Popen(
            [*map(str, argv), *_STREAMS],
            env={**client.env, "CLAUDE_CODE_ENTRYPOINT": entrypoint},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self._process.stdout:
            self.messages.append(json.loads(line))

    def send(self, message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def received(self, kind):
        """The messages so far of this type or subtype."""
        return [each for each in self.messages if kind in (each["type"], each.get("subtype"))]

    def wait_until(self, condition):
        return until(condition, lambda: "\n".join(map(_in_brief, self.messages)))

    def request(self, subtype, **fields):
        """Sends a control request, and gives the client's response."""
        name = uuid.uuid4().hex
        request = {"subtype": subtype, **fields}
        self.send({"type": "control_request", "request_id": name, "request": request})

        def responses():
            answers = [each["response"] for each in self.received("control_response")]
            return [answer for answer in answers if answer["request_id"] == name]

        return self.wait_until(responses)[0].get("response")

    def say(self, prompt):
        self.send({"type": "user", "message": {"role": "user", "content": prompt}})

    def turn(self, prompt, *replies):
        """Gives the turn's result, whose `total_cost_usd` is the client's own running total."""
        self._client.api.script.extend(replies)
        earlier = len(self.received("result"))
        self.say(prompt)
        return self.wait_until(lambda: self.received("result")[earlier:])[0]

    def wake(self):
        """The client looks at its timers whenever something happens."""
        if self._process.poll() is None:
            self.send({"type": "keep_alive"})

    def quit(self):
        self._process.stdin.close()
        self._process.wait(PATIENCE)

    def close(self):
        self._process.kill()
        self._process.wait()
        self._reader.join(PATIENCE)
