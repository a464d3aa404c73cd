"""Which requests a period holds, what it is called, and what it is compared with."""

import time

import pytest
from pytest import approx

from tests.chat import DAY, HOUR, MINUTE, NOW, OPUS


def spend(chat, ago, dollars):
    """One request that costs this much: a million tokens of output are $20."""
    usage = {"input_tokens": 0, "output_tokens": int(dollars * 50_000)}
    return chat.turn(3, ago, message={"usage": usage})


def first_lines(home, *args):
    return home.cli("audit", *args).out.split("\n\n")[0].splitlines()


@pytest.fixture
def morning(home):
    """It is noon. Each request costs twice the one before, so a sum tells which were counted."""
    chat = home.chat()
    for number, ago in enumerate([13 * HOUR, 3 * HOUR + 1, 3 * HOUR, HOUR + 1, HOUR]):
        spend(chat, ago, 2**number)


@pytest.mark.parametrize(
    ("args", "usd", "heading"),
    [
        (("--since", "2027-01-02 09:00"), 28, "since 2027-01-02 09:00"),
        (("--since", "2027-01-02T08:59:59"), 30, "since 2027-01-02 08:59:59"),
        (("--since", "2027-01-02T10:00+01:00"), 28, "since 2027-01-02 09:00"),
        (("--since", "2027-01-02T09:00:00Z"), 28, "since 2027-01-02 09:00"),
        (("--since", "9:00", "--until", "11:00"), 12, "from 2027-01-02 09:00 to 2027-01-02 11:00"),
        (("--since", "22:00"), 31, "since 2027-01-01 22:00"),
        (("--since", "22:00", "--until", "23:30"), 1, "from 2027-01-01 22:00 to 2027-01-01 23:30"),
        (("--since", "22:00", "--until", "9:00"), 3, "from 2027-01-01 22:00 to 2027-01-02 09:00"),
        (("--days", 1, "--until", "9:00"), 2, "from 2027-01-02 to 2027-01-02 09:00"),
        (("--since", "2027-01-01", "--until", "2027-01-01"), 1, "on 2027-01-01"),
        (("--all", "--until", "2027-01-02 09:00"), 3, "until 2027-01-02 09:00"),
    ],
)
def test_a_period_is_exact_to_the_request(home, morning, args, usd, heading):
    assert first_lines(home, *args)[0] == f"${usd}.00 {heading}"
    rows = home.cli("audit", "--csv", *args).out.splitlines()[1:]
    assert len(rows) == home.json("audit", *args)["totals"]["requests"] == bin(usd).count("1")


@pytest.mark.parametrize(
    "args", [("--since", "0001-01-01", "--until", "9999-12-31"), ("--days", 100_000)]
)
def test_the_ends_of_the_calendar_work(home, morning, args):
    assert home.json("audit", *args)["totals"]["usd"] == 31
    assert first_lines(home, *args)[0] == "$31.00 in all history"


def test_the_last_day_of_the_calendar_means_no_end(home, morning):
    assert home.json("audit", "--until", "9999-12-31") == home.json("audit")


@pytest.mark.parametrize("args", [("--since", "9999-12-31"), ("--until", "0001-01-01")])
def test_a_period_that_lies_wholly_out_of_reach_is_refused(home, morning, args):
    ran = home.cli("audit", *args)
    assert (ran.status, " ".join(args) in ran.err) == (1, True)


@pytest.mark.parametrize("when", ["soon", "25:00", "2027-02-30", "2027-01-02 14", ""])
def test_a_time_that_cannot_be_read_is_refused_with_an_example(home, morning, when, capsys):
    with pytest.raises(SystemExit):
        home.cli("audit", "--since", when)
    assert "2027-01-31 14:30" in capsys.readouterr().err


