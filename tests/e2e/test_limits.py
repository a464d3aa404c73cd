"""From the limits in a reply's headers to `audit --window`."""

import json

from ctxcore.live import limit_log
from tests.e2e.clock import until
from tests.e2e.replies import Reply


def recorded(home):
    logs = (home.state / limit_log.FOLDER).glob("*" + limit_log.SUFFIX)
    lines = [line for log in logs for line in log.read_bytes().splitlines()]
    return [limit_log.parse(line).five_hours for line in lines]


def test_a_window_with_use_elsewhere_and_overage(home, client):
    client.install()
    client.use_clock()
    client.subscribe()
    window = client.window()
    for pause, context, percent in (5, 40_000, 10), (5, 90_000, 16), (1200, 91_000, 46):
        client.skip(pause)
        client.set_limits(percent, 20)
        window.turn("go on", Reply(context))
        until(lambda percent=percent: percent in recorded(home), window.rows)
    for context in 92_000, 93_000:
        client.skip(5)
        client.set_limits(104, 27)
        window.turn("go on", Reply(context))
        window.wait_for("5h 100%")
    window.quit()

    limit = json.loads(client.ctxcore("audit", "--window", "5h", "--json"))["current_limit"]
    (use,) = limit["accounts"]
    assert [point["percent"] for point in use["points"]] == [10, 16, 46, 100]
    assert (use["working_rise"], use["idle_rise"], use["overage"]["requests"]) == (60, 30, 1)
    assert client.ctxcore("audit", "--window", "7d").startswith("7-day limit: 27% used")
    client.assert_free()
