"""The hold as a question."""

import json

import pytest

from ctxcore.scripts import run
from tests.chat import HOUR
from tests.mod import Mod

ON = {"CTX_GUARD_HOLD_USD": "1"}
ESC = "$.ui.ask: no answer (The user doesn't want to proceed with this tool use.)"


@pytest.fixture
def mod(home, chat):
    return Mod(home, chat.turn(250_000, ago=2 * HOUR), ON)


def submit(mod, **details):
    return mod.send("prompt", **{"text": "go on", "origin": "composer", **details})


def plain_hook(mod):
    payload = mod.home.payload(mod.chat, hook_event_name="UserPromptSubmit", prompt="go on")
    return json.loads(mod.home.run(run.hook, payload, **mod.env) or "{}")


def test_prompts_are_passed_on_only_where_the_hold_is_on(home, mod):
    assert "prompt" in mod.send("attach")["events"]
    assert "prompt" not in Mod(home, mod.chat).send("attach")["events"]
    assert (
        "prompt" not in Mod(home, mod.chat, {**ON, "CTX_GUARD_QUIET": "1"}).send("attach")["events"]
    )


def test_each_choice_has_its_price(mod):
    assert submit(mod)["question"] == {
        "header": "ctxcore",
        "text": "250k, cold (idle 2h): this prompt rewrites it all. What now?",
        "choices": {
            "Send it: $1.25, then $0.05 a request": "continue",
            "Compact first: ~$1.63, then $0.01 a request": "compact",
            "Clear, with a hand-over: ~$0.35, then $0.01 a request": "clear",
        },
    }


def test_a_small_chat_is_offered_no_fresh_start(home, chat):
    mod = Mod(home, chat, {"CTX_GUARD_HOLD_USD": "0.01"})
    assert list(submit(mod)["question"]["choices"].values()) == ["continue", "cancel"]
    assert "drop" in mod.send("reply", choice="cancel")


@pytest.mark.parametrize(
    "details",
    [{"origin": "scheduled-trigger"}, {"origin": "bridge"}, {"turnId": "1"}, {"text": "/review"}],
)
def test_a_prompt_that_would_not_come_back_is_not_asked_about(mod, details):
    assert "question" not in submit(mod, **details)


def test_nor_is_one_in_an_ide_or_below_the_amount(home, mod):
    assert "question" not in submit(Mod(home, mod.chat, ON, surfaces=["vscode"]))
    assert "question" not in submit(Mod(home, mod.chat, {"CTX_GUARD_HOLD_USD": "1.26"}))


def test_once_sent_the_hook_neither_holds_nor_warns(mod):
    assert "drop" not in mod.send("reply", choice="continue")
    assert plain_hook(mod) == {}
    assert "question" not in submit(mod)


@pytest.mark.parametrize("reply", [{"error": ESC}, {}], ids=["esc", "own words"])
def test_no_choice_keeps_the_prompt_and_asks_again(mod, reply):
    answer = mod.send("reply", **reply)
    assert "drop" in answer and "run" not in answer
    assert "question" in submit(mod)


def test_a_question_that_could_not_be_shown_leaves_it_to_the_plain_hold(mod):
    assert "drop" not in mod.send("reply", error="$.ui.ask: no answer (blocked by a hook)")
    assert plain_hook(mod)["decision"] == "block"


def test_compacting_drafts_nothing(mod):
    assert mod.send("reply", choice="compact")["run"] == "compact"
    assert "draft" not in mod.send("ran", command="compact")


def test_clearing_drafts_the_hand_over_without_offering_it(mod):
    assert mod.send("reply", choice="clear")["run"] == "clear"
    assert "say" not in mod.clear()
    assert "claude --resume chat" in mod.send("ran", command="clear")["draft"]["text"]
    assert "draft" not in mod.send("ran", command="compact")


def test_a_clear_that_failed_drafts_nothing_of_an_earlier_one(home, mod):
    mod.fields["ended"] = {"reason": "clear", "path": str(home.chat("earlier").begin().path)}
    mod.send("reply", choice="clear")
    assert "draft" not in mod.send("ran", command="clear")


def test_after_a_switch_of_model_the_way_back_is_offered(home, chat):
    mod = Mod(home, chat.turn(250_000, ago=10, model="claude-sonnet-5-6"), ON)
    choices = submit(mod)["question"]["choices"]
    assert choices["Keep it in the box: undoing the change keeps the cache"] == "cancel"
    assert len(choices) == 4  # the most that the client takes
