"""What the page shows is what the report holds."""

import time

import pytest

from ctxcore.display import formats
from ctxcore.display.formats import usd
from ctxcore.render.page import bundling, render
from tests.audit.test_floor_command import opening
from tests.chat import DAY, HOUR, MINUTE


def assert_tables_equal(reader, figures):
    assert reader.text("#total") == usd(figures["totals"]["usd"])
    assert reader.texts("#facts dd")[:3] == [
        f"{figures['totals']['conversations']:,}",
        f"{figures['totals']['requests']:,}",
        f"{figures['rebuilds']['count']:,}",
    ]
    for key in "model", "band", "lifetime":
        rows = [row for row in figures[f"by_{key}"] if row["requests"]]
        expected = [[row[key], f"{row['requests']:,}", usd(row["usd"])] for row in rows]
        assert [row[:3] for row in reader.rows(f"#by-{key}")] == expected
    kinds = [
        [row["kind"], formats.tokens(row["tokens"]), usd(row["usd"])] for row in figures["by_kind"]
    ]
    assert [row[:3] for row in reader.rows("#by-kind")] == kinds
    causes = figures["rebuilds"]["by_cause"]
    assert reader.texts("#rebuilds td.strong") == [usd(row["extra_usd"]) for row in causes]
    chats = figures["by_conversation"][:10]
    assert reader.texts("#chat-list b") == [usd(row["usd"]) for row in chats]


def test_the_whole_page_equals_the_json(busy, visit):
    reader = visit()
    assert_tables_equal(reader, reader.figures)
    projects = [[row["project"], usd(row["usd"])] for row in reader.figures["by_project"]]
    assert [[row[0], row[2]] for row in reader.rows("#by-project")] == projects


def test_a_narrowed_page_equals_the_audit_with_those_options(home, busy, visit):
    reader = visit()
    reader.click("#costliest-day a")
    day = max(reader.figures["by_day"], key=lambda row: row["usd"])["day"]
    options = ["--since", day, "--until", day]
    on_that_day = home.json("audit", *options)
    assert_tables_equal(reader, on_that_day)
    reader.click("#by-project a >> nth=0")
    project = on_that_day["by_project"][0]["project"]
    assert_tables_equal(reader, home.json("audit", *options, "--project", project))


def test_the_day_table_has_every_kind(busy, visit):
    reader = visit()
    reader.click("#by-day summary")
    kinds = ["cache_read_usd", "cache_write_usd", "input_usd", "output_usd", "usd"]
    expected = [[usd(row[kind]) for kind in kinds] for row in reversed(reader.figures["by_day"])]
    assert [row[2:] for row in reader.rows("#by-day")] == expected


def test_without_scripts_the_sums_and_the_savings_are_still_there(busy, visit):
    reader = visit(java_script_enabled=False)
    assert reader.text("#total") == usd(reader.figures["totals"]["usd"])
    for key in "project", "model", "conversation":
        amounts = [usd(row["usd"]) for row in reader.figures[f"by_{key}"]]
        assert reader.texts(f"#plain-by-{key} td.strong") == amounts
    assert reader.page.locator("#findings").is_visible()
    assert reader.page.locator(".chart:visible").count() == 0


def test_it_leads_with_the_savings_of_tune(home, busy, visit):
    reader = visit()
    tuned = home.json("tune", "--days", "14")
    assert tuned["saving_usd"] > 0
    assert reader.page.locator("section").first.get_attribute("id") == "findings"
    after = usd(tuned["spend_usd"] - tuned["saving_usd"])
    assert f"{after} instead of {usd(tuned['spend_usd'])}" in reader.text("#saving")
    findings = reader.figures["findings"]
    assert reader.texts("#findings .amount") == [usd(finding["usd"]) for finding in findings]


def test_the_cache_card_says_what_to_set(home, visit):
    for number in range(12):
        chat = home.chat(f"c{number}").begin(DAY, floor=150_000)
        for turn in range(1, 30):
            chat.turn(150_000 + turn, DAY - turn * 20 * MINUTE, write=150_000 + turn)
    reader = visit()
    assert "1-hour cache" in reader.text(".ttl .verdict")
    assert "promptCacheTtl" in reader.text(".ttl .change")
    (lever,) = [one for one in reader.figures["savings"]["levers"] if one["recommended"]]
    assert reader.rows(".ttl") == [
        ["1 hour, for conversations", f"{usd(lever['saving_usd'])} less"]
    ]


def test_a_short_history_gets_no_verdict(chat, visit):
    reader = visit()
    assert "too early" in reader.text("#saving")
    assert "too early" in reader.text(".ttl .verdict")


def test_a_timeline_reads_the_same_at_every_height(long_chat, visit):
    reader = visit()
    for across in 0.08, 0.5, 0.94, 0.99:
        readings = [reader.hover("#timeline", across, down) for down in (0.05, 0.5, 0.95)]
        assert readings[0] == readings[1] == readings[2] != []


def test_a_pause_reads_as_a_pause_up_to_its_ends(long_chat, visit):
    reader = visit()
    for across in 0.12, 0.5, 0.9:
        assert reader.hover("#timeline", across)[:3] == [
            "Pause of 21h 59m",
            "Jan 1, 12:01 to Jan 2, 10:00",
            "Left at 250,000 tokens",
        ]


