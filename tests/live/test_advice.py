"""The three options, and automatic compaction."""

import pytest

from ctxcore.live import advice, autocompact
from tests.chat import HOUR, NOW, usage


def figures(reading):
    return [
        (round(o.now_usd, 4), round(o.later_usd, 4), o.payback) for o in advice.options(reading)
    ]


@pytest.fixture
def heavy(home):
    """Opus 5.6 on a 1-hour cache: read $0.20, write $8 ($5 for a summary), output $20."""
    return home.chat().begin(write=19_997, ttl="1h").turn(250_000, ttl="1h")


def test_while_warm(home, heavy):
    # /compact: 250k read + 3.5k output, then 15k of prefix read and 31k written.
    assert figures(home.read(heavy)) == [(0.05, 0.05, None), (0.371, 0.0092, 9), (0.163, 0.007, 4)]


def test_a_cold_return_changes_the_answer(home, heavy):
    cold = home.read(heavy, later=2 * HOUR)
    assert figures(cold) == [(1.883, 0.05, None), (1.499, 0.0092, 1), (0.163, 0.007, 1)]
    assert advice.rewrite_usd(cold) == pytest.approx(1.883) and cold.cold_usd == pytest.approx(2)


def test_a_warning_at_the_prompt_counts_from_after_that_request(home, heavy):
    assert "/compact pays off in 9 requests" in home.hook(heavy, later=2 * HOUR)


def test_dropping_below_haikus_tier_is_part_of_the_saving(home, chat):
    carry_on, _, clear = advice.options(home.read(chat.turn(140_000, model="claude-haiku-5-5")))
    assert carry_on.later_usd / clear.later_usd == pytest.approx(20)


@pytest.mark.parametrize(
    ("context", "verdict"),
    [
        (36_000, "Carry on: a fresh start would save next to nothing."),
        (50_000, "Same task: carry on; new topic: /clear pays off at once."),
    ],
)
def test_a_step_that_saves_nothing_is_not_advised(home, chat, context, verdict):
    assert home.hook(chat.turn(context, HOUR), "SessionStart").endswith(verdict)


def threshold(
    home,
    context=300_000,
    model="opus-5-6",
    window=1_000_000,
    percent=None,
    version="2.1.358",
    **env,
):
    shown = {
        "context_window_size": window,
        "used_percentage": percent,
        "current_usage": usage(context),
    }
    payload = {"model": {"id": "claude-" + model}, "version": version, "context_window": shown}
    payload["prompt_cache"] = {"ttl": "5m", "expires_at": NOW + 60}
    return autocompact.threshold(home.read(payload, **env), str(home.project))


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({}, 367_000),
        ({"percent": 75}, 367_000),
        ({"context": 35_000, "percent": 9}, 367_000),
        ({"context": 150_000, "model": "sonnet-4-6", "window": 200_000}, 167_000),
        ({"percent": 60}, 467_000),  # --autocompact 500k
        ({"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "350k"}, 317_000),
        ({"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "8000"}, 379_000),
        ({"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}, 490_000),
        ({"DISABLE_AUTO_COMPACT": "1"}, None),
        ({"percent": 30}, None),  # switched off where we cannot see, or lifted
        ({"context": 450_000}, None),
        ({"version": "2.1.333"}, None),
        ({"model": "opus-4-6[1m]"}, None),
        ({"model": "opus-9"}, None),
        ({"context": 150_000, "model": "haiku-4-5", "window": 200_000}, None),
        ({"context": 150_000, "window": None}, None),
    ],
    ids=str,
)
def test_where_the_client_compacts(home, case, expected):
    assert threshold(home, **case) == expected


def test_the_settings_move_it(home):
    per_model = {"claude-opus-5-6": {"autoCompactWindow": 1_000_000}}
    home.write_settings({"autoCompactWindow": 350_000, "modelSettings": per_model})
    assert (threshold(home), threshold(home, model="fable-5-2")) == (967_000, 317_000)
    home.write_settings({"autoCompactEnabled": False}, home.project / ".claude/settings.json")
    assert threshold(home) is None


def test_it_is_shown_when_near_and_said_once(home, chat):
    home.hook(chat.turn(300_000))
    assert "compact" not in home.line(chat.turn(341_000)) and home.hook(chat) is None
    assert home.line(chat.turn(350_000)).endswith("auto-compact in ~17k")
    assert "compact by itself in about 17k" in home.hook(chat, "Stop")
    assert home.hook(chat.turn(360_000)) is None
    home.hook(chat.compact())
    assert "compact by itself at the next prompt" in home.hook(chat.turn(370_000), "Stop")


def test_the_hook_learns_the_window_from_the_line(home, chat):
    window = {"context_window_size": 200_000}
    home.line(home.payload(chat.turn(90_000, model="claude-sonnet-4-6"), context_window=window))
    assert "in about 17k" in home.hook(chat.turn(150_000, model="claude-sonnet-4-6"))
