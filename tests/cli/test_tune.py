"""What `tune` recommends and says, and that the audit shows the same."""

import pytest

from tests import histories
from tests.chat import DAY, HOUR, MINUTE

WINDOW, TTL, SUBAGENT_TTL = "autoCompactWindow", "promptCacheTtl", "subagentPromptCacheTtl"


def recommended(figures):
    return {one["setting"]: one["value"] for one in figures["levers"] if one["recommended"]}


def saving(figures, setting, value):
    levers = {(one["setting"], one["value"]): one for one in figures["levers"]}
    return levers[setting, value]["saving_usd"]


def words(ran):
    assert ran.status == 0, ran.err
    return " ".join(ran.out.split())


def test_long_chats_should_compact_sooner(home):
    histories.long_chats(home)
    figures = home.json("tune")
    assert [(one["setting"], one["value"]) for one in figures["levers"]] == [
        *((WINDOW, size) for size in (333_000, 233_000, 183_000)),
        *((setting, value) for setting in (TTL, SUBAGENT_TTL) for value in ("5m", "1h")),
    ]
    assert recommended(figures)[WINDOW] == 233_000
    assert figures["spend_usd"] == home.json("audit", "--days", 30)["totals"]["usd"]
    assert not home.settings.exists()


def test_the_text_fits_80_columns_and_leads_with_the_saving(home, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    histories.long_chats(home, pause=6 * MINUTE)
    figures = home.json("tune")
    spend = figures["spend_usd"]
    after = spend - figures["saving_usd"]
    lines = home.cli("tune").out.splitlines()
    assert lines[0].startswith(
        f"Over 30 days you would have spent ${after:.2f} instead of ${spend:.2f}"
    )
    assert lines[2:4] == [
        f"  autoCompactWindow  233000  compact at 200k, not 367k  ${figures['saving_usd']:.2f}",
        "    5 more compactions; no chat costs more",
    ]
    assert "  ctxcore tune --apply" in lines
    assert "  promptCacheTtl: leave it as it is" in lines
    assert "\n".join(lines).count("loses detail") == 1
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize(
    ("ttl", "pause", "advice"),
    [
        ("5m", 20 * MINUTE, {TTL: "1h"}),
        ("1h", 20, {TTL: "5m"}),
        ("5m", 20, {}),
        ("1h", 20 * MINUTE, {}),
        ("5m", 2 * HOUR, {}),
    ],
)
def test_the_better_ttl_depends_on_the_pauses(home, ttl, pause, advice):
    histories.small_chats(home, ttl, pause)
    assert recommended(home.json("tune")) == advice
    verdict = home.json("audit")["ttl_verdict"]
    if advice:
        assert f'"promptCacheTtl": "{advice[TTL]}"' in verdict["change"]
    else:
        assert verdict["verdict"].startswith("Leave it as it is: ")
        assert words(home.cli("tune")).startswith("Leave your settings as they are")


def test_subagents_have_their_own_ttl_and_are_named_when_they_are_most_of_the_spend(home):
    histories.subagents(home, "5m", 10 * MINUTE)
    figures = home.json("tune")
    assert recommended(figures)[SUBAGENT_TTL] == "1h"
    assert saving(figures, TTL, "1h") < 0
    audit = home.json("audit")
    about = audit["findings"][0]
    assert (about["kind"], about["is_saving"]) == ("subagents", False)
    assert about["usd"] == audit["totals"]["subagent_usd"]
    assert "Subagents are most of the spend (9" in words(home.cli("audit"))


def test_the_total_is_of_the_levers_together(home):
    histories.long_chats(home, ttl="5m", pause=6 * MINUTE)
    figures = home.json("tune")
    advice = recommended(figures)
    assert set(advice) == {WINDOW, TTL}
    alone = [saving(figures, setting, value) for setting, value in advice.items()]
    assert max(alone) < figures["saving_usd"] < figures["spend_usd"] < sum(alone)
    home.write_settings(advice)
    after = home.json("tune")
    assert after["spend_usd"] == pytest.approx(figures["spend_usd"] - figures["saving_usd"])
    assert recommended(after) == {}


def test_a_lever_that_pays_only_if_all_goes_well_is_not_recommended(home):
    contexts = [*range(30_000, 150_001, 30_000), *[150_000] * 28]
    for number in range(5):
        histories.work(home.chat(f"chat-{number}"), DAY, contexts, "1h")
    figures = home.json("tune")
    lever = figures["levers"][2]
    assert lever["saving_usd"] > 0.01 * figures["spend_usd"]
    assert lever["pessimistic_saving_usd"] < 0
    assert WINDOW not in recommended(figures)
    assert "but nothing at worst" in words(home.cli("tune"))


def test_with_little_history_it_is_too_early_to_tell(home):
    histories.long_chats(home, count=1)
    figures = home.json("tune", "--apply")
    assert saving(figures, WINDOW, 233_000) > 0
    assert (recommended(figures), figures["saving_usd"], figures["changes"]) == ({}, 0, [])
    said = words(home.cli("tune"))
    assert "too early to tell" in said
    assert "over 30 days you have 161 requests in 1 chat" in said


def test_an_empty_period_and_unpriced_models_are_no_history(home):
    histories.long_chats(home, model="unlisted")
    for period in ("--all",), ("--until", "2020-01-01"):
        figures = home.json("tune", *period)
        assert (figures["spend_usd"], recommended(figures)) == (0, {})
    said = words(home.cli("tune"))
    assert "on models with a known price; over 30 days you have none on those." in said
    assert "no known price" in said


def test_the_period_chooses_the_requests(home):
    histories.long_chats(home, count=10)
    whole = home.json("tune")
    early = home.json("tune", "--until", "2026-12-29 12:30")
    late = home.json("tune", "--since", "2026-12-29 12:30")
    parts = [saving(figures, WINDOW, 233_000) for figures in (early, late)]
    assert min(parts) > 0
    assert sum(parts) == pytest.approx(saving(whole, WINDOW, 233_000))


@pytest.mark.parametrize(
    "settings",
    [
        {WINDOW: 233_000},
        {"modelSettings": {"claude-opus-5-6": {WINDOW: 233_000}}},
        {"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "233000"}},
    ],
)
def test_savings_are_measured_against_the_settings_in_effect(home, settings):
    histories.long_chats(home, pause=6 * MINUTE)
    before = home.json("tune")
    home.write_settings(settings)
    after = home.json("tune")
    assert after["spent_usd"] == before["spent_usd"]
    assert after["spend_usd"] == pytest.approx(before["spend_usd"] - before["saving_usd"])
    assert saving(after, WINDOW, 233_000) == 0
    assert saving(after, WINDOW, 333_000) < 0
    assert recommended(after) == {}


@pytest.mark.parametrize(
    "theirs",
    [
        {WINDOW: 183_000},
        {WINDOW: 233_000},
        {"env": {"DISABLE_AUTO_COMPACT": "1"}},
        {"modelSettings": {"claude-opus-5-6": {WINDOW: 183_000}}},
    ],
)
def test_a_setting_that_every_chats_project_decides_saves_nothing(home, theirs):
    histories.long_chats(home, pause=6 * MINUTE)
    home.write_settings(theirs, home.project / ".claude/settings.json")
    figures = home.json("tune", "--apply")
    assert (saving(figures, WINDOW, 233_000), figures["saving_usd"]) == (0, 0)
    assert not home.settings.exists()
    said = words(home.cli("tune"))
    assert said.startswith("Leave your settings as they are")
    assert "no saving from it is counted for the chats there" in said
    assert "compact_sooner" not in [one["kind"] for one in home.json("audit")["findings"]]


@pytest.mark.parametrize(("setting", "value"), [(WINDOW, 233_000), (TTL, "1h")])
def test_the_saving_is_that_of_the_projects_which_leave_the_setting_to_the_user(
    home, setting, value
):
    histories.long_chats(home, ttl="5m", pause=6 * MINUTE)
    alone = saving(home.json("tune"), setting, value)
    shop = home.root / "shop"
    chat = home.chat("other", project="shop", cwd=str(shop))
    histories.work(chat, DAY, range(30_000, 350_001, 2_000), "5m", 6 * MINUTE)
    assert saving(home.json("tune"), setting, value) > alone
    home.write_settings({setting: value}, shop / ".claude/settings.local.json")
    assert saving(home.json("tune"), setting, value) == pytest.approx(alone)


def test_the_current_directory_makes_no_difference(home, monkeypatch):
    histories.long_chats(home)
    before = home.json("tune")
    unrelated = home.root / "unrelated"
    home.write_settings({"env": {"DISABLE_AUTO_COMPACT": "1"}}, unrelated / ".claude/settings.json")
    monkeypatch.chdir(unrelated)
    assert home.json("tune") == before
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setenv("DISABLE_AUTO_COMPACT", "1")
    assert home.json("tune") == before


def test_a_history_that_the_client_compacted_costs_what_was_spent(home):
    home.write_settings({WINDOW: 233_000})
    for number in range(5):
        chat = histories.work(home.chat(f"chat-{number}"), DAY, range(30_000, 200_001, 5_000), "1h")
        histories.compact_automatically(chat, DAY - 900)
        histories.work(chat, DAY - 1000, range(45_000, 190_001, 1_000), "1h")
    figures = home.json("tune")
    assert figures["spend_usd"] == figures["spent_usd"]
    larger = figures["levers"][0]
    assert larger["saving_usd"] < 0
    assert larger["chats_costing_more"] == 5


def test_the_audits_findings_are_the_same_net_savings(home):
    histories.long_chats(home, pause=6 * MINUTE)
    figures = home.json("tune", "--days", 14)
    audit = home.json("audit")
    assert audit["savings"]["levers"] == figures["levers"]
    habits = {one["habit"]: one["saving_usd"] for one in figures["habits"]}
    assert [(one["kind"], one["usd"]) for one in audit["findings"]] == [
        ("compact_sooner", saving(figures, WINDOW, 233_000)),
        ("floor", habits["smaller_floor"]),
    ]
    assert '"autoCompactWindow": 233000' in audit["findings"][0]["change"]


def test_a_tiny_floor_has_nothing_to_save(home):
    histories.work(home.chat(), DAY, [2_000] * 200, "5m")
    audit = home.json("audit")
    assert audit["what_if"]["smaller_floor_saving_usd"] == 0
    assert audit["findings"] == []


def test_clearing_at_cold_returns_is_a_habit(home):
    histories.work(home.chat(), DAY, [30_000, 150_000, 150_000], "1h", pause=2 * HOUR)
    top = home.json("audit")["findings"][0]
    # The third request writes 55k, not 150k, and two more read that.
    expected = 95_000 * 8e-6 - 2 * (55_000 * 0.2e-6 + 750 * 20e-6)
    assert (top["kind"], top["usd"]) == ("expired_cache", pytest.approx(expected))
    assert "(once)" in top["what"]


def test_requests_without_the_cache_are_priced_with_it(home):
    chat = home.chat()
    for number in range(10):
        plain = {"input_tokens": 50_000, "output_tokens": 0}
        chat.turn(50_000, HOUR - number, message={"usage": plain})
    top = home.json("audit")["findings"][0]
    expected = 10 * 50_000 * 4e-6 - 50_000 * (5e-6 + 9 * 0.2e-6)
    assert (top["kind"], top["usd"]) == ("uncached", pytest.approx(expected))


def test_two_chats_that_differ_only_in_their_ttl_predict_each_others_bill(home):
    for ttl, rewritten in ("5m", 210_000), ("1h", 10_000):
        chat = home.chat(ttl, project=ttl, cwd=f"/work/{ttl}")
        chat.turn(200_003, 20 * MINUTE, write=200_000, ttl=ttl)
        chat.turn(210_003, write=rewritten, ttl=ttl)
    short, long = (home.json("audit", "--project", ttl)["what_if"] for ttl in ("5m", "1h"))
    assert short["ttl_1h_usd"] == pytest.approx(long["main_usd"])
    assert long["ttl_5m_usd"] == pytest.approx(short["main_usd"])


def test_a_new_user_is_told_that_it_is_too_early(home):
    assert "over 30 days you have none" in words(home.cli("tune"))
    assert "Nothing was changed" in words(home.cli("tune", "--apply"))
    assert home.json("tune")["spend_usd"] == 0
    assert not home.settings.exists()


def test_a_thin_period_points_to_the_rest_of_the_history(home):
    histories.long_chats(home)
    assert "`ctxcore tune --all`" in words(home.cli("tune", "--days", 1))
    assert "`ctxcore tune --all`" not in words(home.cli("tune", "--until", "2020-01-01"))


def test_the_command_to_apply_it_replays_the_same_period(home):
    histories.long_chats(home)
    said = words(home.cli("tune", "--since", "2026-12-01 9:00"))
    assert "ctxcore tune --apply --since '2026-12-01 09:00:00'" in said
    assert "ctxcore tune --apply --all" in words(home.cli("tune", "--all"))
    assert "--apply" not in words(home.cli("tune", "--project", home.project))


def test_the_short_ttl_takes_more_history_than_the_long_one(home):
    histories.small_chats(home, "1h", 20, count=9)
    assert recommended(home.json("tune")) == {}
    assert "too early to tell before 10 chats" in words(home.cli("tune"))


def test_a_ttl_that_wins_narrowly_is_not_recommended(home):
    histories.small_chats(home, "1h", 20)
    histories.work(home.chat("pausing"), DAY, [30_000, *[90_000] * 6], "1h", 20 * MINUTE)
    figures = home.json("tune")
    assert saving(figures, TTL, "5m") > 0.05 * figures["spend_usd"]
    assert recommended(figures) == {}


def test_taking_the_advice_does_not_lead_to_more(home):
    """The chats of `long_chats`, as they run once the client compacts them at 200k."""
    home.write_settings({WINDOW: 233_000})
    for number in range(5):
        chat = home.chat(f"chat-{number}")
        histories.work(chat, DAY, range(30_000, 200_001, 2_000), "1h", 10 * MINUTE)
        histories.compact_automatically(chat, 9.7 * HOUR)
        histories.work(chat, 9.6 * HOUR, range(51_000, 200_001, 2_000), "1h", 7 * MINUTE)
    figures = home.json("tune")
    assert saving(figures, WINDOW, 183_000) > 0.01 * figures["spend_usd"]
    assert recommended(figures) == {}


def test_a_window_that_is_too_small_is_widened_without_a_word_about_detail(home):
    home.write_settings({WINDOW: 100_000})
    for number in range(5):
        chat = home.chat(f"chat-{number}")
        for ago in range(HOUR, HOUR - 400, -100):
            histories.work(chat, ago, [60_000, 64_000, 67_000], "1h")
            histories.compact_automatically(chat, ago - 50)
    assert recommended(home.json("tune"))[WINDOW] == 333_000
    assert home.json("audit")["findings"][0]["kind"] == "compact_later"
    assert "loses detail" not in words(home.cli("tune"))


def test_the_window_saves_on_long_subagents_too(home):
    histories.subagents(home, "5m", 20, contexts=range(30_000, 350_001, 2_000))
    assert recommended(home.json("tune")) == {WINDOW: 233_000}


def test_a_window_that_adds_little_to_a_longer_ttl_is_left_alone(home):
    for number in range(5):
        contexts = [30_000, *[210_000] * 12]
        histories.work(home.chat(f"chat-{number}"), DAY, contexts, "5m", 20 * MINUTE)
    assert recommended(home.json("tune")) == {TTL: "1h"}
    assert "by itself, but little beside the advice above" in words(home.cli("tune"))


def test_the_chats_that_would_cost_more_are_counted_and_priced(home):
    histories.long_chats(home, pause=6 * MINUTE)
    histories.work(home.chat("ends-soon"), DAY, [30_000, 200_000, 200_000], "1h")
    # The summary, one more request, and 51k written where 200k was read.
    extra = 3_500 * 20e-6 + (51_000 * 0.2e-6 + 750 * 20e-6) + 51_000 * 8e-6
    assert f"6 more compactions; 1 chat of 6 costs more (${extra:.2f})" in words(home.cli("tune"))
