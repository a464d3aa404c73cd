"""Time for the tests: a clock that can be moved, and waiting for a condition."""

import os
import time
from pathlib import Path

PATIENCE = int(
    os.environ.get("CTXCORE_TEST_PATIENCE", 90)
)  # seconds; only a failing test waits this long


def until(condition, describe=lambda: ""):
    """The first true value of the condition."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        if value := condition():
            return value
        time.sleep(0.1)
    raise AssertionError(f"waited in vain: {describe()}")


class Clock:
    """The time of the stand-in API and, through libfaketime, of the client and its children."""

    def __init__(self, folder):
        self._file = folder / "clock"
        self._ahead = 0
        self.move(0)

    def now(self):
        return time.time() + self._ahead

    def move(self, seconds):
        self._ahead += round(seconds)
        draft = self._file.with_suffix(".new")
        draft.write_text(f"+{self._ahead}")
        draft.replace(self._file)

    def environment(self):
        libraries = sorted(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
        assert libraries, "needs Debian's libfaketime"
        return {
            "LD_PRELOAD": str(libraries[0]),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
        }
