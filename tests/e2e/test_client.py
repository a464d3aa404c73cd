"""ctxcore, installed as a user would, inside the real Claude Code."""


def test_the_line_a_step_and_a_cold_resume(home, client):
    client.install(statusLine={"type": "command", "command": "echo my own line"})
    client.use_clock()
    window = client.window()
    window.wait_for("my own line new chat")
    window.weigh(35_000)
    window.weigh(250_000)
    window.wait_for(r"250k · 7\.1x · cache [45]m left · \$0\.05/")
    window.weigh(255_000)
    window.weigh(260_000)
    assert window.screen().count("[ctx-guard]") == 1
    window.quit()

    client.skip(7200)
    window = client.window("--continue")
    window.wait_for(r"expired 1h 55m ago.*\$1\.30")
    window.wait_for(r"260k · 7\.4x · cold \(idle 2h\) · rewrite \$1\.30")
    window.weigh(265_000)
    assert window.screen().count("expired") == 1
    assert not client.api.saw("ctx-guard")
    assert home.log() == ""
