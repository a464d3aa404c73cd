"""When the client compacts by itself."""

import pytest

from ctxcore.scripts import run
from tests.chat import MINUTE, NOW, usage


def threshold(
    home,
    context=300_000,
    model="opus-5-6",
    window=1_000_000,
    percent=None,
    version="2.1.358",
    **env,
):
    shown = {
        "context_window_size": window,
        "used_percentage": percent,
        "current_usage": usage(context),
    }
    payload = {"model": {"id": "claude-" + model}, "version": version, "context_window": shown}
    payload["prompt_cache"] = {"ttl": "5m", "expires_at": NOW + 60}
    payload["cwd"] = str(home.project)
    return home.read(payload, **env).compacts_at


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({}, 367_000),
        ({"percent": 75}, 367_000),
        ({"context": 35_000, "percent": 9}, 367_000),
        ({"context": 150_000, "model": "sonnet-4-6", "window": 200_000}, 167_000),
        ({"percent": 60}, 467_000),  # --autocompact 500k
        ({"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "350k"}, 317_000),
        ({"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "8000"}, 379_000),
        ({"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}, 490_000),
        ({"DISABLE_AUTO_COMPACT": "1"}, None),
        ({"percent": 30}, None),  # switched off where we cannot see, or lifted
        ({"context": 450_000}, None),
        ({"version": "2.1.333"}, None),
        ({"model": "opus-4-6[1m]"}, None),
        ({"model": "opus-9"}, None),
        ({"context": 150_000, "model": "haiku-4-5", "window": 200_000}, None),
        ({"context": 150_000, "window": None}, None),
    ],
    ids=str,
)
def test_where_the_client_compacts(home, case, expected):
    assert threshold(home, **case) == expected


def test_the_settings_move_it(home):
    per_model = {"claude-opus-5-6": {"autoCompactWindow": 1_000_000}}
    home.write_settings({"autoCompactWindow": 350_000, "modelSettings": per_model})
    assert (threshold(home), threshold(home, model="fable-5-2")) == (967_000, 317_000)
    home.write_settings({"autoCompactEnabled": False}, home.project / ".claude/settings.json")
    assert threshold(home) is None


def test_it_is_shown_when_near_and_said_once(home, chat):
    home.hook(chat.turn(300_000))
    assert "compact" not in home.line(chat.turn(341_000)) and home.hook(chat) is None
    assert home.line(chat.turn(350_000)).endswith("auto-compact in ~17k")
    assert "compact by itself in about 17k" in home.hook(chat, "Stop")
    assert home.hook(chat.turn(360_000)) is None
    home.hook(chat.compact())
    assert "compact by itself before the next request" in home.hook(chat.turn(370_000), "Stop")


def test_the_hook_learns_the_window_from_the_line(home, chat):
    window = {"context_window_size": 200_000}
    home.line(home.payload(chat.turn(90_000, model="claude-sonnet-4-6"), context_window=window))
    assert "in about 17k" in home.hook(chat.turn(150_000, model="claude-sonnet-4-6"))


@pytest.mark.parametrize(("context", "room"), [(341_999, None), (342_000, 25_000)])
def test_near_is_within_25k(home, chat, context, room):
    assert home.read(chat.turn(context)).room == room


@pytest.fixture
def idle(chat):
    return chat.turn(300_000, ago=51 * MINUTE, ttl="1h")


def test_an_idle_chat_is_left_to_the_client(home, idle):
    assert home.line(idle).endswith("auto-compact in 3m")
    assert "Leaving? Claude Code will compact by itself in about 3m." in home.cli("status").out


def test_once_the_client_has_let_its_time_pass_the_user_is_asked(home, idle):
    assert home.line(idle, later=5 * MINUTE).endswith("leaving? /compact now")


@pytest.mark.parametrize(
    ("context", "ttl", "version"),
    [(199_000, "1h", "2.1.358"), (300_000, "5m", "2.1.358"), (300_000, "1h", "2.1.250")],
)
def test_the_client_does_not_compact_every_idle_chat(home, context, ttl, version):
    assert home.read(home.chat(version=version).turn(context, ttl=ttl)).compacts_in is None


@pytest.mark.parametrize("setting", ["idleCompaction", "autoCompactEnabled"])
def test_nor_where_that_is_switched_off(home, idle, setting):
    home.write_settings({setting: False})
    assert home.read(idle).compacts_in is None


@pytest.mark.parametrize(("percent", "seconds"), [(89, 3 * MINUTE), (91, None)])
def test_nor_near_the_five_hour_limit(home, idle, percent, seconds):
    limit = {"five_hour": {"used_percentage": percent, "resets_at": NOW + 7500}}
    assert home.read(home.payload(idle, rate_limits=limit)).compacts_in == seconds


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit"])
def test_it_is_not_lost_in_the_notice_of_a_resume_or_a_cold_return(home, chat, event):
    said = home.hook(chat.turn(350_000, ago=120 * MINUTE), event)
    assert "expired" in said and "compact by itself in about 17k" in said
    assert home.hook(chat) is None


def test_after_a_hold_it_waits_for_the_next_turn(home, chat):
    env = {"CTX_GUARD_HOLD_USD": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
    prompt = home.payload(chat.turn(350_000, ago=120 * MINUTE), prompt="go on")
    assert "block" in home.run(run.hook, prompt, **env)
    assert home.hook(chat, env=env, prompt="go on") is None
    assert home.hook(chat.turn(351_000), "Stop") is None
    assert "compact by itself in about 16k" in home.hook(chat)


def test_nor_during_a_turn_or_straight_after_a_resume(home, idle):
    assert home.read(home.payload(idle, hook_event_name="SessionStart")).compacts_in is None
    idle.reply(300_000, 51 * MINUTE, ttl="1h", message={"stop_reason": "tool_use"})
    assert home.read(idle).compacts_in is None


def test_it_may_be_a_little_late(home, idle):
    assert home.read(idle, later=3 * MINUTE + 30).compacts_in == 0
