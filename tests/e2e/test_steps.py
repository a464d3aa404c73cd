"""Warnings inside a turn."""

import threading

import pytest

from tests.e2e.replies import Reply, bash, loop, subagent


@pytest.fixture(autouse=True)
def subagents_in_the_foreground(client):
    client.wait_for_subagents()


def rounds(*contexts):
    return [Reply(context, [bash()]) for context in contexts]


def test_each_step_is_announced_once_while_the_turn_still_runs(client):
    client.install()
    window = client.window(columns=80, rows=200)
    window.weigh(35_000)
    gate = threading.Event()
    errand = Reply(60_000, [subagent(*loop(250_000, 260_000, 270_000))])
    climb = rounds(*range(70_000, 340_000, 10_000))
    client.api.script.extend([errand, *climb, Reply(340_000, gate=gate)])
    window.type("do it all")
    window.wait_for(r"YELLOW\D*2[0-2]0k.*Esc.*YELLOW\D*3[0-2]0k.*Esc")
    assert "Weighed 340000" not in window.screen()
    # The subagent alone has cost $1.35 by then, and the main chat about $1.10.
    assert 2.2 < float(window.wait_for(r"turn[^$]*\$([\d.]+)").group(1)) < 2.8
    gate.set()
    window.wait_for("Weighed 340000.* done ")
    window.weigh(341_000)
    assert window.screen().count("YELLOW") == 2
    client.assert_free("YELLOW")


def test_a_rebuild_inside_a_turn_is_reported_once(client):
    client.install()
    window = client.window(columns=80)
    window.weigh(35_000)
    window.weigh(150_000)
    missed = Reply(160_000, [bash()], miss=True)
    window.turn("work", *rounds(155_000), missed, *loop(161_000, 162_000, 163_000))
    window.weigh(164_000)
    assert window.screen().count("[ctx-guard]") == 1
    window.wait_for(r"rebuilt in this turn.*155k, \$0\.74 extra")
    client.assert_free()
