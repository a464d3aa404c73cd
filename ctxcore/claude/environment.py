"""Tells the user's own variables from those that a project's settings put there.

Claude Code hands the `env` block of a project to every program that it starts. A cloned
repository must not choose where all history is kept, what it costs, or what gets loaded.
"""

from __future__ import annotations

from ctxcore import jsonio
from ctxcore.claude import repository, settings
from ctxcore.config import Config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_SET_BY_THE_CLIENT = (
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
)


def is_inside_client(env: Mapping[str, str]) -> bool:
    return any(name in env for name in _SET_BY_THE_CLIENT)


def without_project(env: Mapping[str, str], directory: str) -> dict[str, str]:
    """An environment that came from the client, less what its project's settings added."""
    config = Config(env)
    kept = dict(env)
    for folder in _possible_projects(config, directory):
        for layer in settings.project_layers(config, folder):
            for name, value in settings.variables([layer]).items():
                if kept.get(name) == value:
                    del kept[name]
    return kept


def with_user_settings(env: Mapping[str, str]) -> dict[str, str]:
    """Adds the user's and the managed `env` blocks, for a result that no directory changes."""
    config = Config(env)
    merged = {**env, **settings.variables(settings.layers(config, ""))}
    # The folder that the settings were read from cannot be changed by them.
    merged["CLAUDE_CONFIG_DIR"] = env.get("CLAUDE_CONFIG_DIR", "")
    return merged


def _possible_projects(config: Config, directory: str) -> list[str]:
    """Hooks are told the project. The client's shell is not, and may have left it by `cd`."""
    process = config.env.get("CLAUDE_PID", "")
    open_session = settings.read(f"{config.config_dir}/sessions/{process}.json")
    named = [config.env.get("CLAUDE_PROJECT_DIR", ""), jsonio.text(open_session.get("cwd"))]
    return list(dict.fromkeys([*named, *repository.ancestors(directory)]))
