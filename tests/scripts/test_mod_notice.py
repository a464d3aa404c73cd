"""The notice before the cache expires."""

import pytest

from tests.chat import HOUR, MINUTE
from tests.mod import Mod

ASKING = {"status": "waiting", "waitingFor": "permission prompt"}
DUE = 210  # seconds into the 5-minute cache


def test_it_comes_90_seconds_ahead_with_the_project_and_the_stake(home, chat):
    mod = Mod(home, chat.turn(250_000))
    early = mod.send("state")
    assert "notice" not in early
    assert early["wake_ms"] == DUE * 1000 + 1
    due = mod.send("timer", later=DUE)
    assert due["notice"] == {
        "title": "~/app",
        "text": "The cache expires in 1m; then this 250k chat costs up to $1.25 to resume."
        " Leaving? /compact now for ~$0.43.",
    }
    assert "wake_ms" not in due and "toast" not in due


def test_in_spanish(home, chat):
    mod = Mod(home, chat.turn(250_000), {"CTX_GUARD_LANG": "es"})
    assert mod.send("timer", later=DUE, state=ASKING)["notice"] == {
        "title": "~/app",
        "text": "Claude te está esperando. La caché caduca en 1m;"
        " después, retomar este chat de 250k costará hasta $1.25.",
    }


def test_a_model_without_a_price_has_tokens_at_stake(home, chat):
    mod = Mod(home, chat.turn(250_000, model="claude-next-9"), model="claude-next-9")
    assert mod.send("timer", later=DUE)["notice"]["text"] == (
        "The cache expires in 1m; then resuming this chat rewrites 250k tokens."
        " Leaving? /compact now."
    )


@pytest.mark.parametrize(
    ("context", "state", "comes"),
    [
        (199_999, None, False),
        (200_000, None, True),
        (99_999, ASKING, False),
        (100_000, ASKING, True),
        (150_000, {"status": "waiting", "waitingFor": "dialog open"}, False),
        (300_000, {"status": "busy"}, False),
    ],
)
def test_who_gets_one(home, chat, context, state, comes):
    answer = Mod(home, chat.turn(context)).send("timer", later=DUE, state=state)
    assert ("notice" in answer) is comes


@pytest.mark.parametrize("env", [{"CTX_GUARD_NOTIFY": "0"}, {"CTX_GUARD_QUIET": "1"}])
def test_it_can_be_turned_off(home, chat, env):
    answer = Mod(home, chat.turn(250_000), env).send("timer", later=DUE)
    assert "notice" not in answer and "wake_ms" not in answer


@pytest.mark.parametrize("later", [290, HOUR])
def test_a_timer_that_fires_too_late_sends_nothing(home, chat, later):
    assert "notice" not in Mod(home, chat.turn(250_000)).send("timer", later=later)


def test_a_compacted_chat_gets_none(home, chat):
    assert "notice" not in Mod(home, chat.turn(250_000).compact()).send("timer", later=DUE)


def test_the_short_cache_gets_one_an_hour_in_all_windows(home, chat):
    assert "notice" in Mod(home, chat.turn(250_000)).send("timer", later=DUE)
    assert "notice" not in Mod(home, chat).send("timer", later=DUE + 5)
    chat.turn(260_000, ago=-59 * MINUTE)
    assert "notice" not in Mod(home, chat).send("timer", later=59 * MINUTE + DUE)
    chat.turn(270_000, ago=-65 * MINUTE)
    assert "notice" in Mod(home, chat).send("timer", later=65 * MINUTE + DUE)


def test_the_long_cache_gets_one_for_each_pause(home, chat):
    home.write_settings({"idleCompaction": False})
    mod = Mod(home, chat.turn(250_000, ttl="1h"))
    assert "in 10m" in mod.send("timer", later=50 * MINUTE)["notice"]["text"]
    assert "notice" not in mod.send("state", later=59 * MINUTE, state=ASKING)
    chat.turn(260_000, ago=-51 * MINUTE, ttl="1h")
    assert "notice" in mod.send("timer", later=101 * MINUTE)


def test_none_where_the_client_compacts_unless_it_fails_to(home, chat):
    mod = Mod(home, chat.turn(250_000, ttl="1h"))
    answer = mod.send("timer", later=50 * MINUTE)
    assert "notice" not in answer
    assert answer["wake_ms"] == 270_001
    assert "notice" in mod.send("timer", later=56 * MINUTE)


def test_the_client_does_not_compact_under_a_dialog(home, chat):
    mod = Mod(home, chat.turn(250_000, ttl="1h"))
    assert "notice" in mod.send("timer", later=50 * MINUTE, state=ASKING)


def test_an_ide_also_gets_it_as_a_toast(home, chat):
    answer = Mod(home, chat.turn(250_000), surfaces=["vscode"]).send("timer", later=DUE)
    assert answer["toast"]["text"] == answer["notice"]["text"]
