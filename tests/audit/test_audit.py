"""The audit's figures: each request once, at the price of its day."""

import csv
import io
import random
import shutil

import pytest
from pytest import approx

from tests.chat import DAY, HOUR, MINUTE, NOW, Chat, usage


def totals(home, *args):
    return home.json("audit", *args)["totals"]


def column(rows, key, value="requests"):
    return {row[key]: row[value] for row in rows}


def test_totals_and_their_split(home):
    home.chat().turn(100_003, write=40_000, ttl="1h", output=1000).turn(
        10_003, write=10_000, output=0
    )
    report = home.json("audit")
    assert list(report["totals"].values())[:6] == [2, 6, 50_000, 40_000, 60_000, 1000]
    assert column(report["by_kind"], "kind", "usd") == {
        "cache read": 0.012,
        "cache write": 0.37,
        "plain input": 0.000024,
        "output": 0.02,
    }
    assert report["totals"]["usd"] == 0.402024


@pytest.mark.parametrize("outputs", [(9, 9, 159), (159, 9), (9, 159, 9)])
def test_the_lines_of_one_reply_count_once_with_the_largest_output(home, outputs):
    chat = home.chat().prompt()
    for output in outputs:
        chat.reply(50_000, id="one", output=output)
    assert (totals(home)["requests"], totals(home)["output_tokens"]) == (1, 159)


def test_btw_replays_count_for_the_main_thread(home):
    side = Chat(home.chat().path.parent / "chat/subagents/agent-btw.jsonl", "chat", side=True)
    side.reply(50_000, id="one", output=300, record={"requestId": "other"}, ago=5).turn(
        51_000, ago=5
    )
    home.chat().turn(50_000, id="one", record={"requestId": "first"})
    found = totals(home)
    assert (found["requests"], found["subagent_requests"], found["output_tokens"]) == (2, 1, 500)


def test_a_fork_counts_only_its_own_requests(home):
    original, fork = (
        home.chat("z-original").begin(ago=50 * HOUR).turn(90_000, ago=HOUR),
        home.chat("a-fork"),
    )
    fork.raw(original.path.read_bytes() * 2).turn(95_000)
    report = home.json("audit")
    assert column(report["by_conversation"], "conversation") == {"z-original": 2, "a-fork": 1}
    assert column(report["by_lifetime"], "lifetime") == {
        "under 4 h": 1,
        "4 h to 48 h": 0,
        "over 48 h": 2,
    }
    assert report["floors"][0]["samples"] == 1


@pytest.mark.parametrize("seed", range(10))
def test_a_long_line_of_forks_counts_each_request_once(home, seed):
    """Each chat shares a request with the next, and they reach the index in any order."""
    for number in random.Random(seed).sample(range(12), 12):
        chat = home.chat(f"chat-{number}")
        chat.turn(50_000, id=f"shared-{number}").turn(50_000, id=f"shared-{number + 1}")
    assert totals(home)["requests"] == 13


@pytest.mark.parametrize("forks", [3, 6, 20])
def test_many_forks_of_one_chat_count_its_requests_once(home, chat, forks):
    for number in range(forks):
        home.chat(f"fork-{number}").raw(chat.path.read_bytes()).turn(40_000)
    assert totals(home)["requests"] == 1 + forks


def test_a_marked_copy_is_not_the_original_though_it_ended_first(home):
    home.chat("original").turn(50_000, HOUR, id="one").turn(60_000)
    home.chat("branch").turn(
        50_000, HOUR, id="one", record={"forkedFrom": {"sessionId": "original"}}
    )
    assert column(home.json("audit")["by_conversation"], "conversation") == {"original": 2}


def test_subagents_are_found_anywhere_and_charged_to_their_parent(home, chat):
    nested = chat.path.parent / "chat/subagents/workflows/wf_1"
    agent = Chat(nested / "agent-a.jsonl", "chat", side=True).begin()
    Chat(nested / "journal.jsonl").begin().raw(b"not json\n")
    home.chat("agent-old", session="chat", side=True).begin()
    assert totals(home)["requests"] == 3
    agent.turn(40_000)
    report = home.json("audit")
    (row,) = report["by_conversation"]
    assert (row["conversation"], row["requests"], row["subagent_requests"]) == ("chat", 4, 3)
    assert (report["unreadable_lines"], report["floors"][0]["samples"]) == (0, 1)


def test_errors_and_nested_usage_are_no_requests(home, chat):
    nested = {"type": "assistant", "message": {"id": "inner", "usage": usage(9000)}}
    chat.error().record(0, type="progress", data={"message": nested})
    chat.result(toolUseResult={"usage": usage(9000)})
    assert totals(home)["requests"] == 1


@pytest.mark.parametrize("cut", [0, 40])
def test_a_reply_joined_to_a_long_tool_result_is_counted(home, chat, cut):
    chat.result("x" * 9000)
    chat.path.write_bytes(chat.path.read_bytes()[: -1 - cut])
    chat.reply(40_000)
    report = home.json("audit")
    assert (report["totals"]["requests"], report["unreadable_lines"]) == (2, bool(cut))


