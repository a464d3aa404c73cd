"""The cache clock, and what else makes a cache cold."""

import pytest

from tests.chat import HOUR, MINUTE, NOW, stamp


def verdict(reading):
    return reading.cache.state, reading.cache.cause


def client_says(left, context, ttl="5m"):
    cache = {"ttl": ttl, "expires_at": NOW + left, "recache_tokens_if_cold": context}
    return {"prompt_cache": {"warm": left > 0, **cache}}


@pytest.mark.parametrize(("ttl", "state"), [("1h", "warm"), ("5m", "cold")])
def test_the_ttl_is_that_of_the_last_write(home, chat, ttl, state):
    chat.turn(90_000, ago=20 * MINUTE, ttl=ttl).turn(90_000, ago=10 * MINUTE, write=0)
    assert home.read(chat).cache.state == state


@pytest.mark.parametrize(("ago", "state"), [(60, "warm"), (600, "unknown"), (HOUR + 30, "cold")])
def test_an_unrecorded_ttl_is_not_guessed(home, ago, state):
    cache = home.read(home.chat().turn(90_000, ago, ttl=None)).cache
    assert (cache.state, cache.ttl, cache.expires_at) == (state, None, None)


def test_a_subagent_does_not_renew_it(home, chat):
    chat.turn(90_000, ago=10 * MINUTE).reply(50_000, record={"isSidechain": True})
    assert verdict(home.read(chat)) == ("cold", "expired")


def test_the_clock_starts_with_the_request_not_the_reply(home, chat):
    chat.prompt(ago=4 * MINUTE).reply(90_000, ago=30, id="m").result(ago=20).reply(90_000, id="m")
    assert home.read(chat).cache.expires_at == NOW + MINUTE


def test_the_logged_start_beats_the_prompt(home, chat):
    chat.line({"type": "api-request", "id": "ref", "timestamp": stamp(NOW - 100)})
    chat.prompt(ago=200).reply(90_000, record={"requestRef": "ref"})
    assert home.read(chat).cache.age == 100


def test_a_trailing_prompt_is_not_a_request_in_flight(home, chat):
    chat.turn(250_000, ago=3 * HOUR).prompt()
    assert (
        home.read(chat).cache.state == home.read(home.payload(chat, 250_000)).cache.state == "cold"
    )


def test_a_streaming_reply_has_renewed_it(home, chat):
    chat.turn(250_000, ago=3 * HOUR).prompt(ago=10)
    assert home.read(home.payload(chat, 251_000, **client_says(-HOUR, 250_000))).cache.age == 10


def test_the_clients_clock_wins_and_reaches_the_hook(home, chat):
    """/btw renews the cache and leaves nothing in the transcript."""
    payload = home.payload(chat.turn(150_000, ago=2 * HOUR), 150_000, **client_says(200, 150_000))
    assert "cache 3m left" in home.line(payload)
    assert home.hook(chat) is None


def test_the_countdown_ticks_and_stands_out_at_the_end(home, chat):
    chat.turn(250_000)
    shown = [home.line(chat, later).split(" · ")[2] for later in (1, 200, 255, 330, 2 * HOUR)]
    assert shown == [
        "cache 4m left",
        "cache 1m left",
        "cache 45s left!",
        "cold (idle 5m)",
        "cold (idle 2h)",
    ]
    assert "cache 45s left ·" in home.line(chat.turn(50_000), 255)


def test_a_model_switch_is_cold_though_the_client_says_warm(home, chat):
    payload = home.payload(
        chat.turn(150_000), 150_000, "claude-sonnet-5-6", **client_says(290, 150_000)
    )
    assert home.line(payload) == "150k · 4.3x · cold (model changed) · rewrite $0.38"
    assert home.json("status")["cache"]["cause"] == "model"
    assert "cache 4m left" in home.line(home.payload(chat, 150_000, "claude-opus-5-6[1m]"))


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ("`Sonnet 5.6` and saved", "model"),
        ("\x1b[1mHaiku 4.5\x1b[22m", "model"),
        ("`Opus 5.6`", None),
    ],
)
def test_a_model_switch_is_read_from_the_transcript(home, chat, label, cause):
    chat.turn(150_000).prompt(f"<local-command-stdout>Set model to {label}</local-command-stdout>")
    assert home.read(chat).cache.cause == cause


@pytest.mark.parametrize("record", [{}, {"requestedModel": "team-default"}])
def test_a_gateways_alias_is_no_switch(home, record):
    chat = home.chat()
    home.line(home.payload(chat, 0, "team-default"))
    chat.begin().turn(250_000, ago=5, record=record)
    for _ in range(2):
        line = home.line(home.payload(chat, 250_000, "team-default"))
        assert line == "250k · 7.1x · cache 4m left · $0.05/request"
    assert home.line(home.payload(chat, 250_000, "glm-5")).endswith(
        "changed) · rewrite 250k tokens"
    )


