"""The wheel, the git URL and the plugin."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from ctxcore import __version__
from ctxcore.setup import registration
from tests.conftest import ROOT
from tests.setup.test_install import commands, run

# Taken at import, before the scratch home hides it: where this machine's package index is set.
PIP_HOME = os.environ.get("HOME", "")


def tool(*argv, cwd=None, **env):
    done = subprocess.run(argv, cwd=cwd, env={**os.environ, **env}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def checkout(home):
    if not os.environ.get("CTXCORE_TEST_EVERYTHING"):
        pytest.skip("downloads packages: set CTXCORE_TEST_EVERYTHING=1")
    folder = home.root / "checkout"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    return folder


def assert_it_works(home, chat, ctxcore, cleanup):
    assert __version__ in tool(*ctxcore, "--version")
    assert json.loads(tool(*ctxcore, "audit", "--all", "--json"))["totals"]["requests"] == 1
    tool(*ctxcore, "audit", "--all", "--html", "page.html")
    tool(*ctxcore, "install")
    shutil.rmtree(cleanup)
    assert run(commands(home.settings)[0], home.payload(chat))[1].startswith("35k")


def test_a_wheel_installs_only_the_package(home, chat, checkout):
    venv = home.root / "venv"
    tool(sys.executable, "-m", "venv", venv)
    tool(venv / "bin/pip", "wheel", "--no-deps", checkout, HOME=PIP_HOME)
    (wheel,) = home.project.glob("*.whl")
    tops = {name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert tops == {"ctxcore", f"ctxcore-{__version__}.dist-info"}
    tool(venv / "bin/pip", "install", wheel, HOME=PIP_HOME)
    assert_it_works(home, chat, [venv / "bin/ctxcore"], venv)


def test_uvx_from_a_git_url(home, chat, checkout):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for args in ["init"], ["add", "."], [*identity, "commit", "-m", "all"]:
        tool("git", *args, cwd=checkout)
    uvx = [sys.executable, "-m", "uv", "tool", "run", "--cache-dir", home.root / "uv"]
    uvx += ["--python", sys.executable, "--from", f"git+{checkout.as_uri()}", "ctxcore"]
    assert_it_works(home, chat, uvx, home.root / "uv")


def test_the_plugin_registers_what_install_does(home, chat, monkeypatch):
    plugin = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())
    command = 'python3 -ES "${CLAUDE_PLUGIN_ROOT}/hook.py"'
    assert plugin["hooks"] == registration.add({}, registration.Plan("", command))["hooks"]
    assert plugin["version"] == __version__
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(ROOT))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=":")
    assert "YELLOW" in run(command, home.payload(chat.turn(250_000)))[1]
