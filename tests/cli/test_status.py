"""status and chats."""

import os
import shlex

from tests.chat import HOUR, NOW


def calls(**tools):
    return {"content": [{"type": "tool_use", "id": id, "name": name} for id, name in tools.items()]}


def test_status_is_the_default_and_reads_this_directorys_latest(home, chat):
    older = home.chat("older").begin()
    os.utime(older.path, (1, 1))
    home.chat("far", project="elsewhere").turn(999_000)
    chat.turn(250_000, ago=60)
    found = home.json()
    assert {key: found[key] for key in list(found)[:8]} == {
        "context": 250_000,
        "context_estimated": False,
        "floor": 35_000,
        "x_factor": 7.143,
        "model": "claude-opus-5-6",
        "cache": {
            "state": "warm",
            "cause": None,
            "ttl_seconds": 300,
            "age_seconds": 60,
            "expires_at": NOW + 240,
        },
        "warm_usd": 0.05,
        "cold_usd": 1.25,
    }
    assert [(option["name"], option["payback"]) for option in found["options"]] == [
        ("continue", None),
        ("compact", 11),
        ("clear", 9),
    ]
    shown = home.cli().out
    assert "typical first request of 2 recent chats" in shown and "in 11 requests" in shown


def test_what_is_unknown_is_null(home):
    found = home.json("status", "--transcript", home.chat().prompt().path)
    assert [found[key] for key in ("context", "x_factor", "model", "warm_usd", "cold_usd")] == [
        None
    ] * 5
    assert found["cache"]["state"] == "unknown" and found["options"] == []


def test_the_env_block_applies_as_in_the_client(home, chat, monkeypatch):
    monkeypatch.setenv("CTX_GUARD_FLOOR", "10000")
    home.write_settings({"env": {"CTX_GUARD_FLOOR": 20000}})
    assert home.json()["floor"] == 20_000
    home.write_settings(
        {"env": {"CTX_GUARD_FLOOR": "30000"}}, home.project / ".claude/settings.local.json"
    )
    assert home.json()["floor"] == 30_000


def test_growth_is_charged_to_what_caused_it(home):
    chat = home.chat().begin().turn(300_000).compact().prompt()
    chat.reply(40_000, output=500, message=calls(a="Read")).result("x", call="a")
    chat.reply(100_000, output=500, id="m", message=calls(b="Bash")).result("x" * 2999, call="b")
    chat.reply(100_000, output=500, id="m", message=calls(c="Grep")).result("x" * 999, call="c")
    chat.reply(140_500, output=500).turn(150_000).turn(148_000)
    growth = home.json()["growth"]
    assert {row["source"]: row["tokens"] for row in growth["by_source"]} == {
        "Read": 59_500,
        "start-up and summary": 40_000,
        "Bash": 30_000,
        "Grep": 10_000,
        "prompts": 9000,
        "replies": 1500,
    }
    assert (growth["largest_jumps"][0]["tokens"], growth["dropped"]) == (60_000, 2000)
    assert "subagent" in growth["by_source"][0]["lever"] and "filter" in home.cli().out


def test_chats_lists_each_conversation_with_its_price_and_command(home):
    first = home.chat("first").begin().turn(250_000, ago=60)
    first.line({"type": "custom-title", "customTitle": "Mine \x1b[2J"}).line({"aiTitle": "Theirs"})
    home.chat("second", project="-my-app", cwd="/my app").prompt("Fix\nlogin", 3 * HOUR).reply(
        100_000, 3 * HOUR
    )
    home.chat("agent-1", side=True).begin()
    home.chat("unanswered").prompt()
    warm, cold = home.json("chats")
    assert (warm["cache_seconds_left"], warm["resume_usd"], warm["x_factor"]) == (240, 0.05, 7.143)
    assert (cold["title"], cold["cache_seconds_left"], cold["resume_usd"]) == (
        "Fix login",
        None,
        0.5,
    )
    assert shlex.split(cold["resume_command"]) == [
        "cd",
        "/my app",
        "&&",
        "claude",
        "--resume",
        "second",
    ]
    shown = home.cli("chats").out
    assert "Mine" in shown and "\x1b" not in shown and "4m left" in shown
    assert len(home.json("chats", "--limit", 1)) == 1


def test_no_conversations_says_where_it_looked(home):
    for command in "status", "chats", "audit":
        ran = home.cli(command)
        assert ran.status == 1 and str(home.config / "projects") in ran.err
