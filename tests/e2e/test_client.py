"""ctxcore, installed as a user would, inside the real Claude Code."""

import shutil

from tests.conftest import ROOT


def install(home, **settings):
    home.write_settings(settings)
    assert home.spawn("-m", "ctxcore", "install").status == 0


def test_the_line_a_step_and_a_cold_resume(home, client):
    install(home, statusLine={"type": "command", "command": "echo my own line"})
    client.start()
    client.wait_for("my own line new chat")
    client.weigh(35_000)
    client.weigh(250_000)
    client.wait_for(r"250k · 7\.1x · cache [45]m left · \$0\.05/call")
    client.weigh(255_000)
    client.weigh(260_000)
    assert client.screen().count("[ctx-guard]") == 1
    assert "YELLOW: the context is 250k" in client.screen()

    client.quit()
    client.pause(7200)
    client.start("--continue")
    client.wait_for(r"Resumed a chat of 260k.*expired 1h 55m ago.*up to \$1\.30")
    client.wait_for(r"260k · 7\.4x · cold \(idle 2h\) · rewrite \$1\.30")
    client.weigh(265_000)
    assert client.screen().count("expired") == 1

    assert "weigh 265000" in client.api.received[-1]
    assert not any("ctx-guard" in body or "YELLOW" in body for body in client.api.received)
    assert home.log() == ""


def test_a_held_prompt_comes_back_and_goes_through(home, client):
    install(home, env={"CTX_GUARD_HOLD_USD": "1"})
    client.start()
    client.weigh(35_000)
    client.weigh(250_000)
    client.quit()
    client.pause(7200)
    client.start("--continue")
    client.wait_for("Resumed a chat")
    client.type("weigh 251000")
    client.wait_for("Prompt held.*─ . weigh 251000 ─")
    assert not any("251000" in body for body in client.api.received)
    client.tmux("send-keys", "Enter")
    client.wait_for("Weighed 251000")
    assert not any("ctx-guard" in body for body in client.api.received)


def test_the_plugin_is_valid_and_with_install_warns_once(home, client):
    market = home.root / "market"
    for name in ".claude-plugin", "ctxcore":
        shutil.copytree(ROOT / name, market / name)
    for name in "hook.py", "README.md", "LICENSE":
        shutil.copy(ROOT / name, market)
    for args in (
        ("validate", market),
        ("validate", market / ".claude-plugin/plugin.json"),
        ("marketplace", "add", market),
        ("install", "ctxcore@ctxcore"),
    ):
        done = client.run(client.program, "plugin", *args)
        assert done.returncode == 0, done

    client.start()
    client.type("weigh 250000")
    client.wait_for("Weighed 250000.* done ")
    client.quit()
    client.start("--continue")
    client.wait_for("Resumed a chat of 250k")  # the plugin alone
    client.quit()

    assert home.spawn("-m", "ctxcore", "install").status == 0
    client.start("--continue")
    client.weigh(310_000)
    client.weigh(315_000)
    assert client.screen().count("the context is 310k") == 1
    assert not any("ctxcore" in body or "ctx-guard" in body for body in client.api.received)
