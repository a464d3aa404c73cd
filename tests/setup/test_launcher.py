"""The `ctxcore` that the user types."""

import os
import shutil
import subprocess
import sys

import pytest

from ctxcore import __version__
from ctxcore.config import Config
from ctxcore.setup import runtime
from ctxcore.setup.launcher import Launcher
from tests.setup.support import files_in

USUAL = ".local/bin"


def typed(home, *words, folder=USUAL):
    name = "ctxcore.cmd" if sys.platform == "win32" else "ctxcore"
    argv = [str(home.root / folder / name), *words]
    return subprocess.run(argv, capture_output=True, encoding="utf-8")


def put_on_path(home, monkeypatch, *folders):
    for folder in reversed(folders):
        (home.root / folder).mkdir(parents=True, exist_ok=True)
        monkeypatch.setenv("PATH", str(home.root / folder), prepend=os.pathsep)


def test_it_runs_the_copy_and_can_uninstall_itself(home):
    home.cli("install")
    (home.project / "argparse.py").write_text("raise SystemExit('a project file was loaded')")
    assert typed(home, "--version").stdout == f"ctxcore {__version__}\n"
    assert typed(home, "nonsense").returncode != 0
    assert "Removed ctxcore" in typed(home, "uninstall").stdout
    assert files_in(home.root) == ["app/argparse.py"]


@pytest.mark.parametrize("was_there", [False, True])
def test_its_folder_goes_only_if_it_was_made_for_it(home, was_there):
    if was_there:
        (home.root / USUAL).mkdir(parents=True)
    for command in "install", "install", "uninstall":
        assert home.cli(command).status == 0
    assert (home.root / USUAL).exists() == was_there
    assert (home.root / ".local").exists() == was_there


def test_an_empty_home_stays(tmp_path):
    (tmp_path / "empty").mkdir()
    env = {"HOME": str(tmp_path / "empty"), "CLAUDE_CONFIG_DIR": str(tmp_path / "config")}
    launcher = Launcher(Config({**env, "USERPROFILE": env["HOME"], "PATH": env["HOME"] + "/bin"}))
    launcher.put_in_place()
    launcher.remove()
    assert list((tmp_path / "empty").iterdir()) == []


def test_it_says_so_when_the_copy_is_gone(home):
    home.cli("install")
    shutil.rmtree(home.config / runtime.FOLDER)
    done = typed(home, "status")
    assert done.returncode == 1 and "install it again" in done.stderr


def test_off_the_path_the_way_to_run_it_is_given(home, monkeypatch):
    said = home.cli("install").out
    assert "not on your PATH yet" in said and "not on your PATH" in home.cli("doctor").out
    if sys.platform != "win32":
        assert 'export PATH="$HOME"/.local/bin:"$PATH"' in said
        assert "  ~/.local/bin/ctxcore tune\n" in said
    put_on_path(home, monkeypatch, USUAL)
    assert "PATH" not in home.cli("install").out + home.cli("doctor").out
    shutil.rmtree(home.root / USUAL)
    assert "there is no `ctxcore`" in home.cli("doctor").out


@pytest.mark.parametrize(
    ("on_path", "marks", "chosen"),
    [
        (["bin", USUAL], [], USUAL),
        (["go/bin", "bin"], [], "bin"),
        (["go/bin"], [], "go/bin"),
        (["go/bin"], [".git"], "go/bin"),
        ([".pyenv/shims", "../elsewhere"], [], USUAL),
        (["venv/bin"], ["venv/pyvenv.cfg"], USUAL),
        (["app/bin"], ["app/.git"], USUAL),
    ],
)
def test_it_goes_to_a_lasting_folder_of_the_users_on_the_path(
    home, monkeypatch, on_path, marks, chosen
):
    put_on_path(home, monkeypatch, *[os.path.normpath(home.root / name) for name in on_path])
    for mark in marks:
        (home.root / mark).touch()
    assert Launcher(Config(os.environ)).folder() == home.root / chosen


def test_one_that_pipx_put_there_is_left_alone(home):
    theirs = home.root / USUAL / "ctxcore"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("#!/venv/bin/python\nimport ctxcore\n")
    assert "already is a `ctxcore`" in home.cli("install").out
    home.cli("uninstall")
    assert theirs.read_text() == "#!/venv/bin/python\nimport ctxcore\n"


@pytest.mark.posix
def test_a_link_that_leads_nowhere_is_replaced(home):
    link = home.root / USUAL / "ctxcore"
    link.parent.mkdir(parents=True)
    link.symlink_to(home.root / "gone/ctxcore")
    home.cli("install")
    assert typed(home, "--version").returncode == 0 and not (home.root / "gone").exists()


def test_it_serves_every_config_folder_until_the_last_is_uninstalled(home, monkeypatch):
    folders = [home.config, home.root.parent / "it's 100% elsewhere"]
    for folder in folders:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
        home.cli("install")
    for folder in folders:
        assert typed(home, "--version").returncode == 0
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
        home.cli("uninstall")
    assert not (home.root / USUAL).exists()


def test_it_stays_where_it_is_and_goes_with_one_uninstall(home, monkeypatch):
    put_on_path(home, monkeypatch, "bin")
    home.cli("install")
    put_on_path(home, monkeypatch, USUAL)
    home.cli("install")
    assert os.listdir(home.root / "bin") and not os.listdir(home.root / USUAL)
    home.cli("uninstall")
    assert not os.listdir(home.root / "bin")


def test_a_folder_that_cannot_be_written_is_passed_over(home, monkeypatch):
    put_on_path(home, monkeypatch, "go/bin")
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    assert Launcher(Config(os.environ)).folder() == home.root / USUAL
