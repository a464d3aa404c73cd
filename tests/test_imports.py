"""What may import what. The scripts start on every refresh, so their imports are their cost."""

import json
import re

import pytest

from tests.conftest import ROOT

STANDARD = {"__future__", "_json", "_datetime", "fcntl", "gc"}


def imported(home, *args, stdin=b""):
    trace = home.spawn("-ES", "-X", "importtime", *args, stdin=stdin).err
    return set(re.findall(r"\d \| +([\w.]+)$", trace, re.MULTILINE))


@pytest.mark.parametrize("script", ["statusline.py", "hook.py"])
def test_the_scripts_import_little_of_the_standard_library(home, chat, monkeypatch, script):
    monkeypatch.setenv("CTX_GUARD_SEGMENTS", "all")
    stdin = json.dumps(home.payload(chat.turn(250_000), cwd=str(home.project))).encode()
    added = imported(home, ROOT / script, stdin=stdin) - imported(home, "-c", "pass")
    assert "ctxcore.live.reading" in added
    assert {name for name in added if not name.startswith("ctxcore")} <= STANDARD


@pytest.mark.parametrize("command", ["status", "chats", "preview"])
def test_the_live_commands_need_no_package(home, chat, command):
    assert home.spawn("-S", "-m", "ctxcore", command).status == 0
