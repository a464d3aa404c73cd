"""The hold: a question with the mod, and a plain block without it."""

import base64
import shutil

import pytest

from tests.e2e.api import CHAT, COMPACTION
from tests.e2e.clock import until
from tests.e2e.replies import Reply

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
PASTE = "".join(f"log line {number}\n" for number in range(8))
TYPED = "[Image #1] explain this [Pasted text #2 +8 lines]"
HOLD = {"CTX_GUARD_HOLD_USD": "1"}
QUESTION = "this prompt rewrites it all"


def cold_window(client):
    client.use_clock()
    window = client.window(columns=80)
    window.turn("Fix the parser", Reply(35_000))
    window.weigh(250_000)
    client.skip(7200)
    return window


def submitted(home, client):
    """A cold window, in which a prompt with an image and a paste has just been entered."""
    (home.project / "shot.png").write_bytes(PIXEL)
    window = cold_window(client)
    window.paste(str(home.project / "shot.png"))
    window.wait_for("Image #1")
    window.paste(" explain this ")
    window.paste(PASTE)
    until(lambda: window.box() == TYPED, window.rows)
    window.press("Enter")
    return window


@pytest.fixture
def asked(home, client):
    client.install(env=HOLD)
    window = submitted(home, client)
    window.wait_for(QUESTION + r".*Send it: \$.*Compact first: ~.*hand-over: ~.*esc to cancel")
    return window


def finish(client, window, key):
    """Presses the key that sends the prompt, and gives the request, which must be whole."""
    assert not client.api.saw("explain this")
    client.api.script.append(Reply(45_000))
    window.choose(key)
    window.wait_for("Weighed 45000.* done ")
    request = client.api.of_kind(CHAT)[-1]
    assert "explain this" in request.raw and "log line 7" in request.raw
    assert "image/png" in request.raw
    client.assert_free(QUESTION, "in the box")
    return request


def test_esc_keeps_the_prompt_and_send_sends_it_with_no_second_warning(client, asked):
    asked.choose("Escape")
    until(lambda: asked.box() == TYPED, asked.rows)
    asked.press("Enter")
    asked.wait_for(QUESTION + ".*esc to cancel")
    finish(client, asked, "1")
    assert "expired" not in asked.screen()


def test_compact_first(client, asked):
    asked.choose("2")
    asked.wait_for("Compacted")
    assert asked.box() == TYPED
    assert "Work so far." in finish(client, asked, "Enter").raw
    assert len(client.api.of_kind(COMPACTION)) == 1


def test_clear_with_a_hand_over(client, asked):
    asked.choose("3")
    asked.wait_for("I first asked: Fix the parser")
    assert asked.box().endswith(TYPED)
    assert "/ctx handover" not in asked.screen()
    request = finish(client, asked, "Enter")
    assert len(request.user_messages()) == 1
    assert "I first asked: Fix the parser" in request.raw


def test_where_a_hook_forbids_the_question_the_plain_hold_stands_in(home, client):
    refusal = {"hooks": [{"type": "command", "command": "exit 2"}]}
    client.install(env=HOLD, hooks={"PreToolUse": [refusal]})
    window = submitted(home, client)
    window.wait_for("Prompt held")
    until(lambda: window.box() == TYPED, window.rows)
    finish(client, window, "Enter")


@pytest.mark.parametrize("command", ["/compact", "/clear"])
def test_without_the_mod_the_plain_holds_advice_keeps_the_prompt(home, client, command):
    client.install(env=HOLD)
    shutil.rmtree(home.config / "skills/ctxcore")
    window = submitted(home, client)
    window.wait_for(r"empty the box first.*Ctrl\+S")
    until(lambda: window.box() == TYPED, window.rows)
    window.press("C-s")
    until(lambda: not window.box(), window.rows)
    window.type(command)
    window.wait_for("compacted|new chat")
    until(lambda: window.box() == TYPED, window.rows)
    finish(client, window, "Enter")
