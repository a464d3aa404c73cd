"""`chats`."""

import json
import os
import subprocess
import sys

import pytest

from ctxcore.claude import resume
from ctxcore.claude.projects import folder_name
from ctxcore.display import formats
from tests.chat import DAY, HOUR

UUID = "43766f2b-7f17-4794-be15-8a41dc032ac"


def opened(home, chat, status="idle", process=None, **fields):
    entry = {"pid": process or os.getpid(), "sessionId": chat.session, "status": status, **fields}
    (home.config / "sessions").mkdir(exist_ok=True)
    (home.config / f"sessions/{chat.session}.json").write_text(json.dumps(entry))
    return chat


def titled(home, number, title, context, ago, **options):
    chat = home.chat(f"{UUID}{number}").begin(ago + 60).turn(context, ago, **options)
    return chat.line({"type": "custom-title", "customTitle": title})


@pytest.fixture
def day(home):
    opened(home, titled(home, 0, "Parser", 250_000, 60))
    opened(home, titled(home, 1, "Billing", 300_000, 2 * HOUR))
    opened(home, titled(home, 2, "Typo", 40_000, 30))
    titled(home, 3, "Yesterday", 200_000, DAY)
    home.hook(titled(home, 4, "Morning", 120_000, 3 * HOUR), "SessionEnd", reason="clear")


def test_the_open_chats_come_first_with_the_total_and_what_to_do(home, day):
    lines = [" ".join(line.split()) for line in home.cli("chats").out.splitlines()]
    assert [line for line in lines if "--resume" not in line and not line.startswith("cd ")] == [
        "Open: $2.95 at risk, to rewrite their caches after a break",
        "id project title context cache at risk leaving?",
        "43766f2b ~/app Billing 300k cold $1.50 /clear",
        "43766f2b ~/app Parser 250k 4m left $1.25 /compact",
        "43766f2b ~/app Typo 40k 4m left $0.20 leave it",
        "",
        "Closed",
        "project title context idle cache to resume",
        "~/app Yesterday 200k 24h cold $1.00",
        "",
        "Cleared",
        "project title context idle cache to resume",
        "~/app Morning 120k 3h cold $0.60",
    ]
    assert sum("--resume" in line for line in lines) == 2


def test_json_has_each_chat_newest_first(home, day):
    rows = home.json("chats")
    assert [(row["title"], row["state"], row["at_risk_usd"]) for row in rows] == [
        ("Typo", "open", 0.2),
        ("Parser", "open", 1.25),
        ("Billing", "open", 1.5),
        ("Morning", "cleared", 0),
        ("Yesterday", "closed", 0),
    ]
    warm, cold = rows[1:3]
    assert (warm["cache_seconds_left"], warm["resume_usd"], warm["x_factor"]) == (240, 0.05, 7.143)
    assert (cold["cache_seconds_left"], cold["resume_usd"]) == (None, 1.5)


def test_the_limit_never_hides_an_open_chat(home, day):
    states = [row["state"] for row in home.json("chats", "--limit", 1)]
    assert (len(states), states.count("open")) == (4, 3)
    assert "For older chats" in home.cli("chats", "--limit", 1).out


def test_a_cleared_chat_that_went_on_later_is_only_closed(home, chat):
    home.hook(chat, "SessionEnd", later=-600, reason="clear")
    (home.config / "sessions").mkdir()
    chat.turn(50_000, ago=60)
    assert home.json("chats")[0]["state"] == "closed"
    assert home.cli("chats").out.startswith("No chat is open")


def test_a_killed_clients_chat_is_closed(home, chat):
    gone = subprocess.Popen([sys.executable, "-c", "pass"])
    gone.wait()
    opened(home, chat, process=gone.pid)
    (home.config / "sessions/half.json").write_text('{"pid":')
    assert home.json("chats")[0]["state"] == "closed"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells when a process started")
def test_so_is_one_whose_number_went_to_another_process(home, chat):
    opened(home, chat, procStart="1")
    assert home.json("chats")[0]["state"] == "closed"


