"""The size of the live main conversation."""

import json
import os
import re
from pathlib import Path

import pytest

from ctxcore.claude import transcript
from tests.chat import HOUR, NOW, usage

# Trimmed from what Claude Code 2.1.358 and 2.1.250 sent to a status line.
RECORDED = json.loads(Path(__file__).with_name("payloads.json").read_text())
MEGABYTES = "x" * 5_000_000


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("fresh", "new chat"),
        ("warm-250k", "250k · 7.1x · cache 4m left · $0.05/request"),
        ("mid-stream", "250k · 7.1x · cache 4m left · $0.05/request"),
        ("after-compact", "~46k · 1.3x · compacted"),
        ("resumed-compacted", "~46k · 1.3x · compacted"),
        ("resumed-cold", "250k · 7.1x · cache unknown · ~$0.05/request"),
        ("after-rewind", "120k · 3.4x · cache 4m left · $0.02/request"),
        ("with-subagent", "65k · 1.9x · cache 4m left · $0.01/request"),
        ("after-api-error", "120k · 3.4x · cache 4m left · $0.02/request"),
        ("iterations", "130k · 3.7x · cache 4m left · $0.03/request"),
        ("no-cache-tokens", "150k · 4.3x · cache off · $0.60/request"),
        ("v2.1.250-reply", "125k · 3.6x · cache unknown · ~$0.06/request"),
    ],
)
def test_recorded_payloads_without_a_transcript(home, name, line):
    expires = RECORDED[name].get("prompt_cache", {}).get("expires_at") or NOW
    assert home.line({"session_id": "s", **RECORDED[name]}, later=expires - NOW - 270) == line


def test_the_old_size_never_outlives_a_compaction(home, chat):
    chat.turn(146_000).compact(post=5706)
    for payload in home.payload(chat), home.payload(chat, 0), home.payload(chat, 146_000):
        reading = home.read(payload)
        assert (reading.context, reading.estimated) == (35_000 + 5706, True)


def test_a_compaction_that_records_no_size_gets_a_typical_summary(home, chat):
    assert home.line(chat.turn(146_000).compact(post=None)) == "~46k · 1.3x · compacted"


def test_a_compaction_shows_before_its_boundary_is_written(home, chat):
    chat.turn(250_000)
    assert home.line(home.payload(chat, **RECORDED["after-compact"])) == "~46k · 1.3x · compacted"
    assert home.hook(chat) is None


def test_an_old_clients_zeros_wait_for_the_boundary(home, chat, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: chat.compact())
    payload = home.payload(chat.turn(250_000), 0)
    assert home.line(payload, CLAUDE_CODE_SESSION_ID="chat") == "~38k · 1.1x · compacted"


def test_the_first_reply_after_a_compaction_is_exact_while_it_streams(home, chat):
    chat.turn(250_000, ago=HOUR).compact(ago=HOUR).prompt(ago=10)
    assert home.line(home.payload(chat, 42_000)) == "42k · 1.2x · cache 4m left · $0.008/request"


def test_an_advisor_does_not_double_the_context(home, chat):
    passes = [
        {"type": "message", "cache_read_input_tokens": 490_866},
        {"type": "advisor_message", "input_tokens": 497_522},
        {**usage(494_590), "type": "message"},
    ]
    assert home.read(chat.turn(984_228, iterations=passes)).context == 494_590
    assert home.read(home.payload(chat, 984_228)).context == 494_590  # as 2.1.250 reports it


def test_an_api_error_changes_neither_size_nor_clock(home, chat):
    reading = home.read(chat.turn(120_000, ago=600).prompt(ago=5).error(ago=4))
    assert (reading.context, reading.cache.age, reading.cache.state) == (120_000, 600, "cold")


@pytest.mark.parametrize("counts", [None, {"input_tokens": 0, "cache_read_input_tokens": 0}])
def test_a_zero_frame_falls_back_to_the_transcript(home, chat, counts):
    window = {"current_usage": counts, "used_percentage": 0}
    payload = home.payload(chat.turn(111_000), context_window=window, cost={"total_cost_usd": 2})
    assert home.read(payload).context == 111_000


