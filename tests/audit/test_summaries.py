"""The sums that are stored beside a transcript's requests, and when they are made again."""

import shutil

import pytest

from ctxcore.audit import summary
from ctxcore.index.store import Index
from tests.chat import HOUR, MINUTE, NOW, OPUS, stamp, usage
from tests.conftest import ROOT
from tests.index.helpers import counts, totals


def causes(home):
    return [row["cause"] for row in home.json("audit")["rebuilds"]["by_cause"]]


def test_a_repeat_run_adds_nothing_up_again(home, chat, monkeypatch):
    before = totals(home)
    monkeypatch.setattr(summary, "days_of", None)
    assert totals(home) == before


def test_a_new_transcript_is_added_up_as_it_is_read(home, chat, monkeypatch):
    monkeypatch.setattr(Index, "rows", None)
    assert totals(home)["requests"] == 1


def test_new_prices_of_ones_own_take_effect(home, chat):
    before = totals(home)["usd"]
    (home.state / "prices.json").write_text(f'{{"{OPUS}": {{"input": 8, "cache_read": 0.4}}}}')
    assert totals(home)["usd"] == pytest.approx(2 * before, abs=1e-5)


def test_a_new_surcharge_takes_effect(home, monkeypatch):
    home.chat().turn(300_000, output=0)
    before = totals(home)["usd"]
    monkeypatch.setenv("CTX_GUARD_LONG_MULT", "2")
    assert totals(home)["usd"] == pytest.approx(2 * before, abs=1e-5)


def test_a_changed_constant_of_the_live_reading_takes_effect(home, tmp_path):
    home.chat().begin(5 * HOUR).turn(40_000, 3 * HOUR)
    copy = shutil.copytree(ROOT / "ctxcore", tmp_path / "copy/ctxcore")

    def has_a_return():
        ran = home.spawn("-m", "ctxcore", "audit", "--all", "--json", PYTHONPATH=str(copy.parent))
        assert ran.status == 0, ran.err
        return "pause_seconds" in ran.out

    assert has_a_return()
    with (copy / "live/reading.py").open("a") as source:
        source.write("LONG_PAUSE = 86400\n")
    assert not has_a_return()


@pytest.mark.parametrize(
    ("edge", "below", "above"),
    [
        (100_000, "under 100k", "100k to 200k"),
        (200_000, "100k to 200k", "200k to 400k"),
        (400_000, "200k to 400k", "400k and above"),
    ],
)
def test_a_band_begins_at_its_edge(home, edge, below, above):
    home.chat().turn(edge - 1).turn(edge).turn(edge + 1).turn(edge - 1)
    bands = {band: count for band, count in counts(home, "band").items() if count}
    assert bands == {below: 2, above: 2}


def test_neighbours_at_other_prices_are_not_added_up_together(home):
    chat = home.chat()
    for options in {}, {"speed": "fast"}, {}, {"inference_geo": "us"}, {"model": "claude-opus-5"}:
        chat.turn(50_003, write=0, output=0, **options)
    assert totals(home)["cache_read_usd"] == pytest.approx(0.01 * (1 + 2 + 1 + 1.1 + 2.5))


def test_a_refusal_before_any_output_is_free(home):
    passes = [
        {"type": "message", **usage(100_003, write=0, output=0)},
        {"type": "fallback_message", **usage(100_003, write=0, output=0), "model": "claude-opus-5"},
    ]
    home.chat().turn(200_006, iterations=passes)
    figures = totals(home)
    assert (figures["requests"], figures["cache_read_tokens"]) == (1, 200_000)
    assert (figures["cache_read_usd"], figures["unpriced_requests"]) == (0.05, 0)


@pytest.mark.parametrize("length", [10, 9000])
@pytest.mark.parametrize(("gap", "cause"), [(309, "expired"), (290, "unknown")])
def test_a_miss_in_a_tool_loop_has_the_cause_that_the_line_gives(home, length, gap, cause):
    """Each reply takes 20 s, so only the times of the tool results tell the gap."""
    chat = home.chat().prompt(ago=HOUR).reply(100_000, HOUR - 1)
    chat.result("x" * length, HOUR - 2).reply(101_000, HOUR - 22)
    chat.result("x" * length, HOUR - 2 - gap).reply(102_000, HOUR - 3 - gap, write=102_000)
    chat.result("x" * length, HOUR - 4 - gap).reply(103_000, HOUR - 5 - gap)
    assert causes(home) == [cause]


def test_a_slow_reply_is_no_pause(home):
    chat = home.chat().turn(100_000, HOUR)
    chat.prompt(ago=HOUR - MINUTE).reply(101_000, HOUR - 10 * MINUTE, write=101_000)
    assert causes(home) == ["unknown"]


