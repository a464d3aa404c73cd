"""The audit's total beside the client's own."""

import json

import pytest

from tests.e2e.replies import Reply, search, subagent


def audit(client):
    return json.loads(client.ctxcore("audit", "--all", "--json"))


def whole_bill(report):
    return report["totals"]["usd"] + report["totals"]["unaccounted_usd"]


def errands(host, context):
    """A turn with a search and a subagent that searches too. Gives the client's total so far."""
    helper = subagent(Reply(20_000, [search()]), Reply(24_000))
    replies = [Reply(context, [search()]), Reply(context + 900, [helper]), Reply(context + 1800)]
    return host.turn("look it up", *replies)["total_cost_usd"]


def test_compactions_subagents_and_searches(client):
    host = client.host()
    errands(host, 120_000)
    host.turn("/compact")
    errands(host, 30_000)
    total = host.turn("/compact")["total_cost_usd"]
    host.quit()

    report = audit(client)
    assert whole_bill(report) == pytest.approx(total, rel=0.001)
    assert [(row["purpose"], row["requests"]) for row in report["side_requests"]] == [("compact", 2)]
    assert report["totals"]["unaccounted_usd"] >= 0.04  # the four searches


def test_a_resume_and_two_forks_count_nothing_twice(client):
    host = client.host()
    errands(host, 120_000)
    host.quit()
    audit(client)

    host = client.host("--continue")
    host.turn("/compact")
    original = errands(host, 30_000)
    session = host.received("result")[-1]["session_id"]
    host.quit()
    assert whole_bill(audit(client)) == pytest.approx(original, rel=0.001)

    spent = original
    for context in 40_000, 50_000:
        host = client.host("--resume", session, "--fork-session")
        spent += errands(host, context) - original  # a fork counts on from its original
        host.quit()
    assert whole_bill(audit(client)) == pytest.approx(spent, rel=0.001)


def test_a_terminal_with_a_title_a_branch_and_a_clear(home, client):
    window = client.window()
    window.turn("look it up", Reply(60_000, [search()]), Reply(61_000))
    window.type("/branch")
    window.wait_for("[Bb]ranched")
    window.turn("once more", Reply(62_000, [search()]), Reply(63_000))
    window.type("/clear")
    window.turn("start over", Reply(20_000, [search()]), Reply(21_000))
    window.quit()

    last_totals = {}
    for path in home.config.glob("projects/*/*.jsonl"):
        for record in map(json.loads, path.read_bytes().splitlines()):
            if record["type"] == "cost-state":
                last_totals[record["startTime"]] = record["totalCostUSD"]
    assert len(last_totals) == 3
    assert whole_bill(audit(client)) == pytest.approx(sum(last_totals.values()), rel=0.001)
