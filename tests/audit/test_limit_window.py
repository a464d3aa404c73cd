"""`audit --window`, on readings that the status line itself recorded."""

import csv
import io
import shlex

import pytest

from ctxcore.display.formats import width
from ctxcore.live import limit_log
from tests.chat import DAY, HOUR, MINUTE, NOW, Chat

RESET = NOW + HOUR  # it is noon, so the window opened at 08:00
WEEK = NOW + 2 * DAY


@pytest.fixture
def reply(home):
    """A turn, and the status line that follows it."""

    def reply(chat, ago, percent, weekly=10, reset=RESET, week=WEEK, context=100_003, **usage):
        chat.turn(context, ago, **usage)
        limits = {
            "five_hour": {"used_percentage": percent, "resets_at": reset},
            "seven_day": {"used_percentage": weekly, "resets_at": week},
        }
        home.line(home.payload(chat, context, rate_limits=limits), later=-ago)

    return reply


def logged(home, ago, percent, session="chat"):
    """A reading with no reply behind it."""
    entry = limit_log.Entry(time=NOW - ago, five_hours=percent, resets_at=RESET, session=session)
    limit_log.append(str(home.state), WEEK, entry)


def accounts(home, window="5h"):
    return home.json("audit", "--window", window)["current_limit"]["accounts"]


def rises(home):
    (use,) = accounts(home)
    parts = {kind: use[kind + "_rise"] for kind in ("working", "idle", "return")}
    assert use["first_percent"] + sum(parts.values()) - use["fall"] == use["percent"]
    return {kind: rise for kind, rise in parts.items() if rise}


def screen(home, window="5h", *args):
    ran = home.cli("audit", "--window", window, *args)
    assert ran.status == 0
    return " ".join(ran.out.split())


@pytest.mark.parametrize(("window", "name"), [("5h", "5-hour"), ("7d", "7-day")])
def test_without_a_reading_it_says_so_and_shows_what_ran(home, chat, window, name):
    shown = screen(home, window)
    assert shown.startswith(f"No reading of the {name} limit yet.")
    assert "Costliest conversations" in shown
    assert accounts(home, window) == []


def test_the_window_is_the_period_of_the_report(home, reply):
    chat = home.chat().begin(4 * HOUR + 1)
    reply(chat, 4 * HOUR, 2)
    report = home.json("audit", "--window", "5h")
    assert (report["period"]["since"], report["totals"]["requests"]) == ("2027-01-02 08:00", 1)
    assert (
        len(list(csv.DictReader(io.StringIO(home.cli("audit", "--window=5h", "--csv").out)))) == 1
    )
    assert home.json("audit", "--window", "7d")["totals"]["requests"] == 2


def test_a_rise_goes_to_the_chats_that_ran_and_is_never_split(home, reply):
    one = home.chat("one")
    two = home.chat("two")
    reply(one, 50 * MINUTE, 5)
    reply(one, 49 * MINUTE, 12.5)
    two.turn(40_000, 48 * MINUTE)
    reply(one, 47 * MINUTE, 20)
    reply(two, 46 * MINUTE, 21)
    (use,) = accounts(home)
    by_chat = {row["conversation"]: (row["rise_alone"], row["rise_shared"]) for row in use["chats"]}
    assert by_chat == {"one": (7.5, 7.5), "two": (1, 7.5)}
    assert rises(home) == {"working": 16}
    assert screen(home).startswith(
        "5-hour limit: 21% used at 11:14. It resets at 13:00, in 1h."
        " 5% at the first reading (11:10), after 1 request here +16% while chats ran here"
    )


def test_a_slow_request_was_running_at_each_reading_until_its_reply(home, reply):
    chat = home.chat()
    reply(chat, 100, 5)
    home.chat("slow").prompt(ago=95).reply(300_000, 70)
    reply(chat, 90, 6)
    reply(chat, 60, 15)
    reply(chat, 30, 17)
    chats = accounts(home)[0]["chats"]
    assert [(row["rise_alone"], row["rise_shared"]) for row in chats] == [(2, 10), (0, 10)]


def test_a_rise_with_no_request_here_is_idle(home, reply):
    reply(home.chat(), HOUR, 5)
    logged(home, 55 * MINUTE, 25)
    assert rises(home) == {"idle": 20}
    assert "+20% while nothing ran here" in screen(home)


