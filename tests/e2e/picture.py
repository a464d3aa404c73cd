"""Draws docs/line.png from screens of the real client: tests/e2e/run tests/e2e/picture.py"""

import html
import io
import shutil
import threading

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from tests.conftest import ROOT
from tests.e2e.clock import until
from tests.e2e.replies import Reply, bash

COLUMNS = 80
STYLE = """
body { margin: 0; padding: 16px; width: max-content; background: #f3f3f1;
       font: 15px 'Liberation Sans', sans-serif; color: #222 }
main { display: grid; grid-template-columns: auto auto; gap: 16px }
section { display: flex; flex-direction: column }
h2 { margin: 0 0 6px; font-size: 15px }
pre { flex: 1; margin: 0; padding: 10px 12px; width: 80ch; border-radius: 6px; background: #0c0c0c;
      color: #ddd; font: 13px/1.25 'DejaVu Sans Mono', monospace; overflow: hidden }
span[style*='background-color: #fd971f'] { color: #0c0c0c !important }
aside { margin-bottom: 8px; padding: 10px 12px; width: 624px; border: 1px solid #bbb;
        border-radius: 10px; background: white }
"""


def panel(caption, window, first, last=None, notice=""):
    """The rows from the last one that holds `first`, with no two blank ones together."""
    # The font lacks one of the client's marks.
    rows = Text.from_ansi(window.rows("-e").replace("⎿", "└")).split()
    start = max(index for index, row in enumerate(rows) if first in row.plain)
    console = Console(file=io.StringIO(), record=True, width=COLUMNS)
    was_blank = False
    for row in rows[start:]:
        if last and last in row.plain:
            break
        is_blank = not row.plain.strip() or "/effort" in row.plain
        if not (is_blank and was_blank):
            console.print("" if is_blank else row, soft_wrap=True)
        was_blank = is_blank
    code = console.export_html(theme=MONOKAI, inline_styles=True, code_format="{code}")
    popup = f"<aside>{html.escape(notice)}</aside>" if notice else ""
    return f"<section><h2>{caption}</h2>{popup}<pre>{code.rstrip()}</pre></section>"


def panels(client):
    client.install(
        env={"CTX_GUARD_HOLD_USD": "1"}, autoCompactWindow=400_000, spinnerTipsEnabled=False
    )
    client.use_clock()
    window = client.window(columns=COLUMNS)
    window.turn("Add retries to the uploader", Reply(35_000, text="Added."))
    window.turn("Read the logs", Reply(60_000, [bash()]), Reply(130_000, text="The queue drops."))
    gate = threading.Event()
    client.api.script.append(Reply(205_000, [bash()], text="Running the tests."))
    client.api.script.append(Reply(250_000, text="Fixed: jobs are now acked last.", gate=gate))
    window.type("Fix the queue")
    window.wait_for(r"YELLOW.*205k · ")
    yield panel("A warning while Esc can still stop the turn", window, "Fix the queue", "mode on")

    gate.set()
    window.wait_for("acked last.* done ")
    client.skip(250)
    window.wait_for("at stake")
    notice = until(lambda: [text for text in window.notifications() if "expires" in text])[0]
    yield panel("A notice before the cache expires", window, "acked last", "mode on", notice)

    client.skip(3600)
    window.type("Now update the docs")
    window.wait_for("esc to cancel")
    yield panel("If you opt in, a question before a costly rewrite", window, "Now update the docs")

    window.choose("3")
    window.wait_for("I first asked.*new chat")
    yield panel("A draft across /clear, which only you send", window, "I cleared", "mode on")


def test_draw(client):
    content = f"<!doctype html><style>{STYLE}</style><main>{''.join(panels(client))}</main>"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(device_scale_factor=1.5)
        page.set_content(content)
        page.locator("body").screenshot(path=ROOT / "docs/line.png")
    client.assert_free()
