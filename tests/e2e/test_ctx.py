"""`/ctx`, and the hand-over across `/clear`."""

import threading

from tests.e2e.api import CHAT
from tests.e2e.clock import until
from tests.e2e.replies import Reply, Tool

OFFER = "/ctx handover drafts"


def test_ctx_fits_a_screen_and_makes_no_request_even_while_a_turn_runs(client):
    client.install()
    window = client.window(columns=80)
    window.weigh(35_000)
    window.weigh(250_000)
    before = window.rows().splitlines()
    requests = len(client.api.of_kind(CHAT))
    window.ask_ctx(r"7\.1x")
    added = [row for row in window.rows().splitlines() if row not in before]
    assert 4 < len(added) <= 18

    gate = threading.Event()
    client.api.script.append(Reply(251_000, gate=gate))
    window.type("take your time")
    until(lambda: len(client.api.of_kind(CHAT)) > requests)
    window.ask_ctx(r"7\.1x")
    assert "Weighed 251000" not in window.screen()
    gate.set()
    window.wait_for("Weighed 251000.* done ")
    window.weigh(252_000)
    assert len(client.api.of_kind(CHAT)) == requests + 2
    client.assert_free("7.1x", "250k")


def test_each_window_is_offered_its_own_hand_over_which_is_sent_only_by_the_user(home, client):
    client.install(permissions={"allow": ["Write"]})
    windows = {name: client.window(columns=80) for name in ("apples", "pears")}
    for name, window in windows.items():
        write = Tool("Write", {"file_path": str(home.project / f"{name}.py"), "content": "pass"})
        window.turn(f"Count the {name}", Reply(35_000, [write]), Reply(36_000))
        window.turn("carry on", Reply(250_000, text=f"Two {name} are missing."))
    for window in windows.values():
        window.type("/clear")
        window.wait_for(OFFER)
    requests = len(client.api.requests)
    for name, window in windows.items():
        window.type("/ctx handover")
        window.wait_for("claude --resume")
        for part in f"Count the {name}", f"Two {name} are missing.", f"edited: {name}.py":
            assert part in window.box()
        assert window.screen().count(OFFER) == 1
    assert "apples" not in windows["pears"].screen()
    assert len(client.api.requests) == requests
    stored = [path for path in home.state.rglob("*") if path.is_file()]
    assert not any(b"apples" in path.read_bytes() for path in stored)
    client.assert_free("I first asked")

    client.api.script.append(Reply(37_000))
    windows["pears"].press("Enter")
    windows["pears"].wait_for("Weighed 37000")
    assert "I first asked: Count the pears" in client.api.of_kind(CHAT)[-1].prompts()[-1]
    client.assert_free("apples are missing")
