"""These tests run only in a network namespace that has nothing but loopback."""

import os
import socket
import tempfile
from pathlib import Path
from shutil import rmtree

import pytest

from tests.e2e.client import Client


@pytest.fixture
def client(home):
    program = os.environ.get("CTXCORE_TEST_CLIENT")
    if not program or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("needs the real client in a network namespace: run tests/e2e/run")
    # Not under tmp_path, which is too long a path for a socket.
    scratch = Path(tempfile.mkdtemp())
    client = Client(home, program, scratch)
    yield client
    client.close()
    rmtree(scratch, ignore_errors=True)
