"""When the hook speaks, and what it says."""

import json
import os

import pytest

from ctxcore.scripts import run
from tests.chat import DAY, HOUR, MINUTE, NOW


def heard(home, chat, sizes, **options):
    """The first word of the warning at each size."""
    said = (home.hook(chat.turn(size), **options) for size in sizes)
    return [warning and warning.split()[1].rstrip(":") for warning in said]


def resume(home, chat, **fields):
    return home.hook(chat, "SessionStart", **{"source": "resume", **fields})


def test_a_step(home, chat):
    assert home.hook(chat.turn(250_000)).splitlines() == [
        "[ctx-guard] YELLOW: the context is 250k, 7.1x a clean chat ($0.05 a request).",
        "Same task: /compact keep the goal, decisions, files and next steps",
        "It pays off in 11 requests. New topic? /rename this chat, then /clear.",
    ]


def test_once_per_step_and_level(home, chat):
    sizes = [199_999, 200_000, 299_999, 300_000, 330_000, 400_000, 450_000, 510_000]
    assert heard(home, chat, sizes) == [None, "YELLOW", None, "YELLOW", None, "RED", None, "RED"]


def test_levels_need_not_lie_on_steps(home, chat):
    env = {"CTX_GUARD_WARN": "50000", "CTX_GUARD_URGENT": "150k"}
    sizes = [49_000, 50_000, 100_000, 140_000, 150_000]
    assert heard(home, chat, sizes, env=env) == [None, "YELLOW", "YELLOW", None, "RED"]


def test_whichever_event_sees_it_first(home, chat):
    assert home.hook(chat.turn(250_000), "Stop")
    assert home.hook(chat) is None


def test_falling_back_is_silent_and_rearms(home, chat):
    assert heard(home, chat, [450_000, 250_000, 310_000]) == ["RED", None, "YELLOW"]
    assert home.hook(chat.compact()) is None
    assert heard(home, chat, [210_000]) == ["YELLOW"]


def test_old_and_heavy_is_said_once_and_then_with_steps(home):
    chat = home.chat().begin(ago=9 * HOUR)
    assert heard(home, chat, [99_000, 100_000, 150_000]) == [None, "This", None]
    assert "200k (5.7x). Open for 9h." in home.hook(chat.turn(200_000))


def test_it_becomes_old_while_heavy(home, chat):
    assert home.hook(chat.turn(150_000)) is None
    assert "open for 1h" in home.hook(chat, env={"CTX_GUARD_HOURS": "0.5"})


def test_a_cold_resume(home):
    chat = home.chat().begin(ago=5 * HOUR, ttl="1h").turn(250_000, ago=3 * HOUR, ttl="1h")
    assert resume(home, chat).splitlines() == [
        "[ctx-guard] Resumed a chat of 250k (7.1x). The cache expired 2h ago.",
        "/clear and say where you were: ~$0.53, not up to $2.00 to rewrite it.",
        "/rename it first to find it again. Need the details? /compact: ~$1.79.",
    ]


def test_a_cold_resume_and_its_first_turn_bring_one_message(home):
    chat = home.chat().begin(ago=20 * HOUR).turn(299_000, ago=3 * HOUR)
    assert resume(home, chat)
    assert home.hook(chat, later=30) is None
    assert home.hook(chat.turn(305_000, ago=-40), "Stop", later=45) is None


@pytest.mark.parametrize(
    ("context", "ago", "part"),
    [(99_000, 59 * MINUTE, None), (40_000, HOUR, "Carry on"), (100_000, 3, "warm for 4m more")],
)
def test_a_resume_is_noticed_when_heavy_or_long_paused(home, chat, context, ago, part):
    said = resume(home, chat.turn(context, ago))
    assert part in said if part else said is None


def test_a_compacted_chat_resumes_with_an_estimate(home, chat):
    said = resume(home, chat.turn(250_000, 2 * HOUR).compact(ago=2 * HOUR), context_tokens=3000)
    assert "~38k" in said and "250k" not in said


@pytest.mark.parametrize(("tokens", "size"), [(255_200, "~255k"), (2944, "~38k")])
def test_a_fork_has_only_its_payload(home, tokens, size):
    fields = {"seconds_since_last_response": 7200, "prompt_cache_likely_expired": True}
    usd = round(tokens * 5e-6, 4)
    said = resume(
        home,
        home.chat(),
        source="fork",
        context_tokens=tokens,
        estimated_cache_write_usd=usd,
        **fields,
    )
    assert f"chat of {size} " in said and "has expired" in said
    assert ("~$1.28" if tokens > 10_000 else "~$0.19") in said


@pytest.mark.parametrize(
    ("pause", "expired", "shown"),
    [
        (7200, True, "cold (idle 2h) · rewrite $2.00"),
        (1200, False, "cache 40m left · $0.05/request"),
    ],
)
def test_the_line_learns_a_forks_cache_from_the_hook(home, pause, expired, shown):
    fields = {"seconds_since_last_response": pause, "prompt_cache_likely_expired": expired}
    fork = home.chat()
    resume(home, fork, source="fork", context_tokens=250_200, estimated_cache_write_usd=2, **fields)
    assert home.line(home.payload(fork, 250_000)).endswith(shown)


def test_on_a_resume_the_clients_word_wins(home, chat):
    chat.turn(120_000, ago=60)
    said = resume(home, chat, context_tokens=250_200, prompt_cache_likely_expired=True)
    assert "~250k" in said and "has expired" in said


