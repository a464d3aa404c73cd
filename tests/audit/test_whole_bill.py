"""Side requests are counted, and the client's own total shows what still is not."""

import shutil

import pytest
from pytest import approx

from tests.chat import DAY, HOUR, NOW, OPUS, Chat
from tests.index.helpers import counts, totals

# Every request here is 100,000 tokens of plain input, which cost $0.40.
TOKENS = 100_000
USD = 0.40
BEGAN = 10 * DAY


def ask(chat, ago, model=OPUS, **options):
    message = {"usage": {"input_tokens": TOKENS}}
    return chat.turn(3, ago, model=model, message=message, **options)


def total(chat, requests, began=BEGAN, searches=0, model=OPUS):
    usage = {model: {"inputTokens": requests * TOKENS, "webSearchRequests": searches}}
    return chat.line(
        {"type": "cost-state", "startTime": int(NOW - began) * 1000, "modelUsage": usage}
    )


def helper(chat, name):
    path = chat.path.with_suffix("") / "subagents" / name
    return Chat(path, chat.session, chat.cwd, side=True)


def compaction(chat, ago, id="req-1", model=OPUS):
    calls = helper(chat, "model-calls/calls.jsonl.record")
    call = {"type": "model_call", "source": "compact"}
    calls.record(ago, type="attachment", attachment={**call, "sent": {"model": model}})
    calls.prompt("secret words", ago)
    came = {"requestId": id, "usage": {"input_tokens": TOKENS}}
    return calls.record(ago, type="attachment", attachment={**call, "came": came})


def fork_of(home, original, name="fork"):
    """The client copies the messages, and not its totals."""
    lines = original.path.read_bytes().splitlines(keepends=True)
    return home.chat(name).raw(b"".join(line for line in lines if b"cost-state" not in line))


def bill(home, *args):
    """Counted and unaccounted, in requests."""
    figures = home.json("audit", *(args or ["--all"]))["totals"]
    return figures["requests"], approx(figures["unaccounted_usd"] / USD)


@pytest.fixture
def chat(home):
    return ask(home.chat(), 9 * DAY)


def test_a_compaction_counts_for_its_conversation_at_its_own_model(home, chat):
    compaction(chat, 8 * DAY, model="claude-sonnet-5-6")
    report = home.json("audit")
    assert [(row["purpose"], row["usd"]) for row in report["side_requests"]] == [("compact", 0.2)]
    assert counts(home, "conversation") == {"chat": 2}
    assert (report["totals"]["subagent_requests"], report["floors"][0]["samples"]) == (0, 1)
    assert b"secret" not in (home.state / "history.sqlite").read_bytes()


def test_side_requests_stay_and_count_once_as_their_file_grows_and_is_copied(home, chat):
    compaction(chat, 8 * DAY)
    assert bill(home) == (2, 0)
    calls = compaction(chat, 7 * DAY, id="req-2").raw(b"junk\n")
    shutil.copytree(chat.path.with_suffix(""), chat.path.with_name("fork"))
    assert (bill(home), home.json("audit")["unreadable_lines"]) == ((3, 0), 2)
    calls.path.unlink()
    assert bill(home) == (3, 0)


def test_what_the_client_counted_beyond_the_requests_is_unaccounted(home, chat):
    ask(helper(chat, "agent-a.jsonl"), 8 * DAY)
    compaction(chat, 7 * DAY)
    total(total(chat, 5, searches=4), 5, searches=4)
    assert bill(home) == (3, 2 + 0.04 / USD)
    assert totals(home)["whole_bill_usd"] == approx(5 * USD + 0.04)
    shutil.rmtree(home.config / "projects")
    assert bill(home) == (3, 2 + 0.04 / USD)


def test_searches_that_a_request_shows_are_not_counted_again(home, chat):
    usage = {"input_tokens": TOKENS, "server_tool_use": {"web_search_requests": 3}}
    chat.turn(3, 8 * DAY, message={"usage": usage})
    helper(chat, "agent-a.jsonl").turn(3, 8 * DAY, message={"usage": usage})
    total(chat, 3, searches=10)
    assert totals(home)["unaccounted_usd"] == approx(0.04)


