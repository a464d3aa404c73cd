"""status."""

import os

import pytest

from tests.chat import NOW, OPUS, Chat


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


def test_no_conversations_says_where_it_looked(home):
    for command in "status", "chats", "audit":
        ran = home.cli(command)
        assert ran.status == 1 and f"{home.config.as_posix()}/projects" in ran.err.replace(
            "\\", "/"
        )


def test_in_a_chats_shell_it_is_that_chat(home, monkeypatch):
    os.utime(home.chat("heavy").begin().turn(300_000).path, (1, 1))
    home.chat("light").begin().turn(41_000)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "heavy")
    monkeypatch.chdir(home.root)
    assert home.json("status")["context"] == 300_000


def test_after_a_clear_it_is_the_new_chat_though_that_has_no_file(home, monkeypatch):
    home.chat().begin(floor=20_000).turn(300_000)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "just-begun")
    assert home.json("status")["context"] is None
    assert home.json("status")["floor"] == 20_000
    assert "no request yet" in home.cli("status").out


def test_it_takes_an_id_or_its_beginning_from_any_project(home, chat, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "chat")
    home.chat("7f3a-1", project="elsewhere").turn(120_000)
    home.chat("7f3b-2", project="elsewhere").turn(130_000)
    assert home.json("status", "7f3a-1")["context"] == 120_000
    assert home.json("status", "7f3b")["context"] == 130_000
    assert "2 chats have an id that starts with 7f3" in home.cli("status", "7f3").err
    assert "no chat" in home.cli("status", "*").err


def test_the_largest_jumps_name_their_file_or_command_and_fit_the_screen(home, chat, monkeypatch):
    def call(name, **arguments):
        return {"content": [{"type": "tool_use", "id": "call", "name": name, "input": arguments}]}

    chat.turn(36_000, message=call("Read", file_path=str(home.project / "big.json"))).result()
    chat.reply(96_000, message=call("Bash", command="cat \x1b[2J\n" + "log " * 99)).result()
    chat.reply(126_000, message=call("Grep", pattern="x")).result().reply(129_000)
    monkeypatch.setenv("COLUMNS", "80")
    shown = home.cli("status").out.splitlines()[1:]
    read, bash, _ = (row.split(maxsplit=3) for row in shown[-3:])
    assert read == ["+60k", "12:00", "Read", "~/app/big.json"]
    assert bash[3].startswith("cat  [2J log")
    assert max(map(len, shown)) <= 80
    assert ["Grep", "3k"] in [row.split() for row in shown]  # too small for advice


def test_the_spend_includes_subagents_compactions_and_rewound_turns(home):
    chat = home.chat().begin(output=0)
    earlier = chat.last
    chat.turn(135_000, write=100_000, output=0).prompt(parentUuid=earlier)
    helpers = chat.path.with_suffix("") / "subagents"
    Chat(helpers / "workflows/w/agent-1.jsonl", side=True).begin(floor=20_000, output=0)
    calls = Chat(helpers / "model-calls/calls.jsonl.record", side=True)
    calls.record(9, type="attachment", attachment={"source": "compact", "sent": {"model": OPUS}})
    came = {"requestId": "summary", "usage": {"input_tokens": 0, "output_tokens": 5000}}
    calls.record(5, type="attachment", attachment={"source": "compact", "came": came})
    spent = home.json("status")["spent"]
    assert (spent["requests"], spent["incomplete"]) == (4, False)
    assert spent["usd"] == pytest.approx(0.175 + 0.507 + 0.1 + 0.1, abs=1e-4)
    assert spent["subagent_usd"] == pytest.approx(0.1, abs=1e-4)
    assert spent["usd"] == pytest.approx(home.json("audit")["totals"]["usd"], abs=1e-5)


def test_a_fork_has_not_spent_what_it_copied(home):
    fork = home.chat().begin(record={"forkedFrom": {"sessionId": "other"}}).turn(36_000)
    assert home.json("status", "--transcript", fork.path)["spent"]["requests"] == 1


def test_the_spend_includes_the_subagents_of_old_clients(home, chat):
    chat.reply(20_000, write=20_000, output=0, record={"isSidechain": True})
    home.chat("agent-1", session="chat", side=True).begin(floor=20_000, output=0)
    home.chat("agent-2", session="another", side=True).begin()
    assert home.json("status")["spent"]["subagent_usd"] == pytest.approx(0.2, abs=1e-4)
