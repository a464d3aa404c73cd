"""The page: its figures, its bounds, and how it behaves in a real browser."""

import json
import os
import re
import shutil
from datetime import date

import pytest

from ctxcore.audit import floors, timelines
from ctxcore.display.formats import usd
from tests.audit.test_floor_command import opening, tool
from tests.bench import generate
from tests.chat import DAY, HOUR, NOW

HOSTILE = "<img src=x onerror=alert(1)>\"'&{{7*7}}"
CLOSING = "</script><script>alert(1)</script><!--"
CHART = "Chart.getChart(document.querySelector('[data-chart={}]'))"


def written(home, *args):
    """The page's path, and the figures that the same run printed."""
    path = home.root / "audit.html"
    return path, home.json("audit", "--html", path, *args)


def chart_data(path):
    return json.loads(re.search(r'id="chart-data">(.*?)</script>', path.read_text())[1])


@pytest.fixture
def busy(home):
    generate.history(home.config, files=15, requests=900, now=NOW, scale=0.02)


@pytest.fixture
def long_chat(home):
    """Grows, sleeps overnight, is rebuilt and is compacted."""
    chat = home.chat().begin(DAY).turn(250_000, DAY - 60, write=215_000)
    chat.turn(251_000, HOUR, write=251_000)
    return chat.compact(ago=HOUR - 30).turn(45_000, HOUR - 60, write=45_000)


