"""What the client says of a chat as it resumes it, beside what the transcript says."""

import pytest

from tests.chat import HOUR


def resumed(home, chat, **fields):
    return home.read(home.payload(chat, hook_event_name="SessionStart", source="resume", **fields))


@pytest.mark.parametrize(
    ("told", "context", "estimated"),
    [
        (200_200, 200_000, False),
        (191_000, 200_000, False),
        (189_000, 189_000, True),
        (210_000, 200_000, False),
        (211_000, 211_000, True),
    ],
)
def test_its_size_wins_only_if_it_is_clearly_another(home, chat, told, context, estimated):
    reading = resumed(home, chat.turn(200_000), context_tokens=told)
    assert (reading.context, reading.estimated) == (context, estimated)


def test_its_size_includes_the_last_output(home, chat):
    assert (
        resumed(home, chat.turn(100_000, output=20_000), context_tokens=120_000).context == 100_000
    )


@pytest.mark.parametrize(("pause", "age"), [(1001, 1030), (100, 130)])
def test_its_pause_moves_the_clock_only_if_it_is_clearly_another(home, chat, pause, age):
    chat.prompt(ago=1030).reply(200_000, ago=1000)
    assert resumed(home, chat, seconds_since_last_response=pause).cache.age == age


@pytest.mark.parametrize(
    ("pause", "expired", "ttl"),
    [(1200, True, 300), (1200, False, 3600), (1200, None, None), (2 * HOUR, True, None)],
)
def test_between_the_two_ttls_its_verdict_tells_which_it_is(home, pause, expired, ttl):
    fields = {"seconds_since_last_response": pause, "prompt_cache_likely_expired": expired}
    assert resumed(home, home.chat(), context_tokens=200_000, **fields).cache.ttl == ttl


@pytest.mark.parametrize(("usd", "ttl"), [(1.0, 300), (1.6, 3600)])
def test_so_does_its_price_for_the_rewrite(home, usd, ttl):
    fields = {"context_tokens": 200_000, "estimated_cache_write_usd": usd}
    fork = home.chat()
    home.hook(fork, "SessionStart", source="fork", **fields)
    assert home.read(home.payload(fork, 200_000)).cache.ttl == ttl


def test_a_request_of_the_new_client_ends_the_doubt_after_an_exit(home):
    chat = home.chat(version="2.1.260").turn(90_000).prompt("<command-name>/exit</command-name>")
    cache = {"warm": True, "ttl": "5m", "expires_at": home.read(chat).now + 300}
    assert home.read(home.payload(chat, prompt_cache=cache)).cache.state == "warm"
