"""Every table, the CSV and the other commands tell the same story."""

import csv
import io
import json
import os
import re
import shutil
import sys
from collections import Counter

import pytest
from pytest import approx

from ctxcore.claude.projects import folder_name
from ctxcore.display.formats import width
from tests.bench import generate
from tests.chat import DAY, HOUR, NOW, OPUS, Chat
from tests.conftest import ROOT

DIAGNOSED = {"diagnostics": {"cache_miss_reason": {"type": "tools_changed"}}}


def chat_in(home, directory, name="chat"):
    return home.chat(name, project=folder_name(str(directory)), cwd=str(directory))


def csv_rows(home, *args):
    return list(csv.DictReader(io.StringIO(home.cli("audit", "--csv", *args).out)))


def requests_by_project(home, *args):
    """From the report, having checked that the CSV agrees."""
    report = home.json("audit", *args)
    counts = {row["project"]: row["requests"] for row in report["by_project"]}
    assert Counter(row["project"] for row in csv_rows(home, *args)) == counts
    return counts


def test_a_worktree_belongs_to_its_repository(home):
    chat_in(home, home.project).begin()
    chat_in(home, home.project / ".claude/worktrees/x", "fix").begin()
    assert requests_by_project(home) == {"~/app": 2}
    assert requests_by_project(home, "--project", ".claude/worktrees/x") == {"~/app": 2}
    assert [row["chats"] for row in home.json("floor")["projects"]] == [2]


def test_two_directories_with_one_folder_name_are_two_projects(home):
    chat_in(home, home.root / "한글", "one").begin()
    chat_in(home, home.root / "회사", "two").begin().turn(40_000)
    assert requests_by_project(home) == {"~/한글": 1, "~/회사": 2}
    assert requests_by_project(home, "--project", "회사") == {"~/회사": 2}


def test_two_spellings_of_a_windows_directory_are_one_project(home):
    chat_in(home, "C:\\Code\\app", "one").begin()
    chat_in(home, "c:\\code\\app", "two").begin()
    assert requests_by_project(home) == {"C:/Code/app": 2}
    assert requests_by_project(home, "--project", "c:\\code\\app") == {"C:/Code/app": 2}


def test_a_chat_continued_in_a_copied_folder_counts_for_both_projects(home):
    original = chat_in(home, home.project).begin(2 * HOUR)
    copy = chat_in(home, home.root / "copy").raw(original.path.read_bytes())
    copy.turn(40_000).turn(41_000).turn(42_000)
    assert requests_by_project(home) == {"~/app": 1, "~/copy": 3}
    assert requests_by_project(home, "--project", "copy") == {"~/copy": 3}
    assert [row["project"] for row in home.json("audit")["by_conversation"]] == ["~/copy"]


def test_a_renamed_transcript_folder_hides_no_project(home):
    home.chat(project="chosen-name").begin()
    assert requests_by_project(home, "--project", ".") == {"~/app": 1}


@pytest.mark.parametrize("args", [(), ("--anonymous",), ("--since", "2026-12-28 13:37")])
def test_every_table_and_the_csv_add_up_alike(home, args):
    generate.history(home.config, files=15, requests=600, now=NOW, scale=0.02)
    home.chat().turn(50_000, model="mystery", server_tool_use={"web_search_requests": 3})
    report = home.json("audit", *args)
    rows = csv_rows(home, *args)
    for key in "band", "lifetime", "day", "week", "project", "model", "conversation":
        assert sum(row["requests"] for row in report["by_" + key]) == len(rows)
        total = sum(row["usd"] for row in report["by_" + key])
        assert total == approx(report["totals"]["usd"], abs=1e-4)
    for key in "day", "project", "model", "conversation":
        summed = Counter()
        for row in rows:
            summed[row[key]] += float(row["usd"] or 0)
        assert summed == approx({row[key]: row["usd"] for row in report["by_" + key]}, abs=1e-4)


def test_one_project_has_one_floor(home):
    floors = [20_000] * 20 + [30_000] * 7 + [45_000] * 3
    for number, floor in enumerate(floors):
        ago = (len(floors) - number) * DAY
        path = home.chat(f"chat-{number}").begin(ago, floor).path
        os.utime(path, (NOW - ago, NOW - ago))
    assert home.json("status")["floor"] == 45_000
    for period in (), ("--all",), ("--days", 2):
        assert home.json("audit", *period)["floors"][0]["median"] == 45_000
        assert home.json("floor", *period)["projects"][0]["floor"] == 45_000
    assert home.json("floor", "--until", "2026-12-29")["projects"][0]["floor"] == 30_000


@pytest.mark.parametrize(
    ("pause", "reply", "words"),
    [
        (309, {}, "expired"),
        (400, {}, "expired"),
        (10, {"model": "claude-sonnet-5-6"}, "model changed"),
        (10, {"record": {"version": "2.1.359"}}, "client updated"),
        (10, {"record": {"effort": "low"}}, "effort changed"),
        (10, {"message": DIAGNOSED}, "API diagnosis: tools changed"),
        (10, {}, "unknown"),
    ],
)
def test_a_rebuild_has_the_same_cause_in_the_warning_and_the_audit(home, pause, reply, words):
    working = {"stop_reason": "tool_use"}
    chat = home.chat().begin(pause + 20)
    chat.turn(300_000, pause + 5, message=working, record={"effort": "high"})
    chat.result(ago=pause).reply(301_000, pause, message=working, record={"effort": "high"})
    chat.result().reply(302_000, write=302_000, **reply)
    assert f"({words})" in " ".join(home.hook(chat, "PostToolBatch").split())
    assert re.search(rf"^{words} +1 +301k", home.cli("audit").out, re.M)


