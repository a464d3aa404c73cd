"""The page as a file: its size, what it says it leaves out, and the user's names in it."""

import base64
import json
import os
import re
import zlib

import pytest

from ctxcore.audit import floors
from ctxcore.render.page import bundling, fitting, render
from tests.audit.test_floor_command import opening, tool
from tests.chat import DAY, HOUR

MARKUP = "<img src=x onerror=alert(1)>\"'&{{7*7}}`"
CLOSING = "</script><script>alert(1)</script><!--"


def written(home, *args):
    """The page's text, and the figures that the same run printed."""
    path = home.root / "audit.html"
    figures = home.json("audit", "--html", path, *args)
    return path.read_text(encoding="utf-8"), figures


def with_what_is_compressed(text):
    blocks = re.findall(r'<script type="application/octet-stream" id="\w+">(.*?)</script>', text)
    assert blocks
    return text + "".join(zlib.decompress(base64.b64decode(block)).decode() for block in blocks)


def test_the_json_of_a_page_is_the_plain_audit_and_more(home, busy, subscribed):
    _, figures = written(home)
    for key in "timelines", "floor_history", "slices", "limits":
        assert figures.pop(key)
    assert figures == home.json("audit")


def test_the_slices_add_up_to_the_totals(home, busy):
    _, figures = written(home)
    for key in "requests", "usd", "subagent_usd", "cache_read_tokens":
        total = sum(row[key] for row in figures["slices"]["spend"])
        assert total == pytest.approx(figures["totals"][key])
    assert (
        sum(row["count"] for row in figures["slices"]["rebuilds"]) == figures["rebuilds"]["count"]
    )


def test_a_small_history_loses_nothing(home, busy):
    assert "To keep this file small" not in written(home)[0]


def test_timelines_are_thinned_to_fit_and_keep_their_events(home, busy, visit, monkeypatch):
    whole, figures = written(home)
    monkeypatch.setattr(render, "LARGEST", len(whole.encode()) - 8000)
    monkeypatch.setattr(fitting, "FAVOURED", 0)
    reader = visit()
    assert (home.root / "audit.html").stat().st_size < render.LARGEST + 500
    assert "Every pause, rebuild and compaction is kept" in reader.text("#left-out")
    costliest = figures["timelines"][0]
    assert f"of {costliest['requests']} requests are drawn" in reader.text("#timeline-note")
    assert reader.page.locator("#timeline .diamond").count() == len(costliest["rebuilds"]) > 0
    assert reader.page.locator("#timeline rect.pause").count() == len(costliest["pauses"]) > 0


def test_the_costliest_conversation_keeps_its_shape_longest(home, visit, monkeypatch):
    monkeypatch.setattr(render, "LARGEST", 0)
    monkeypatch.setattr(fitting, "FAVOURED", 1)
    for name, size in ("costly", 90_000), ("cheap", 40_000):
        chat = home.chat(name)
        for number in range(20):
            chat.turn(size + number, HOUR - number)
    reader = visit()
    assert len(reader.every_reading("#timeline")) == 20
    reader.click("#chat-list a >> nth=1")
    assert len(reader.every_reading("#timeline")) == 2


@pytest.fixture
def many_pauses(home):
    """Each is longer than the one before."""
    ago = 13 * DAY
    chat = home.chat().begin(ago)
    for number in range(1, 201):
        ago -= HOUR + 10 * number
        chat.turn(36_000, ago)


def test_where_events_do_not_fit_the_largest_stay(home, many_pauses, visit, monkeypatch):
    whole, _ = written(home)
    monkeypatch.setattr(render, "LARGEST", len(whole.encode()) - 200)
    reader = visit()
    assert "Of 200 pauses, rebuilds and compactions, 40 of the largest" in reader.text("#left-out")
    assert "200 pauses (the largest 40 drawn)" in reader.text("#timeline-note")
    assert reader.every_reading("#timeline")[-2].startswith("Pause of 1h 33m")


