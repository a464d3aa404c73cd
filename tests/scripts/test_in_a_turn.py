"""What the hook says between two rounds of tools."""

import pytest

from tests.chat import HOUR, MINUTE, Chat

BUSY = {"stop_reason": "tool_use"}


def tools(home, chat, **fields):
    return home.hook(chat, "PostToolBatch", **fields)


def round_of(chat, context, ago=0, message=None, **options):
    return chat.result(ago=ago).reply(context, ago, message={**BUSY, **(message or {})}, **options)


def subagent(chat, name="a1"):
    return Chat(chat.path.with_suffix("") / f"subagents/agent-{name}.jsonl", side=True)


@pytest.fixture
def running(chat):
    return chat.prompt(ago=20 * MINUTE).reply(60_000, 20 * MINUTE, message=BUSY)


def test_a_tool_loop_is_warned_at_each_step_and_not_again_at_its_end(home, running):
    sizes = range(70_000, 340_001, 10_000)
    heard = [size for size in sizes if tools(home, round_of(running, size))]
    assert heard == [200_000, 300_000]
    assert home.hook(running.result().reply(341_000), "Stop") is None


def test_it_says_what_the_turn_has_cost_and_that_esc_stops_it(home, running):
    round_of(running, 210_000, write=150_000)
    assert tools(home, running).splitlines() == [
        "[ctx-guard] YELLOW: the context is 210k (6.0x). This turn: $0.79 so far.",
        "Esc stops it. Then: /compact keep the goal, decisions, files and next steps",
        "It pays off in 14 requests. New topic? /rename this chat, then /clear.",
    ]


def test_the_turns_subagents_are_part_of_its_cost(home, running):
    subagent(running, "earlier").turn(100_000, ago=HOUR, write=100_000)
    subagent(running).turn(100_000, ago=MINUTE, write=100_000)
    assert "This turn: $1.29 so far." in tools(home, round_of(running, 210_000, write=150_000))


def test_a_subagent_without_a_price_makes_it_an_estimate(home, running):
    subagent(running).turn(100_000, ago=MINUTE, model="other")
    assert "This turn: ~$0.79" in tools(home, round_of(running, 210_000, write=150_000))


def test_a_call_from_a_subagent_uses_up_no_warning(home, running):
    round_of(running, 210_000)
    assert tools(home, running, agent_id="a1") is None
    assert "YELLOW" in tools(home, running)