def test_the_events_of_a_conversation_as_a_table(long_chat, visit):
    reader = visit()
    reader.click("#events summary")
    extra = usd(reader.figures["rebuilds"]["extra_usd"])
    assert [row[1] for row in reader.rows("#events")] == [
        f"After a pause of 21h 59m. Cache rebuilt (expired): 250k, {extra} extra",
        "Compacted from 251k",
    ]


def test_the_levels_are_the_users_and_are_explained(long_chat, visit, monkeypatch):
    monkeypatch.setenv("CTX_GUARD_WARN", "100k")
    monkeypatch.setenv("CTX_GUARD_URGENT", "240k")
    reader = visit()
    assert reader.texts("#chat .legend li")[-2:] == [
        "100k: the status line turns yellow",
        "240k: it turns red",
    ]
    assert reader.page.locator("#timeline path.level").count() == 2


def test_by_request_spaces_the_requests_evenly(long_chat, visit):
    reader = visit()
    reader.click("text=By request")
    assert reader.texts("#timeline .below") == ["1", "2", "3", "4"]


def test_hiding_a_kind_leaves_the_total(long_chat, visit):
    reader = visit()
    before = reader.hover("#days-chart", 0.3)
    assert before[1] == f"Total: {usd(reader.figures['by_day'][0]['usd'])}, 2 requests"
    reader.click("#days-legend >> text=cache write")
    assert reader.page.locator(".piece.write").count() == 0
    assert reader.hover("#days-chart", 0.3) == before


def test_155_minutes_are_2h_35m(home, visit):
    chat = home.chat().begin(155 * MINUTE)
    for minutes_ago in range(150, -1, -5):
        chat.turn(36_000, minutes_ago * MINUTE)
    reader = visit()
    assert reader.texts("#chat-facts dd")[2:4] == ["2h 35m", "2h 35m"]
    assert reader.hover("#bubbles", 0.5)[-1] == "Alive 2h 35m, active 2h 35m"


def test_a_model_without_a_price_never_costs_nothing(home, visit):
    home.chat().begin(DAY, floor=90_000, model="local").turn(91_000, write=91_000, model="local")
    reader = visit()
    for table in "by-day", "events":
        reader.click(f"#{table} summary")
    assert reader.text("#total") == "Spend unknown"
    assert set(reader.texts("#spend td.strong, #kinds td.strong, #rebuilds td.strong")) == {
        "no price"
    }
    readings = reader.every_reading("#timeline") + reader.every_reading("#days-chart")
    assert "$0.00" not in reader.text("main") + "".join(readings)


def test_a_model_without_a_price_beside_one_with(home, chat, visit):
    home.chat("other").begin(model="local")
    assert visit().rows("#by-model")[1] == ["local", "1", "no price", "-"]


def test_the_floor_lists_its_largest_steps(home, visit):
    for days_ago, floor in zip(range(12, 0, -2), (20, 60, 30, 50, 56, 62)):
        opening(home, days_ago, floor * 1000)
        opening(home, days_ago - 1, floor * 1000)
    assert visit().texts(".steps b") == ["+40.0k", "-30.0k", "+20.0k"]


@pytest.mark.posix
def test_times_are_those_of_the_machine_that_wrote_the_page(home, visit, monkeypatch):
    monkeypatch.setenv("TZ", "America/New_York")
    time.tzset()
    home.chat().begin(100 * DAY + 10 * HOUR).turn(36_000, 10 * HOUR)
    reader = visit("--all", timezone_id="Asia/Tokyo")
    in_summer, _, in_winter = reader.every_reading("#timeline")
    assert in_summer.startswith("Sep 23, 2026, 22:00")
    assert in_winter.startswith("Jan 1, 2027, 21:00")
    assert [row["day"] for row in reader.figures["by_day"]] == ["2026-09-23", "2027-01-01"]


def test_the_scripts_write_numbers_as_the_terminal_does(browser, tmp_path):
    source = render.FOLDER / "scripts/formats.js"
    (tmp_path / source.name).write_bytes(source.read_bytes())
    page = browser.new_page()
    page.add_script_tag(path=render.FOLDER / "vendor/d3.min.js")
    page.add_script_tag(content=bundling.joined(tmp_path))
    amounts = [0, 1e-6, 0.00094, 0.0094, 0.0095, 0.125, 0.375, 1.005, 1.015, 999.995, 1234567.891]
    counts = [0, 999, 1000, 2500, 34_500, 35_500, 999_499, 999_500, 1_250_000, 999_950_000]
    seconds = [0, 59.9, 60, 3599, 3600, 155 * 60, 48 * HOUR - 1, 48 * HOUR, 400 * DAY + HOUR]
    assert page.evaluate("all => all.map(usd)", amounts) == list(map(usd, amounts))
    assert page.evaluate("all => all.map(tokens)", counts) == list(map(formats.tokens, counts))
    exact = [formats.duration(one, exact=True) for one in seconds]
    assert page.evaluate("all => all.map(duration)", seconds) == exact
    page.close()
