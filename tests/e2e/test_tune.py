"""Each setting that `tune --apply` writes takes effect in the real client, until `--undo`."""

import json

from tests import histories
from tests.chat import MINUTE
from tests.e2e.api import CHAT, COMPACTION, SUBAGENT
from tests.e2e.replies import Reply, loop, subagent


def apply(client):
    changes = json.loads(client.ctxcore("tune", "--all", "--apply", "--json"))["changes"]
    return {change["name"]: change["after"] for change in changes}


def compacts_after(client, context):
    """Whether a new chat is compacted once it has reached this size."""
    earlier = len(client.api.of_kind(COMPACTION))
    host = client.host()
    host.turn("begin", Reply(35_000))
    host.turn("grow", Reply(context))
    host.turn("go on", Reply(50_000))
    host.quit()
    return len(client.api.of_kind(COMPACTION)) > earlier


def ttls(client):
    """What a new chat asks for, and what its subagent does."""
    host = client.host()
    earlier = len(client.api.of_kind(SUBAGENT))
    host.turn("look", Reply(40_000, [subagent(Reply(20_000))]), Reply(41_000))
    (errand,) = host.wait_until(lambda: client.api.of_kind(SUBAGENT)[earlier:])
    host.quit()
    return client.api.of_kind(CHAT)[-1].ttl, errand.ttl


def test_the_client_compacts_where_tune_says(home, client):
    histories.long_chats(home, pause=6 * MINUTE)
    assert apply(client) == {"autoCompactWindow": 233_000}
    assert not compacts_after(client, 197_000)
    assert compacts_after(client, 201_000)
    client.ctxcore("tune", "--undo")
    assert not compacts_after(client, 360_000)


def test_a_chat_gets_the_longer_ttl(home, client):
    histories.small_chats(home, "5m", 20 * MINUTE)
    assert apply(client) == {"promptCacheTtl": "1h"}
    assert ttls(client) == ("1h", "5m")
    client.ctxcore("tune", "--undo")
    assert ttls(client) == ("5m", "5m")


def test_a_subscribers_chat_gets_the_shorter_ttl(home, client):
    client.subscribe()
    histories.small_chats(home, "1h", 20)
    assert apply(client) == {"promptCacheTtl": "5m"}
    assert ttls(client) == ("5m", "5m")
    client.ctxcore("tune", "--undo")
    assert ttls(client) == ("1h", "5m")


def test_subagents_get_their_own_ttl(home, client):
    histories.subagents(home, "5m", 10 * MINUTE)
    assert apply(client) == {"subagentPromptCacheTtl": "1h"}
    assert ttls(client) == ("5m", "1h")


def test_what_tune_names_as_an_override_really_wins(home, client):
    histories.long_chats(home, ttl="5m", pause=6 * MINUTE)
    theirs = {
        "modelSettings": {"claude-opus-5-6": {"autoCompactWindow": 400_000}},
        "env": {"CLAUDE_CODE_PROMPT_CACHE_TTL": "5m"},
    }
    home.write_settings(theirs)
    assert apply(client) == {}
    home.write_settings({**theirs, "autoCompactWindow": 233_000, "promptCacheTtl": "1h"})
    assert not compacts_after(client, 250_000)
    assert client.api.of_kind(CHAT)[-1].ttl == "5m"


def test_the_window_compacts_subagents_too(home, client):
    home.write_settings({"autoCompactWindow": 233_000})
    host = client.host()
    errand = subagent(*loop(20_000, 100_000, 201_000, 50_000))
    host.turn("look", Reply(40_000, [errand]), Reply(41_000))
    host.wait_until(lambda: client.api.of_kind(COMPACTION))
    assert len(client.api.of_kind(SUBAGENT)) >= 3


def test_a_variable_from_set_reaches_the_line(client):
    client.install()
    client.ctxcore("tune", "--set", "LANG=es", "--set", "FLOOR=10k")
    window = client.window()
    window.weigh(120_000)
    window.wait_for(r"12\.0x.*caché")
