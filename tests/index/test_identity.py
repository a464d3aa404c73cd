"""Which lines are one request, what its usage is, and which transcript it counts in."""

import csv
import io

import pytest

from ctxcore.index import families, shares
from tests.chat import HOUR
from tests.index.helpers import counts, requests, totals

RELAY = "the-same-for-all"


def stated(chat, id="one", ago=0, stop=None, **counts):
    names = {"plain": "input_tokens", "read": "cache_read_input_tokens", "output": "output_tokens"}
    usage = {names[name]: count for name, count in counts.items()}
    return chat.reply(3, ago, id=id, message={"usage": usage, "stop_reason": stop})


def context(home):
    (row,) = csv.DictReader(io.StringIO(home.cli("audit", "--csv").out))
    return int(row["context"]), int(row["output_tokens"])


@pytest.mark.parametrize("growth", [0, 500])
def test_a_relays_replies_to_typed_prompts_all_count(home, growth):
    chat = home.chat()
    for number in range(40):
        chat.turn(50_000 + number * growth, 900 - number * 20, id=RELAY)
    assert requests(home) == 40


@pytest.mark.parametrize("length", [10, 9000])
def test_a_relays_replies_in_a_tool_loop_all_count(home, length):
    chat = home.chat().prompt(ago=900)
    for number in range(10):
        for output in 5, 300:  # the results of parallel tools stand between a reply's lines
            chat.reply(50_000 + number, 900 - number, id=RELAY, output=output)
            chat.result("x" * length, 900 - number)
    assert (requests(home), totals(home)["output_tokens"]) == (10, 3000)


def test_a_relays_line_without_counts_neither_splits_nor_joins_replies(home):
    chat = home.chat().prompt()
    for number in range(3):
        stated(chat, RELAY, output=1)
        stated(chat, RELAY, plain=50_000 + number, output=20).result()
    assert (requests(home), totals(home)["input_tokens"]) == (3, 150_003)


def test_a_relays_chats_are_told_apart_and_their_forks_are_not_doubled(home):
    for name in "one", "two":
        chat = home.chat(name)
        for number in range(3):
            chat.turn(50_000 + number, HOUR - number, id=RELAY)
    home.chat("fork").raw(chat.path.read_bytes()).turn(60_000, id=RELAY)
    assert counts(home, "conversation") == {"one": 3, "two": 3, "fork": 1}


def test_a_relays_single_replies_differ_by_their_context(home):
    home.chat("one").turn(50_000, id=RELAY)
    home.chat("two").turn(51_000, id=RELAY)
    assert requests(home) == 2


def test_a_relays_deleted_replies_stay(home):
    chat = home.chat().turn(50_000, 90, id=RELAY)
    backup = chat.path.read_bytes()
    chat.turn(50_000, 60, id=RELAY).turn(50_000, 30, id=RELAY)
    assert requests(home) == 3
    chat.path.write_bytes(backup)
    assert requests(home) == 3


@pytest.mark.parametrize("name", ["chat", "copy"])
def test_a_true_copy_with_a_new_time_counts_once(home, name):
    home.chat().turn(50_000, HOUR, id="one").turn(51_000, HOUR, id="two")
    home.chat(name).turn(50_000, id="one").turn(51_000, id="two")
    assert requests(home) == 2


def test_one_http_request_is_one_reply_though_a_prompt_was_queued_in_it(home):
    chat = home.chat()
    for _ in range(2):
        chat.turn(50_000, id="one", record={"requestId": "req-1"})
    assert requests(home) == 1


STATEMENTS = [
    ([{"plain": 120_000}, {"plain": 5000, "read": 115_000, "output": 9}], (120_000, 9)),
    ([{"plain": 5000, "read": 115_000, "output": 1}, {"output": 90}], (120_000, 90)),
    ([{"plain": 5000, "read": 115_000}, {"plain": 5000, "output": 90}], (120_000, 90)),
    ([{"plain": 130_000, "output": 90}, {"plain": 120_000, "output": 1}], (120_000, 90)),
    ([{"output": 1}, {"plain": 120_000, "output": 90}], (120_000, 90)),
    ([{"plain": 0}, {"plain": 120_000, "output": 90}, {"plain": 0}], (120_000, 90)),
]


@pytest.mark.parametrize("audited_between", [False, True])
@pytest.mark.parametrize(("statements", "expected"), STATEMENTS)
def test_the_last_complete_statement_holds(home, statements, expected, audited_between):
    chat = home.chat().prompt()
    for statement in statements:
        stated(chat, **statement)
        if audited_between:
            home.cli("audit")
    assert context(home) == expected
    assert home.read(chat).context == expected[0]


