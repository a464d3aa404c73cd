"""The notice before the cache expires, on a moved clock."""

import pytest

from tests.e2e.api import CHAT, COMPACTION
from tests.e2e.clock import until
from tests.e2e.replies import Reply, bash


def notices(window):
    return [text for text in window.notifications() if "cache expires" in text]


def wait_for_notices(window, count):
    until(lambda: len(notices(window)) >= count, window.rows)
    return notices(window)


def heavy_window(client, context=250_000, **settings):
    client.install(**settings)
    client.use_clock()
    window = client.window()
    window.weigh(35_000)
    window.weigh(context)
    return window


def test_one_notice_names_the_project_and_the_stake_and_the_next_waits_an_hour(client):
    window = heavy_window(client)
    client.skip(215)
    (notice,) = wait_for_notices(window, 1)
    assert "~/app" in notice and "250k" in notice and "$1.25" in notice and "/compact" in notice

    window.weigh(260_000)
    client.skip(215)
    window.ask_ctx("260k")
    client.skip(3600)
    window.weigh(270_000)
    client.skip(215)
    assert ["270k" in text for text in wait_for_notices(window, 2)] == [False, True]
    assert len(client.api.of_kind(CHAT)) == 4  # none to keep the cache warm
    client.assert_free("cache expires")


def test_a_lighter_chat_gets_a_notice_only_while_a_dialog_waits(client):
    window = heavy_window(client, 120_000)
    client.skip(215)
    window.ask_ctx("120k")
    client.api.script.extend([Reply(130_000, [bash("touch file")]), Reply(131_000)])
    window.type("change it")
    window.wait_for("Do you want to proceed")
    client.skip(215)
    (notice,) = wait_for_notices(window, 1)
    assert "waiting for you" in notice and "130k" in notice
    window.choose("Enter")
    window.wait_for("Weighed 131000")
    client.assert_free("cache expires")


@pytest.mark.parametrize("compacts", [True, False])
def test_on_the_hour_cache_there_is_a_notice_unless_the_client_compacts(client, compacts):
    client.subscribe()
    window = heavy_window(client, idleCompaction=compacts, model="claude-opus-5-6")
    client.skip(51 * 60)
    if compacts:
        window.ask_ctx("250k")
        client.skip(3 * 60 + 10)
        until(lambda: client.api.of_kind(COMPACTION), window.rows)
        assert notices(window) == []
    else:
        assert "$2.00" in wait_for_notices(window, 1)[0]
    client.assert_free("cache expires")
