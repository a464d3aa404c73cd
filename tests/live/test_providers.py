"""The cache belongs to a model and a provider, and gateways report in ways of their own."""

import pytest

from tests.chat import HOUR, MINUTE, NOW, OPUS, stamp, usage

SONNET = "claude-sonnet-5-6"
ZEROS = {"usage": {"input_tokens": 0, "output_tokens": 0}}


def verdict(reading):
    return reading.cache.state, reading.cache.cause


def automatic_cache(context):
    """As vendors report who cache by themselves: reads, and never a write."""
    counts = {"input_tokens": 500, "cache_read_input_tokens": context - 500, "output_tokens": 9}
    return {"message": {"usage": counts}, "record": {"promptCacheRequested": "5m"}}


@pytest.fixture
def alternating(chat):
    """As under `opusplan`: Opus planned, and Sonnet has worked since."""
    return chat.turn(150_000, ago=120).turn(160_000, ago=60, model=SONNET, write=160_000)


def test_a_model_that_was_used_a_moment_ago_is_warm_but_for_what_was_added(home, alternating):
    reading = home.read(home.payload(alternating, 160_000, OPUS))
    assert (reading.cache.state, reading.cache.expires_at) == ("warm", NOW + 180)
    assert reading.warm_usd == pytest.approx(149_997 * 0.2e-6 + 10_003 * 5e-6)


def test_each_models_cache_has_its_own_clock(home, alternating):
    assert home.read(home.payload(alternating, 160_000, OPUS), later=220).cache.state == "cold"
    assert home.read(home.payload(alternating, 160_000, SONNET), later=220).cache.state == "warm"