def test_the_price_of_a_reply_may_come_with_its_last_line(home):
    chat = home.chat().begin(output=0)
    before = totals(home)["usd"]
    chat.prompt().reply(1_000_003, id="one", write=0, output=0)
    chat.reply(1_000_003, id="one", write=0, output=0, speed="fast", inference_geo="us")
    assert totals(home)["usd"] - before == pytest.approx(0.2 * 2 * 1.1, abs=1e-4)


@pytest.mark.parametrize("order", [("whole", "early"), ("early", "whole")])
def test_a_copy_from_the_middle_of_a_reply_does_not_hide_its_output(home, order):
    outputs = {"early": 9, "whole": 900}
    for name in order:
        home.chat(name).turn(50_000, id="one", output=outputs[name])
        home.cli("audit")
    assert (requests(home), totals(home)["output_tokens"]) == (1, 900)


def test_a_reply_that_ends_after_it_was_copied_counts_whole(home):
    home.chat("first").turn(50_000, id="one", output=9)
    requests(home)
    second = home.chat("second").turn(50_000, id="one", output=9)
    requests(home)
    second.reply(50_000, id="one", output=900)
    assert (requests(home), totals(home)["output_tokens"]) == (1, 900)


def test_a_request_does_not_change_sides_when_the_original_goes_on(home, chat):
    home.chat("fork").raw(chat.path.read_bytes()).turn(40_000, 60)
    assert counts(home, "conversation") == {"chat": 1, "fork": 1}
    chat.turn(50_000)
    assert counts(home, "conversation") == {"chat": 2, "fork": 1}


def test_a_copy_that_lacks_its_logged_request_is_not_the_original(home):
    marks = {"requestRef": "ref", "session_id": "original"}
    original = home.chat("original").prompt(ago=HOUR).line({"type": "api-request", "id": "ref"})
    original.record(HOUR, type="api-request", id="ref")
    original.reply(50_000, HOUR, id="one", record=marks).turn(60_000)
    home.chat("fork").turn(50_000, HOUR, id="one", record=marks)
    assert counts(home, "conversation") == {"original": 2}


def test_one_more_reply_in_a_fork_does_not_compare_the_family_again(home, chat, monkeypatch):
    forks = [home.chat(f"fork-{n}").raw(chat.path.read_bytes()).turn(40_000) for n in range(3)]
    assert requests(home) == 4
    monkeypatch.setattr(shares, "_settle", None)
    forks[0].turn(50_000)
    assert requests(home) == 5


def test_copies_are_found_when_their_ids_do_not_fit_in_memory_together(home, monkeypatch):
    monkeypatch.setattr(families, "_IN_MEMORY", 1)
    for number in range(6):
        chat = home.chat(f"chat-{number}")
        chat.turn(50_000, id=f"shared-{number}").turn(50_000, id=f"shared-{number + 1}")
    assert requests(home) == 7


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    "early",
    [{"plain": 120_000, "output": 90}, {"plain": 120_000, "output": 1}, {"output": 90}],
)
def test_of_two_copies_the_one_with_the_final_statement_holds(home, early, reverse):
    final = {"plain": 5000, "read": 115_000, "output": 90}
    for name, statement in zip("ab", [final, early] if reverse else [early, final]):
        stated(home.chat(name).prompt(), **statement)
    figures = totals(home)
    assert (figures["requests"], figures["input_tokens"], figures["output_tokens"]) == (1, 5000, 90)


def test_of_three_copies_the_original_gets_the_request_and_the_fullest_usage(home):
    home.chat("agent-a", session="other", side=True).turn(50_000, id="one", output=900)
    home.chat("b").turn(50_000, id="one", record={"forkedFrom": {"sessionId": "c"}})
    home.chat("c").turn(50_000, id="one")
    assert (counts(home, "conversation"), totals(home)["output_tokens"]) == ({"c": 1}, 900)


@pytest.mark.parametrize("sides", [(False, True), (True, False)])
@pytest.mark.parametrize("apart", [False, True])
def test_a_replay_in_the_same_file_counts_for_the_main_thread(home, chat, sides, apart):
    for side in sides:
        chat.reply(50_000, id="one", record={"isSidechain": side})
        if apart:
            chat.reply(60_000, id="two")
    assert totals(home)["subagent_requests"] == 0


@pytest.mark.parametrize("between", ["prompt", "result"])
def test_a_relay_may_repeat_the_request_id_too(home, between):
    for name in "one", "two":
        chat = home.chat(name)
        for number in range(4):
            getattr(chat, between)(ago=900 - number * 200)
            chat.reply(50_000 + number, 900 - number * 200, id=RELAY, record={"requestId": RELAY})
    assert requests(home) == 8
    assert home.read(chat).context == 50_003
    assert home.read(chat, later=-200).cache.state == "warm"