@pytest.mark.parametrize("audited_between", [False, True])
def test_each_session_of_a_resumed_chat_has_its_own_part(home, chat, audited_between):
    total(chat, 2)
    assert not audited_between or bill(home) == (1, 1)
    ask(chat, 2 * DAY)
    ask(helper(chat, "agent-a.jsonl"), 2 * DAY - 60)
    total(chat, 6)
    assert bill(home) == (3, 3)
    assert bill(home, "--days", 5) == (2, 2)
    assert bill(home, "--all", "--until", "2026-12-28") == (1, 1)


def test_requests_since_the_last_total_do_not_hide_the_gap(home, chat):
    ask(total(chat, 2), HOUR)
    ask(helper(chat, "agent-a.jsonl"), HOUR - 60)
    assert bill(home) == (3, 1)


def test_a_resume_that_begins_with_a_compaction_counts_it_once(home, chat):
    compaction(total(chat, 2), 3 * DAY)
    total(ask(chat, 2 * DAY), 4)
    assert bill(home) == (3, 1)


def test_a_count_that_starts_from_zero_covers_only_what_came_after(home, chat):
    ask(helper(chat, "agent-a.jsonl"), 8 * DAY)
    total(chat, 3)
    total(ask(chat, 2 * DAY), 2, began=3 * DAY)
    assert bill(home) == (3, 2)


def test_requests_stamped_before_the_count_began_are_not_counted_again(home, chat):
    ask(helper(chat, "agent-a.jsonl"), 9 * DAY - 60)
    total(chat, 2, began=5 * DAY)
    assert bill(home) == (2, 0)
    total(ask(chat, 2 * DAY), 4, began=5 * DAY)
    assert bill(home) == (3, 1)


@pytest.mark.parametrize(("counted", "gap"), [(4, 0), (2, 1)], ids=["counts on", "from zero"])
def test_copies_stamped_before_the_count_began_are_covered_if_it_can_hold_them(home, counted, gap):
    fork = home.chat("fork")
    for ago in 9 * DAY, 8 * DAY, 7 * DAY:
        ask(fork, ago, record={"forkedFrom": {"sessionId": "gone"}})
    total(ask(fork, DAY), counted, began=2 * DAY)
    assert bill(home) == (4, gap)


def test_forks_count_on_from_the_total_that_their_original_had_then(home, chat):
    ask(helper(chat, "agent-a.jsonl"), 8 * DAY)
    total(chat, 3)
    total(ask(fork_of(home, chat), 5 * DAY), 3 + 2)
    total(ask(fork_of(home, chat, "second"), 4 * DAY), 3 + 4)
    total(ask(chat, 6 * DAY), 3 + 1)
    assert bill(home) == (5, 1 + 1 + 3)


def test_a_fork_of_a_fork(home, chat):
    fork = total(ask(fork_of(home, total(chat, 2)), 5 * DAY), 4)
    total(ask(fork_of(home, fork, "second"), 4 * DAY), 6)
    assert bill(home) == (3, 3)


def test_a_fork_that_asks_nothing_adds_nothing(home, chat):
    total(fork_of(home, total(chat, 2)), 2)
    assert bill(home) == (1, 1)


def test_a_fork_that_copied_no_reply(home, chat):
    total(chat, 2)
    total(ask(home.chat("fork"), DAY), 4)
    assert bill(home) == (2, 2)


def test_a_fork_whose_original_was_never_seen(home):
    fork = ask(home.chat("fork"), 9 * DAY, record={"forkedFrom": {"sessionId": "gone"}})
    total(ask(fork, DAY), 3)
    assert bill(home) == (2, 1)


def test_a_copied_transcript_doubles_no_gap(home, chat):
    total(ask(total(chat, 2), 5 * DAY), 4)
    copy = home.chat(project="-work-copy").raw(chat.path.read_bytes())
    assert bill(home) == (2, 2)
    total(ask(copy, DAY), 6)
    assert bill(home) == (3, 3)


