"""The three options, their prices, and which is advised."""

import pytest

from ctxcore.live import advice
from tests.chat import HOUR


def figures(reading):
    """What each option costs now, in re-reading and per later request, and when it pays off."""
    return [
        (round(one.now_usd, 4), round(one.reread_usd, 4), round(one.later_usd, 4), one.payback)
        for one in advice.of(reading).options
    ]


@pytest.fixture
def heavy(home):
    """Opus 5.6 on a 1-hour cache: read $0.20, write $8 ($5 for a summary), output $20."""
    return home.chat().begin(write=19_997, ttl="1h").turn(250_000, ttl="1h")


def test_while_warm(home, heavy):
    assert figures(home.read(heavy)) == [
        (0.05, 0, 0.05, None),
        # 250k read and 3.5k of output, then 15k of prefix read and 31k written. Re-reading
        # writes 10k and takes one request of 56k with 750 tokens of output.
        (0.371, 0.1062, 0.0112, 13),
        # Re-reading writes 25k and takes two requests of 60k.
        (0.163, 0.254, 0.012, 11),
    ]


def test_a_cold_return_changes_the_answer(home, heavy):
    cold = home.read(heavy, later=2 * HOUR)
    assert [(now, payback) for now, _, _, payback in figures(cold)] == [
        (1.883, None),
        (1.499, 1),
        (0.163, 1),
    ]
    assert advice.rewrite_usd(cold) == pytest.approx(1.883)
    assert cold.cold_usd == pytest.approx(2)


@pytest.mark.parametrize(
    ("context", "later", "action"),
    [
        (36_000, 0, advice.CONTINUE),
        (100_000, 0, advice.CONTINUE),
        (149_000, 0, advice.CONTINUE),
        (150_000, 0, advice.COMPACT),
        (300_000, 0, advice.COMPACT),
        (99_000, 2 * HOUR, advice.CONTINUE),
        (100_000, 2 * HOUR, advice.CLEAR),
        (99_000, 259, advice.CONTINUE),
        (100_000, 259, advice.COMPACT_BEFORE_LEAVING),
    ],
)
def test_what_is_advised(home, chat, context, later, action):
    assert advice.of(home.read(chat.turn(context), later)).action == action


def test_a_large_floor_leaves_nothing_to_gain(home):
    chat = home.chat().begin(floor=140_000).turn(160_000)
    assert advice.of(home.read(chat)).action == advice.CONTINUE
    assert advice.of(home.read(chat, later=2 * HOUR)).action == advice.CONTINUE


def test_cheap_reads_put_off_the_break_even(home, chat):
    reading = home.read(chat.turn(150_000, model="claude-fable-5-2", ttl="1h"))
    assert advice.of(reading).compact.payback > advice.REQUESTS_TO_COME
    assert advice.of(reading).action == advice.CONTINUE


@pytest.mark.parametrize(("context", "action"), [(199_000, "continue"), (200_000, "compact")])
def test_without_a_price_the_size_decides(home, chat, context, action):
    assert advice.of(home.read(chat.turn(context, model="claude-opus-9"))).action == action


def test_a_compacted_chat_is_not_compacted_again(home, chat):
    advised = advice.of(home.read(chat.turn(300_000).compact(post=150_000)))
    assert (advised.action, advised.compact.payback) == (advice.CONTINUE, None)


def test_compacting_just_before_the_cache_expires_costs_a_fifth(home):
    home.chat().begin(write=19_997).turn(300_000, ago=259)
    assert "Leaving? /compact now: it costs ~$0.36, and ~$1.73 once" in home.cli("status").out


def test_a_prompt_that_is_being_sent_renews_the_cache(home, chat):
    assert "Leaving" not in home.hook(chat.turn(300_000, ago=259))


def test_dropping_below_haikus_tier_is_part_of_the_saving(home, chat):
    advised = advice.of(home.read(chat.turn(180_000, model="claude-haiku-5-5")))
    assert advised.carry_on.later_usd / advised.clear.later_usd == pytest.approx(15)


def test_without_caching_a_fresh_start_is_priced_as_plain_input(home, chat):
    reading = home.read(chat.turn(3, message={"usage": {"input_tokens": 250_000}}))
    assert figures(reading)[2] == (0.14, 0.61, 0.24, 1)


def test_a_small_chat_is_told_to_carry_on(home, chat):
    assert home.hook(chat.turn(50_000, HOUR), "SessionStart").splitlines()[1:] == [
        "Carry on: the next request rewrites it for up to $0.25.",
        "New topic? /clear. Leave heavy reading to subagents.",
    ]


def test_a_smaller_chat_is_compacted_where_that_pays_within_a_turn(home, chat):
    uncached = home.read(chat.turn(3, message={"usage": {"input_tokens": 120_000}}))
    assert advice.of(uncached).action == advice.COMPACT
