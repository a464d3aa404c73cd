"""Timelines, and what thinning keeps of them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxcore.audit import thinning, timelines
from tests.chat import DAY, HOUR


def with_page(home, *args):
    return home.json("audit", "--html", home.root / "audit.html", *args)


def contexts(timeline):
    return [point["context"] for point in timeline["points"]]


def test_a_timeline_marks_pause_rebuild_and_compaction(home):
    chat = home.chat().begin(DAY).turn(250_000, DAY - 60, write=215_000)
    chat.turn(251_000, HOUR, write=251_000)
    chat.compact(ago=HOUR - 30).turn(45_000, HOUR - 60, write=45_000)
    figures = with_page(home)
    (timeline,) = figures["timelines"]
    assert contexts(timeline) == [35_000, 250_000, 251_000, 45_000]
    spent = sum(point["usd"] for point in timeline["points"])
    assert spent == pytest.approx(figures["totals"]["usd"])
    assert timeline["pauses"] == [{"request": 3, "seconds": DAY - 60 - HOUR}]
    (rebuild,) = timeline["rebuilds"]
    assert (rebuild["request"], rebuild["cause"]) == (3, "expired")
    assert rebuild["extra_usd"] == figures["rebuilds"]["extra_usd"]
    assert timeline["compactions"] == [{"request": 4, "context_before": 251_000}]


def test_a_timeline_keeps_to_the_period_and_the_main_thread(home):
    chat = home.chat().begin(30 * DAY).turn(60_000, HOUR)
    chat.reply(90_000, HOUR - 10, record={"isSidechain": True}).turn(61_000, HOUR - 20)
    (timeline,) = with_page(home)["timelines"]
    assert contexts(timeline) == [60_000, 61_000]


def test_a_fork_has_only_its_own_requests(home):
    original = home.chat("original").begin(2 * HOUR).turn(60_000, 2 * HOUR - 10)
    fork = home.chat("fork").raw(original.path.read_bytes()).turn(70_000, HOUR)
    fork.turn(71_000, HOUR - 10)
    by_name = {one["conversation"]: contexts(one) for one in with_page(home)["timelines"]}
    assert by_name == {"original": [35_000, 60_000], "fork": [70_000, 71_000]}


def test_of_requests_in_one_second_the_one_that_wrote_is_the_rebuild(home):
    chat = home.chat().begin(DAY, floor=100_000).turn(101_000, DAY - 10)
    chat.turn(102_000, DAY - 10, write=102_000)
    (timeline,) = with_page(home)["timelines"]
    assert [rebuild["request"] for rebuild in timeline["rebuilds"]] == [3]


def test_thinning_keeps_the_peak_and_both_sides_of_every_mark(home, monkeypatch):
    monkeypatch.setattr(timelines, "POINTS", 20)
    ago = 5 * DAY
    chat = home.chat().begin(ago)
    for number in range(2, 501):
        ago -= 2 * HOUR if number == 170 else 10
        if number == 390:
            chat.compact(ago=ago)
        chat.turn(333_333 if number == 234 else 40_000 + number, ago)
    (timeline,) = with_page(home)["timelines"]
    points = {point["request"]: point["context"] for point in timeline["points"]}
    assert len(points) < 40
    assert points[234] == 333_333
    assert {1, 169, 170, 389, 390, 500} <= set(points)


@given(st.lists(st.integers(1, 10**6), min_size=1), st.integers(1, 50))
def test_an_outline_has_both_ends_and_both_extremes(sizes, stretch):
    positions = thinning.outline(sizes, stretch)
    kept = [sizes[position] for position in positions]
    assert {0, len(sizes) - 1} <= positions
    assert (min(kept), max(kept)) == (min(sizes), max(sizes))
    assert len(positions) <= 2 * (len(sizes) // stretch) + 4