def test_a_command_after_an_interrupted_reply_renews_nothing(home, chat):
    chat.turn(140_000, ago=200).prompt("<command-name>/model</command-name>")
    behind = client_says(50, 130_000)
    assert home.read(home.payload(chat, 140_000, **behind)).cache.age == 200
    assert (
        home.read(home.payload(chat, 140_000, "claude-sonnet-5-6", **behind)).cache.cause == "model"
    )


def test_the_clients_cold_verdict_wins(home, chat):
    cold = {"warm": False, "ttl": "5m", "expires_at": None}
    assert home.read(home.payload(chat.turn(90_000), prompt_cache=cold)).cache.state == "cold"


def test_a_rewound_branch_kept_it_warm(home, chat):
    earlier = chat.turn(120_000, ago=400).last
    reading = home.read(chat.turn(250_000, ago=200).prompt(parentUuid=earlier))
    assert (reading.context, reading.cache.age) == (120_000, 200)


@pytest.mark.parametrize("time", ["11:59:00Z", "11:59:00.0Z", "12:59:00.000000001+01:00"])
def test_any_precision_of_timestamp(home, time):
    chat = home.chat().reply(90_000, record={"timestamp": "2027-01-02T" + time})
    assert home.read(chat).cache.age == 60


def test_a_new_client_version_is_cold(home, chat):
    chat.turn(150_000)
    assert verdict(home.read(home.payload(chat, version="2.1.359"))) == ("cold", "upgrade")
    env = {"AI_AGENT": "claude-code_2-1-359_harness", "CLAUDE_CODE_SESSION_ID": "chat"}
    assert verdict(home.read(chat, **env)) == ("cold", "upgrade")
    assert home.read(chat, **{**env, "CLAUDE_CODE_SESSION_ID": "another"}).cache.state == "warm"


@pytest.mark.parametrize(("version", "cause"), [("2.1.143", "restart"), ("2.1.267", None)])
def test_old_clients_lose_it_on_a_restart(home, version, cause):
    chat = home.chat(version=version).turn(90_000).prompt("<command-name>/exit</command-name>")
    assert home.read(chat).cache.cause == cause


@pytest.mark.parametrize(("per_turn", "cause"), [(None, "effort"), ("medium", None)])
def test_effort_breaks_it_unless_it_is_sent_per_turn(home, chat, per_turn, cause):
    chat.turn(90_000, record={"effort": "medium", "perTurnEffort": per_turn})
    assert home.read(home.payload(chat, effort={"level": "high"})).cache.cause == cause


def test_turning_fast_mode_on_may_miss(home, chat):
    payload = home.payload(chat.turn(250_000), fast_mode=True)
    assert home.line(payload) == "250k · 7.1x · cache unknown · ~$0.10/request"


@pytest.mark.parametrize(("recap_ago", "state"), [(220, "warm"), (50, "cold")])
def test_a_recap_renews_only_a_warm_cache(home, chat, recap_ago, state):
    chat.turn(90_000, ago=400).system("away_summary", ago=recap_ago)
    assert home.read(chat).cache.state == state


def test_without_caching_every_request_pays_the_input_price(home, chat):
    reading = home.read(chat.turn(3, message={"usage": {"input_tokens": 150_000}}))
    assert (reading.cache.state, reading.cache.expires_at) == ("off", None)
    assert reading.warm_usd == reading.cold_usd == pytest.approx(0.6)


def test_a_clock_set_back_makes_the_age_unknown(home, chat):
    cache = home.read(chat.turn(90_000), later=-HOUR).cache
    assert (cache.state, cache.age) == ("unknown", None)


def test_a_reply_that_is_streaming_has_used_the_present_choices(home, chat):
    chat.turn(150_000, ago=60, record={"effort": "medium"}).prompt(ago=10)
    choices = {"version": "2.1.359", "effort": {"level": "high"}, "fast_mode": True}
    streaming = home.payload(chat, 151_000, "claude-sonnet-5-6", **choices)
    assert verdict(home.read(streaming)) == ("warm", None)
    switched_again = home.payload(chat, 151_000, "claude-opus-5-6", **choices)
    home.line(streaming)
    assert verdict(home.read(switched_again)) == ("cold", "model")


def test_the_ttl_is_looked_for_beyond_many_requests_that_wrote_nothing(home, chat):
    chat.turn(90_000, ttl="1h")
    for _ in range(20):
        chat.turn(90_000, write=0)
    assert home.read(chat).cache.ttl == 3600


def test_but_not_in_another_vendors_replies(home, chat):
    chat.turn(90_000, ttl="1h").turn(90_000, model="qwen-4-max").turn(90_000, write=0)
    assert home.read(chat).cache.ttl == 3600


@pytest.mark.parametrize(
    ("mode", "usd"), [({"speed": "fast"}, 0.08), ({"inference_geo": "us"}, 0.044)]
)
def test_the_next_request_is_priced_in_the_last_ones_mode(home, chat, mode, usd):
    assert home.read(chat.turn(200_000, **mode)).warm_usd == pytest.approx(usd)


def test_without_a_ttl_the_price_of_a_rewrite_is_an_estimate(home):
    chat = home.chat().turn(200_000, ago=2 * HOUR, ttl=None)
    assert home.line(chat).endswith("rewrite ~$1.00")