def test_a_gap_belongs_to_its_chats_project(home, chat):
    total(chat, 2)
    total(ask(home.chat("other", project="-work-shop", cwd="/work/shop"), DAY), 4, began=2 * DAY)
    assert bill(home, "--all", "--project", "shop") == (1, 3)


def test_a_total_below_the_requests_is_no_refund(home, chat):
    total(ask(chat, 8 * DAY), 1)
    assert bill(home) == (2, 0)


@pytest.mark.parametrize("name", [f"{OPUS}[1m]", f"us.anthropic.{OPUS}"])
def test_the_clients_spelling_of_a_model_makes_no_difference(home, chat, name):
    total(chat, 2, model=name)
    assert bill(home) == (1, 1)


def test_requests_that_another_model_answered_are_not_counted_again(home, chat):
    total(ask(chat, 8 * DAY, model="glm-5"), 2)
    total(ask(home.chat("all-of-it"), DAY, model="glm-5"), 2, began=2 * DAY)
    assert bill(home) == (3, 0)


@pytest.mark.parametrize(
    "fields",
    [{}, {"startTime": "x"}, {"modelUsage": []}, {"modelUsage": {OPUS: {"inputTokens": -5}}}],
)
def test_a_malformed_total_counts_for_nothing(home, chat, fields):
    chat.line({"type": "cost-state", "startTime": int(NOW - BEGAN) * 1000, **fields})
    assert bill(home) == (1, 0)


def test_each_kind_of_token_is_compared_and_priced_by_its_own_model(home):
    def count(chat, requests, titles):
        main = {
            "inputTokens": 3 * requests,
            "cacheCreationInputTokens": 10_000 * requests,
            "cacheCreationEphemeral1hInputTokens": 10_000 * requests,
            "cacheReadInputTokens": 40_000 * requests,
            "outputTokens": 200 * requests,
        }
        usage = {OPUS: main, "claude-sonnet-5-6": {"inputTokens": 1000 * titles}}
        chat.line({"type": "cost-state", "startTime": int(NOW - BEGAN) * 1000, "modelUsage": usage})

    chat = home.chat().turn(50_003, 9 * DAY, write=10_000, ttl="1h")
    one_request = totals(home)["usd"]
    count(chat, 2, titles=1)
    count(fork_of(home, chat).turn(50_003, DAY, write=10_000, ttl="1h"), 4, titles=2)
    assert totals(home)["unaccounted_usd"] == approx(2 * one_request + 2 * 0.002)


def test_a_subagent_that_ran_in_two_sessions_is_split_between_them(home, chat):
    agent = ask(helper(chat, "agent-a.jsonl"), 2 * DAY + 900)
    total(chat, 3)
    ask(chat, 2 * DAY + 600)
    ask(agent, 2 * DAY + 300)
    assert bill(home) == (4, 1)


def test_a_copy_that_goes_on_is_not_charged_with_the_subagents_before_it(home, chat):
    ask(helper(chat, "agent-a.jsonl"), 9 * DAY + 60)
    total(chat, 3)
    total(ask(home.chat(project="-work-copy").raw(chat.path.read_bytes()), DAY), 5)
    assert bill(home) == (3, 2)


def test_a_session_without_a_reply_is_dated_at_its_start(home, chat):
    total(home.chat("only-a-title"), 1, began=HOUR)
    assert bill(home, "--days", 1) == (0, 1)


@pytest.mark.parametrize("came", [{}, {"usage": {"input_tokens": 0}}])
def test_a_side_request_that_failed_is_none(home, chat, came):
    calls = helper(chat, "model-calls/calls.jsonl.record")
    calls.record(DAY, type="attachment", attachment={"source": "compact", "came": came})
    assert bill(home) == (1, 0)


def test_a_gap_belongs_to_the_directory_of_its_sessions_last_request(home, chat):
    moved = home.chat(project="-work-shop", cwd="/work/shop").raw(chat.path.read_bytes())
    chat.path.unlink()
    total(ask(moved, DAY), 3)
    assert bill(home, "--all", "--project", "shop") == (1, 1)