def unavailable(reason):
    (pytest.fail if os.environ.get("CTXCORE_TEST_EVERYTHING") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("playwright is not installed")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        unavailable("chromium is not on PATH")
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))}
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, env=env)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a page offline. Any console message, error, dialog or request fails the test."""
    contexts, problems = [], []

    def open_page(path, width=1200, **options):
        size, url = {"width": width, "height": 900}, path.as_uri()
        contexts.append(browser.new_context(viewport=size, offline=True, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == url or problems.append(request.url))
        page.goto(url)
        return page

    open_page.problems = problems
    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


def hover(page, kind, dataset, index):
    """The text of the tooltip, with the mouse on a point."""
    chart, canvas = CHART.format(kind), page.locator(f"[data-chart={kind}]").first
    point = f"{chart}.getDatasetMeta({dataset}).data[{index}].getCenterPoint()"
    canvas.hover(position=page.evaluate(point))
    for _ in range(100):  # wait_for_function needs eval, which the page's policy forbids
        if page.evaluate(f"{chart}.tooltip.opacity"):
            break
        page.wait_for_timeout(50)
    lines = "t => [...t.title, ...t.body.flatMap(b => b.lines), ...t.footer].join('|')"
    return page.evaluate(f"({lines})({chart}.tooltip)")


def test_the_page_and_json_are_the_plain_audit_and_more(home, busy):
    _, figures = written(home)
    assert figures.pop("timelines")
    assert figures.pop("floor_history")["projects"]
    assert figures == home.json("audit")


def test_a_timeline_marks_pause_rebuild_and_compaction(home, long_chat):
    _, figures = written(home)
    (found,) = figures["timelines"]
    assert [point["context"] for point in found["points"]] == [35_000, 250_000, 251_000, 45_000]
    assert sum(point["usd"] for point in found["points"]) == pytest.approx(figures["totals"]["usd"])
    assert found["pauses"] == [{"request": 3, "seconds": DAY - 60 - HOUR}]
    assert [(one["request"], one["cause"]) for one in found["rebuilds"]] == [(3, "expired")]
    assert found["rebuilds"][0]["extra_usd"] == figures["rebuilds"]["extra_usd"]
    assert found["compactions"] == [{"request": 4, "context_before": 251_000}]


def test_a_timeline_keeps_to_the_period_and_the_main_thread(home):
    chat = home.chat().begin(30 * DAY).turn(60_000, HOUR)
    chat.reply(90_000, HOUR - 10, record={"isSidechain": True}).turn(61_000, HOUR - 20)
    (found,) = written(home)[1]["timelines"]
    assert [point["context"] for point in found["points"]] == [60_000, 61_000]


def test_thinning_keeps_the_peak_and_both_sides_of_every_mark(home):
    chat, ago = home.chat().begin(5 * DAY), 5 * DAY
    for number in range(2, 2001):
        ago -= 2 * HOUR if number == 700 else 10
        if number == 1500:
            chat.compact(ago=ago)
        chat.turn(333_333 if number == 1234 else 40_000 + number, ago)
    (found,) = written(home)[1]["timelines"]
    points = {point["request"]: point["context"] for point in found["points"]}
    assert len(points) < 2 * timelines.STRETCHES + 10
    assert points[1234] == 333_333
    assert {1, 699, 700, 1499, 1500, 2000} <= set(points)


def test_too_many_marks_keep_the_largest_and_say_so(home, monkeypatch):
    monkeypatch.setattr(timelines, "MARKS", 2)
    chat = home.chat().begin(30 * HOUR)
    for hours in 28, 20, 17, 1:
        chat.turn(36_000, hours * HOUR)
    path, figures = written(home)
    assert [one["seconds"] / HOUR for one in figures["timelines"][0]["pauses"]] == [8, 16]
    assert "4 pauses (the largest 2 drawn)" in path.read_text()


def test_many_projects_and_chats_are_bounded_and_nothing_is_dropped_silently(home, monkeypatch):
    monkeypatch.setattr(floors, "CHARTED_SAMPLES", 2)
    for number in range(60):
        home.chat(f"c{number}", project=f"p{number % 12}").begin(HOUR + number)
    path, figures = written(home)
    assert len(figures["timelines"]) == timelines.CHARTED
    charted = figures["floor_history"]["projects"]
    assert [(row["chats"], len(row["samples"])) for row in charted] == [(5, 2)] * floors.CHARTED
    assert "also shows 6 other projects" in path.read_text()
    assert "4 more" in path.read_text()


def test_years_of_days_become_wider_bars_with_the_same_sum(home):
    home.chat().begin(1000 * DAY).turn(50_000, 500 * DAY).turn(60_000)
    path, figures = written(home, "--all")
    days = chart_data(path)["days"]
    assert (days["width"], len(days["starts"])) == (7, 143)
    drawn = sum(map(sum, days["series"].values()))
    assert drawn == pytest.approx(figures["totals"]["usd"], abs=1e-5)


def test_anonymous_leaks_no_name(home):
    common = {"project": "-secret-project", "cwd": "/secret", "model": "secret-model"}
    opening(home, 3, 20_000, prompt="secret prompt", **common).raw(b"broken\n")
    parts = {"/secret/CLAUDE.md": 5000}, {"secret-skill": 2000}, [tool("mcp__secret__x", 1000)]
    chat = opening(home, 2, 28_000, *parts, **common)
    chat.line({"type": "ai-title", "aiTitle": "secret title"})
    chat.path.rename(chat.path.with_name("secret-id.jsonl"))
    named = written(home)[0].read_text()
    for name in "secret-project", "secret-model", "/secret/CLAUDE", "secret-skill", "secret title":
        assert name in named
    path, figures = written(home, "--anonymous")
    everything = path.read_text() + json.dumps(figures)
    assert "secret" not in everything
    assert str(home.root) not in everything
    assert "memory file item 1 added" in everything


@pytest.mark.parametrize("target", [".", "file/audit.html"])
def test_a_path_that_cannot_be_written_is_one_line(home, chat, target):
    (home.project / "file").write_text("kept")
    ran = home.cli("audit", "--html", target)
    assert (ran.status, ran.err.count("\n")) == (1, 1)
    assert target in ran.err
    assert os.listdir(home.project) == ["file"]


def test_tables_equal_json_without_javascript(home, busy, visit):
    path, figures = written(home)
    page = visit(path, java_script_enabled=False)
    assert page.inner_text("#total") == usd(figures["totals"]["usd"])
    assert page.inner_text("#requests") == f"{figures['totals']['requests']:,}"
    expected = {
        "#findings .amount": [row["usd"] for row in figures["findings"]],
        "#rebuilds .strong": [row["extra_usd"] for row in figures["rebuilds"]["by_cause"]],
        "#by-day td:last-child": [row["usd"] for row in reversed(figures["by_day"])],
        "#by-conversation td:last-child": [row["usd"] for row in figures["by_conversation"]],
        "#what-if .strong": [figures["what_if"][f"{k}_usd"] for k in ("main", "ttl_5m", "ttl_1h")],
        "#clean-start b": [figures["what_if"]["clean_returns_saving_usd"]],
        "#floor-saving": [figures["what_if"]["smaller_floor_saving_usd"]],
    }
    for key in "band", "kind", "project", "model", "lifetime":
        expected[f"#by-{key} .strong"] = [row["usd"] for row in figures["by_" + key]]
    for selector, amounts in expected.items():
        assert page.locator(selector).all_text_contents() == list(map(usd, amounts)) != []
    assert page.locator("canvas:visible").count() == 0


def test_charts_equal_json_and_have_labelled_axes(home, busy, visit):
    path, figures = written(home)
    page = visit(path)
    bars = page.evaluate(CHART.format("days") + ".data.datasets.map(d => [d.label, d.data])")
    first = date.fromisoformat(figures["by_day"][0]["day"])
    for row in figures["by_day"]:
        index = (date.fromisoformat(row["day"]) - first).days
        assert dict(bars)["cache read"][index] == row["cache_read_usd"]
        assert sum(values[index] for _, values in bars) == pytest.approx(row["usd"], abs=1e-5)

    def drawn(kind, dataset, key):
        return page.evaluate(
            f"{CHART.format(kind)}.data.datasets[{dataset}].data.map(p => p.{key})"
        )

    assert drawn("timeline", 0, "y") == [p["context"] for p in figures["timelines"][0]["points"]]
    assert drawn("bubbles", 0, "usd") == [row["usd"] for row in figures["by_conversation"]]
    samples = figures["floor_history"]["projects"][0]["samples"]
    assert drawn("floor", 2, "y") == [sample["tokens"] for sample in samples]
    titles = "Object.values(Chart.instances).map(c => [...'xy'].map(a => c.options.scales[a].title.text))"  # noqa: E501
    labels = page.evaluate(titles)
    assert len(labels) == page.locator("canvas").count()
    assert all(x and y for x, y in labels)


def test_hovering_gives_values(home, long_chat, visit):
    path, figures = written(home)
    page = visit(path, timezone_id="UTC")
    rebuilt = hover(page, "timeline", 0, 2)
    assert "Jan 2, 2027, 11:00|Context: 251,000 tokens" in rebuilt
    assert "After a pause of 22h 59m" in rebuilt
    assert f"Cache rebuilt (expired): {usd(figures['rebuilds']['extra_usd'])} extra" in rebuilt
    assert f"Total: {usd(figures['by_day'][0]['usd'])}" in hover(page, "days", 1, 0)
    assert f"{usd(figures['totals']['usd'])} in app" in hover(page, "bubbles", 0, 0)
    assert "35,000 tokens" in hover(page, "floor", 2, 0)


def test_the_axis_switches_and_the_levels_are_the_users(home, long_chat, visit, monkeypatch):
    monkeypatch.setenv("CTX_GUARD_URGENT", "600k")
    page, chart = visit(written(home)[0]), CHART.format("timeline")
    assert page.evaluate(chart + ".scales.y.max") > 600_000
    page.click("text=By request")
    assert page.evaluate(chart + ".data.datasets[0].data.map(p => p.x)") == [1, 2, 3, 4]


def test_hostile_names_are_text(home, visit):
    opening(home, 3, 20_000, project=HOSTILE)
    chat = opening(home, 2, 28_000, {CLOSING: 8000}, project=HOSTILE, model=HOSTILE)
    chat.line({"type": "ai-title", "aiTitle": CLOSING + "\u202e\ud800"})
    page = visit(written(home)[0])
    for table in "project", "model":
        assert HOSTILE in page.inner_text(f"#by-{table}")
    assert CLOSING in page.inner_text("#timelines")
    assert f"memory file {CLOSING} added" in page.inner_text("#floor")
    assert "\u202e" not in page.inner_text("body")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)


def test_the_policy_blocks_requests_and_other_scripts(home, chat, visit):
    page = visit(written(home)[0])
    blocked = page.evaluate(
        """() => new Promise(done => {
            const seen = [];
            addEventListener("securitypolicyviolation", event => {
                if (seen.push(event.effectiveDirective) === 2) done(seen.sort());
            });
            setTimeout(() => done(seen), 10000);
            fetch("data:,x").catch(() => {});
            document.body.append(Object.assign(document.createElement("script"), {text: "1"}));
        })"""
    )
    assert blocked == ["connect-src", "script-src-elem"]
    page.close()
    visit.problems.clear()  # the browser's reports of those two


def test_a_phone_needs_no_sideways_scrolling_and_the_theme_follows(home, busy, visit):
    opening(home, 1, 140_000, {"/" + "long" * 60: 8000}, project="wide" * 50, model="m" * 200)
    page = visit(written(home)[0], width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    line = CHART.format("timeline") + ".data.datasets[0].borderColor"
    light = page.evaluate(line)
    page.emulate_media(color_scheme="dark")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.evaluate(line) != light


def test_no_data(home, visit):
    page = visit(written(home)[0])
    assert page.inner_text("h1") == "No requests since 2026-12-20"
    assert "no transcripts in" in page.inner_text("#notes")


def test_one_request_of_a_model_without_a_price(home, visit):
    home.chat().begin(model="local-model")
    page = visit(written(home)[0])
    assert page.inner_text("#total") == "Spend unknown"
    assert page.inner_text("#by-model .strong") == "no price"
    assert "no price" in hover(page, "timeline", 0, 0)
