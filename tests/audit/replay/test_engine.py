"""Each rule of the replay, with its dollars worked out by hand."""

from pytest import approx

from ctxcore.audit.replay.policy import Idle
from ctxcore.ttl import FIVE_MINUTES, ONE_HOUR
from tests.audit.replay.chats import (
    OUT,
    PLAIN,
    READ,
    SONNET,
    WRITE_1H,
    WRITE_5M,
    Requests,
    outline_of,
    policy_of,
    totals,
)
from tests.chat import HOUR, MINUTE, OPUS

FRESH = 51_000  # the floor, the summary and what is read again


def replay(chat, threshold_now=367_000, **policy):
    return totals(outline_of(chat.rows, threshold_now), policy_of(**policy))


def compaction_usd(context, write=WRITE_1H):
    summary = context * READ + 3_500 * OUT
    extra_request = FRESH * READ + 750 * OUT
    return summary + extra_request + (FRESH - 15_000) * (write - READ)


def test_a_compaction_is_charged_its_summary_its_rewrite_and_its_rereading():
    chat = Requests().grow(200_000).idle(100)
    carried_less = 100 * (200_000 - FRESH) * READ
    assert replay(chat, compact_at=200_000) == (approx(compaction_usd(200_000) - carried_less), 1)


def test_a_chat_that_ends_soon_after_costs_more_and_one_that_ends_at_once_does_not():
    assert replay(Requests().grow(200_000).idle(3), compact_at=200_000)[0] > 0
    assert replay(Requests().grow(200_000), compact_at=200_000) == (0, 0)


def test_the_pessimistic_compaction_costs_more():
    chat = Requests().grow(200_000).idle(1)
    summary = 200_000 * READ + 7_000 * OUT
    afterwards = 3 * (59_000 * READ + 750 * OUT) + 44_000 * WRITE_1H + 15_000 * READ
    expected = summary + afterwards - 200_000 * READ
    assert replay(chat, compact_at=200_000, pessimistic=True) == (approx(expected), 1)


def test_a_longer_ttl_turns_a_pause_into_a_hit_and_makes_every_write_dearer():
    chat = Requests(FIVE_MINUTES).grow(100_000).come_back(20 * MINUTE)
    expected = 85_000 * (WRITE_1H - WRITE_5M) - 85_000 * (WRITE_5M - READ)
    assert replay(chat, ttl=ONE_HOUR) == (approx(expected), 0)


def test_a_shorter_ttl_does_the_opposite():
    chat = Requests(ONE_HOUR).grow(100_000).come_back(20 * MINUTE)
    expected = 85_000 * (WRITE_5M - READ) - 85_000 * (WRITE_1H - WRITE_5M)
    assert replay(chat, ttl=FIVE_MINUTES) == (approx(expected), 0)


def test_a_longer_ttl_does_not_save_a_cache_that_an_upgrade_lost():
    chat = Requests(FIVE_MINUTES).grow(100_000)
    chat.version = "2.1.201"
    chat.come_back(20 * MINUTE)
    assert replay(chat, ttl=ONE_HOUR)[0] == approx(2 * 85_000 * (WRITE_1H - WRITE_5M))


def test_each_model_has_a_cache_of_its_own():
    chat = Requests(ONE_HOUR).grow(100_000)
    chat.model = SONNET
    for _ in range(10):
        chat.send(100_000, pause=MINUTE)
    without_return = replay(chat, ttl=FIVE_MINUTES)[0]
    chat.model = OPUS
    chat.send(100_000)
    assert replay(chat, ttl=FIVE_MINUTES)[0] - without_return == approx(85_000 * (WRITE_5M - READ))


def test_another_vendors_cache_has_no_ttl_and_takes_new_tokens_as_plain_input():
    chat = Requests(FIVE_MINUTES, "other-vendor").grow(100_000).come_back(20 * MINUTE)
    for row in chat.rows:
        row.plain = row.write
        row.write = row.ttl = 0
    assert replay(chat, ttl=ONE_HOUR) == (0, 0)
    assert replay(chat, floor_cut=10_000)[0] == approx(-10_000 * (2 * PLAIN + 7 * READ))


def test_clearing_at_a_cold_return_pays_for_rereading():
    chat = Requests().grow(150_000).come_back(2 * HOUR).idle(9)
    extra_requests = 2 * (55_000 * READ + 750 * OUT)
    expected = extra_requests - 95_000 * WRITE_1H - 9 * 95_000 * READ
    assert replay(chat, clears_when_cold=True) == (approx(expected), 0)


def test_nobody_clears_a_small_chat_a_warm_one_or_in_the_middle_of_a_turn():
    small = Requests().grow(90_000).come_back(2 * HOUR)
    warm = Requests().grow(150_000).come_back(30 * MINUTE)
    busy = Requests().grow(150_000).send(150_000, pause=2 * HOUR)
    for chat in small, warm, busy:
        assert replay(chat, clears_when_cold=True) == (0, 0)


