"""A user's whole way, outside the checkout: from a clone, from a wheel and from a git URL.

These tests download packages. They use the index that the system's settings or the variables of
pip and uv name, as the home folder is a scratch one.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from ctxcore import __version__
from tests.conftest import ROOT
from tests.setup.support import THEIRS, eventually, git, hook_command, rows, run

pytestmark = [
    pytest.mark.posix,
    pytest.mark.skipif(
        not os.environ.get("CTXCORE_TEST_EVERYTHING"),
        reason="downloads packages: set CTXCORE_TEST_EVERYTHING=1",
    ),
]
VERSION_0_1 = "22ce56d"


def tool(*argv):
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def requests(ctxcore):
    return json.loads(tool(*ctxcore, "audit", "--all", "--json"))["totals"]["requests"]


def this_version(folder):
    shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "__pycache__"))


def version_0_1(folder):
    """False in a shallow checkout. tests/setup/test_upgrade.py has files that it wrote."""
    folder.mkdir()
    try:
        git(ROOT, "archive", "--output", folder / "source.zip", VERSION_0_1)
    except subprocess.CalledProcessError:
        return False
    shutil.unpack_archive(folder / "source.zip", folder / "source")
    return True


def from_a_clone(folder):
    """With a Python that has none of the packages."""
    tool(sys.executable, "-m", "venv", folder / "venv")
    return ["env", "-C", folder / "source", folder / "venv/bin/python", "-m", "ctxcore"]


def from_a_wheel(folder):
    tool(sys.executable, "-m", "venv", folder / "venv")
    tool(folder / "venv/bin/pip", "wheel", "--no-deps", "--wheel-dir", folder, folder / "source")
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.partition("/")[0] for name in archive.namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"ctxcore"}
    tool(folder / "venv/bin/pip", "install", wheel)
    return [folder / "venv/bin/ctxcore"]


def from_a_git_url(folder):
    for arguments in ["init"], ["add", "."], ["commit", "-m", "all"]:
        git(folder / "source", *arguments)
    uvx = [sys.executable, "-m", "uv", "tool", "run", "--cache-dir", folder / "uv"]
    url = (folder / "source").as_uri()
    return [*uvx, "--python", sys.executable, "--from", f"git+{url}", "ctxcore"]


@pytest.mark.parametrize("way", [from_a_clone, from_a_wheel, from_a_git_url])
def test_install_use_upgrade_use_uninstall(home, chat, monkeypatch, way):
    monkeypatch.delenv("CTX_GUARD_HISTORY")
    monkeypatch.setenv("PATH", str(home.root / ".local/bin"), prepend=":")
    home.settings.write_text(json.dumps(THEIRS))
    original = home.settings.read_bytes()
    deleted = home.chat("deleted").begin().turn(50_000)

    old = home.root / "old"
    if version_0_1(old):
        tool(*way(old), "install")
        assert rows(home, chat) == ["it's 2", "35k"]
        assert requests(["env", "-C", old / "source", sys.executable, "-m", "ctxcore"]) == 3
        deleted.path.unlink()

    new = home.root / "new"
    this_version(new)
    tool(*way(new), "install")
    shutil.rmtree(new)
    deleted.path.unlink(missing_ok=True)
    assert __version__ in tool("ctxcore", "--version")
    assert rows(home, chat.turn(60_000)) == ["it's 2", "60k"]

    stamp = home.state / "history.ran"
    os.utime(stamp, (1, 1))
    run(hook_command(home.settings), home.payload(chat, hook_event_name="SessionEnd"))
    assert eventually(lambda: stamp.stat().st_mtime > 1, seconds=300)
    for command in "status", "chats", "floor", "tune", "preview", "history", "doctor":
        tool("ctxcore", command)
    tool("ctxcore", "audit", "--all", "--html", "page.html")
    chat.path.unlink()

    tool("ctxcore", "uninstall")
    assert home.settings.read_bytes() == original
    assert sorted(os.listdir(home.config)) == [".ctx-guard", "projects", "settings.json"]
    assert not (home.root / ".local/bin/ctxcore").exists()
    assert requests([sys.executable, ROOT / "ctxcore/__main__.py"]) == 4
