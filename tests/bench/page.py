"""Times making the page and using it, on a year of history and on ten times that.

    python -m tests.bench.page FOLDER

FOLDER keeps the generated histories (2.5 GB) for the next run. Needs playwright and chromium.
"""

import argparse
import random
import shutil
import statistics
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from ctxcore.live import limit_log
from tests.bench import generate
from tests.bench.timing import ctxcore, peak_mib, scratch_env, seconds

TRANSCRIPTS = 1500
REQUESTS = 100_000
RUNS = 5
DAY = 86_400

# Each runs in the page. A choice is timed up to the frame after it is drawn.
CLICK = "() => document.querySelector('{}').click()"
ACTIONS = {
    "choose a day": CLICK.format("#costliest-day a"),
    "choose a project": CLICK.format("#by-project a"),
    "choose a conversation": CLICK.format("#chat-list li:last-child a"),
}
TIMED = """async () => {{
    const changed = new Promise(done => addEventListener("hashchange", done, {{once: true}}));
    const start = performance.now();
    ({})();
    await changed;
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}}"""
SEARCH = """async () => {
    const start = performance.now();
    const box = document.getElementById("search");
    box.value = "login";
    box.dispatchEvent(new Event("input"));
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def record_limits(state, now, days, seed=1):
    """Two 5-hour windows on each day, which rise by one point at a time."""
    rng = random.Random(seed)
    first = now - days * DAY
    for day in range(days):
        week = first + (day // 7 + 1) * 7 * DAY
        if day % 7 == 0:
            weekly = 0.0
        for start in first + day * DAY, first + (day + 0.25) * DAY:
            peak = min(100, rng.randrange(15, 115))
            for percent in range(1, peak + 1):
                weekly += 0.09
                entry = limit_log.Entry(
                    time=start + percent * 12_000 / peak,
                    five_hours=percent,
                    resets_at=start + 5 * 3600,
                    seven_days=int(weekly),
                )
                limit_log.append(str(state), week, entry)


def prepare(home, times):
    config = home / ".claude"
    if not config.exists():
        projects = [f"project-{number}" for number in range(10 * times)]
        size = {"files": TRANSCRIPTS * times, "requests": REQUESTS * times}
        generate.history(config, **size, days=365, scale=0.005, projects=projects)
        record_limits(config / ".ctx-guard", time.time(), 365)
    seconds(ctxcore("history"), scratch_env(home))


def time_commands(home, path):
    env = scratch_env(home)
    commands = {
        "audit --all": ctxcore("audit", "--all"),
        "audit --all --html": ctxcore("audit", "--all", "--html", path),
    }
    for name, argv in commands.items():
        median = statistics.median(seconds(argv, env) for _ in range(RUNS))
        print(f"  {name}: {median:.2f} s, {peak_mib(argv, env):.0f} MiB")
    print(f"  size: {path.stat().st_size / 1e6:.2f} MB")


def one_visit(browser, path):
    """Milliseconds for each thing that a reader does."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.goto(path.as_uri())
    page.wait_for_selector("html.scripted")
    taken = {"open": page.evaluate("performance.now()")}
    for name, action in ACTIONS.items():
        taken[name] = page.evaluate(TIMED.format(action))
        taken["Back to everything"] = page.evaluate(TIMED.format("() => history.back()"))
    taken["first search"] = page.evaluate(SEARCH)
    page.close()
    return taken


def time_browser(home, path):
    with sync_playwright() as playwright:
        program = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, env=scratch_env(home))
        visits = [one_visit(browser, path) for _ in range(RUNS)]
    for name in visits[0]:
        print(f"  {name}: {statistics.median(visit[name] for visit in visits):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    args = parser.parse_args()
    for times in args.times:
        home = args.folder.resolve() / f"{times}x"
        print(f"{TRANSCRIPTS * times:,} transcripts, {REQUESTS * times:,} requests, in a year")
        prepare(home, times)
        time_commands(home, home / "audit.html")
        time_browser(home, home / "audit.html")


if __name__ == "__main__":
    main()