def test_a_joined_reply_is_counted_whatever_its_key_order(home, chat):
    chat.path.write_bytes(chat.result("x" * 9000).path.read_bytes()[:-1])
    chat.record(0, type="assistant", message={"id": "m", "content": "x" * 2000, "usage": usage(9)})
    assert totals(home)["requests"] == 2


def test_every_pass_is_priced_by_its_own_model(home):
    passes = [
        {"type": "message", "input_tokens": 100_000},
        {"type": "advisor_message", "input_tokens": 100_000, "model": "claude-fable-5-2"},
        {"type": "message", "input_tokens": 150_000},
    ]
    home.chat().turn(250_000, iterations=passes, server_tool_use={"web_search_requests": 3})
    report = home.json("audit")
    assert column(report["by_model"], "model", "usd") == {
        "claude-opus-5-6": 1.03,
        "claude-fable-5-2": 0.8,
    }
    assert column(report["by_band"], "band")["100k to 200k"] == report["totals"]["requests"] == 1


def test_prices_are_those_of_the_requests_day_and_mode(home):
    chat = home.chat()
    for ago in 90 * DAY, 0:
        chat.turn(1_000_003, ago, model="claude-sonnet-5-5", write=0, output=0)
    chat.turn(1_000_003, write=0, output=0, speed="fast", inference_geo="us")
    for context in 100_000, 100_001:
        chat.turn(context, model="claude-haiku-5-5", write=0, output=0)
    assert totals(home, "--all")["cache_read_usd"] == approx(
        0.2 + 0.1 + 0.44 + 0.001 + 0.005, abs=1e-5
    )


def test_unknown_models_and_unreadable_lines_are_counted_and_named(home, chat):
    chat.turn(50_000, model="mystery").raw(b"garbage\n\n[1]\n").turn(50_000, model="mystery")
    report = home.json("audit")
    assert (report["unpriced_models"], report["unreadable_lines"]) == ({"mystery": 2}, 2)
    shown = home.cli("audit").out
    assert "2 requests of mystery" in shown and "2 lines could not be read" in shown
    assert shown.count("lower bound") == 1


@pytest.mark.parametrize(
    ("context", "band"),
    [
        (99_999, "under 100k"),
        (100_000, "100k to 200k"),
        (199_999, "100k to 200k"),
        (200_000, "200k to 400k"),
        (399_999, "200k to 400k"),
        (400_000, "400k and above"),
    ],
)
def test_a_band_includes_its_lower_edge(home, context, band):
    home.chat().turn(context)
    assert [row["band"] for row in home.json("audit")["by_band"] if row["requests"]] == [band]


@pytest.mark.parametrize(
    ("seconds", "lifetime"),
    [
        (4 * HOUR - 1, "under 4 h"),
        (4 * HOUR, "4 h to 48 h"),
        (48 * HOUR, "4 h to 48 h"),
        (48 * HOUR + 1, "over 48 h"),
    ],
)
def test_the_edges_of_the_lifetimes(home, seconds, lifetime):
    home.chat().begin(seconds).turn(40_000)
    assert home.json("audit")["by_conversation"][0]["lifetime"] == lifetime


def test_a_slash_command_is_shown_as_it_was_typed(home):
    name = "superpowers:brainstorming"
    typed = f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>"
    home.chat().prompt(typed + "\n<command-args>a cache</command-args>").reply(40_000)
    assert home.json("audit")["by_conversation"][0]["title"] == f"/{name} a cache"
    assert "<command" not in home.cli("audit").out


def test_every_conversation_that_is_shown_has_its_title(home):
    for number in range(31):
        home.chat(f"id-{number}").prompt(f"topic {number}").reply(200_000, write=200_000)
    home.chat("id-cheap").prompt("back again", 2 * HOUR).reply(9000, 2 * HOUR).turn(9000)
    assert "back again" in home.cli("audit").out
    assert "id-" not in home.cli("audit", "--by", "conversation").out


def test_subagents_that_are_most_of_the_spend_are_not_called_a_saving(home, chat):
    agent = Chat(chat.path.parent / "chat/subagents/agent-a.jsonl", "chat", chat.cwd, side=True)
    agent.begin(floor=105_000, output=600)
    shown = home.cli("audit").out
    assert "\nSubagents are most of the spend (75%): $0.54\n" in shown


def test_ids_that_a_spreadsheet_would_run_are_made_text(home):
    for number, ids in enumerate([("a-1", "-2"), ("b-1", "c,d")]):
        home.chat(f"chat-{number}").turn(9000, id=ids[0]).turn(9000, id=ids[1])
    rows = csv.DictReader(io.StringIO(home.cli("audit", "--csv").out))
    assert [row["request_id"] for row in rows] == ["a-1", "'-2", "b-1", "c,d"]