def test_it_never_waits_for_the_transcript(home, running, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    assert tools(home, running, env={"CLAUDE_CODE_SESSION_ID": "chat"}) is None
    assert waits == []


def test_a_rebuild_after_a_long_tool_call_is_reported_once(home, running):
    round_of(running, 150_000, ago=10 * MINUTE)
    round_of(running, 151_000, write=150_000)
    assert tools(home, running).splitlines() == [
        "[ctx-guard] The cache was rebuilt in this turn (expired): 149k, $0.72 extra."
        " This turn: $0.81 so far.",
        "Answer dialogs sooner, and run slow commands in the background.",
    ]
    assert tools(home, running) is None
    assert tools(home, round_of(running, 152_000)) is None


def test_it_is_still_seen_one_request_later_and_at_the_turns_end(home, running):
    round_of(running, 150_000, ago=30)
    reason = {"diagnostics": {"cache_miss_reason": {"type": "tools_changed"}}}
    round_of(running, 151_000, ago=20, write=150_000, message=reason)
    said = home.hook(running.result().reply(152_000), "Stop")
    assert "(API diagnosis: tools changed): 149k" in said


def test_a_large_tool_result_is_no_rebuild(home, running):
    assert tools(home, round_of(running, 160_000, write=100_000)) is None


def test_a_small_rebuild_is_not_worth_a_message(home, running):
    assert tools(home, round_of(running, 61_000, write=45_000)) is None


def test_nor_is_the_one_after_a_compaction(home, running):
    round_of(running, 190_000, ago=30).compact()
    assert tools(home, running.reply(90_000, write=90_000, message=BUSY)) is None


def test_a_cold_return_is_not_reported_again_as_a_rebuild(home, chat):
    assert "expired" in home.hook(chat.turn(150_000, ago=2 * HOUR))
    assert tools(home, chat.turn(151_000, write=151_000, message=BUSY)) is None
    assert tools(home, round_of(chat, 152_000)) is None


def test_a_turn_that_began_with_a_notice_is_warned_once_it_has_grown(home, chat):
    assert "expired" in home.hook(chat.turn(195_000, ago=2 * HOUR))
    assert tools(home, chat.turn(205_000, message=BUSY)) is None
    assert "YELLOW" in tools(home, round_of(chat, 220_000))


def test_a_reply_that_only_the_line_has_seen_counts(home, running):
    assert tools(home, round_of(running, 190_000)) is None
    home.line(home.payload(running, 205_000))
    assert "205k" in tools(home, running)


def test_a_compaction_inside_a_turn_rearms_the_steps(home, running):
    assert tools(home, round_of(running, 210_000))
    assert tools(home, running.compact()) is None
    assert tools(home, round_of(running, 205_000))


def test_an_uneventful_round_takes_no_whole_reading(home, running, monkeypatch):
    assert tools(home, round_of(running, 210_000))
    monkeypatch.delattr("ctxcore.live.chat.read")
    assert tools(home, round_of(running, 290_000, write=80_000)) is None
    assert tools(home, round_of(running, 291_000)) is None
    assert home.log() == ""


def test_turning_fast_mode_on_is_named_as_the_cause(home, running):
    round_of(running, 150_000, ago=30)
    said = tools(home, round_of(running, 151_000, write=150_000, speed="fast"))
    assert "(fast mode turned on)" in said and "cheapest in a new" in said


def test_no_turn_is_stopped_for_a_compaction_that_the_client_is_about_to_make(home, running):
    home.write_settings({"autoCompactWindow": 233_000})
    news, advice, _ = tools(home, round_of(running, 205_000)).splitlines()
    assert "205k (5.9x). Claude Code will compact by itself before the next request." in news
    assert advice == "Carry on and let it. Esc stops the turn."
    assert home.hook(running.result().reply(206_000), "Stop") is None


def test_a_rebuild_by_a_turns_first_request_is_reported_if_nothing_foretold_it(home, chat):
    chat.turn(180_000, ago=30).turn(181_000, write=181_000)
    assert "rebuilt in this turn (unknown): 180k" in home.hook(chat, "Stop")
    assert home.hook(chat, "Stop") is None


def test_but_not_after_a_change_of_model_or_a_resume_notice(home, chat):
    chat.turn(150_000, ago=30).turn(151_000, ago=20, write=151_000, model="claude-sonnet-5-6")
    assert home.hook(chat, "Stop") is None
    assert home.hook(chat, "SessionStart", source="resume")
    assert home.hook(chat.turn(152_000, write=152_000, model="claude-sonnet-5-6"), "Stop") is None


def test_a_change_of_thinking_is_named_as_the_cause(home, running):
    for ago, kind, write in (30, "adaptive", 1000), (20, "disabled", 150_000):
        logged = {"type": "api-request", "id": kind, "params": {"thinking": {"type": kind}}}
        running.result(ago=ago).line(logged)
        running.reply(150_000, ago, write=write, message=BUSY, record={"requestRef": kind})
    assert "(thinking changed)" in tools(home, running)


def test_a_turn_that_had_a_step_does_not_end_with_the_same_advice(home, running):
    assert tools(home, round_of(running, 305_000))
    assert home.hook(running.result().reply(350_000), "Stop") is None


def test_a_rebuild_is_priced_at_its_own_ttl_and_speed(home, chat):
    mode = {"ttl": "1h", "speed": "fast"}
    chat.turn(150_000, ago=30, message=BUSY, **mode)
    round_of(chat, 151_000, write=150_000, **mode)
    assert "149k, $2.32 extra" in tools(home, chat)


def test_a_turn_that_is_not_on_disk_yet_is_not_charged_with_the_last(home, chat):
    assert "This turn" not in tools(home, chat.turn(250_000, ago=60).prompt())
