"""`audit --backtest` scores the live forecast on what it could have known."""

import pytest
from pytest import approx

from tests.chat import DAY, HOUR, MINUTE, OPUS

SONNET = "claude-sonnet-5-6"


def backtest(home, *args):
    return home.json("audit", "--backtest", *args)["backtest"]


def ours(home, *args):
    return backtest(home, *args)["rules"][0]


def heavy(home, ago, name="chat", **options):
    """100k in the cache, from one request."""
    return home.chat(name, **options).begin(ago, floor=100_003)


def test_each_rule_is_scored_on_what_came_before(home):
    chat = home.chat(version="2.1.143").begin(3 * HOUR, write=19_997)
    chat.turn(35_000, 3 * HOUR, write=0)  # a hit
    chat.turn(35_000, 170 * MINUTE, write=19_997)  # expired
    chat.prompt("<command-name>/exit</command-name>", 170 * MINUTE)
    chat.turn(35_000, 170 * MINUTE, write=19_997)  # restarted
    chat.turn(35_000, HOUR, write=0)  # a false alarm
    chat.prompt(ago=HOUR).compact(5000, HOUR).reply(50_000, HOUR, write=50_000)  # unforeseeable
    chat.result(ago=0).reply(50_000, write=50_000)  # inside a turn
    scores = backtest(home)
    assert (scores["prompts"], scores["misses"], scores["compactions"]) == (5, 3, 1)
    caught = {rule["rule"]: rule["misses_caught"] for rule in scores["rules"]}
    assert caught == {"ctxcore": 2, "ttl": 1, "guide": 0}
    rule = scores["rules"][0]
    assert (rule["cold_calls"], rule["false_alarms"]) == (3, 1)
    assert (rule["cold_calls_true_share"], rule["accuracy"]) == (0.6667, 0.6)
    assert (rule["rewrite_cost_median_error"], rule["compacted_size_median_error"]) == (0, 0.2)
    assert scores["by_cause"] == [
        {"cause": "expired", "cold_calls": 2, "false_alarms": 1},
        {"cause": "restart", "cold_calls": 1, "false_alarms": 0},
    ]
    shown = home.cli("audit", "--backtest").out
    assert "misses caught" in shown
    assert "client restarted" in shown


def test_misses_are_weighed_in_dollars_and_those_inside_a_turn_are_kept_apart(home):
    chat = heavy(home, 2 * HOUR).turn(300_003, HOUR, write=300_000)  # foreseen: 100k again
    chat.turn(300_003, HOUR, write=300_000)  # not foreseen
    chat.result(ago=HOUR).reply(300_003, HOUR, write=0)
    chat.result(ago=0).reply(300_003, write=100_000)
    scores = backtest(home)
    assert scores["miss_usd"] == approx(400_000 * (5 - 0.2) / 1e6)
    rule = scores["rules"][0]
    assert (rule["misses_caught_share"], rule["miss_usd_caught_share"]) == (0.5, 0.25)
    assert scores["inside_turns"] == {"misses": 1, "miss_usd": 0.48, "share_of_all_miss_usd": 0.2}
    assert "$0.48, or 20% of all miss dollars" in home.cli("audit", "--backtest").out


@pytest.mark.parametrize(("pause", "cold_calls"), [(299, 0), (329, 0), (330, 1)])
def test_no_call_is_made_just_past_the_ttl(home, pause, cold_calls):
    heavy(home, pause).turn(100_003, write=0)
    assert ours(home)["cold_calls"] == cold_calls


@pytest.mark.parametrize(("away", "cold_calls"), [(2 * MINUTE, 1), (4 * MINUTE, 2)])
def test_a_model_keeps_its_own_cache(home, away, cold_calls):
    chat = heavy(home, 2 * away).turn(100_003, away, write=100_000, model=SONNET)
    chat.turn(100_003, write=0, model=OPUS)
    assert ours(home)["cold_calls"] == cold_calls


def test_a_compaction_ends_every_models_cache(home):
    chat = heavy(home, MINUTE).compact(ago=MINUTE).turn(50_003, write=50_000, model=SONNET)
    chat.turn(50_003, write=50_000, model=OPUS)
    assert [row["cause"] for row in backtest(home)["by_cause"]] == ["compaction", "model"]


def test_the_forecast_agrees_with_the_line_at_each_prompt(home):
    chat = heavy(home, 3 * HOUR)
    ago = 3 * HOUR
    said_cold = 0
    for pause, model in (60, SONNET), (60, OPUS), (310, OPUS), (400, OPUS), (100, SONNET):
        ago -= pause
        payload = home.payload(chat, 100_003, model)
        said_cold += home.read(payload, later=-ago).cache.state == "cold"
        chat.turn(100_003, ago, model=model)
    assert ours(home)["cold_calls"] == said_cold == 3


def test_later_chats_do_not_change_the_floor_that_a_forecast_used(home):
    chat = home.chat().begin(5 * DAY, floor=40_000)
    chat.compact(10_000, 5 * DAY).turn(50_000, 5 * DAY)
    for number in range(4):
        home.chat(f"later-{number}").begin(number * DAY, floor=90_000)
    assert ours(home)["compacted_size_median_error"] == 0


def test_earlier_chats_count_for_the_floor_though_they_are_outside_the_period(home):
    for number in range(4):
        home.chat(f"earlier-{number}").begin((20 + number) * DAY, floor=40_000)
    home.chat().begin(floor=90_000).compact(10_000).turn(50_000)
    assert ours(home)["compacted_size_median_error"] == 0


@pytest.mark.parametrize(("context", "prompts"), [(29_999, 0), (30_000, 1)])
def test_small_chats_are_left_out(home, context, prompts):
    home.chat().turn(context, MINUTE).turn(context)
    assert backtest(home)["prompts"] == prompts
    assert ("nothing to test" in home.cli("audit", "--backtest").out) == (not prompts)


@pytest.mark.parametrize(("write", "misses"), [(10_000, 0), (10_001, 1)])
def test_a_miss_reads_under_nine_tenths(home, write, misses):
    heavy(home, MINUTE).turn(100_003, write=write)
    assert backtest(home)["misses"] == misses


def test_a_prompt_counts_once_and_only_in_its_period(home):
    original = heavy(home, 21 * DAY).turn(100_003, 20 * DAY).turn(100_003, HOUR)
    home.chat("fork").raw(original.path.read_bytes()).turn(100_003)
    assert (backtest(home)["prompts"], backtest(home, "--all")["prompts"]) == (2, 3)


def test_old_and_recent_clients_are_scored_apart(home):
    heavy(home, MINUTE, "old", version="2.1.49").turn(100_003, write=100_000)
    heavy(home, HOUR, "recent", version="2.1.50").turn(100_003, write=100_000)
    groups = backtest(home)["by_client"]
    caught = {group["clients"]: group["rules"][0]["misses_caught_share"] for group in groups}
    assert caught == {"before 2.1.50": 0, "from 2.1.50": 1}
    assert "before 2.1.50" in home.cli("audit", "--backtest").out
