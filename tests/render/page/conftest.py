"""A real browser, and some histories to look at in it."""

import os
import shutil

import pytest

from ctxcore.live import limit_log
from tests.bench import generate
from tests.chat import DAY, HOUR, NOW
from tests.render.page.reader import Reader, unavailable

PHONE = {"width": 390, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="package")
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
def visit(browser, home):
    """Writes the page and opens it offline. A console message, error or request fails the test."""
    readers = []

    def write_and_open(*args, address="", **options):
        path = home.root / "audit.html"
        figures = home.json("audit", "--html", path, *args)
        readers.append(Reader(browser, figures, **options))
        readers[-1].open(path, address)
        return readers[-1]

    yield write_and_open
    for reader in readers:
        reader.page.context.close()
        assert reader.problems == []


@pytest.fixture
def busy(home):
    """Two weeks, five projects, subagents, pauses and rebuilds."""
    generate.history(home.config, files=30, requests=2400, now=NOW, scale=0.02)


@pytest.fixture
def long_chat(home):
    """Grows, sleeps overnight, is rebuilt and is compacted."""
    chat = home.chat().begin(DAY).turn(250_000, DAY - 60, write=215_000)
    chat.turn(251_000, 2 * HOUR, write=251_000)
    return chat.compact(ago=HOUR + 30).turn(45_000, HOUR + 10, write=45_000)


@pytest.fixture
def three_days(home):
    """`login` runs over two days in ~/app. `invoices` and `typo` share a day in ~/billing."""

    def titled(name, project):
        chat = home.chat(f"id-{name}", project=project, cwd=str(home.root / project))
        return chat.line({"type": "ai-title", "aiTitle": name})

    titled("login", "app").begin(2 * DAY).turn(300_000, DAY, write=300_000)
    titled("invoices", "billing").begin(DAY).turn(120_000, DAY - 60, write=85_000)
    titled("typo", "billing").begin(DAY)
    titled("readme", "app").begin(HOUR, floor=40_000)


def record_window(home, start, percents, weekly, week=NOW + 2 * DAY):
    """Readings an hour apart, as the status line logs them. Each adds a point to the week."""
    for hours, percent in enumerate(percents):
        entry = limit_log.Entry(
            time=start + hours * HOUR,
            five_hours=percent,
            resets_at=start + 5 * HOUR,
            seven_days=weekly + hours,
        )
        limit_log.append(str(home.state), week, entry)


@pytest.fixture
def subscribed(home):
    """The 5-hour limit ran out yesterday, and is at 30% today."""
    record_window(home, NOW - DAY - HOUR, [10, 60, 100], weekly=21)
    record_window(home, NOW - 3 * HOUR, [5, 20, 30], weekly=24)
