"""Seeded properties: each fast or incremental way through the ledger against the plain one."""

import json
import os
import tempfile
from pathlib import Path
from unittest import mock

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxcore import ttl
from ctxcore.index.scanner import Carry, Scanner
from ctxcore.index.skimmer import Skimmer
from tests.chat import HOUR, NOW, Chat, stamp, usage
from tests.test_properties import play, seeded, spoil, steps

MARKS = {"effort": "high", "perTurnEffort": None, "promptCacheRequested": "1h", "forkedFrom": None}
MODES = {"speed": "fast", "inference_geo": "us", "iterations": [usage(9)], "server_tool_use": {}}
KINDS = ["reply"] * 3 + ["more", "restated", "relayed", "logged", "result", "long result"]
KINDS += ["prompt", "compaction", "side", "copy", "empty", "again", "again", "twin", "following"]
happenings = st.lists(
    st.tuples(st.sampled_from(KINDS), st.sampled_from([1, 20, 100, 400, 4000])), max_size=14
)


def lines_of(script):
    """Each happening comes so many seconds after the one before."""
    with tempfile.TemporaryDirectory() as folder:
        ago = 20 * HOUR
        chat = Chat(Path(folder, "chat.jsonl")).begin(ago, id="0")
        latest = {"context": 35_000, "id": "0", "write": 35_000}
        for number, (kind, seconds) in enumerate(script, start=1):
            ago -= seconds
            if kind in ("reply", "logged", "side", "copy", "relayed"):
                name = latest["id"] if kind == "relayed" else str(number)
                latest = {"context": 40_000 + number, "id": name, "write": 1000}
            elif kind == "twin":  # another request, with the very same counts
                latest = {**latest, "id": f"{number % 10}"}
            elif kind == "following":  # it reads just what the one before cached
                latest = {"context": latest["context"] + 500, "id": str(number), "write": 500}
            happen(chat, kind, ago, latest)
        return chat.path.read_bytes().splitlines(keepends=True)


def happen(chat, kind, ago, latest):
    reference = {"requestRef": f"ref-{ago}", "session_id": "earlier"}
    if kind == "logged":
        logged = {"type": "api-request", "id": f"ref-{ago}", "timestamp": stamp(NOW - ago - 0.5)}
        chat.line({**logged, "params": {"thinking": {"type": "adaptive"}}})
    if kind in ("logged", "copy"):
        chat.reply(ago=ago, **latest, record={**MARKS, **reference})
    elif kind in ("reply", "relayed", "side", "again", "twin", "following"):
        chat.reply(ago=ago, **latest, record={"isSidechain": kind == "side"})
    elif kind == "more":
        chat.reply(ago=ago, **latest, output=900, **MODES)
    elif kind == "restated":
        chat.reply(ago=ago, **{**latest, "write": 7})
    elif kind == "empty":
        chat.reply(ago=ago, **latest, message={"usage": {"output_tokens": 5}})
    elif kind.endswith("result"):
        chat.result("x" * (9000 if kind == "long result" else 9), ago)
    elif kind == "prompt":
        chat.prompt(ago=ago)
    else:
        chat.compact(ago=ago)


def read_both_ways(lines):
    fast = Skimmer(Carry(), "folder")
    fast.skim(lines)
    fast.finish()
    plain = Scanner(Carry(), "folder")
    for line in lines:
        plain.read(line)
    return fast, plain


def assert_same_rows(fast, plain):
    """A start may be the reply's own time, but only where no cache can have expired."""
    assert len(fast) == len(plain)
    for index, (row, exact) in enumerate(zip(fast, plain)):
        if row.started != exact.started:
            assert row.started == row.ended
            assert plain[index + 1].ended - plain[index - 1].ended < ttl.FIVE_MINUTES - ttl.GRACE
        assert msgspec.structs.replace(row, started=exact.started) == exact


@seeded(400)
@given(script=happenings)
def test_the_fast_shapes_agree_with_the_record_rules(script):
    fast, plain = read_both_ways(lines_of(script))
    assert_same_rows(fast.rows, plain.rows)


