"""What the mod is told to draw, and which events it is told to pass on."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxcore.live import mod_trace
from ctxcore.scripts import run
from tests.chat import HOUR, NOW, stamp
from tests.conftest import ROOT
from tests.mod import Mod, event, usage

LINE = "250k · 7.1x · cache 4m left · $0.05/request"
PLUGIN = {"CLAUDE_PLUGIN_ROOT": str(ROOT)}
IDE = {"CLAUDE_CODE_ENTRYPOINT": "claude-vscode", "NO_COLOR": ""}


@pytest.fixture
def heavy(chat):
    return chat.turn(250_000, ago=10)


def test_beside_an_installed_line_no_turn_waits_for_the_mod(home, heavy):
    answer = Mod(home, heavy).send("attach")
    assert "line" not in answer and "pinned_line" not in answer
    assert set(answer["events"]) == {"attach", "SessionStart", "state", "timer", "command"}


def test_the_first_answer_registers_the_command_and_leaves_a_trace(home, heavy):
    mod = Mod(home, heavy)
    assert mod.send("attach")["command"]["name"] == "ctx"
    assert "command" not in mod.send("state", later=5)
    assert mod_trace.read(str(home.state)).at == NOW


def test_it_sleeps_in_a_project_that_ctxcore_is_not_installed_for(home, heavy):
    answer = Mod(home, heavy, hooks={}).send("attach", later=210)
    assert answer == {"memory": {"traced": True}, "events": ["attach"]}


def test_the_plugin_alone_draws_the_line_to_fit_and_again_in_five_seconds(home, heavy):
    mod = Mod(home, heavy, PLUGIN, hooks={})
    answer = mod.send("attach")
    assert (answer["line"], answer["wake_ms"]) == (LINE, 5001)
    mod.fields["footer"] = {"columns": 24}
    assert mod.send("footer")["line"] == "250k · cache 4m left"


@pytest.mark.parametrize(
    "command",
    [
        "python3 ~/src/ctxcore/statusline.py",
        r"py C:\Users\me\.claude\ctxcore-runtime\statusline.py",
    ],
)
def test_the_plugin_leaves_the_line_to_a_setting_that_names_it(home, heavy, command):
    mod = Mod(home, heavy, PLUGIN, hooks={}, statusLine={"command": command})
    assert "line" not in mod.send("attach")


def test_the_plugin_leaves_the_line_to_a_script_that_was_seen_to_print_it(home, heavy):
    mod = Mod(home, heavy, PLUGIN, hooks={}, statusLine={"command": "mine.sh"})
    mod.fields["footer"] = {"columns": 80, "text": "main | 250k"}
    assert mod.send("footer")["line"] == LINE
    mod.fields["footer"] = {"columns": 80, "text": f"main\n{LINE}"}
    assert "line" not in mod.send("footer")
    assert "line" not in mod.send("timer", later=100)
    mod.fields["statusLine"] = {"command": "another.sh"}
    assert "line" in mod.send("state", later=100)


def test_the_clients_figures_beat_a_transcript_that_is_behind(home, heavy):
    limits = [{"kind": "five_hour", "percentUsed": 91.5, "resetsAt": stamp(NOW + HOUR)}]
    figures = {**usage(140_000, NOW + 1800, "1h"), "rateLimits": limits}
    line = Mod(home, heavy, PLUGIN, hooks={}, usage=figures).send("state")["line"]
    assert line == "140k · 4.0x · cache 30m left · $0.03/request · 5h 91%, resets in 1h"


def test_an_ide_gets_a_plain_line_and_the_warning_that_the_hook_then_skips(home, heavy):
    mod = Mod(home, heavy, IDE, surfaces=[], footer={})
    stop = home.payload(heavy, hook_event_name="Stop")
    answer = mod.send("Stop", **stop)
    assert answer["pinned_line"] == LINE
    assert answer["say"].startswith("YELLOW")
    assert "command" not in answer
    assert "say" not in mod.send("Stop", **stop)
    heavy.turn(310_000)
    assert home.run(run.hook, {**stop, **answer["mark"]}) == ""


def test_a_script_gets_no_line_no_timer_and_no_warning_from_the_mod(home, heavy):
    answer = Mod(home, heavy, {"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}, surfaces=[]).send("attach")
    assert answer["events"] == ["attach", "SessionStart", "prompt"]
    assert set(answer) == {"events", "memory"}


def test_a_state_folder_that_cannot_be_written_costs_only_the_notice(home, heavy):
    home.state.write_text("a file")
    answer = Mod(home, heavy, PLUGIN, hooks={}).send("timer", later=210)
    assert answer["line"].startswith("250k")
    assert "notice" not in answer


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner | st.text(max_size=5), max_size=2),
    max_leaves=3,
)
_FIELDS = ["details", "footer", "id", "info", "usage", "model", "surfaces", "ended", "statusLine"]


@settings(deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    name=st.sampled_from(["attach", "command", "prompt", "reply", "ran", "SessionStart", "?"]),
    changes=st.dictionaries(st.sampled_from(_FIELDS), _VALUES),
)
def test_a_client_that_sends_other_shapes_still_gets_an_answer(home, heavy, name, changes):
    stdin = {**event(name, heavy.path), **changes}
    assert "events" in json.loads(home.run(run.hook, stdin, args=["mod"], **PLUGIN))
    assert "Traceback" not in home.log()