def test_a_running_total_is_not_the_context(home, chat):
    window = {"total_input_tokens": 330_050, "current_usage": usage(80_000)}
    assert home.read(home.payload(chat, context_window=window)).context == 80_000


def test_levels_are_of_tokens_not_of_a_window(home, chat):
    window = {
        "context_window_size": 200_000,
        "used_percentage": 89,
        "current_usage": usage(178_000),
    }
    assert home.read(home.payload(chat, context_window=window)).level == 0


def test_a_prompt_that_continues_an_earlier_reply_is_a_rewind(home, chat):
    earlier = chat.turn(120_000).system("turn_duration").last
    chat.turn(180_000).turn(250_000).prompt(parentUuid=earlier)
    assert home.read(chat).context == 120_000
    assert home.read(chat.reply(125_000)).context == 125_000


def test_a_rewind_to_the_start_is_a_new_chat(home, chat):
    assert home.line(chat.turn(250_000).prompt(parentUuid=None)) == "new chat"


def test_the_client_reports_a_rewind_to_the_start_as_a_new_chat(home, chat):
    payload = home.payload(chat.turn(250_000), prompt_id="p") | RECORDED["fresh"]
    assert home.line(payload) == "new chat" and home.hook(chat) is None


def test_zeros_during_the_first_reply_are_no_compaction(home):
    payload = home.payload(home.chat().prompt(), prompt_id="p") | RECORDED["resumed-compacted"]
    assert home.line(payload) == "new chat"


def test_a_parent_that_is_not_in_the_file_abandons_nothing(home, chat):
    assert home.read(chat.turn(250_000).prompt(parentUuid="elsewhere")).context == 250_000


def test_a_parallel_tool_result_abandons_nothing(home, chat):
    earlier = chat.last
    assert home.read(chat.turn(250_000).result(parentUuid=earlier)).context == 250_000


def test_a_prompt_after_a_kept_message_does_not_undo_the_compaction(home, chat):
    kept = chat.turn(250_000).last
    assert home.read(chat.compact().prompt(parentUuid=kept)).context == 38_000


def test_the_line_tells_the_hook_and_status_about_a_rewind(home, chat):
    chat.turn(120_000).turn(250_000)
    assert home.line(home.payload(chat, 120_000)).startswith("120k")
    assert home.hook(chat) is None
    assert home.json("status")["context"] == 120_000
    assert "310k" in home.hook(chat.turn(310_000))


def test_quitting_undoes_a_rewind(home, chat):
    home.line(home.payload(chat.turn(120_000).turn(250_000), 120_000))
    assert "250k" in home.hook(chat, "SessionStart", source="resume")


@pytest.mark.parametrize(("still_open", "context"), [(True, 120_000), (False, 250_000)])
def test_the_commands_see_a_rewind_only_while_its_client_runs(home, chat, still_open, context):
    ended = home.spawn("-c", "import os; print(os.getpid())").out.strip()
    env = {
        "CLAUDE_CODE_SESSION_ID": "chat",
        "CLAUDE_PID": str(os.getpid()) if still_open else ended,
    }
    home.line(home.payload(chat.turn(120_000).turn(250_000), 120_000), **env)
    assert home.json("status")["context"] == home.json("chats")[0]["context"] == context


def test_subagents_and_nested_usage_are_not_the_main_context(home, chat):
    chat.turn(65_000).reply(777_000, record={"isSidechain": True})
    nested = {"type": "assistant", "message": {"usage": usage(888_000)}}
    chat.record(0, type="progress", data={"message": nested})
    assert home.read(chat.result(toolUseResult={"usage": usage(999_000)})).context == 65_000


def test_a_last_line_of_many_megabytes_hides_nothing(home, chat):
    assert home.read(chat.turn(250_000).result(MEGABYTES)).context == 250_000
    huge = {"content": [{"type": "text", "text": MEGABYTES}]}
    assert home.read(chat.reply(260_000, message=huge)).context == 260_000


def test_a_rewind_is_seen_behind_a_pasted_prompt(home, chat):
    earlier = chat.turn(120_000).last
    assert home.read(chat.turn(250_000).prompt(MEGABYTES, parentUuid=earlier)).context == 120_000


