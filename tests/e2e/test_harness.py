"""The stand-in API and the clock act on the real client as the other tests assume."""

from tests.e2e.api import CHAT, COMPACTION, SEARCH, SUBAGENT
from tests.e2e.clock import until
from tests.e2e.replies import Reply, bash, loop, search, subagent


def reads(requests):
    return [request.usage["cache_read_input_tokens"] for request in requests]


def test_a_window_runs_tools_compacts_and_outlives_its_cache(client):
    client.use_clock()
    window = client.window(columns=80)
    window.turn("work", *loop(40_000, 50_000))
    client.skip(400)
    window.weigh(60_000)
    window.compact()
    assert reads(client.api.of_kind(CHAT)) == [0, 39_995, 0]
    assert reads(client.api.of_kind(COMPACTION)) == [59_995]
    assert max(len(row) for row in window.rows().splitlines()) == 80

    client.api.script.append(Reply(30_000, [bash("touch file")]))
    window.type("ask me")
    window.wait_for("Do you want to proceed")
    client.skip(10)
    until(lambda: "permission" in "".join(window.notifications()), window.rows)


def test_a_subscribers_host_runs_a_subagent_and_a_search(client):
    client.subscribe()
    client.set_limits(62, 30)
    client.wait_for_subagents()
    host = client.host()
    errand = subagent(*loop(20_000, 25_000))
    result = host.turn("look", Reply(40_000, [errand]), Reply(41_000, [search()]), Reply(42_000))
    assert result["result"] == "Weighed 42000."
    assert [request.ttl for request in client.api.of_kind(CHAT)] == ["1h"] * 3
    assert reads(client.api.of_kind(SUBAGENT)) == [0, 19_995]
    assert len(client.api.of_kind(SEARCH)) == 1
    assert sum(usage["webSearchRequests"] for usage in result["modelUsage"].values()) == 1
    assert "0.62" in str(host.received("rate_limit_event"))
