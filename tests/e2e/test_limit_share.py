"""A subscriber's limits, as the stand-in API's headers report them."""

import threading

import pytest

from tests.e2e.clock import until
from tests.e2e.replies import Reply, bash


def recorded(home):
    return "".join(path.read_text() for path in home.state.glob("limits/*.log"))


@pytest.mark.parametrize("plugin", [False, True], ids=["install", "plugin"])
def test_the_line_records_the_limits_and_a_turn_is_given_its_share(home, client, plugin):
    if plugin:
        client.add_plugin()
    else:
        client.install()
    client.subscribe()
    client.use_clock()
    window = client.window(columns=80)
    for percent, context in (41.5, 35_000), (44.5, 150_000):
        client.set_limits(percent, 20)
        window.weigh(context)
        until(lambda percent=percent: str(percent) in recorded(home), window.rows)
        client.skip(40)
    window.ask_ctx(r"Last turn: \S+, 3% of the 5h limit")

    client.set_limits(51.5, 21)
    # A real reply takes longer than the line needs to see its limits.
    gate = threading.Event()
    client.api.script.extend([Reply(160_000, [bash()]), Reply(250_000, gate=gate)])
    window.type("grow")
    until(lambda: "51.5" in recorded(home), window.rows)
    gate.set()
    window.wait_for(r"YELLOW.*The last turn took 7% of the 5h limit")
    client.assert_free("5h limit")
