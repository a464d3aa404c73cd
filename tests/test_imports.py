"""The two scripts start on every refresh: what they import is what they cost."""

import json
import re

import pytest

from tests.conftest import ROOT

STANDARD = {"__future__", "_json", "_datetime", "fcntl", "gc"}
READING = "cache config facts floor jsonio prices reading records state system tail transcript"
SHARED = (
    READING
    + " bundle conversation scripts autocompact settings display display.formats display.words"
)


def imported(home, *args, stdin=b""):
    trace = home.spawn("-ES", "-X", "importtime", *args, stdin=stdin).err
    return set(re.findall(r"\d \| +([\w.]+)$", trace, re.MULTILINE))


@pytest.mark.parametrize(
    ("script", "own"),
    [
        ("statusline.py", "display.line display.segments git"),
        ("hook.py", "advice alerts display.messages"),
    ],
)
def test_the_scripts_import_only_these(home, chat, monkeypatch, script, own):
    monkeypatch.setenv("CTX_GUARD_SEGMENTS", "all")
    stdin = json.dumps(home.payload(chat.turn(250_000), cwd=str(home.project))).encode()
    ours = {"ctxcore", *(f"ctxcore.{name}" for name in f"{SHARED} {own}".split())}
    assert (
        imported(home, ROOT / script, stdin=stdin) - imported(home, "-c", "pass") == ours | STANDARD
    )


def test_reading_pricing_and_advice_know_nothing_of_presentation():
    above = re.compile(r"ctxcore\.(display|cli|audit|setup|page)\b")
    core = [
        path
        for path in (ROOT / "ctxcore").glob("*.py")
        if path.stem not in ("scripts", "bundle", "__main__")
    ]
    assert len(core) > 10 and not [
        path.name for path in core if above.search(path.read_text("utf-8"))
    ]


@pytest.mark.parametrize("command", ["status", "chats", "preview", "install", "uninstall"])
def test_the_live_commands_need_no_package(home, chat, command):
    assert home.spawn("-S", "-m", "ctxcore", command).status == 0


@pytest.mark.parametrize("command", ["audit", "floor"])
def test_a_bare_clone_says_how_to_install_the_rest(home, command):
    ran = home.spawn("-S", "-m", "ctxcore", command)
    assert ran.status == 1 and ran.err.count("\n") == 1 and "pip install msgspec rich" in ran.err
