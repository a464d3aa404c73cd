"""Someone with the page open in a browser."""

import os

import pytest

WATCH_ADDRESS = """window.followed = location.hash;
addEventListener("hashchange", () => { window.followed = location.hash; });"""
SETTLED = """async () => {
    do await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    while (window.followed !== location.hash);
}"""


def unavailable(reason):
    if os.environ.get("CTXCORE_TEST_EVERYTHING"):
        pytest.fail(reason)
    pytest.skip(reason)


class Reader:
    """`figures` is the JSON of the run that wrote the page."""

    def __init__(self, browser, figures, width=1280, **options):
        self.figures = figures
        self.problems = []
        self._has_scripts = options.get("java_script_enabled", True)
        size = {"width": width, "height": 900}
        self.page = browser.new_context(viewport=size, offline=True, **options).new_page()
        self.page.add_init_script(WATCH_ADDRESS)
        self.page.on("console", lambda message: self.problems.append(message.text))
        self.page.on("pageerror", self._note_error)
        self.page.on("request", self._note_request)

    def _note_error(self, error):
        self.problems.append(error.stack)

    def _note_request(self, request):
        if not request.is_navigation_request():
            self.problems.append(request.url)

    def open(self, path, address=""):
        self.page.goto(path.as_uri() + address)
        if self._has_scripts and self.page.locator("#selection").count():
            self.page.wait_for_selector("html.scripted")

    def settle(self):
        """Waits until the page has followed a new address or size."""
        self.page.evaluate(SETTLED)

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def rows(self, selector):
        """The cells of a table's body."""
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
        return self.page.locator(f"{selector} tbody tr").evaluate_all(cells)

    def heading(self):
        return self.text("#scope"), self.text("#total")

    def chats(self):
        return self.texts("#chat-list .name")

    def click(self, selector):
        self.page.locator(selector).click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def back(self):
        self.page.go_back()
        self.settle()

    def forward(self):
        self.page.go_forward()
        self.settle()

    def spot(self, chart, across, down=0.5):
        """A place in a chart, given as shares of its width and height."""
        surface = self.page.locator(f"{chart} .surface")
        surface.evaluate("surface => surface.scrollIntoView({block: 'center'})")
        box = surface.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def hover(self, chart, across, down=0.5):
        self.page.mouse.move(*self.spot(chart, across, down))
        return self.readout(chart)

    def click_chart(self, chart, across):
        self.page.mouse.click(*self.spot(chart, across))
        self.settle()

    def tap_chart(self, chart, across):
        self.page.touchscreen.tap(*self.spot(chart, across))
        self.settle()

    def readout(self, chart):
        return self.texts(f"{chart} .readout:visible p")

    def focus(self, chart):
        self.page.locator(f"{chart} .surface").focus()

    def spoken(self):
        """What a screen reader says of the chart that has the keyboard."""
        return self.page.evaluate("document.activeElement.ariaValueText")

    def every_reading(self, chart):
        """Goes through a chart with the arrow key."""
        self.focus(chart)
        self.press("Home")
        readings = [self.spoken()]
        for _ in range(int(self.page.evaluate("document.activeElement.ariaValueMax"))):
            self.page.keyboard.press("ArrowRight")
            readings.append(self.spoken())
        return readings