def test_the_logged_start_of_a_request_beats_the_time_of_its_prompt(home):
    """A slow hook, or a dialog, can lie between the two."""
    chat = home.chat().turn(100_000, HOUR).prompt(ago=HOUR - MINUTE)
    chat.line({"type": "api-request", "id": "ref", "timestamp": stamp(NOW - HOUR + 10 * MINUTE)})
    chat.reply(101_000, HOUR - 11 * MINUTE, write=101_000, record={"requestRef": "ref"})
    assert causes(home) == ["expired"]


def test_a_request_that_wrote_nothing_keeps_the_ttl_before_it(home):
    chat = home.chat().turn(100_000, HOUR, ttl="1h").turn(100_000, HOUR - 9, write=0)
    chat.turn(101_000, HOUR - 20 * MINUTE, write=101_000, ttl="1h")
    assert causes(home) == ["unknown"]


@pytest.mark.parametrize("boundary", ["compact_boundary", "microcompact_boundary"])
def test_a_rebuild_after_the_context_was_cut_is_put_down_to_that(home, boundary):
    chat = home.chat().turn(150_000, 90).result(ago=80).system(boundary, 70)
    chat.reply(90_000, 60, write=90_000).result(ago=50).reply(91_000, 40, write=91_000)
    assert sorted(causes(home)) == ["compaction", "unknown"]


def test_a_subagent_in_the_main_file_is_no_part_of_the_sequence(home):
    chat = home.chat().turn(150_000, 90)
    chat.reply(90_000, 60, write=90_000, record={"isSidechain": True}).turn(151_000, 30)
    report = home.json("audit")
    assert (report["rebuilds"]["count"], report["totals"]["subagent_requests"]) == (0, 1)


def test_a_fork_does_not_repeat_its_originals_rebuilds_and_pauses(home):
    chat = home.chat().turn(150_000, 5 * HOUR).turn(151_000, HOUR, write=151_000)
    home.chat("fork").raw(chat.path.read_bytes()).turn(152_000, HOUR - 9)
    report = home.json("audit")
    assert (report["rebuilds"]["count"], len(report["returns"])) == (1, 1)


def test_a_rebuild_on_a_model_without_a_price_costs_nothing_known(home):
    home.chat().turn(150_000, HOUR, model="mystery").turn(151_000, write=151_000, model="mystery")
    rebuilds = home.json("audit")["rebuilds"]
    assert (rebuilds["count"], rebuilds["extra_usd"]) == (1, 0)


def test_a_miss_after_thinking_was_switched_is_put_down_to_that(home):
    chat = home.chat()
    for ago, kind in (90, "adaptive"), (60, "disabled"):
        logged = {"type": "api-request", "id": kind, "timestamp": stamp(NOW - ago)}
        chat.prompt(ago=ago).line({**logged, "params": {"thinking": {"type": kind}}})
        chat.reply(100_000, ago, write=100_000, record={"requestRef": kind})
    assert causes(home) == ["thinking"]


def test_another_vendor_does_not_inherit_claudes_ttl(home):
    chat = home.chat().turn(40_000, 2 * HOUR).turn(100_000, HOUR, model="glm-5", write=0)
    chat.turn(100_000, model="glm-5", write=100_000, ttl=None)
    assert causes(home) == ["unknown"]


def test_a_request_at_the_very_edge_of_a_period_belongs_to_the_later_one(home):
    home.chat("ends").turn(40_000, 3 * HOUR).turn(40_000, 2 * HOUR)
    home.chat("begins").turn(40_000, 2 * HOUR).turn(40_000, HOUR)
    assert home.json("audit", "--since", "10:00")["totals"]["requests"] == 3
    assert home.json("audit", "--until", "10:00")["totals"]["requests"] == 1


def test_a_chat_that_grows_and_shrinks_across_an_edge_is_split_there(home):
    home.chat().turn(160_000).turn(230_000).turn(250_000).turn(190_000).turn(90_000)
    assert list(counts(home, "band").values()) == [1, 2, 2, 0]


@pytest.mark.parametrize(
    "unusual",
    [{"server_tool_use": {"web_search_requests": 1}}, {"iterations": [usage(50_000)] * 2}],
)
def test_an_unusual_request_hides_none_of_its_neighbours(home, unusual):
    home.chat().turn(50_000).turn(50_000, **unusual).turn(50_000)
    assert totals(home)["requests"] == 3


def test_a_chat_that_began_before_the_period_is_no_sample_of_its_floor(home):
    home.chat().begin(3 * HOUR).turn(50_000)
    assert home.json("audit", "--since", "11:00")["floors"] == []