def test_the_chat_of_this_shell_is_open(home, chat, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", chat.session)
    assert home.json("chats")[0]["state"] == "open"


def test_a_client_that_lists_no_windows_has_its_warm_chats_at_risk(home):
    titled(home, 0, "Now", 250_000, 60)
    titled(home, 1, "Then", 300_000, DAY)
    shown = home.cli("chats").out
    assert shown.startswith("Warm, and perhaps open: $1.25 at risk")
    assert "Then" in shown.partition("Recent")[2]


@pytest.mark.parametrize(
    ("status", "ttl", "advice"),
    [("waiting", "5m", "answer it"), ("busy", "5m", "working"), ("idle", "1h", "compacts")],
)
def test_a_window_that_needs_no_command(home, status, ttl, advice):
    opened(home, titled(home, 0, "Parser", 250_000, 60, ttl=ttl), status)
    assert home.cli("chats").out.rstrip().endswith(advice)


def test_a_model_without_a_price_adds_tokens_to_the_total(home):
    opened(home, titled(home, 0, "Priced", 250_000, 60))
    opened(home, titled(home, 1, "Not", 100_000, 60, model="claude-next-9"))
    assert home.cli("chats").out.startswith("Open: $1.25 + 100k tokens at risk")


def test_a_chat_whose_replies_give_no_counts_is_listed_with_no_size(home):
    zeros = {"usage": {"input_tokens": 0, "output_tokens": 0}}
    opened(home, home.chat().turn(3, message=zeros))
    heading, _, row = home.cli("chats").out.splitlines()
    assert heading.startswith("Open: an unknown amount at risk")
    assert row.split()[-5:] == ["?", "unknown", "?", "leave", "it"]
    assert home.json("chats")[0]["context"] is None


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("columns", [60, 80, 120])
def test_rows_fit_the_terminal_and_stay_text(home, day, monkeypatch, language, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("CTX_GUARD_LANG", language)
    directory = str(home.root / "code" / ("long" * 20))
    chat = home.chat("wide", folder_name(directory), cwd=directory).begin().turn(1_200_000)
    opened(home, chat.line({"type": "custom-title", "customTitle": "\x1b[2J" + "漢字" * 80}))
    shown = home.cli("chats").out
    rows = [line for line in shown.splitlines() if not line.lstrip().startswith(("cd ", "claude"))]
    assert max(map(formats.width, rows)) <= columns
    assert "\x1b" not in shown
    assert any(row.endswith("/compact") for row in rows)


@pytest.mark.parametrize(
    "damage", ["{", "[]", '{"format":2,"start":{"floor":"x"},"cleared_at":[]}']
)
def test_a_damaged_state_file_changes_nothing(home, day, damage):
    before = home.json("chats")
    for suffix in ".json", ".cleared.json":
        (home.state / f"sessions/chat-{UUID}0{suffix}").write_text(damage)
        (home.state / f"sessions/chat-{UUID}3{suffix}").write_text(damage)
    assert home.json("chats") == before


def test_what_is_no_chat_is_left_out_and_what_cannot_be_read_is_named(home, chat):
    home.chat("agent-1", side=True).begin()
    home.chat("unanswered").prompt()
    chat.path.with_name("folder.jsonl").mkdir()
    ran = home.cli("chats", "--json")
    assert [row["session_id"] for row in json.loads(ran.out)] == ["chat"]
    assert "skipped" in ran.err and "folder.jsonl" in ran.err


@pytest.mark.posix
@pytest.mark.parametrize(
    "name", ["my app", "a\u3000b", "it's $HOME", "a\x1b[2J%s\\", "a\u202eb", "a\u00a0b", "line\n"]
)
def test_the_printed_command_leads_back(home, name):
    directory = home.root / name
    directory.mkdir()
    home.chat("-chat", folder_name(str(directory)), cwd=str(directory)).begin()
    shown = home.cli("chats").out
    command = shown[shown.index("    cd ") :]
    script = f'claude() {{ printf "%s|%s" "$PWD" "$*"; }}\n{command}'
    done = subprocess.run(["/bin/sh", "-c", script], capture_output=True, check=True)
    assert done.stdout.decode() == f"{directory}|--resume=-chat"
    assert "\x1b" not in shown and "\u202e" not in shown


def test_on_windows_the_command_is_powershells(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert resume.steps("id", "C:\\it's [a]\u3000\u200b") == [
        "cd -LiteralPath ('C:\\it''s [a]\u3000'"
        " + [Text.Encoding]::UTF8.GetString(@(226,128,139)));",
        "claude --resume 'id'",
    ]
