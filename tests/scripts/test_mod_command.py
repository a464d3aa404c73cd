"""`/ctx`, and the offer of a hand-over."""

import pytest

from ctxcore.display import formats
from tests.mod import Mod


@pytest.fixture
def mod(home):
    return Mod(home, home.chat().prompt("Fix the parser").reply(35_000).turn(250_000))


def handed_over(mod):
    return mod.send("command", args="handover")


@pytest.mark.parametrize("language", ["en", "es"])
def test_ctx_fits_one_screen(mod, language):
    mod.env["CTX_GUARD_LANG"] = language
    rows = mod.send("command", args="", columns=80)["report"].splitlines()
    assert rows[0].startswith("250k · 7.1x")
    assert len(rows) <= 20
    assert max(map(formats.width, rows)) <= 78


def test_ctx_in_a_new_chat(home):
    assert Mod(home, home.chat()).send("command", args="")["report"] == "new chat"


def test_another_argument_gets_the_usage(mod):
    assert "/ctx handover" in mod.send("command", args="help")["say"]


@pytest.mark.parametrize(
    ("prompt", "is_caught"),
    [("/ctx", True), (" /ctx handover\n", True), ("/ctxs", False), ("/ctx is slow, why?", False)],
)
def test_under_a_host_it_is_caught_as_a_prompt(mod, prompt, is_caught):
    mod.fields["surfaces"] = ["vscode"]
    assert ("drop" in mod.send("prompt", text=prompt, origin="sdk")) is is_caught


def test_a_heavy_chat_is_offered_once_and_drafted_on_request(mod):
    assert "Run /clear first" in handed_over(mod)["say"]
    assert "/ctx handover" in mod.clear()["say"]
    assert "say" not in mod.send("state")
    assert "I first asked: Fix the parser" in handed_over(mod)["draft"]["text"]


def test_a_light_chat_is_not_offered_but_can_be_had(home, chat):
    mod = Mod(home, chat)
    assert "say" not in mod.clear()
    assert "draft" in handed_over(mod)


def test_quiet_offers_nothing(mod):
    mod.env["CTX_GUARD_QUIET"] = "1"
    assert "say" not in mod.clear()


def test_a_second_clear_keeps_the_chat_before_the_first(mod):
    mod.clear()
    assert "say" not in mod.clear("third")
    assert "Fix the parser" in handed_over(mod)["draft"]["text"]


def test_another_window_gets_nothing(home, mod):
    mod.clear()
    assert "draft" not in handed_over(Mod(home, home.chat("other")))


def test_it_lapses_when_another_chat_is_resumed(mod):
    mod.clear()
    mod.send("SessionStart", source="resume")
    assert "draft" not in handed_over(mod)


def test_it_lapses_when_the_new_chat_is_heavy_itself(mod):
    mod.clear()
    mod.chat.begin().turn(150_000)
    assert "Run /clear first" in handed_over(mod)["say"]


def test_a_transcript_that_is_gone_is_said_to_be(mod):
    cleared = mod.chat.path
    mod.clear()
    cleared.unlink()
    assert handed_over(mod)["say"].startswith("The cleared chat cannot be read: No such file")
