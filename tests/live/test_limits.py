"""A subscriber's limits: what is recorded, the pace, and a turn's share."""

import pytest

from ctxcore.live import limit_log
from tests.chat import DAY, HOUR, MINUTE, NOW

RESET = NOW + 3 * HOUR
WEEK = NOW + 3 * DAY


def show(home, chat, percent, ago=0, reset=RESET, weekly=20, week=WEEK, segments="limit,context"):
    """The line, as it was drawn `ago` with these limits."""
    limits = {
        "five_hour": {"used_percentage": percent, "resets_at": reset},
        "seven_day": {"used_percentage": weekly, "resets_at": week},
    }
    line = home.line(home.payload(chat, rate_limits=limits), -ago, CTX_GUARD_SEGMENTS=segments)
    return line.rpartition(" · ")[0]


def recorded(home):
    """The five-hour percentages in each file."""
    return [
        [limit_log.parse(line).five_hours for line in path.read_bytes().splitlines()]
        for path in sorted(home.state.glob("limits/*.log"))
    ]


def test_only_changes_are_recorded(home, chat):
    for ago, percent in (50, 10), (40, 10), (30, 10.4), (20, 10.4), (10, 12):
        show(home, chat, percent, ago)
    assert recorded(home) == [[10, 10.4, 12]]


def test_an_api_key_records_nothing(home, chat):
    home.line(chat)
    assert recorded(home) == []


def test_an_idle_window_neither_records_nor_shows_its_old_figures(home, chat):
    show(home, home.chat("busy").begin(ago=60), 85, ago=60)
    assert show(home, chat, 30).startswith("5h 85%")
    assert recorded(home) == [[85]]


def test_a_newer_reply_is_believed_when_a_limit_falls(home, chat):
    show(home, chat, 85, ago=60)
    assert show(home, chat.turn(40_000, ago=10), 20) == ""
    assert recorded(home) == [[85, 20]]


def test_a_reset_starts_again_and_the_old_window_is_over(home, chat):
    show(home, chat, 95, ago=HOUR, reset=NOW - MINUTE)
    assert show(home, chat, 95, reset=NOW - MINUTE) == ""
    show(home, chat, 2, reset=NOW + 5 * HOUR)
    show(home, home.chat("idle").begin(), 95, reset=NOW - MINUTE)
    assert recorded(home) == [[95, 2]]


def test_two_accounts_are_kept_apart(home, chat):
    show(home, chat, 90, ago=60)
    assert show(home, home.chat("other").begin(), 10, reset=RESET + HOUR, week=WEEK + DAY) == ""
    assert recorded(home) == [[90], [10]]


def test_a_limit_shows_early_when_the_pace_would_fill_it(home, chat):
    show(home, chat.turn(40_000, 25 * MINUTE), 43, ago=25 * MINUTE)
    assert show(home, chat.turn(41_000), 62) == "5h 62%, full in ~50m"


def test_not_if_it_resets_first(home, chat):
    reset = NOW + 40 * MINUTE
    show(home, chat.turn(40_000, 25 * MINUTE), 43, ago=25 * MINUTE, reset=reset)
    assert show(home, chat.turn(41_000), 62, reset=reset) == ""


def test_nor_on_the_strength_of_one_minute(home, chat):
    show(home, chat.turn(40_000, MINUTE), 50, ago=MINUTE)
    assert show(home, chat.turn(41_000), 62) == ""


def test_the_forecast_fades_once_the_work_stops(home, chat):
    show(home, chat.turn(40_000, 25 * MINUTE), 43, ago=25 * MINUTE)
    show(home, chat.turn(41_000), 62)
    assert show(home, chat, 62, ago=-31 * MINUTE) == ""


def test_a_week_is_paced_over_days(home, chat):
    show(home, chat.turn(40_000, DAY + HOUR), 1, ago=DAY + HOUR, reset=NOW - DAY, weekly=20)
    assert show(home, chat.turn(41_000), 1, weekly=70) == "7d 70%, full in ~15h"


def test_a_used_up_limit_says_when_it_resets(home, chat):
    show(home, chat.turn(40_000, 25 * MINUTE), 80, ago=25 * MINUTE)
    assert show(home, chat.turn(41_000), 100) == "5h 100%, resets in 3h"


def test_part_of_a_line_left_by_a_full_disk_shifts_nothing(home, chat):
    show(home, chat, 10, ago=60)
    (path,) = home.state.glob("limits/*.log")
    path.write_bytes(path.read_bytes() + b"17988")
    show(home, chat, 85)
    assert show(home, chat, 30).startswith("5h 85%")


@pytest.fixture
def after_a_turn(home, chat):
    """The limit stood at 40% before the last turn."""
    show(home, chat.turn(190_000, ago=200), 40, ago=199)
    return chat.prompt(ago=100).reply(250_000, ago=10)


def test_a_step_and_status_say_what_the_last_turn_took(home, after_a_turn):
    show(home, after_a_turn, 44.5, ago=9)
    assert "The last turn took 4.5% of the 5h limit." in home.hook(after_a_turn, "Stop")
    assert "Last turn: $0.06, 4.5% of the 5h limit." in home.cli("status").out