def test_a_period_that_ends_before_it_starts_is_refused(home, morning):
    ran = home.cli("audit", "--since", "2027-01-02 10:00", "--until", "2027-01-02 09:00")
    assert ran.status == 1
    assert "is not before" in ran.err


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed")
def test_a_day_of_25_hours_is_one_day(home, monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    midnight = 69 * DAY + 14 * HOUR  # of 2026-10-25, when the clocks went back
    chat = home.chat()
    for number, later in enumerate([-1, 0, 25 * HOUR - 1, 25 * HOUR]):
        spend(chat, midnight - later, 2**number)
    ran = home.spawn("-m", "ctxcore", "audit", "--since", "2026-10-25", "--until", "2026-10-25")
    assert ran.out.startswith("$6.00 on 2026-10-25")
    assert "only partly in your history: $1.00" in ran.out


def test_weeks_begin_on_monday(home):
    chat = home.chat()
    for days, dollars in (12, 1), (6, 2), (5, 4), (0, 8):
        spend(chat, days * DAY, dollars)
    weeks = home.json("audit")["by_week"]
    assert [(row["week"], row["usd"]) for row in weeks] == [("2026-12-21", 3), ("2026-12-28", 12)]
    lines = [line.split() for line in home.cli("audit", "--by", "week").out.splitlines()]
    assert ["2026-12-28", "2", "$12.00", "80%"] in lines


def test_a_filter_is_named_with_its_dates(home):
    spend(spend(home.chat(), 40 * DAY, 1), 30 * DAY, 2)
    spend(home.chat("other", project="other", cwd="/work/other"), 0, 4)
    heading = first_lines(home, "--all", "--project", "app")[0]
    assert heading == "$3.00 in ~/app from 2026-11-23 to 2026-12-03"
    assert first_lines(home, "--project", "other")[0] == "$4.00 in /work/other since 2026-12-20"
    assert first_lines(home, "--project", ".")[0].startswith(
        "No requests in ~/app since 2026-12-20"
    )


def test_the_period_before_is_as_many_days(home):
    chat = home.chat()
    for days, dollars in (28, 64), (27, 3), (14, 5), (13, 1), (5, 2), (0, 3):
        spend(chat, days * DAY, dollars)
    spend(home.chat("other", project="other", cwd="/work/other"), 20 * DAY, 32)
    compared = home.json("audit", "--project", ".")["period_before"]
    before = compared["before"]
    assert (before["period"]["since"], before["period"]["until"]) == ("2026-12-06", "2026-12-19")
    assert (before["usd"], before["requests"], compared["after"]["usd"]) == (8, 2, 6)
    assert (compared["spend_change"], compared["per_request_change"]) == (-0.25, -0.5)
    assert first_lines(home, "--project", ".")[1:3] == [
        "3 requests in 1 conversation, $2.00 a request.",
        "The period before: $8.00 (now 25% less), $4.00 a request (now 50% less).",
    ]


def test_some_hours_are_compared_with_as_many_hours(home, morning):
    before = home.json("audit", "--since", "10:30")["period_before"]["before"]
    assert before["period"] == {"since": "2027-01-02 09:00", "until": "2027-01-02 10:30"}
    assert before["usd"] == 4


def test_spend_is_not_compared_with_a_period_that_the_history_barely_covers(home):
    spend(spend(home.chat(), 15 * DAY, 1), 0, 3)
    compared = home.json("audit")["period_before"]
    assert (compared["spend_change"], compared["per_request_change"]) == (None, 2)
    assert "only partly in your history" in first_lines(home)[2]


def test_nothing_is_compared_without_an_earlier_period(home, morning):
    for args in (), ("--all",):
        assert home.json("audit", *args)["period_before"] is None
        assert "before" not in " ".join(first_lines(home, *args))


def test_the_first_lines_give_the_whole_bill(home):
    usage = {OPUS: {"outputTokens": 175_000}}
    chat = spend(home.chat(), MINUTE, 3)
    chat.line({"type": "cost-state", "startTime": int(NOW - HOUR) * 1000, "modelUsage": usage})
    heading, _, basis = first_lines(home)
    assert heading.startswith("$3.00 since")
    assert basis.startswith("The whole bill is $3.50 at list prices")
    assert "$0.50 more, unaccounted for" in basis


def test_requests_without_a_price_do_not_lower_the_mean(home):
    spend(home.chat(), MINUTE, 3).turn(50_000, model="mystery")
    assert first_lines(home)[1] == "2 requests in 1 conversation, $3.00 a request."


def test_the_time_since_tuning_is_compared_per_request_and_per_day(home, monkeypatch):
    chat = home.chat()
    for days, dollars in (40, 64), (30, 40), (10, 20), (1, 3), (0, 0.2):
        spend(chat, days * DAY, dollars)
    monkeypatch.setattr("ctxcore.setup.tuned.applied_at", lambda config: NOW - 2 * DAY)
    compared = home.json("audit")["since_tuning"]
    assert (compared["before"]["usd_per_day"], compared["after"]["usd_per_day"]) == (2, 1.6)
    assert compared["spend_change"] == -0.2
    assert compared["per_request_change"] == approx(1.6 / 30 - 1, abs=1e-4)
    shown = " ".join(first_lines(home))
    assert "$1.60 a request (95% less), $1.60 a day (20% less)" in shown
    assert "too early to tell" in shown
    assert home.json("audit", "--until", "2026-12-30")["since_tuning"] is None