def test_a_smaller_floor_is_written_once_and_read_ever_after():
    chat = Requests().idle(20)
    assert replay(chat, floor_cut=10_000)[0] == approx(-10_000 * (WRITE_1H + 20 * READ))
    uncached = Requests(lifetime=0).idle(20)
    assert replay(uncached, floor_cut=10_000)[0] == approx(-10_000 * 21 * PLAIN)


def test_a_floor_cannot_shrink_below_the_clients_own():
    assert replay(Requests(floor=2_000).idle(20), floor_cut=10_000) == (0, 0)
    chat = Requests(lifetime=0, floor=14_000)
    assert replay(chat, floor_cut=10_000)[0] == approx(-3_000 * PLAIN)


def test_the_client_compacts_a_large_idle_chat_while_it_is_warm():
    chat = Requests().grow(300_000).come_back(3 * HOUR)
    rewrite = 285_000 * WRITE_1H + 15_000 * READ
    expected = compaction_usd(300_000) + FRESH * READ - rewrite
    assert replay(chat, idle=Idle.ON) == (approx(expected), 1)
    assert replay(chat, idle=Idle.OFF) == (0, 0)
    assert replay(chat, idle=Idle.ON, ttl=FIVE_MINUTES)[1] == 0


def test_a_recent_client_that_did_not_compact_when_idle_was_closed():
    chat = Requests(version="2.1.358").grow(300_000).come_back(3 * HOUR)
    assert replay(chat, idle=Idle.ON) == (0, 0)


def test_a_client_that_was_restarted_or_in_the_middle_of_a_turn_does_not_compact_when_idle():
    exited = Requests().grow(300_000).send(300_000, 3 * HOUR, prompt={"exited": True})
    upgraded = Requests().grow(300_000).send(300_000, 3 * HOUR, prompt={}, version="2.1.201")
    waiting = Requests().grow(300_000).send(300_000, 3 * HOUR)
    for chat in exited, upgraded, waiting:
        assert replay(chat, idle=Idle.ON) == (0, 0)


def test_only_the_typical_replay_credits_a_longer_ttl_with_idle_compaction():
    chat = Requests(FIVE_MINUTES, version="2.1.358").grow(300_000).come_back(3 * HOUR)
    assert replay(chat, idle=Idle.ON, ttl=ONE_HOUR)[1] == 1
    assert replay(chat, idle=Idle.ON, ttl=ONE_HOUR, pessimistic=True)[1] == 0


def test_a_real_idle_compaction_does_not_happen_on_the_short_cache():
    chat = Requests().grow(300_000).compact(automatic=True, pause=3 * HOUR).idle(5)
    assert replay(chat, compact_at=367_000, idle=Idle.ON) == (0, 0)
    assert replay(chat, compact_at=367_000, ttl=FIVE_MINUTES)[1] == -1


def test_a_history_that_already_compacts_there_is_not_charged_again():
    chat = Requests()
    for peak in 198_000, 202_000, 185_000:
        chat.grow(peak).compact(automatic=True)
    assert replay(chat, threshold_now=200_000, compact_at=200_000) == (0, 0)


def test_a_larger_window_takes_out_the_compactions_of_the_present_one():
    chat = Requests().grow(199_000).compact(automatic=True).idle(50)
    spared = 199_000 * READ + 3_500 * OUT + 27_000 * (WRITE_1H - READ)
    carried = 51 * 157_000 * READ
    assert replay(chat, threshold_now=200_000, compact_at=300_000) == (approx(carried - spared), -1)


def test_a_limit_that_the_settings_do_not_explain_stays():
    chat = Requests().grow(165_000).compact(automatic=True).grow(165_000)
    assert replay(chat, compact_at=367_000) == (0, 0)


def test_an_earlier_compaction_replaces_the_automatic_one_but_not_the_users():
    for automatic, more in (True, 0), (False, 1):
        chat = Requests().grow(290_000).compact(automatic).idle(5)
        assert replay(chat, threshold_now=300_000, compact_at=200_000)[1] == more


def test_a_rewind_cannot_take_the_context_below_a_fresh_one():
    chat = Requests().grow(210_000)
    before_rewind = replay(chat, compact_at=200_000)[0]
    chat.send(80_000).idle(9)
    assert replay(chat, compact_at=200_000)[0] - before_rewind == approx(-10 * 29_000 * READ)


def test_a_huge_floor_does_not_compact_before_every_request():
    chat = Requests(floor=140_000).grow(200_000).idle(100)
    assert replay(chat, compact_at=150_000)[1] == 1


def test_a_fork_inherits_its_originals_compaction_but_not_the_charge():
    chat = Requests().grow(210_000)
    copied = len(chat.rows)
    chat.idle(10)
    outline = outline_of(chat.rows, counted=[False] * copied + [True] * 10)
    assert totals(outline, policy_of(200_000)) == (approx(-10 * 149_000 * READ), 0)
