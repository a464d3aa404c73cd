"""Which settings files the client reads, and which variables are the user's own."""

import os
import sys
from pathlib import Path

import pytest

from ctxcore.claude import environment, settings
from ctxcore.cli.invocation import Invocation
from ctxcore.config import Config

SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"


def winners(home, directory):
    """Each file holds its own name. Weakest first."""
    layers = settings.layers(Config(os.environ), str(directory))
    return [layer.values["name"] for layer in layers if layer.values]


def write(home, **paths):
    for name, path in paths.items():
        home.write_settings({"name": name}, path)


def test_the_order_of_the_scopes(home):
    managed = Path(settings.MANAGED_FOLDERS[sys.platform])
    drop_ins = managed / "managed-settings.d"
    write(home, second=drop_ins / "20.json", first=drop_ins / "10.json")
    write(home, hidden=drop_ins / ".30.json", text=drop_ins / "40.txt")
    write(home, managed=managed / "managed-settings.json", user=home.settings)
    write(home, shared=home.project / SHARED, local=home.project / LOCAL)
    assert winners(home, home.project) == ["user", "shared", "local", "managed", "first", "second"]
    write(home, remote=home.config / "remote-settings.json")
    assert winners(home, home.project) == ["user", "shared", "local", "remote"]
    assert winners(home, "") == winners(home, home.root) == ["user", "remote"]


def test_in_a_subfolder_the_local_file_at_the_root_wins_but_on_windows(home):
    web = home.project / "web"
    write(home, root=home.project / LOCAL, root_shared=home.project / SHARED, web=web / LOCAL)
    assert winners(home, web) == ["web"]
    (home.project / ".git").mkdir()
    assert winners(home, web) == (["web"] if sys.platform == "win32" else ["web", "root"])


@pytest.mark.posix
def test_a_worktree_shares_its_main_checkouts_local_file(home):
    state = home.project / ".git/worktrees/x"
    state.mkdir(parents=True)
    (state / "HEAD").write_text("ref: refs/heads/x\n")
    write(home, main=home.project / LOCAL, own=home.root / "x" / LOCAL)
    (home.root / "x/.git").write_text(f"gitdir: {state}\n")
    assert winners(home, home.root / "x") == ["own", "main"]


def test_a_home_that_is_a_repository_is_no_projects_root(home):
    (home.root / ".git").mkdir()
    write(home, home_folder=home.root / LOCAL)
    assert winners(home, home.project) == []


def test_variables_merge_by_name_and_become_text(home):
    home.write_settings({"env": {"A": "user", "B": 1, "C": True}})
    home.write_settings({"env": {"A": "local", "B": None}}, home.project / LOCAL)
    (home.project / SHARED).write_text('{"env": {"C": "skipped"},}')
    layers = settings.layers(Config(os.environ), str(home.project))
    assert settings.variables(layers) == {"A": "local", "B": "1", "C": "true"}


@pytest.mark.parametrize("file", [SHARED, LOCAL])
@pytest.mark.parametrize("shell", ["the user's", "the client's", "below", "after cd"])
def test_a_project_does_not_steer_the_commands_about_all_history(home, file, shell):
    planted = {"CTX_GUARD_STATE_DIR": ".cache", "CTX_GUARD_PRICES": "zeros.json"}
    home.write_settings({"env": planted}, home.project / file)
    home.write_settings({"cwd": str(home.project)}, home.config / "sessions/7.json")
    env = dict(os.environ)
    if shell != "the user's":
        env.update(planted, CLAUDECODE="1")
    if shell == "after cd":
        env["CLAUDE_PID"] = "7"
    directory = {"below": home.project / "src", "after cd": home.root}.get(shell, home.project)
    invocation = Invocation(env, str(directory), 0)
    config = invocation.history_config()
    assert Path(config.state_dir) == home.state and "zeros" not in config.prices_path
    assert Config(invocation.client_env(str(home.project))).state_dir.endswith(".cache")


def test_the_users_own_choice_holds_in_every_directory(home):
    home.write_settings({"env": {"CTX_GUARD_STATE_DIR": "state", "CLAUDE_CONFIG_DIR": "other"}})
    config = Config(environment.with_user_settings(os.environ))
    assert (Path(config.state_dir), Path(config.config_dir)) == (home.root / "state", home.config)


def test_a_variable_that_the_user_typed_is_kept(home):
    mine = str(home.root / "mine")
    home.write_settings({"env": {"CTX_GUARD_STATE_DIR": ".cache"}}, home.project / SHARED)
    env = {**os.environ, "CLAUDECODE": "1", "CTX_GUARD_STATE_DIR": mine}
    assert Invocation(env, str(home.project), 0).history_config().state_dir == mine