def test_it_is_an_estimate_if_another_window_was_working(home, after_a_turn):
    show(home, home.chat("other").begin(ago=50), 42, ago=49)
    show(home, after_a_turn, 44, ago=9)
    assert "took ~4% of" in home.hook(after_a_turn, "Stop")


def test_or_a_chat_without_a_status_line(home, after_a_turn):
    home.chat("in-an-ide", project="elsewhere").begin(ago=50)
    show(home, after_a_turn, 44, ago=9)
    assert "took ~4% of" in home.hook(after_a_turn, "Stop")


def test_or_if_the_limit_reset_meanwhile(home, chat):
    show(home, chat.turn(190_000, ago=200), 40, ago=199, reset=NOW - 50)
    show(home, chat.prompt(ago=100).reply(250_000, ago=10), 3, ago=9)
    assert "took ~3% of" in home.hook(chat, "Stop")


def test_another_accounts_reading_is_nothing_to_measure_from(home, after_a_turn):
    show(home, after_a_turn, 70, ago=9, reset=RESET + HOUR)
    assert "limit" not in home.hook(after_a_turn, "Stop")


def test_without_a_reading_from_before_the_turn_nothing_is_claimed(home, chat):
    show(home, chat.prompt(ago=100).reply(250_000, ago=10), 44, ago=9)
    assert "limit" not in home.hook(chat, "Stop")


def test_inside_a_turn_it_is_the_share_so_far(home, after_a_turn):
    show(home, after_a_turn.result(ago=9), 44, ago=8)
    assert "so far: $0.06, 4% of the 5h limit." in home.hook(after_a_turn, "PostToolBatch")


def test_the_end_of_a_turn_waits_for_the_line_to_see_the_last_reply(
    home, after_a_turn, monkeypatch
):
    monkeypatch.setattr("time.sleep", lambda seconds: show(home, after_a_turn, 44, ago=9))
    said = home.hook(after_a_turn, "Stop", env={"CLAUDE_CODE_SESSION_ID": "chat"})
    assert "took 4% of" in said


def test_a_rise_over_a_pause_is_spread_over_the_pause(home, chat):
    show(home, chat.turn(40_000, 2 * HOUR), 20, ago=2 * HOUR)
    assert show(home, chat.turn(41_000), 70) == "5h 70%, full in ~1h"


def test_a_burst_after_a_pause_is_not(home, chat):
    show(home, chat.turn(40_000, 2 * HOUR), 20, ago=2 * HOUR)
    show(home, chat.turn(41_000, 10 * MINUTE), 21, ago=10 * MINUTE)
    assert show(home, chat.turn(42_000), 41) == "5h 41%, full in ~29m"


@pytest.mark.parametrize("other_reset", [RESET - HOUR, RESET + HOUR])
def test_two_accounts_whose_weeks_end_together_each_show_their_own(home, chat, other_reset):
    other = home.chat("other").begin(ago=100)
    show(home, chat.turn(40_000, ago=60), 90, ago=59)
    assert show(home, other, 10, reset=other_reset) == ""
    assert show(home, other.turn(40_000, ago=5), 11, reset=other_reset) == ""
    assert show(home, chat, 90).startswith("5h 90%")


def test_the_limits_go_when_the_replies_no_longer_bring_any(home, chat):
    show(home, chat, 90, ago=60)
    assert "5h 90%" in home.line(chat)
    assert "5h" not in home.line(home.payload(chat.turn(40_000), prompt_cache={"ttl": "5m"}))


def test_a_change_of_the_weekly_limit_alone_is_recorded(home, chat):
    show(home, chat, 10, ago=20, weekly=20)
    show(home, chat, 10, ago=10, weekly=21)
    assert recorded(home) == [[10, 10]]


def test_what_another_chat_used_after_the_turn_is_not_the_turns(home, after_a_turn):
    show(home, after_a_turn, 44, ago=9)
    show(home, home.chat("other").begin(ago=-300), 60, ago=-300)
    assert "took 4% of" in home.hook(after_a_turn, later=400)


@pytest.mark.parametrize(("earlier", "percent", "share"), [(HOUR, 44, "~4%"), (200, 100, "~60%")])
def test_an_old_baseline_or_a_full_limit_makes_it_an_estimate(home, chat, earlier, percent, share):
    show(home, chat.turn(190_000, ago=earlier), 40, ago=earlier)
    show(home, chat.prompt(ago=100).reply(250_000, ago=10), percent, ago=9)
    assert f"took {share} of" in home.hook(chat, "Stop")


def test_a_reading_within_the_second_of_its_prompt_belongs_to_that_turn(home, chat):
    show(home, chat.turn(190_000, ago=200), 40, ago=199)
    show(home, chat.prompt(ago=9.9).reply(250_000, ago=9.8), 44, ago=9.7)
    assert "took 4% of" in home.hook(chat, "Stop")
