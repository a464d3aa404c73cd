"""`chats`, beside real windows."""

import json

from tests.e2e.clock import until


def test_open_closed_and_cleared_chats_are_told_apart(client):
    client.install()
    windows = {size: client.window() for size in (110_000, 120_000, 130_000, 140_000)}
    for size, window in windows.items():
        window.weigh(size)
    windows[120_000].quit()
    windows[130_000].type("/clear")
    windows[140_000].close()  # killed, so the client's own record of it stays

    def states():
        chats = json.loads(client.ctxcore("chats", "--json"))
        return [chat["state"] for chat in sorted(chats, key=lambda chat: chat["context"])]

    until(lambda: states() == ["open", "closed", "cleared", "closed"], states)
    assert "Open: $0.55 at risk" in client.ctxcore("chats")
