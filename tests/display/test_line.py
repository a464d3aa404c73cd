"""What the line looks like: colour, width, segments and languages."""

import re
import shutil
import subprocess

import pytest

from ctxcore.display import formats, segments
from tests.chat import NOW

WARM = "250k · 7.1x · cache 4m left · $0.05/request"


@pytest.fixture
def heavy(chat):
    return chat.turn(250_000, ago=20)


@pytest.mark.parametrize(("context", "colour"), [(199_999, 32), (200_000, 33), (400_000, 31)])
def test_the_level_is_the_colour(home, chat, context, colour):
    plain = home.line(chat.turn(context, ago=20))
    assert home.line(chat, NO_COLOR="") == f"\x1b[{colour}m{plain}\x1b[0m"


def test_an_expiring_cache_is_highlighted(home, heavy):
    assert "\x1b[1;7mcache 40s left!\x1b[0m" in home.line(heavy, 240, NO_COLOR="")


@pytest.mark.parametrize(
    ("columns", "line"),
    [
        (47, WARM),
        (46, "250k · 7.1x · cache 4m · $0.05/request"),
        (40, "250k · cache 4m left · $0.05/request"),
        (30, "250k · cache 4m left"),
        (12, "250k"),
    ],
)
def test_a_narrow_terminal_loses_the_least_important_part(home, heavy, columns, line):
    assert home.line(heavy, COLUMNS=str(columns)) == line


def test_wide_characters_count_double(home, heavy):
    payload = home.payload(heavy, cwd="/work/日本語のプロジェクト")
    for columns in range(1, 50):
        for names in "dir", "context,dir":
            line = home.line(payload, CTX_GUARD_SEGMENTS=names, COLUMNS=str(columns))
            assert 0 < len(line) + len(re.findall("[\u3000-\u9fff]", line)) <= columns
    assert formats.width("e\u0301日") == 3