def test_a_late_reading_belongs_to_the_reply_before_it(home, reply):
    reply(home.chat(), HOUR, 5)
    logged(home, HOUR - 10, 8)
    assert rises(home) == {"working": 3}


@pytest.mark.parametrize(
    ("pause", "percent", "write", "expected"),
    [
        (40 * MINUTE, 35, 1000, {"idle": 30}),
        (40 * MINUTE, 35, 100_000, {"return": 30}),
        (40 * MINUTE, 6, 1000, {"working": 1}),
        (14 * MINUTE, 35, 1000, {"working": 30}),
    ],
)
def test_use_elsewhere_shows_at_the_first_reply_after_a_pause(
    home, reply, pause, percent, write, expected
):
    chat = home.chat()
    reply(chat, 2 * HOUR, 5)
    reply(chat, 2 * HOUR - 10, 5)  # no change, so no reading
    reply(chat, 2 * HOUR - 10 - pause, percent, write=write)
    assert rises(home) == expected


@pytest.mark.parametrize(("write", "replies_again"), [(1000, False), (100_000, True)])
def test_a_reading_that_a_dialog_held_back_is_not_idle(home, reply, write, replies_again):
    chat = home.chat()
    reply(chat, HOUR, 5)
    chat.turn(100_003, 59 * MINUTE, write=write)
    if replies_again:
        chat.turn(100_003, 5)
    logged(home, 0, 14)
    assert rises(home) == {"working": 9}


def test_a_chat_without_a_status_line_did_run_here(home, reply):
    chat = home.chat()
    reply(chat, 2 * HOUR, 5)
    home.chat("headless").turn(200_000, 90 * MINUTE)
    reply(chat, 0, 35)
    assert rises(home) == {"working": 30}


def test_a_rebuild_is_named_with_its_cause_and_the_rise_around_it(home, reply):
    chat = home.chat()
    reply(chat, 20 * MINUTE, 5)
    reply(chat, 10 * MINUTE, 14, write=100_000)
    (rebuild,) = accounts(home)[0]["rebuilds"]
    assert (rebuild["cause"], rebuild["tokens"], rebuild["rise"]) == ("expired", 100_000, 9)
    assert "11:50 go on expired 100k +9%" in screen(home)


def test_intervals_show_how_it_rose(home, reply):
    chat = home.chat()
    for ago, percent in (3 * HOUR, 4), (179 * MINUTE, 6), (20 * MINUTE, 30), (19 * MINUTE, 33):
        reply(chat, ago, percent, weekly=percent / 2)
    fields = ("start", "percent", "rise", "idle_rise", "requests")
    rows = [tuple(row[key] for key in fields) for row in accounts(home)[0]["intervals"]]
    assert rows == [(NOW - 3 * HOUR, 6, 2, 0, 2), (NOW - 30 * MINUTE, 33, 27, 24, 2)]
    (day,) = accounts(home, "7d")[0]["intervals"]
    assert (day["start"], day["percent"], day["rise"]) == (NOW - 12 * HOUR, 16.5, 14.5)


def test_a_reset_begins_a_new_window(home, reply):
    chat = home.chat()
    reply(chat, 5 * HOUR, 90, reset=RESET - 5 * HOUR)
    reply(chat, HOUR, 3)
    (use,) = accounts(home)
    assert (use["percent"], use["fall"], use["chats"][0]["requests"]) == (3, 0, 1)


def test_after_a_reset_it_says_how_to_see_the_window_before(home, reply):
    chat = home.chat()
    reply(chat, 2 * HOUR, 92, reset=NOW - HOUR)
    shown = home.cli("audit", "--window", "5h").out.splitlines()
    assert "since it reset at 11:00. It had reached 92%" in shown[0]
    assert any(line.startswith("No requests since 2027-01-02 11:00") for line in shown)
    assert home.json(*shlex.split(shown[1])[1:])["totals"]["requests"] == 1


def test_a_new_week_does_not_cut_the_five_hours_in_two(home, reply):
    chat = home.chat()
    reply(chat, HOUR + MINUTE, 10, weekly=80, week=NOW - HOUR)
    reply(chat, HOUR - MINUTE, 12, weekly=0.1, week=NOW - HOUR + 7 * DAY)
    assert rises(home) == {"working": 2}
    assert [use["percent"] for use in accounts(home, "7d")] == [0.1]