def test_the_hook_knows_it_too(home, alternating):
    home.line(home.payload(alternating, 160_000, OPUS))
    env = {"CTX_GUARD_HOLD_USD": "0.1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
    assert home.hook(alternating, prompt="go on", env=env) is None
    assert home.json("status")["cache"]["state"] == "warm"


def test_a_third_model_is_cold(home, alternating):
    payload = home.payload(alternating, 160_000, "claude-haiku-5-5")
    assert verdict(home.read(payload)) == ("cold", "model")


def test_a_compaction_ends_every_models_cache(home, chat):
    chat.turn(150_000, ago=120).compact(ago=100).turn(50_000, ago=60, model=SONNET)
    assert verdict(home.read(home.payload(chat, 50_000, OPUS))) == ("cold", "model")


@pytest.mark.parametrize(
    ("ago", "state"), [(299, "warm"), (300, "unknown"), (329, "unknown"), (330, "cold")]
)
def test_just_past_the_ttl_nobody_can_tell(home, chat, ago, state):
    chat.turn(150_000, ago)
    client = {"warm": ago < 300, "ttl": "5m", "expires_at": NOW - ago + 300}
    assert home.read(chat).cache.state == state
    assert home.read(home.payload(chat, prompt_cache=client)).cache.state == state


def test_meanwhile_the_line_shows_what_is_at_stake(home, chat):
    assert home.line(chat.turn(150_000, 310)) == "150k · 4.3x · cache unknown · $0.75 at stake"


def test_toggling_thinking_loses_the_cache_until_it_is_toggled_back(home, chat):
    chat.turn(150_000, ago=20)

    def cache(enabled):
        return home.line(home.payload(chat, thinking={"enabled": enabled})).split(" · ")[2]

    assert cache(True) == "cache 4m left"
    assert cache(False) == cache(False) == "cold (thinking changed)"
    assert home.json("status")["cache"]["cause"] == "thinking"
    assert cache(True) == "cache 4m left"
    assert cache(False) == "cold (thinking changed)"
    chat.turn(151_000, ago=5)
    assert cache(False) == "cache 4m left"


def test_the_logged_request_tells_whether_it_was_thinking(home, chat):
    logged = {"type": "api-request", "id": "ref", "timestamp": stamp(NOW - 9)}
    chat.prompt(ago=10).line({**logged, "params": {"thinking": {"type": "adaptive"}}})
    chat.reply(150_000, record={"requestRef": "ref"})
    assert home.read(home.payload(chat, thinking={"enabled": False})).cache.cause == "thinking"


@pytest.mark.parametrize("model", ["deepseek-v4-pro", "gpt-6", "moonshotai/kimi-k3"])
@pytest.mark.parametrize("ago", [10 * MINUTE, 3 * HOUR])
def test_another_vendors_cache_is_never_called_cold_by_anthropics_clock(home, model, ago):
    chat = home.chat().turn(150_000, ago, model=model, **automatic_cache(150_000))
    client = {"warm": False, "ttl": "5m", "expires_at": NOW - ago + 300}
    assert "cache unknown" in home.line(home.payload(chat, 150_000, model, prompt_cache=client))
    assert home.hook(chat) is None
    resumed = {"prompt_cache_likely_expired": True, "seconds_since_last_response": ago}
    assert "expired" not in home.hook(chat, "SessionStart", source="resume", **resumed)


def test_a_vendor_whose_replies_name_a_ttl_is_held_to_it(home):
    chat = home.chat().turn(150_000, 10 * MINUTE, model="qwen-4-max")
    assert verdict(home.read(chat)) == ("cold", "expired")


def test_a_proxy_that_answers_with_another_model_is_believed(home):
    chat = home.chat(version="2.1.76")
    for number in range(4):
        chat.turn(150_000 + number, ago=20, model="glm-5", **automatic_cache(150_000))
    for _ in range(2):
        line = home.line(home.payload(chat, 150_000, "claude-sonnet-4-6"))
        assert line == "150k · 1.0x · cache warm · 150k tokens/request"
    assert home.json("status")["model"] == "glm-5"


def test_after_a_switch_behind_such_a_proxy_nobody_knows_who_answers(home):
    record = {"requestedModel": SONNET}
    chat = home.chat().begin().turn(150_000, ago=20, model="glm-5", record=record)
    reading = home.read(home.payload(chat, 150_000, OPUS))
    assert (reading.cache.state, reading.warm_usd) == ("unknown", None)


def test_a_proxy_may_also_put_one_claude_in_anothers_place(home, chat):
    chat.turn(150_000, ago=20, model=SONNET, record={"requestedModel": OPUS})
    reading = home.read(home.payload(chat, 150_000, OPUS))
    assert (reading.cache.state, reading.model) == ("warm", SONNET)


def test_a_relay_that_gives_every_reply_one_id(home):
    chat = home.chat()
    for number in range(40):
        chat.turn(40_000 + number * 3000, ago=(39 - number) * 200 + 10, id="same")
    reading = home.read(chat)
    assert (reading.context, reading.cache.state, reading.cache.age) == (157_000, "warm", 10)
    assert home.hook(chat) is None
    assert home.json("status")["spent"]["requests"] == 40


def test_and_in_a_tool_loop(home):
    chat = home.chat().prompt(ago=HOUR)
    for number in range(10):
        chat.result(ago=1000 - number * 100).reply(100_000 + number, 990 - number * 100, id="same")
    assert home.read(chat).cache.age == 100


def test_such_a_relay_still_gets_one_notice_for_each_pause(home):
    chat = home.chat().turn(150_000, ago=2 * HOUR, id="same")
    assert "expired" in home.hook(chat)
    assert "expired" in home.hook(chat.turn(151_000, id="same"), later=2 * HOUR)


@pytest.mark.parametrize(
    "statements",
    [
        [{"input_tokens": 120_000}, {"input_tokens": 5000, "cache_read_input_tokens": 115_000}],
        [usage(120_000), {"output_tokens": 900}],
        [usage(120_000), {"input_tokens": 3, "output_tokens": 900}],
        [{"input_tokens": 0, "output_tokens": 0}, usage(120_000)],
    ],
    ids=["restated", "only output", "no cache counts", "zeros first"],
)
def test_the_last_complete_statement_of_usage_counts(home, chat, statements):
    chat.prompt()
    for counts in statements:
        chat.reply(3, id="one", message={"usage": counts, "stop_reason": None})
    reading = home.read(chat)
    assert (reading.context, reading.estimated, reading.cache.state) == (120_000, False, "warm")


@pytest.mark.parametrize("message", [ZEROS, {"usage": None}])
def test_replies_without_counts_are_not_a_new_chat(home, message):
    chat = home.chat()
    for _ in range(30):
        chat.turn(3, message=message)
    emptied = {"used_percentage": None, "total_input_tokens": 0, "current_usage": None}
    assert home.line(chat) == home.line(home.payload(chat, 0)) == "context unknown"
    assert home.line(home.payload(chat, context_window=emptied)) == "context unknown"
    assert "the replies give no token counts" in home.cli("status").out


def test_an_earlier_count_is_then_only_an_estimate(home, chat):
    chat.turn(150_000, ago=HOUR).turn(3, message=ZEROS)
    assert home.line(chat) == "~150k · 4.3x · cache unknown · ~$0.03/request"
    assert home.hook(chat) is None


@pytest.mark.parametrize(("one_hour", "ttl"), [(900, 3600), (500, 3600), (499, 300)])
def test_a_write_of_both_ttls_goes_by_its_larger_part(home, chat, one_hour, ttl):
    split = {"ephemeral_1h_input_tokens": one_hour, "ephemeral_5m_input_tokens": 1000 - one_hour}
    assert home.read(chat.turn(90_000, cache_creation=split)).cache.ttl == ttl


def test_which_model_a_proxy_puts_in_is_remembered_across_a_resume(home):
    chat = home.chat(version="2.1.76")
    home.line(home.payload(chat, 0, OPUS))
    home.line(home.payload(chat.turn(150_000, ago=20, model=SONNET), 150_000, OPUS))
    home.hook(chat, "SessionStart", source="resume")
    assert home.read(home.payload(chat, 150_000, OPUS)).cache.state == "warm"


def test_a_return_after_most_of_an_hour_finds_the_long_cache(home, chat):
    chat.turn(150_000, ago=58 * MINUTE, ttl="1h").turn(150_000, ago=57 * MINUTE, write=0)
    chat.turn(160_000, model=SONNET, ttl="1h")
    reading = home.read(home.payload(chat, 160_000, OPUS))
    assert (reading.cache.state, reading.cache.seconds_left) == ("warm", 3 * MINUTE)
    assert reading.warm_usd == pytest.approx(149_997 * 0.2e-6 + 10_003 * 8e-6)


def test_what_was_found_for_one_model_is_not_taken_for_another(home, alternating):
    assert "left" in home.line(home.payload(alternating, 160_000, OPUS))
    assert "cold" in home.line(home.payload(alternating, 160_000, "claude-haiku-5-5"))


def test_another_vendor_that_reports_no_cache_may_still_have_one(home):
    counts = {"usage": {"input_tokens": 150_000}}
    assert home.read(home.chat().turn(3, model="glm-5", message=counts)).cache.state == "unknown"


def test_a_relay_that_repeats_the_id_and_the_size_is_told_by_the_prompts(home):
    chat = home.chat().turn(90_000, ago=HOUR, id="same").turn(90_000, ago=10, id="same")
    assert home.read(chat).cache.age == 10
