"""The bytecode that `install` writes for the scripts."""

import json
import re
import shutil

import pytest

from ctxcore.setup import bytecode
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    shutil.copytree(ROOT / "ctxcore", folder / "ctxcore", ignore=shutil.ignore_patterns("page"))
    for script in "statusline.py", "hook.py":
        shutil.copy(ROOT / script, folder)
    bytecode.write_bundles(folder / "ctxcore")
    return folder


def traced(home, script, payload, *args):
    """What a run prints, and which of our modules it imports one by one."""
    done = home.spawn("-ES", "-X", "importtime", script, *args, stdin=json.dumps(payload).encode())
    return done.out, set(re.findall(r"ctxcore\.[\w.]+", done.err)) - {"ctxcore.bundle"}


def test_a_subscribers_line_is_all_in_bundles(home, chat, copy):
    home.line(chat.turn(250_000))
    limits = {"five_hour": {"used_percentage": 91}}
    out, imported = traced(home, copy / "statusline.py", home.payload(chat, rate_limits=limits))
    assert "5h 91%" in out
    assert imported == set()


def test_a_line_beside_another_is_all_in_bundles(home, chat, copy):
    home.line(chat.turn(250_000))
    out, imported = traced(home, copy / "statusline.py", home.payload(chat), "--beside", "echo hi")
    assert "250k" in out
    assert imported <= {"ctxcore.claude.shell"}  # which only Windows needs


def test_a_line_that_saves_is_all_in_bundles(home, chat, copy):
    home.line(chat.turn(250_000))
    (state,) = home.state.glob("sessions/*.json")
    before = state.read_bytes()
    payload = home.payload(chat, context=260_000)
    _, imported = traced(home, copy / "statusline.py", payload)
    assert state.read_bytes() != before
    assert imported == set()