@seeded(600)
@given(script=happenings, data=st.data())
def test_they_agree_whatever_one_value_is(script, data):
    opening = [("logged", 9), ("more", 1), ("result", 1), ("reply", 1), ("again", 1)]
    lines = lines_of([*opening, *script[:3], ("reply", 400)])
    # A tool result is known by its opening, so the rest of it is not looked at.
    others = [number for number, line in enumerate(lines) if b"tool_result" not in line]
    number = data.draw(st.sampled_from(others))
    spoilt = spoil(json.loads(lines[number]), data)
    lines[number] = json.dumps(spoilt, separators=(",", ":")).encode() + b"\n"
    fast, plain = read_both_ways(lines)
    assert_same_rows(fast.rows, plain.rows)
    assert fast.unreadable == plain.unreadable


def with_one_value_changed(record):
    for key, value in record.items():
        odd = [None, "", 0, True, 10**6, 10**30, "<synthetic>", [], "1970-01-01T00:00:00Z"]
        if isinstance(value, dict):
            odd += with_one_value_changed(value)
        yield from ({**record, key: other} for other in odd)
        yield {name: other for name, other in record.items() if name != key}


@pytest.mark.parametrize("number", [-3, -2, -1], ids=["logged request", "first line", "next line"])
def test_they_agree_on_each_field_of_a_reply(number):
    lines = lines_of([("result", 9), ("logged", 9), ("more", 1)])
    record = {**json.loads(lines[number]), **MARKS, "isApiErrorMessage": False}
    for changed in with_one_value_changed(record):
        lines[number] = json.dumps(changed).encode() + b"\n"
        for some in lines, lines[:-1]:
            fast, plain = read_both_ways(some)
            assert (fast.rows, fast.unreadable) == (plain.rows, plain.unreadable), changed


@pytest.mark.parametrize("typed", ["Go on", "<command-name>/exit</command-name>", "<bash-input>ls"])
def test_they_agree_on_each_field_of_a_prompt(typed):
    lines = lines_of([("prompt", 400), ("again", 1), ("reply", 9)])
    marks = {"origin": {"kind": "human"}, "isMeta": None, "isCompactSummary": None}
    record = {**json.loads(lines[-3]), **marks, "message": {"content": typed}}
    assert record["type"] == "user"
    for changed in [record, *with_one_value_changed(record)]:
        lines[-3] = json.dumps(changed).encode() + b"\n"
        for some in lines, lines[:-2] + lines[-1:]:
            fast, plain = read_both_ways(some)
            assert (fast.rows, fast.unreadable) == (plain.rows, plain.unreadable), changed


def audit(home, config, state):
    with mock.patch.dict(os.environ, CTX_GUARD_STATE_DIR=f"{config}/{state}"):
        return home.json("audit", "--all", "--backtest", "--config-dir", config)


@seeded(60)
@given(script=happenings, data=st.data())
def test_a_transcript_that_is_read_as_it_grows_gives_the_same_report(home, script, data):
    whole = b"".join(lines_of(script))
    with tempfile.TemporaryDirectory() as config:
        chat = Chat(Path(config, "projects/p/chat.jsonl"))
        cuts = sorted(data.draw(st.lists(st.integers(1000, len(whole) + 1000), max_size=4)))
        for start, end in zip([0, *cuts], [*cuts, None]):
            chat.raw(whole[start:end])
            incremental = audit(home, config, "kept")
        assert incremental == audit(home, config, "fresh")


@seeded(40)
@given(scripts=st.lists(steps, min_size=2, max_size=2), data=st.data())
def test_no_overwriting_loses_a_request_or_doubles_one(home, scripts, data):
    with tempfile.TemporaryDirectory() as config:
        chats = [Chat(Path(config, f"projects/p/{name}.jsonl")).begin(9 * HOUR) for name in "ab"]
        for chat, script in zip(chats, scripts):
            play(chat, [step for step in script if step[0] != "again"])
        whole = audit(home, config, "kept")["totals"]
        contents = [chat.path.read_bytes() for chat in chats]
        for _ in range(4):
            content = data.draw(st.sampled_from([*contents, contents[0] + contents[1]]))
            chat = data.draw(st.sampled_from(chats))
            chat.path.write_bytes(content[: data.draw(st.integers(0, len(content)))])
            now = audit(home, config, "kept")["totals"]
            assert (now["requests"], now["usd"]) == (whole["requests"], whole["usd"])
