"""The page by keyboard, by screen reader, on a phone and on paper."""

import pytest

from ctxcore.display.formats import usd
from tests.audit.test_floor_command import opening
from tests.chat import DAY
from tests.conftest import ROOT
from tests.render.page.conftest import PHONE
from tests.render.page.reader import unavailable

AXE = ROOT / ".cache/js-tools/node_modules/axe-core/axe.min.js"
CHARTS = ["#days-chart", "#timeline", "[data-limit='5-hour limit']", "#bubbles", ".floor[open]"]
FOCUSED = "document.activeElement.ariaLabel ?? document.activeElement.textContent"


def open_every_table(reader):
    for summary in reader.page.locator(".on-request summary:visible").all():
        summary.click()
    reader.settle()


def violations(reader):
    if not AXE.exists():
        unavailable("axe-core is missing; tests/lint-js fetches it")
    reader.page.evaluate(AXE.read_text(encoding="utf-8") + "; null")
    results = reader.page.evaluate("axe.run()")
    assert results["passes"]
    return [(rule["id"], node["html"]) for rule in results["violations"] for node in rule["nodes"]]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_axe_finds_nothing(home, busy, subscribed, visit, scheme, device):
    for days_ago, floor in enumerate((30_000, 30_000, 60_000, 60_000), 1):
        opening(home, days_ago, floor, project="-home-user-storefront", cwd="/home/user/storefront")
    reader = visit(color_scheme=scheme, **device)
    for summary in reader.page.locator(".floor:not([open]) summary").element_handles():
        summary.click()
    assert reader.page.locator(".steps:visible").count()
    assert violations(reader) == []
    for target in "#costliest-day a", "#by-project a >> nth=0", "#chat-list a >> nth=0":
        reader.click(target)
    open_every_table(reader)
    assert violations(reader) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_empty_page_says_what_to_run(visit, scheme):
    reader = visit(color_scheme=scheme)
    assert reader.text("h1") == "No requests since 2026-12-20"
    assert "ctxcore audit --all --html" in reader.text(".empty")
    assert violations(reader) == []


def test_tab_reaches_every_chart_and_each_has_its_own_name(busy, subscribed, visit):
    reader = visit()
    charts = reader.page.get_by_role("slider").evaluate_all("all => all.map(one => one.ariaLabel)")
    assert len(set(charts)) == len(charts) == 6
    visited = []
    for _ in range(60):
        reader.page.keyboard.press("Tab")
        visited.append(reader.page.evaluate(FOCUSED))
    assert set(charts) <= set(visited)


def test_every_value_of_a_timeline_can_be_read_by_keyboard(long_chat, visit):
    reader = visit()
    readings = reader.every_reading("#timeline")
    requests = [reading for reading in readings if not reading.startswith("Pause")]
    (timeline,) = reader.figures["timelines"]
    assert len(requests) == len(timeline["points"]) == 4
    for reading, point in zip(requests, timeline["points"]):
        assert (
            f"{point['context']:,} tokens. Request {point['request']}: {usd(point['usd'])}"
            in reading
        )
    assert ". ".join(reader.readout("#timeline")) == readings[-1]


def test_page_down_goes_from_event_to_event(long_chat, visit):
    reader = visit()
    reader.focus("#timeline")
    reader.press("PageDown")
    assert "Cache rebuilt (expired)" in reader.spoken()
    reader.press("PageDown", "PageDown")
    assert "Compacted from 251k" in reader.spoken()
    reader.press("PageUp", "Escape")
    assert "Cache rebuilt" in reader.spoken()
    assert reader.readout("#timeline") == []


def test_a_choice_by_keyboard_keeps_the_keyboards_place(three_days, visit):
    reader = visit()
    reader.focus("#days-chart")
    reader.press("ArrowRight", "Enter")
    assert reader.text("#scope") == "on Jan 1, 2027"
    assert reader.spoken().startswith("Fri, Jan 1, 2027")
    reader.press("Tab", "Tab", "Tab", "Enter")
    assert reader.page.evaluate(FOCUSED) == "~/billing"
    assert reader.text("#announcement") == f"{reader.text('#total')} in ~/billing on Jan 1, 2027"
    reader.press("Tab", "Tab", "Tab", "Tab", "Enter")
    assert reader.page.evaluate("document.activeElement.id") == "chat-name"
    assert reader.text("#chat-name") == "typo"


def test_many_projects_can_be_skipped(home, visit):
    for number in range(20):
        home.chat(f"c{number}", project=f"p{number}", cwd=f"/p{number}").begin()
    reader = visit()
    reader.focus("#days-chart")
    reader.press("Tab", "Tab", "Enter")
    assert reader.page.evaluate(FOCUSED) == "Search the conversations"


@pytest.mark.parametrize("width", [320, 390])
def test_nothing_on_a_phone_is_cut_off(home, busy, subscribed, visit, width):
    long_names = {"project": "wide", "cwd": "/" + "wide" * 50, "model": "m" * 200}
    opening(home, 1, 140_000, {"/" + "long" * 60: 8000}, **long_names)
    reader = visit(**{**PHONE, "width": width})
    open_every_table(reader)
    assert reader.page.evaluate("document.documentElement.scrollWidth") == width
    too_wide = "all => all.filter(one => one.scrollWidth > one.clientWidth).length"
    assert reader.page.locator(".card, .scroll, #by-project").evaluate_all(too_wide) == 0
    for chart in CHARTS:
        for across in 0.02, 0.5, 0.98:
            assert reader.hover(chart, across)
            box = reader.page.locator(f"{chart} .readout").bounding_box()
            assert 0 <= box["x"] <= width - box["width"]
            assert box["y"] >= 48


@pytest.mark.parametrize("days", [14, 90, 365, 3000])
def test_a_bar_on_a_phone_is_wide_enough_to_tap(home, visit, days):
    home.chat().begin(days * DAY).turn(36_000)
    reader = visit("--all", **PHONE)
    assert reader.page.locator(".piece").first.bounding_box()["width"] >= 10


def test_a_tap_chooses_a_day_and_reads_it(three_days, visit):
    reader = visit(**PHONE)
    reader.tap_chart("#days-chart", 0.55)
    assert reader.chats() == ["login", "invoices", "typo"]
    assert reader.readout("#days-chart")[0] == "Fri, Jan 1, 2027"
    reader.tap_chart("#timeline", 0.97)
    assert "Context: 300,000 tokens" in reader.readout("#timeline")


def test_the_charts_follow_the_width(three_days, visit):
    reader = visit()
    for width in 1, 600:
        reader.page.set_viewport_size({"width": width, "height": 900})
        reader.settle()
    svg = reader.page.locator("#timeline svg")
    assert svg.evaluate("svg => svg.viewBox.baseVal.width") == svg.bounding_box()["width"]


def test_paper_is_light_in_dark_mode_too(long_chat, visit):
    reader = visit(color_scheme="light")
    paints = """all => all.map(one => getComputedStyle(one))
        .map(style => [style.color, style.fill, style.stroke, style.backgroundColor])"""
    parts = reader.page.locator("main *")
    light = parts.evaluate_all(paints)
    reader.page.emulate_media(color_scheme="dark")
    assert parts.evaluate_all(paints) != light
    reader.page.emulate_media(media="print", color_scheme="light")
    on_paper = parts.evaluate_all(paints)
    reader.page.emulate_media(media="print", color_scheme="dark")
    assert parts.evaluate_all(paints) == on_paper