def test_every_segment(home, heavy):
    (home.project / ".git").mkdir()
    (home.project / ".git/HEAD").write_text("ref: refs/heads/fix/login\n")
    payload = home.payload(
        heavy,
        cwd=str(home.project),
        effort={"level": "high"},
        cost={"total_cost_usd": 12.5},
        prompt_cache={"last_miss_cause": {"causes": ["ttl_expired_5m"]}},
        rate_limits={
            "five_hour": {"used_percentage": 85.5, "resets_at": NOW + 7500},
            "seven_day": {"used_percentage": 12, "resets_at": NOW + 200_000},
        },
    )
    payload["model"] = {"id": "claude-opus-5-6", "display_name": "Opus 5.6"}
    assert home.line(payload) == WARM + " · 5h 85%, resets in 2h 5m"
    assert home.line(payload, CTX_GUARD_SEGMENTS="all").removeprefix(WARM).split(" · ")[1:] == [
        "5h 85%, resets in 2h 5m",
        "7d 12%, resets in 2d 7h",
        "███████░░░ 68%",
        "Opus 5.6 high",
        "fix/login",
        "app",
        "$12.50 spent",
        "last miss: ttl expired 5m",
    ]
    assert home.line(payload, CTX_GUARD_SEGMENTS="dir, default").startswith("app · " + WARM)
    assert home.line(payload, later=8000, CTX_GUARD_SEGMENTS="5h,factor") == "7.1x"


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_branch_of_a_worktree_and_of_a_detached_head(home, heavy):
    def git(*args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.run(["git", *identity, *args], check=True, capture_output=True).stdout

    git("init")
    git("commit", "--allow-empty", "-m", "first")
    git("worktree", "add", "-b", "topic", "../tree")
    git("checkout", "--detach")
    (home.root / "tree/src").mkdir()
    shown = [
        home.line(home.payload(heavy, cwd=str(folder)), CTX_GUARD_SEGMENTS="branch")
        for folder in (home.root / "tree/src", home.project)
    ]
    assert shown == ["topic", git("rev-parse", "HEAD").decode()[:7]]


def test_a_segment_fails_alone(home, heavy, monkeypatch):
    monkeypatch.setitem(segments.REGISTRY, "factor", lambda view: 1 / 0)
    assert home.line(heavy) == "250k · cache 4m left · $0.05/request"
    assert "segment factor: ZeroDivisionError" in home.log()


def test_an_unknown_segment_is_logged_and_left_out(home, heavy):
    assert home.line(heavy, CTX_GUARD_SEGMENTS="context,weather") == "250k"
    assert "weather" in home.log()


def test_text_from_the_payload_stays_text(home, heavy):
    payload = home.payload(heavy) | {"model": {"display_name": "a\x1b[2Jb\nc\x9bd\u202ee\udcb2f"}}
    assert home.line(payload, CTX_GUARD_SEGMENTS="model") == "a [2Jb c d e f"


def test_the_ascii_form(home, heavy):
    env = {"CTX_GUARD_ASCII": "1", "CTX_GUARD_LANG": "es", "CTX_GUARD_SEGMENTS": "cache,bar,dir"}
    line = home.line(home.payload(heavy, cwd="/日"), **env)
    assert line == "cache caduca en 4m | #######--- 68% | ?"


@pytest.mark.parametrize(
    ("env", "word"),
    [
        ({"CTX_GUARD_LANG": "es"}, "AMARILLO"),
        ({"LANG": "es_MX.UTF-8"}, "AMARILLO"),
        ({"LANG": "es_MX.UTF-8", "LC_ALL": "C"}, "YELLOW"),
        ({"LANG": "es_MX.UTF-8", "CTX_GUARD_LANG": "en"}, "YELLOW"),
        ({"LANG": "et_EE"}, "YELLOW"),
    ],
)
def test_the_language(home, heavy, env, word):
    assert home.hook(heavy, env=env).startswith(f"[ctx-guard] {word}: ")


def test_figures():
    assert [formats.tokens(n) for n in (950, 35_400, 999_600, 1.6e9)] == [
        "950",
        "35k",
        "1.0M",
        "1.6B",
    ]
    assert [formats.usd(n) for n in (0.00035, 0.0096, 1234.5)] == ["$0.0003", "$0.01", "$1,234.50"]
    assert [formats.duration(n, True) for n in (59, 3599, 3600, 6900)] == [
        "59s",
        "59m",
        "1h",
        "1h 55m",
    ]


def test_preview_draws_every_state_and_touches_nothing(home):
    home.write_settings({"env": {"CTX_GUARD_LANG": "es"}})
    shown = home.cli("preview").out
    for part in "chat nuevo", "caduca en 46s!", "fría (2h de pausa)", "~38k", "460k", "AMARILLO":
        assert part in shown
    assert not home.state.exists()


def limits(five_hours, seven_days):
    return {
        "five_hour": {"used_percentage": five_hours, "resets_at": NOW + 7500},
        "seven_day": {"used_percentage": seven_days, "resets_at": NOW + 200_000},
    }


def test_an_expiring_cache_shows_what_is_at_stake_and_what_to_do(home, heavy):
    assert home.line(heavy, 239, COLUMNS="80") == (
        "250k · 7.1x · cache 41s left! · $1.25 at stake · leaving? /compact now"
    )


def test_no_command_is_suggested_while_a_turn_runs(home, heavy):
    heavy.reply(250_000, ago=20, message={"stop_reason": "tool_use"})
    assert home.line(heavy, 239).endswith("$1.25 at stake")


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("columns", [52, 60, 80])
def test_a_narrow_line_keeps_the_rewrite_and_both_limits(home, chat, language, columns):
    chat.turn(350_000, ago=7200, ttl="1h")
    payload = home.payload(chat, rate_limits=limits(96, 97))
    line = home.line(payload, COLUMNS=str(columns), CTX_GUARD_LANG=language)
    assert len(line) <= columns - 4
    for part in "350k", "$2.80", "5h 96%", "7d 97%":
        assert part in line


@pytest.mark.parametrize("percent", [1798922473, -3, "high", None, 1e300, True])
def test_a_limit_that_is_no_percentage_is_left_out(home, heavy, percent):
    payload = home.payload(heavy, rate_limits=limits(percent, 12))
    assert home.line(payload, CTX_GUARD_SEGMENTS="5h,7d") == "7d 12%, resets in 2d 7h"


@pytest.mark.parametrize("reset", [(NOW + 7500) * 1000, NOW + 10**8, "soon", None])
def test_a_reset_time_that_cannot_be_is_left_out(home, heavy, reset):
    payload = home.payload(heavy, rate_limits=limits(85, 12))
    payload["rate_limits"]["five_hour"]["resets_at"] = reset
    assert home.line(payload, CTX_GUARD_SEGMENTS="5h") == "5h 85%"


def test_the_worktree_that_the_client_names_wins_over_its_directory(home, heavy):
    tree = home.root / "tree"
    for folder, branch in (home.project, "main"), (tree, "topic"):
        (folder / ".git").mkdir(parents=True)
        (folder / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")
    payload = home.payload(heavy, cwd=str(home.project), worktree={"path": str(tree)})
    assert home.line(payload, CTX_GUARD_SEGMENTS="branch,dir") == "topic · tree"
