"""From the lines of a transcript to its rows."""

import io

import pytest

from ctxcore.index import lines, shapes
from ctxcore.index.scanner import Carry
from ctxcore.index.skimmer import Skimmer
from tests.bench import generate
from tests.chat import NOW, OPUS, usage

SONNET = "claude-sonnet-5-6"


def scanned(path):
    scanner = Skimmer(Carry(), "folder")
    scanner.skim(path.read_bytes().splitlines(keepends=True))
    scanner.finish()
    return scanner


def test_everyday_replies_and_tool_results_take_the_fast_way(home, monkeypatch):
    """Either way gives the same rows, so only this notices when a first audit becomes slow."""
    slow = []
    real = lines.parse
    monkeypatch.setattr(lines, "parse", lambda line: slow.append(line) or real(line))
    decoded = []
    decode = shapes.decode
    monkeypatch.setattr(shapes, "decode", lambda line: decoded.append(line) or decode(line))
    paths = generate.history(home.config, files=4, requests=400, now=NOW, scale=0.3)
    assert sum(len(scanned(path).rows) for path in paths) > 390
    assert not [line for line in slow if b"tool_result" in line]
    # Most results are not decoded at all.
    assert len([line for line in decoded if b"tool_result" in line]) < 40
    # Only each file's last reply is read again, for the scan that continues.
    assert len([line for line in slow if b'"role":"assistant"' in line]) == len(paths)


def tool_loop(chat, seconds, **third):
    """Four requests, so many seconds apart, that each take one second."""
    chat.prompt(ago=1000).reply(40_000, 999)
    for number in 1, 2, 3:
        options = third if number == 2 else {}
        ago = 1000 - number * seconds
        chat.result(ago=ago).reply(40_000 + number, ago - 1, **options)
    return [row.ended - row.started for row in scanned(chat.path).rows]


@pytest.mark.parametrize(
    ("seconds", "third", "durations"),
    [
        (10, {}, [1, 0, 0, 1]),
        (125, {}, [1, 1, 1, 1]),
        (10, {"model": SONNET}, [1, 1, 1, 1]),
        (10, {"record": {"isSidechain": True}}, [1, 1, 1, 1]),
    ],
)
def test_a_start_is_looked_up_unless_no_cache_can_have_expired(home, seconds, third, durations):
    assert tool_loop(home.chat(), seconds, **third) == durations


def test_a_tool_result_that_is_not_valid_unicode_still_gives_its_time(home):
    chat = home.chat().turn(40_000, 900).result("\ud83d" * 999, ago=60, cwd="\ud83d")
    assert scanned(chat.reply(41_000, 30).path).rows[-1].started == NOW - 60


def test_a_tool_result_that_is_cut_short_gives_no_time(home):
    chat = home.chat().turn(40_000, 900).result("x" * 9000, ago=60)
    chat.path.write_bytes(chat.path.read_bytes()[:-300] + b"}\n")
    assert scanned(chat.reply(41_000, 30).path).rows[-1].started == NOW - 30


@pytest.mark.parametrize(("trigger", "automatic"), [("auto", True), ("manual", False)])
def test_a_compaction_is_noted_on_the_request_after_it_alone(home, chat, trigger, automatic):
    chat.system("compact_boundary", compactMetadata={"trigger": trigger, "postTokens": 3000})
    rows = scanned(chat.turn(40_000).turn(41_000).path).rows
    assert [(row.summary, row.automatic) for row in rows[1:]] == [(3000, automatic), (None, False)]


def test_a_recap_is_noted_with_the_prompt_after_it(home, chat):
    chat.system("away_summary", ago=90).turn(40_000)
    assert scanned(chat.path).rows[-1].since().recap == NOW - 90


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_what_only_one_line_of_a_reply_says_is_kept(home, order):
    passes = [{"type": "advisor_message", "input_tokens": 7, "model": SONNET}]
    passes.append({"type": "message", "cache_read_input_tokens": 40_000})
    full = {
        "usage": {"iterations": passes, "server_tool_use": {"web_search_requests": 2}},
        "diagnostics": {"cache_miss_reason": {"type": "tools_changed"}},
    }
    messages = [full, {"usage": {"cache_read_input_tokens": 40_000}}]
    chat = home.chat().prompt()
    for index in order:
        chat.reply(3, id="one", message=messages[index])
    (row,) = scanned(chat.path).rows
    assert [one.model for one in row.billed()] == [SONNET, OPUS]
    assert (row.context, row.searches, row.diagnosis) == (40_000, 2, "tools_changed")


@pytest.mark.parametrize("ttls", [("1h", None), (None, "1h")])
def test_the_ttl_may_be_on_either_line(home, chat, ttls):
    for ttl in ttls:
        chat.reply(40_000, id="one", ttl=ttl)
    assert scanned(chat.path).rows[-1].ttl == 3600


@pytest.mark.parametrize("size", range(13))
def test_blocks_give_whole_lines_and_stop_where_they_are_told_to(monkeypatch, size):
    content = b"a\nbbbbb\n\ncc\nnot this"
    monkeypatch.setattr(lines, "_BLOCK", 4)
    blocks = lines.blocks(io.BytesIO(content), size)
    assert [line for block in blocks for line in block] == content[:size].splitlines(keepends=True)


@pytest.mark.parametrize("size", [9, 9000])
@pytest.mark.parametrize("order", ["usual", "type first", "usage first"])
@pytest.mark.parametrize("hidden", [{}, {"write": 0}, {"isSidechain": True}])
def test_a_reply_that_is_joined_to_a_tool_result_counts(home, chat, size, order, hidden):
    def reply(context, write=1000, **fields):
        body = {"id": str(context), "model": OPUS, "usage": usage(context, write)}
        content = {"content": [{"type": "text", "text": "x" * 3000}]}
        body = {**body, **content} if order == "usage first" else {**content, **body}
        first = {"type": "assistant"} if order == "type first" else {}
        chat.record(0, **{**first, "message": body, "type": "assistant", **fields})

    for context in 39_000, 40_000:
        reply(context)
        chat.result("x" * size)
    chat.path.write_bytes(chat.path.read_bytes().rstrip())
    reply(40_500, **hidden)
    reply(41_000)
    contexts = [row.context for row in scanned(chat.path).rows]
    assert contexts == [35_000, 39_000, 40_000, 40_500, 41_000]


@pytest.mark.parametrize("spoilt", [b'"sessionId":"\xff', b'"session_id":1e999,"sessionId":"'])
def test_a_bad_value_in_a_key_that_is_seldom_read_loses_nothing(home, chat, spoilt):
    chat.path.write_bytes(chat.turn(40_000).path.read_bytes().replace(b'"sessionId":"', spoilt))
    assert [row.context for row in scanned(chat.path).rows] == [35_000, 40_000]


def test_a_number_too_long_for_python_in_the_last_reply_does_not_stop_the_audit(home, chat):
    def counted():
        totals = home.json("audit")["totals"]
        return totals["requests"], totals["output_tokens"]

    call = {"content": [{"type": "tool_use", "input": {"n": "NUMBER"}}]}
    chat.turn(40_000, id="one", output=9, message=call)
    chat.path.write_bytes(chat.path.read_bytes().replace(b'"NUMBER"', b"7" * 5000))
    assert counted() == (2, 209)
    chat.reply(40_000, id="one", output=900)
    assert counted() == (2, 1100)
