"""A subscription's limits over time."""

from ctxcore.render.page import limits
from tests.chat import DAY, HOUR, NOW
from tests.render.page.conftest import record_window

FIVE_HOURS = "[data-limit='5-hour limit']"


def test_there_is_no_section_without_a_reading(chat, visit):
    assert visit().page.locator("#limits").count() == 0


def test_every_reading_can_be_read(three_days, subscribed, visit):
    reader = visit()
    readings = reader.every_reading(FIVE_HOURS)
    assert reader.texts(".tally") == ["Ran out in 1 of 2 windows", "At most 26% in 1 window"]
    assert len(readings) == 6
    assert readings[2] == "Jan 1, 2027, 13:00. 5-hour limit: 100% used. Resets Jan 1, 16:00"
    assert "7-day limit: 26% used" in reader.every_reading("[data-limit='7-day limit']")[-1]


def test_a_peak_leads_to_what_ran_on_its_day(three_days, subscribed, visit):
    reader = visit()
    reader.focus(FIVE_HOURS)
    reader.press("PageDown", "Enter")
    assert reader.chats() == ["login", "invoices", "typo"]
    assert len(reader.every_reading(FIVE_HOURS)) == 3
    assert reader.texts(".tally") == ["Ran out in 1 of 1 window", "At most 23% in 1 window"]


def test_a_day_without_a_reading(three_days, subscribed, visit):
    reader = visit(address="#day=2026-12-31")
    assert reader.text("#limits .card") == "There is no reading for these days."


def test_a_window_holds_its_reading_past_midnight(home, three_days, visit):
    record_window(home, NOW - 14 * HOUR, [40], 10)
    reader = visit(address="#day=2027-01-02")
    (reading,) = reader.every_reading(FIVE_HOURS)
    assert reading.startswith("Jan 1, 2027, 22:00. 5-hour limit: 40% used")


def test_each_window_is_a_row(three_days, subscribed, visit):
    reader = visit()
    reader.click("#by-window summary")
    used = {(row[1], row[-1]) for row in reader.rows("#by-window")}
    assert used == {("5-hour limit", "100%"), ("5-hour limit", "30%"), ("7-day limit", "26%")}


def test_two_accounts_have_a_chart_each(home, three_days, subscribed, visit):
    record_window(home, NOW - DAY, [5, 6], 70, week=NOW + 4 * DAY)
    assert visit().texts("#limits h3") == [
        "5-hour limit, account 1",
        "5-hour limit, account 2",
        "7-day limit, account 1",
        "7-day limit, account 2",
    ]


def test_many_readings_are_thinned_and_keep_their_peaks(three_days, subscribed, visit, monkeypatch):
    monkeypatch.setattr(limits, "MOST_READINGS", 2)
    reader = visit()
    assert "draw 6 of 12 readings" in reader.text("#limits-left-out")
    assert "100% used" in reader.every_reading(FIVE_HOURS)[1]
