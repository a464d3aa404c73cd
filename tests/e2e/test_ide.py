"""What a `stream-json` host is given to draw."""

import threading

from tests.e2e.api import CHAT
from tests.e2e.replies import Reply, bash, loop


def texts(host, kind):
    return [message.get("text") or "" for message in host.received(kind)]


def shown(host, kind, part):
    return host.wait_until(lambda: [text for text in texts(host, kind) if part in text])


def test_an_ide_gets_the_line_each_warning_once_the_notice_ctx_and_the_draft(client):
    client.install()
    client.use_clock()
    host = client.host()
    host.request("ui_attach", surface="vscode", client_id="editor")
    shown(host, "ui_status", "new chat")
    host.turn("Fix the parser", Reply(35_000))
    host.turn("work", *loop(150_000, 210_000, 220_000, 230_000, 250_000))
    shown(host, "ui_status", "250k · 7.1x · cache ")
    assert "\x1b" not in "".join(texts(host, "ui_status"))
    assert len(shown(host, "ui_log", "YELLOW")) == 1

    client.skip(215)
    shown(host, "ui_toast", "$1.25")
    client.skip(7200)
    shown(host, "ui_status", "cold")
    host.turn("back", Reply(255_000))
    assert len(shown(host, "ui_log", "expired")) == 1
    assert "ctx-guard" not in str(host.received("informational"))

    host.turn("/ctx")
    shown(host, "ui_log", "7.3x")
    host.turn("/clear")
    shown(host, "ui_log", "/ctx handover")
    host.turn("/ctx handover")
    shown(host, "ui_log", "I first asked: Fix the parser")
    host.turn("new topic", Reply(36_000))
    assert len(client.api.of_kind(CHAT)) == 8
    client.assert_free("YELLOW", "7.1x", "I first asked")


def test_a_script_gets_no_line_and_the_hooks_warning_as_before(client):
    client.install()
    host = client.host(entrypoint="sdk-py")
    host.turn("first", Reply(35_000))
    host.turn("second", Reply(250_000))
    host.turn("third", Reply(251_000))
    assert str(host.received("informational")).count("YELLOW") == 1
    assert host.received("ui_status") == host.received("ui_log") == []
    client.assert_free()


def test_desktop_is_warned_as_it_resumes_and_has_ctx_before_any_prompt(client):
    client.add_plugin()
    client.use_clock()
    host = client.host(entrypoint="claude-desktop")
    host.turn("first", Reply(35_000))
    host.turn("second", Reply(250_000))
    host.quit()
    client.skip(7200)
    host = client.host("--continue", entrypoint="claude-desktop")
    shown(host, "ui_status", "250k · 7.1x · cold (idle 2h) · rewrite $1.25")
    shown(host, "ui_log", "Resumed")
    host.turn("/ctx")
    shown(host, "ui_log", "Spent")

    gate = threading.Event()
    client.api.script.extend([Reply(251_000, [bash()], gate=gate), Reply(251_100)])
    host.say("take your time")
    host.wait_until(lambda: len(client.api.of_kind(CHAT)) == 3)
    host.say("/ctx")
    gate.set()
    host.wait_until(lambda: len(shown(host, "ui_log", "Spent")) == 2)
    host.say("weigh 252000")
    shown(host, "ui_status", "252k")
    assert len(shown(host, "ui_log", "expired")) == 1
    assert len(client.api.of_kind(CHAT)) == 5
    client.assert_free("Resumed")