def test_filters_apply_to_requests(home):
    home.chat().turn(40_000, 20 * DAY).turn(40_000, 13 * DAY).turn(40_000, DAY - 11.9 * HOUR).turn(
        40_000
    )
    home.chat("two", project="-work-app-two", cwd="/work/app-two").turn(40_000)
    counts = {
        (): 4,
        ("--all",): 5,
        ("--days", 1): 2,
        ("--since", "2027-01-01", "--until", "2027-01-01"): 1,
        ("--until", "2026-12-20"): 2,
        ("--project", "."): 3,
        ("--project", "app"): 3,
        ("--project", "TW"): 1,
    }
    assert {args: totals(home, *args)["requests"] for args in counts} == counts
    assert "no project matches" in home.cli("audit", "--project", "nothing").err
    assert "No requests" in home.cli("audit", "--since", "2027-02-01").out


def test_days_are_local(home, monkeypatch):
    home.chat().turn(40_000, ago=8 * HOUR).turn(40_000, ago=3 * HOUR)
    assert column(home.json("audit")["by_day"], "day") == {"2027-01-02": 2}
    monkeypatch.setenv("TZ", "PST8PDT")
    ran = home.spawn("-m", "ctxcore", "audit", "--all", "--by", "day")
    assert "2027-01-01" in ran.out and "2027-01-02" in ran.out


def test_several_config_folders(home, chat):
    other = home.root / "other"
    shutil.copytree(home.config, other)
    Chat(other / "projects/p/extra.jsonl").begin()
    assert totals(home, "--config-dir", home.config, "--config-dir", other)["requests"] == 2
    assert (totals(home)["requests"], totals(home, "--config-dir", other)["requests"]) == (1, 2)


def test_rebuilds_by_cause(home):
    chat, sonnet = home.chat().begin(ago=3 * HOUR).turn(100_003, 3 * HOUR), "claude-sonnet-5-6"
    chat.turn(100_003, HOUR, write=100_000).turn(100_003, HOUR, write=100_000, model=sonnet)
    chat.version = "2.1.359"
    chat.turn(100_003, HOUR, write=100_000, model=sonnet).turn(
        100_003, HOUR, write=100_000, model=sonnet
    )
    diagnosed = {"diagnostics": {"cache_miss_reason": {"type": "tools_changed"}}}
    chat.turn(100_003, HOUR, write=100_000, model=sonnet, message=diagnosed)
    chat.turn(200_003, HOUR, write=100_000, model=sonnet)  # new content is no rebuild
    chat.compact(ago=HOUR).turn(60_003, HOUR, write=60_000, model=sonnet)
    report = home.json("audit")
    assert column(report["rebuilds"]["by_cause"], "cause", "extra_usd") == {
        "expired": 0.48,
        **dict.fromkeys(["model", "upgrade", "unknown", "diagnosis"], 0.24),
        "compaction": 0.144,
    }
    (back,) = report["returns"]
    assert (back["pause_seconds"], back["context_before"], back["context_after"]) == (
        2 * HOUR,
        100_003,
        100_003,
    )


def test_hours_alive_beside_hours_active(home):
    chat = home.chat()
    for ago in 10 * HOUR, 10 * HOUR - 5 * MINUTE, 0:
        chat.turn(40_000, ago)
    (row,) = home.json("audit")["by_conversation"]
    assert (row["hours_alive"], row["hours_active"]) == (10, 0.25)


def test_csv_has_a_row_per_request_and_no_formulas(home):
    home.chat("=cmd", cwd="-home-app").begin().turn(50_000, model="@x\n,y", id="+1\ud83d")
    rows = list(csv.DictReader(io.StringIO(home.cli("audit", "--csv").out)))
    assert [row["usd"] for row in rows] == [f"{totals(home)['usd']:.8f}", ""]
    named = [rows[1][key] for key in ("project", "conversation", "model", "request_id")]
    assert named == ["'-home-app", "'=cmd", "'@x ,y", "'+1?"]


@pytest.mark.parametrize("by", ["day", "project", "model", "conversation"])
def test_names_stay_text_in_the_terminal(home, by):
    hostile = "[bold]:fire:\x1b[2J"
    home.chat(cwd=hostile).turn(50_000, model=hostile).line({"aiTitle": hostile})
    shown = home.cli("audit", "--by", by).out
    assert f"By {by}" in shown and "[bold]:fire:" in shown and "\x1b" not in shown


@pytest.mark.parametrize("form", [(), ("--json",), ("--csv",)])
def test_anonymous_reports_name_nothing(home, form):
    chat = home.chat("secret-chat", project="secret-project", cwd="/secret").begin(3 * HOUR)
    chat.turn(50_000, model="secret-model").raw(b"?\n").line({"aiTitle": "secret title"})
    ran = home.cli("audit", "--anonymous", *form)
    assert "project 1" in ran.out and "secret" not in ran.out + ran.err


@pytest.mark.parametrize("stamp", [None, "soon", "9999-12-31T23:59:59Z", "0001-01-01T00:00:00Z"])
def test_requests_without_a_time_take_their_neighbours(home, chat, stamp):
    chat.turn(40_000, record={"timestamp": stamp})
    assert home.json("audit")["by_conversation"][0]["last_request_at"] == NOW - HOUR
    assert totals(home)["requests"] == 2
