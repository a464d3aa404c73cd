"""The opt-in hold on a prompt that would rewrite an expensive cache."""

import json

import pytest

from ctxcore.scripts import run
from tests.chat import HOUR

ON = {"CTX_GUARD_HOLD_USD": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}


@pytest.fixture
def cold(chat):
    return chat.turn(250_000, ago=2 * HOUR)


def send(home, chat, prompt="go on", later=0, **env):
    payload = home.payload(chat, hook_event_name="UserPromptSubmit", prompt=prompt)
    return json.loads(home.run(run.hook, payload, later, **{**ON, **env}) or "{}")


def test_it_holds_once_with_the_options(home, cold):
    held = send(home, cold)
    assert held["decision"] == "block"
    assert held["reason"].splitlines() == [
        "[ctx-guard] The context is 250k (7.1x). The cache expired 1h 55m ago.",
        "/clear and say where you were: ~$0.35, not up to $1.25 to rewrite it.",
        "  send it: $1.25 now, then $0.05 a request",
        "  /compact: ~$1.63 now, then $0.01 a request",
        "  /clear: ~$0.35 now, then $0.01 a request",
        "Prompt held: it is back in the input box. Enter sends it anyway.",
        "To type a command, empty the box first with Ctrl+S: it comes back.",
    ]
    assert send(home, cold, later=HOUR) == {}
    assert "decision" in send(home, cold.turn(250_000), later=HOUR)


def test_not_after_a_compaction(home, cold):
    assert send(home, cold.compact(), CTX_GUARD_HOLD_USD="0.01") == {}


def test_not_where_it_cannot_be_recorded(home, cold):
    assert send(home, cold, CTX_GUARD_STATE_DIR=str(cold.path / "state")) == {}


def test_a_long_prompt_is_not_echoed_over_the_reason(home, cold):
    assert send(home, cold, "line\n" * 50)["hookSpecificOutput"]["suppressOriginalPrompt"]


@pytest.mark.parametrize(
    "change",
    [
        {"CTX_GUARD_HOLD_USD": ""},
        {"CTX_GUARD_HOLD_USD": "0"},
        {"CTX_GUARD_HOLD_USD": "1.26"},
        {"CTX_GUARD_QUIET": "1"},
        {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"},
        {"CLAUDE_CODE_ENTRYPOINT": ""},
        {"CLAUDE_CODE_SESSION_ATTENDED": "0"},
        {"AI_AGENT": "claude-code_2-1-294_harness", "CLAUDE_CODE_SESSION_ID": "chat"},
        {"prompt": "<task-notification>done</task-notification>"},
        {"prompt": "/my-command"},
        {"prompt": ""},
        {"later": 60 - 2 * HOUR},
    ],
    ids=str,
)
def test_it_does_not_hold(home, cold, change):
    assert "decision" not in send(home, cold, **change)


def test_not_on_a_client_that_loses_the_prompt(home):
    assert "decision" not in send(home, home.chat(version="2.1.250").turn(250_000, 2 * HOUR))


def test_not_where_a_prompt_may_be_scheduled(home, cold):
    home.hook(cold, "Stop", session_crons=[{"prompt": "go on"}])
    assert "decision" not in send(home, cold)


def test_not_a_prompt_queued_during_a_long_tool_call(home, cold):
    assert "decision" not in send(
        home, cold.reply(250_000, HOUR, message={"stop_reason": "tool_use"})
    )


def test_a_turn_that_was_cut_off_is_over_once_the_chat_is_resumed(home, cold):
    cold.reply(250_000, HOUR, message={"stop_reason": "tool_use"})
    home.hook(cold, "SessionStart", source="resume")
    home.line(cold, later=1)
    assert "decision" in send(home, cold, later=5)


@pytest.mark.parametrize(("ago", "is_held"), [(30, False), (HOUR, True)])
def test_or_once_its_prompt_has_long_gone_unanswered(home, cold, ago, is_held):
    assert ("decision" in send(home, cold.prompt(ago=ago))) == is_held


def test_after_a_change_of_model_the_advice_is_to_undo_it(home, chat):
    home.line(home.payload(chat.turn(250_000), 250_000, "claude-fable-5-2"))
    advice = send(home, chat)["reason"].splitlines()[1]
    assert advice == "Undo the change to keep the cache: with it, rewriting costs $2.50."
