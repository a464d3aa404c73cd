"""Histories at the edges: every view of them draws, and shows no broken value."""

import re

import pytest

from tests.chat import DAY, HOUR, NOW


def one_request(home):
    home.chat().begin()


def only_a_subagent(home):
    home.chat("parent/subagents/agent-1", session="parent", side=True).begin()


def all_in_one_second(home):
    home.chat().begin(floor=90_000).turn(91_000, HOUR, write=91_000).turn(92_000, HOUR)


def without_times(home):
    home.chat().reply(35_000, record={"timestamp": None}).reply(36_000, record={"timestamp": None})
    home.chat("dated").begin()


def a_clock_that_jumps(home):
    home.chat().begin(HOUR).turn(40_000, NOW - DAY).turn(41_000, -900 * 365 * DAY).turn(42_000)


def in_two_directories(home):
    chat = home.chat().begin(DAY)
    chat.cwd = str(home.root / "other")
    chat.turn(40_000)


def only_output(home):
    home.chat().reply(3, message={"usage": {"input_tokens": 0, "output_tokens": 50}})


def opened_by_a_compaction(home):
    home.chat().compact(ago=HOUR).turn(45_000, HOUR)


def in_projects_that_look_alike(home):
    home.chat("tab", project="a", cwd="/work/a\tb").begin()
    home.chat("space", project="b", cwd="/work/a b").begin()


@pytest.mark.parametrize(
    "history",
    [
        one_request,
        only_a_subagent,
        all_in_one_second,
        without_times,
        a_clock_that_jumps,
        in_two_directories,
        only_output,
        opened_by_a_compaction,
        in_projects_that_look_alike,
    ],
)
def test_every_view_draws(home, visit, history):
    history(home)
    reader = visit("--all")
    assert reader.texts("#facts dd")[1] == str(reader.figures["totals"]["requests"])
    for target in "#by-day summary", "#chat-list a", "#by-project a", "#by-day a":
        reader.click(f"{target} >> nth=0")
        drawn = reader.page.locator("main").inner_html()
        assert not re.search("NaN|undefined|Infinity|null|Invalid", drawn)