def test_stop_waits_for_the_reply_that_the_client_is_about_to_write(home, chat, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: chat.reply(250_000))
    assert "250k" in home.hook(chat.prompt(), "Stop", env={"CLAUDE_CODE_SESSION_ID": "chat"})


def test_a_fall_that_only_the_line_sees_rearms(home, chat):
    assert home.hook(chat.turn(250_000))
    home.line(chat.compact().reply(45_000))
    assert "260k" in home.hook(chat.reply(260_000), "Stop")


def test_a_resume_that_fires_twice_or_omits_fields_warns_once(home, chat):
    chat.turn(250_000, 2 * HOUR)
    assert resume(home, chat, cwd=None, model=None)
    assert resume(home, chat) is None
    assert resume(home, home.chat("new"), source="startup") is None
    assert resume(home, chat, later=HOUR)
    assert home.log() == ""


@pytest.mark.parametrize(
    ("event", "source"),
    [
        ("SessionStart", "clear"),
        ("SessionStart", "compact"),
        ("PreCompact", ""),
        ("SubagentStop", ""),
    ],
)
def test_other_events_get_nothing(home, chat, event, source):
    assert home.hook(chat.turn(450_000), event, source=source) is None


def test_cold_without_a_resume_is_said_once_per_long_pause(home, chat):
    chat.turn(150_000)
    assert home.hook(chat, later=2 * HOUR).splitlines()[:2] == [
        "[ctx-guard] The context is 150k (4.3x). The cache expired 1h 55m ago.",
        "Next time, /compact before a break: this rewrite costs up to $0.75.",
    ]
    assert home.hook(chat, later=3 * HOUR) is None
    assert "expired" in home.hook(chat.turn(150_000, ago=-3 * HOUR), later=5 * HOUR)


def test_a_short_expiry_is_said_only_the_first_time(home, chat):
    assert "expired 5m ago" in home.hook(chat.turn(150_000), later=600)
    assert home.hook(chat.turn(150_000, ago=-600), later=1200) is None
    assert "expired" in home.hook(chat, later=2 * HOUR)


def test_a_light_chat_goes_cold_in_silence(home, chat):
    assert home.hook(chat.turn(99_000), later=2 * HOUR) is None


def test_the_resume_notice_covers_its_pause_only_if_it_was_cold(home, chat):
    assert "expired" in resume(home, chat.turn(150_000, ago=2 * HOUR))
    assert home.hook(chat, later=60) is None
    assert "warm" in resume(home, chat.turn(150_000))
    assert "expired" in home.hook(chat, later=2 * HOUR)


def test_stop_is_not_fooled_by_a_transcript_that_lags(home, chat):
    assert home.hook(chat.turn(150_000, ago=2 * HOUR).prompt(ago=5), "Stop") is None


def test_the_hook_works_from_the_transcript_when_the_line_has_stopped(home, chat):
    home.line(home.payload(chat, 60_000))
    assert "250k" in home.hook(chat.turn(250_000))


@pytest.mark.parametrize(("argument", "part"), [("prompt", "YELLOW"), ("resume", "Resumed")])
def test_the_guides_arguments(home, chat, argument, part):
    output = home.run(run.hook, home.payload(chat.turn(250_000)), args=[argument])
    assert part in json.loads(output)["systemMessage"]


def test_one_switch_silences_the_hook_and_leaves_the_line(home, chat):
    assert home.hook(chat.turn(250_000), env={"CTX_GUARD_QUIET": "1"}) is None
    assert home.line(chat, CTX_GUARD_QUIET="1").startswith("250k")


@pytest.mark.posix
def test_state_is_private_and_written_only_on_change(home, chat):
    home.hook(chat.turn(250_000))
    home.line(chat)
    (path,) = home.state.glob("sessions/*.json")
    before = path.stat()
    home.hook(chat, later=5)
    home.line(chat, later=5)
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert (before.st_mode & 0o777, home.state.stat().st_mode & 0o777) == (0o600, 0o700)


@pytest.mark.parametrize("session", ["../../escape", "a/b", "x" * 5000, "\0", "\ud83d", "."])
def test_any_session_id_stays_in_the_state_folder(home, chat, session):
    env = {"CTX_GUARD_STATE_DIR": "~/deep/state"}
    chat.turn(250_000)
    assert [bool(home.hook(chat, session_id=session, env=env)) for _ in range(2)] == [True, False]
    assert [path.parent for path in home.root.rglob("*.json")] == [
        home.root / "deep/state/sessions"
    ]


def test_old_state_is_pruned_and_nothing_else(home, chat):
    home.hook(chat.turn(250_000))
    for name in "history.sqlite", "sessions/notes.txt":
        (home.state / name).touch()
    for path in home.state.rglob("*"):
        os.utime(path, (NOW - 31 * DAY,) * 2)
    home.hook(home.chat("next").turn(250_000))
    left = {path.name for path in home.state.rglob("*.*")}
    assert left == {"chat-next.json", "history.sqlite", "notes.txt", ".lock", ".gitignore"}


def test_a_reply_that_outlasts_the_cache_is_no_break(home, chat):
    chat.prompt(ago=400).reply(250_000)
    assert "cold (expired)" in home.line(chat)
    assert "The cache expired 1m ago." in home.hook(chat, "Stop")
    assert home.hook(chat, later=5) is None


def test_a_payload_a_little_behind_rearms_nothing(home, chat):
    assert home.hook(chat.turn(205_000), "Stop")
    home.line(home.payload(chat, 101_000))
    assert home.hook(chat.turn(206_000), "Stop") is None