def test_a_reset_time_that_wavers_is_one_window(home, reply):
    chat = home.chat()
    reply(chat, 2 * MINUTE, 10, reset=RESET - 1, week=WEEK + 299)
    reply(chat, MINUTE, 12, reset=RESET + 1, week=WEEK + 301)
    assert rises(home) == {"working": 2}


def test_a_stale_reading_is_no_fall(home, chat):
    for ago, percent in (50, 10), (40, 30), (30, 10), (20, 31):
        logged(home, ago * MINUTE, percent)
    (use,) = accounts(home)
    assert [point["percent"] for point in use["points"]] == [10, 30, 31]


def test_a_fall_that_lasts_is_believed(home, reply):
    chat = home.chat()
    for ago, percent in (4, 80), (3, 20), (2, 22):
        reply(chat, ago * MINUTE, percent)
    assert rises(home) == {"working": 2}
    assert "-60% given back" in screen(home)


def test_requests_after_the_limit_was_full_are_named(home, reply):
    chat = home.chat()
    for ago, percent in (4, 99), (3, 100), (2, 100), (1, 100):
        reply(chat, ago * MINUTE, percent, context=1_000_003, write=0, output=0)
    overage = accounts(home)[0]["overage"]
    assert (overage["since"], overage["requests"]) == (NOW - 3 * MINUTE, 2)
    assert "full since 11:57. 2 requests ran after that" in screen(home)


def test_two_accounts_are_kept_apart_though_they_reset_together(home, reply):
    work = home.chat("work")
    private = home.chat("private")
    for ago, percent in (10, 60), (8, 70):
        reply(work, ago * MINUTE, percent)
        reply(private, (ago - 1) * MINUTE, percent / 10, week=WEEK + DAY)
    seen = [
        (use["percent"], [(row["conversation"], row["rise_alone"]) for row in use["chats"]])
        for use in accounts(home)
    ]
    assert seen == [(7, [("private", 1)]), (70, [("work", 10)])]
    assert "Account 1, 5-hour limit: 70% used" in screen(home)


def test_the_users_limits_are_not_set_beside_a_colleagues_chats(home, reply):
    reply(home.chat(), MINUTE, 10)
    Chat(home.root / "theirs/projects/p/chat.jsonl").begin()
    theirs = ("--config-dir", home.root / "theirs")
    assert "your own config folder" in home.cli("audit", "--window", "5h", *theirs).err
    assert home.json("audit", "--html", "page.html", *theirs)["limits"] == []
    assert "10% used" in screen(home, "5h", "--config-dir", home.config, *theirs)


def test_the_page_gets_every_window_of_its_period(home, reply):
    chat = home.chat()
    reply(chat, 20 * DAY, 50, reset=RESET - 20 * DAY, week=WEEK - 21 * DAY)
    reply(chat, 5 * HOUR, 90, reset=RESET - 5 * HOUR)
    reply(chat, HOUR, 3, weekly=11)
    windows = home.json("audit", "--html", "page.html")["limits"]
    assert [(one["window"], one["account"], one["readings"]) for one in windows] == [
        ("7d", 1, 2),
        ("5h", 1, 1),
        ("5h", 1, 1),
    ]


def test_the_readings_outlive_their_log(home, reply):
    reply(home.chat(), MINUTE, 10)
    before = accounts(home)
    for path in (home.state / limit_log.FOLDER).glob("*.log"):
        path.unlink()
    assert accounts(home) == before != []


@pytest.mark.parametrize("window", ["5h", "7d"])
def test_it_fits_80_columns_and_can_be_anonymous(home, reply, monkeypatch, window):
    monkeypatch.setenv("COLUMNS", "80")
    chat = home.chat("secret", cwd="/secret" * 20).line({"aiTitle": "secret " * 30})
    reply(chat, 3 * HOUR, 5, weekly=5)
    reply(chat, HOUR, 30, weekly=30, write=100_000)
    reply(chat, 0, 100, weekly=100)
    shown = home.cli("audit", "--window", window).out
    assert "secret" in shown
    assert max(map(width, shown.splitlines())) <= 80
    assert "secret" not in screen(home, window, "--anonymous")
    assert "secret" not in screen(home, window, "--anonymous", "--json")


@pytest.mark.parametrize("args", [("--until", "11:00"), ("--project", ".")])
def test_a_window_cannot_be_narrowed(home, chat, args):
    ran = home.cli("audit", "--window", "5h", *args)
    assert ran.status == 1
    assert "does not go with" in ran.err