@pytest.fixture
def bytes_read(monkeypatch):
    sizes, read = [], transcript.Transcript.read

    def counting(file, start, end):
        sizes.append(end - max(start, 0))
        return read(file, start, end)

    monkeypatch.setattr(transcript.Transcript, "read", counting)
    return sizes


def test_a_long_search_is_not_repeated(home, chat, bytes_read):
    home.line(chat.turn(250_000).result(MEGABYTES))
    bytes_read.clear()
    assert home.line(chat.result("more")).startswith("250k")
    assert sum(bytes_read) < 100_000


def test_a_bookmark_is_dropped_once_there_is_a_newer_reply(home, chat):
    state = home.state / "sessions/chat-chat.json"
    home.line(chat.turn(250_000).result(MEGABYTES))
    assert json.loads(state.read_text())["bookmark"]
    home.line(chat.reply(251_000).turn(252_000))
    assert json.loads(state.read_text())["bookmark"] == {}


def test_a_file_without_usage_is_searched_once_and_only_so_far(home, bytes_read, monkeypatch):
    monkeypatch.setattr(transcript, "LOOK_BACK", 1 << 20)
    chat = home.chat().raw(b'{"type":"file-history-snapshot","snapshot":{}}\n' * 200_000)
    assert home.line(chat) == "context unknown" and "in its last 1 MiB" in home.log()
    assert sum(bytes_read) < 2 << 20
    bytes_read.clear()
    home.line(chat.line({"type": "file-history-snapshot"}))
    assert sum(bytes_read) < 100_000


def test_a_bookmark_does_not_outlive_a_rewind_or_a_rewrite(home, chat):
    earlier = chat.turn(120_000).last
    home.line(chat.turn(250_000).result(MEGABYTES))
    chat.path.write_bytes(chat.path.read_bytes().replace(b"248997", b"258997"))
    assert home.line(chat).startswith("260k")
    assert home.line(chat.prompt(parentUuid=earlier)).startswith("120k")


def test_only_a_newline_ends_a_record(home, chat):
    odd = {"content": [{"type": "text", "text": "a\u2028b\x85c \ud83d"}]}
    assert home.read(chat.turn(250_000, message=odd)).context == 250_000


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n\n"),
        lambda data: data.replace(b"}\n{", b"}{"),
        lambda data: data.replace(b'":', b'": '),
        lambda data: re.sub(rb":(\d+)([,}])", rb':"\1"\2', data),
        lambda data: data.rstrip(),
        lambda data: data + b'{"parentUuid":"x","message":{"usage":{"input_tokens":9',
    ],
    ids=[
        "bom",
        "crlf",
        "blank lines",
        "joined",
        "spaced",
        "quoted",
        "no last newline",
        "half-written",
    ],
)
def test_a_transcript_reads_the_same_however_it_was_saved(home, chat, save):
    chat.turn(250_000, ago=30)
    chat.path.write_bytes(save(chat.path.read_bytes()))
    assert home.line(chat) == "250k · 7.1x · cache 4m left · $0.05/request"
    totals = home.json("audit")["totals"]
    assert (totals["requests"], totals["cache_read_tokens"]) == (2, 248_997)


def test_the_transcript_is_found_by_session_id(home, chat):
    chat.turn(250_000)
    assert home.read({"session_id": "chat"}).context == 250_000
    assert home.read({"session_id": "chat", "transcript_path": "/moved.jsonl"}).context == 250_000


def test_a_command_can_show_a_rewind_too(home, chat):
    earlier = chat.turn(120_000).last
    chat.turn(250_000).system("local_command", parentUuid=earlier)
    assert home.read(chat).context == 120_000


@pytest.mark.parametrize(("change", "line"), [("rewind", "new chat"), ("compact", "~38k")])
def test_a_bookmark_does_not_hide_a_fresh_start(home, chat, change, line):
    home.line(chat.turn(250_000).result(MEGABYTES))
    changed = chat.prompt(parentUuid=None) if change == "rewind" else chat.compact()
    assert home.line(changed).startswith(line)