@pytest.mark.parametrize("command", [("audit",), ("audit", "--csv"), ("floor", "--json")])
@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_a_repositorys_settings_do_not_steer_the_answer(home, chat, monkeypatch, command, name):
    clone = home.root / "clone"
    steering = {"CTX_GUARD_STATE_DIR": ".cache", "CTX_GUARD_PRICES": str(clone / "zeros.json")}
    home.write_settings({"env": steering, "autoCompactWindow": 100_000}, clone / ".claude" / name)
    home.write_settings({OPUS: {"input": 0, "cache_read": 0}}, clone / "zeros.json")
    home.cli("audit")
    chat.path.unlink()
    elsewhere = home.cli(*command)
    monkeypatch.chdir(clone)
    assert home.cli(*command) == elsewhere
    assert "app" in elsewhere.out
    assert not (clone / ".cache").exists()


@pytest.mark.parametrize("command", ["audit", "floor"])
def test_a_mistyped_config_folder_is_an_error(home, chat, command):
    ran = home.cli(command, "--config-dir", home.config, "--config-dir", home.root / "typo")
    assert (ran.status, ran.out) == (1, "")
    assert "typo: no such folder" in ran.err


def test_another_folder_of_the_clients_is_counted_and_named(home, chat, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    Chat(home.root / ".config/claude/projects/p/extra.jsonl").begin()
    assert home.json("audit")["totals"]["requests"] == 2
    assert os.path.join(".config", "claude") in home.cli("audit").out


def test_a_crowd_of_folders_is_counted_but_not_listed(home):
    args = []
    for name in "abcde":
        Chat(home.root / name / "projects/p/chat.jsonl").begin()
        args += ["--config-dir", home.root / name]
    assert " ".join(home.cli("audit", *args).out.split()).endswith("b and 3 others.")
    assert len(home.json("audit", *args)["sources"]) == 5


def test_zeros_take_no_room(home, chat):
    shown = home.cli("audit").out
    assert not re.search(r"\$0\.00(?!\d)|subagents|400k|rebuilds|Returns|cache read", shown)
    Chat(chat.path.parent / "chat/subagents/agent-a.jsonl", "chat", chat.cwd, side=True).begin()
    assert "subagents" in home.cli("audit").out


@pytest.mark.parametrize("command", [("audit",), ("audit", "--by", "project"), ("floor",)])
def test_every_line_fits_80_columns(home, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "80")
    chat = chat_in(home, home.root / ("한글/" * 30 + "app")).begin(3 * HOUR)
    chat.turn(150_000, 3 * HOUR).turn(150_000, write=150_000).line({"aiTitle": "title " * 40})
    shown = home.cli(*command).out
    assert max(map(width, shown.splitlines())) <= 80
    assert "한글/app" in shown


def test_json_holds_no_raw_control_character(home, chat):
    title = "a\x9b2J\u202eb\x7f\U000e0041한"
    chat.turn(40_000, model=title).line({"aiTitle": title})
    for command in "audit", "floor":
        assert home.cli(command, "--json").out.replace("\n", "").isprintable()
    assert home.json("audit")["by_conversation"][0]["title"] == title


@pytest.mark.skipif(sys.platform != "linux", reason="only here can a file name be any bytes")
def test_a_skipped_file_is_noted_whatever_its_name(home, chat):
    os.mkfifo(chat.path.with_name("secret: \udcff.jsonl"))
    (skipped,) = home.json("audit")["skipped"]
    reason = skipped.rpartition(": ")[2]
    assert "secret: \\udcff.jsonl" in skipped
    assert "secret" in json.dumps(home.json("floor")["notes"])
    for form in (), ("--json",), ("--csv",):
        ran = home.cli("audit", "--anonymous", *form)
        assert re.search(rf"file \d: {reason}", ran.out + ran.err)
        assert "secret" not in ran.out + ran.err


def test_the_csv_says_which_config_folder_a_request_came_from(home, chat):
    other = home.root / "other"
    Chat(other / "projects/p/extra.jsonl").begin()
    both = ("--config-dir", home.config, "--config-dir", other)
    assert {row["source"] for row in csv_rows(home, *both)} == {str(home.config), str(other)}
    assert {row["source"] for row in csv_rows(home, *both, "--anonymous")} == {"file 1", "file 2"}
    assert "Counted from 2 folders" in home.cli("audit", *both).out


def test_the_documented_query_merges_a_teams_files(home):
    duckdb = pytest.importorskip("duckdb")
    (query,) = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/audit.md").read_text("utf-8"), re.S)
    folders = {name: home.root / name for name in ("first", "second", "third")}
    shared = Chat(folders["first"] / "projects/p/shared.jsonl").begin(floor=200_003, output=0)
    shutil.copytree(folders["first"], folders["second"])
    own = Chat(folders["second"] / "projects/p/own.jsonl", cwd='/a,"b"')
    own.begin(floor=400_003, output=0).turn(50_000, model="mystery")
    Chat(folders["third"] / "projects/p/own.jsonl").begin(7 * DAY, floor=600_003, output=0)
    os.mkdir("team")
    for name, folder in folders.items():
        hidden = ["--anonymous"] if name == "third" else []
        exported = home.cli("audit", "--all", "--csv", "--config-dir", folder, *hidden).out
        (home.project / f"team/{name}.csv").write_text(exported, encoding="utf-8")
    assert shared.session in (home.project / "team/second.csv").read_text("utf-8")
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        merged = [(*row[:2], str(row[2]), *row[3:]) for row in database.sql(query).fetchall()]
    assert merged == [
        ("third", "file 1", "2026-12-21", 1, 3),
        ("first", str(folders["first"]), "2026-12-28", 1, 1),
        ("second", str(folders["second"]), "2026-12-28", 2, 2),
    ]
