"""Seeded properties: each fast or stateful path against a plain one."""

import json
import os
import tempfile
from datetime import datetime, timezone
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxcore import isotime, jsonio
from ctxcore.claude import records, transcript
from ctxcore.scripts import run
from tests.chat import HOUR, Chat
from tests.live.test_context import RECORDED


def seeded(examples):
    return settings(
        max_examples=examples * int(os.environ.get("CTXCORE_TEST_EFFORT", 1)),
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


words = st.text(max_size=6) | st.sampled_from(["\ud83d", "\0", "5m", "user", "Stop", "resume"])
anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
KINDS = ["reply"] * 4 + ["prompt", "result", "rewind", "side", "error", "compact", "junk", "again"]
steps = st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 9)), max_size=25)


def play(chat, script):
    """Writes the steps. Returns (file size, true context or "compacted") after each line."""
    truth, context, points = [(0, None)], None, []
    for number, (kind, size) in enumerate(script):
        ago, filler = (len(script) - number) * 100 * size, "x" * 400 * size
        if kind in ("reply", "again"):
            context = 30_000 + 40_000 * size + number
            id = f"shared-{size}" if kind == "again" else None
            chat.reply(context, ago, id=id, write=size**6, message={"content": filler}, output=size)
            points.append((chat.last, context))
        elif kind == "rewind" and points:
            del points[size % len(points) + 1 :]
            parent, context = points[-1]
            chat.prompt(filler, ago, parentUuid=parent)
        elif kind == "compact":
            chat.system("compact_boundary", ago, parentUuid=None)
            context, points = "compacted", []
        elif kind == "junk":
            chat.raw(b'{"type":"user","mess\n')
        elif kind == "side":
            chat.reply(777_000, ago, record={"isSidechain": True})
        elif kind == "error":
            chat.error(ago)
        else:
            getattr(chat, "result" if kind == "result" else "prompt")(filler, ago)
        truth.append((chat.path.stat().st_size, context))
    return truth


def spoil(value, data):
    """Replaces one value, at any depth, with anything."""
    if not (isinstance(value, dict) and value) or data.draw(st.integers(0, 9)) == 0:
        return data.draw(anything)
    key = data.draw(st.sampled_from(sorted(value)))
    return {**value, key: spoil(value[key], data)}


@seeded(150)
@given(script=steps, chunk=st.integers(20, 3000), data=st.data())
def test_the_backward_reader_agrees_with_a_forward_one(home, script, chunk, data):
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.multiple(transcript, FIRST_CHUNK=chunk, LARGEST_CHUNK=chunk + 1500),
        mock.patch("ctxcore.claude.last_request.WORTH_A_BOOKMARK", chunk),
    ):
        chat = Chat(Path(folder, "chat.jsonl")).system("start")
        truth, whole = play(chat, script), chat.path.read_bytes()
        # The file grows from one cut to the next, so bookmarks are used as well.
        for cut in sorted(data.draw(st.lists(st.integers(0, len(whole)), min_size=1, max_size=4))):
            chat.path.write_bytes(whole[:cut])
            expected = [context for size, context in truth if size - 1 <= cut][-1]
            reading = home.read(chat, CTX_GUARD_STATE_DIR=folder)
            assert ("compacted" if reading.compacted else reading.context) == expected
            home.line(chat, CTX_GUARD_STATE_DIR=folder)


@seeded(300)
@given(data=st.data())
def test_any_payload_and_any_record_get_a_line_and_at_most_one_object(home, data):
    with tempfile.TemporaryDirectory() as folder:
        chat = Chat(Path(folder, "chat.jsonl")).begin().turn(250_000, HOUR).compact().turn(350_000)
        lines = [json.loads(line) for line in chat.path.read_bytes().splitlines()]
        number = data.draw(st.integers(0, len(lines) - 1))
        lines[number] = spoil(lines[number], data)
        chat.path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        event = data.draw(st.sampled_from(["Stop", "SessionStart", "UserPromptSubmit"]))
        resumed = {"seconds_since_last_response": 9, "context_tokens": 9, "source": "fork"}
        shown = spoil(home.payload(chat, **RECORDED["warm-250k"]) | RECORDED["warm-250k"], data)
        told = spoil(home.payload(chat, hook_event_name=event, **resumed), data)
        env = {"CTX_GUARD_STATE_DIR": folder, "CTX_GUARD_SEGMENTS": "all"}
        line, answer = home.line(shown, **env), home.run(run.hook, told, **env)
        log = Path(folder, "errors.log")
        assert not log.exists() or "Error" not in log.read_text()
    assert line and line.isprintable()
    assert not answer or list(json.loads(answer)) == ["systemMessage"]


@seeded(300)
@given(value=st.dictionaries(words, anything), cut=st.integers(0, 60))
def test_jsonio_agrees_with_json(value, cut):
    whole = json.dumps(value).encode()
    assert jsonio.load_object(whole) == json.loads(jsonio.dump(value)) == json.loads(whole)
    if 0 < cut < len(whole):
        assert records.parse_line(whole[:cut]) == ([], False)


@seeded(500)
@given(when=st.datetimes(datetime(1970, 1, 2), datetime(2200, 1, 1)))
def test_isotime_agrees_with_datetime(when):
    exact = when.replace(microsecond=when.microsecond // 1000 * 1000, tzinfo=timezone.utc)
    stamp = exact.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    assert isotime.seconds(stamp) == exact.timestamp()
