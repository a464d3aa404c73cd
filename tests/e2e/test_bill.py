"""The audit's total beside the client's own."""

import json

import pytest

from tests.e2e.replies import Reply, search, subagent


def audit(client):
    return json.loads(client.ctxcore("audit", "--all", "--json"))


def clients_totals(home):
    """The dollars that the client last wrote down for each conversation."""
    totals = {}
    for path in home.config.glob("projects/*/*.jsonl"):
        for record in map(json.loads, path.read_bytes().splitlines()):
            if record["type"] == "cost-state":
                totals[path.stem] = record["totalCostUSD"]
    return totals


def assert_bill(report, usd):
    assert report["totals"]["whole_bill_usd"] == pytest.approx(usd, rel=0.001)


def errands(host, context):
    """A turn with a search, and a subagent that searches too."""
    helper = subagent(Reply(20_000, [search()]), Reply(24_000))
    replies = [Reply(context, [search()]), Reply(context + 900, [helper]), Reply(context + 1800)]
    earlier = len(host.received("result"))
    host.turn("look it up", *replies)
    # The subagent runs in the background, and its report starts a turn of its own.
    host.wait_until(lambda: len(host.received("result")) == earlier + 2)


def test_compactions_subagents_and_searches(home, client):
    host = client.host()
    for context in 120_000, 30_000:
        errands(host, context)
        host.turn("/compact")
    host.quit()

    report = audit(client)
    assert_bill(report, host.received("result")[-1]["total_cost_usd"])
    (compactions,) = report["side_requests"]
    assert (compactions["purpose"], compactions["requests"]) == ("compact", 2)
    assert report["totals"]["subagent_requests"] == 4
    assert report["totals"]["unaccounted_usd"] >= 0.04  # the four searches


def test_a_resume_and_two_forks_count_nothing_twice(home, client):
    host = client.host()
    errands(host, 120_000)
    host.quit()
    audit(client)

    host = client.host("--continue")
    host.turn("/compact")
    errands(host, 30_000)
    host.quit()
    ((session, original),) = clients_totals(home).items()
    assert_bill(audit(client), original)

    for context in 40_000, 50_000:
        host = client.host("--resume", session, "--fork-session")
        errands(host, context)
        host.quit()
    # Each fork counts on from its original's total.
    assert_bill(audit(client), sum(clients_totals(home).values()) - 2 * original)


def test_a_terminal_with_a_branch_and_a_clear(home, client):
    window = client.window()
    window.turn("look it up", Reply(60_000, [search()]), Reply(61_000))
    window.type("/branch")
    window.wait_for("[Bb]ranched")
    window.turn("once more", Reply(62_000, [search()]), Reply(63_000))
    window.type("/clear")
    window.turn("start over", Reply(20_000, [search()]), Reply(21_000))
    window.quit()

    totals = clients_totals(home)
    assert len(totals) == 3
    assert_bill(audit(client), sum(totals.values()))