def test_a_page_that_cannot_fit_keeps_its_events(home, many_pauses, visit, monkeypatch):
    monkeypatch.setattr(render, "LARGEST", 0)
    assert visit().text("#timeline-note") == "200 pauses."


def test_a_floor_without_a_chart_is_counted_and_still_has_its_size(home, visit):
    for number in range(floors.CHARTED + 2):
        home.chat(f"c{number}", project=f"p{number}", cwd=f"/p{number}").begin()
    reader = visit(address="#project=/p7")
    assert "also shows 2 other projects" in reader.text("#floor")
    assert "The floor of /p7 is 35.0k" in reader.text("#no-floor")


def test_anonymous_leaks_no_name(home, subscribed):
    common = {"project": "-secret-project", "cwd": "/secret-project", "model": "secret-model"}
    opening(home, 3, 20_000, prompt="secret prompt", **common).raw(b"broken\n")
    parts = {"/secret/CLAUDE.md": 5000}, {"secret-skill": 2000}, [tool("mcp__secret__x", 1000)]
    chat = opening(home, 2, 28_000, *parts, **common)
    chat.line({"type": "ai-title", "aiTitle": "secret title"})
    home.chat("secret-id", project="-secret-project", cwd="/secret-project").begin(20 * DAY).turn(
        40_000
    )
    named, _ = written(home)
    for name in "-project", "-model", "/CLAUDE", "-skill", " title", "-id":
        assert "secret" + name in named
    text, figures = written(home, "--anonymous", "--project", "secret")
    everything = with_what_is_compressed(text) + json.dumps(figures)
    assert "secret" not in everything
    assert str(home.root) not in everything


def test_an_anonymous_page_can_still_be_narrowed(three_days, visit):
    reader = visit("--anonymous")
    reader.click("#by-project >> text=project 2")
    reader.click("#chat-list a >> nth=0")
    assert re.fullmatch(r"in “chat \d” in project 2 on Jan 1, 2027", reader.text("#scope"))


def test_names_stay_text(home, visit):
    place = {"project": "odd", "cwd": "/" + MARKUP}
    opening(home, 3, 20_000, **place)
    chat = opening(home, 2, 28_000, {CLOSING: 8000}, model=MARKUP, **place)
    chat.line({"type": "ai-title", "aiTitle": CLOSING + "\u202e\ud800"})
    reader = visit()
    assert MARKUP in reader.text("#by-model")
    assert MARKUP in reader.text("#notes")
    assert f"memory file {CLOSING} added" in reader.text("#floor")
    reader.click("#by-project a")
    reader.click("#chat-list a >> nth=1")
    assert MARKUP in reader.text("#scope")
    assert CLOSING in reader.text("#scope")
    assert "\u202e" not in reader.text("body")
    assert reader.page.locator("img").count() == 0


def test_the_policy_allows_no_request_and_no_other_script(chat, visit):
    reader = visit()
    blocked = reader.page.evaluate(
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
    reader.page.close()
    reader.problems.clear()  # the browser's reports of those two


def test_the_page_carries_the_licence_of_its_library(home, chat):
    assert (render.FOLDER / "vendor/LICENSE-d3").read_text().strip() in written(home)[0]


@pytest.mark.parametrize("target", [".", "file/audit.html"])
def test_a_path_that_cannot_be_written_is_one_line(home, chat, target):
    (home.project / "file").write_text("kept")
    ran = home.cli("audit", "--html", target)
    assert (ran.status, ran.err.count("\n")) == (1, 1)
    assert os.listdir(home.project) == ["file"]


def test_a_module_comes_after_those_that_it_imports(tmp_path):
    (tmp_path / "a.js").write_text('import {\n  b,\n} from "./b.js";\nexport const a = b;\n')
    (tmp_path / "b.js").write_text("export const b = 1;\n")
    assert bundling.joined(tmp_path) == "const b = 1;\n\nconst a = b;\n"
