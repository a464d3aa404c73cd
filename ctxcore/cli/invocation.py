"""Where and when a command runs, and the configuration that applies to it."""

from __future__ import annotations

import os
import sys

from ctxcore.claude import environment, settings
from ctxcore.config import Config
from ctxcore.display import segments
from ctxcore.errors import UserError


class Invocation:
    def __init__(self, env: dict[str, str], directory: str, now: float) -> None:
        self.env = env
        self.directory = directory
        self.now = now
        self.colour = sys.stdout.isatty() and not env.get("NO_COLOR")
        self._shell_env = dict(env)
        if environment.is_inside_client(env):
            self._shell_env = environment.without_project(env, directory)
        folders = [os.path.abspath(folder) for folder in Config(self._shell_env).config_dirs]
        self.config_dir = folders[0]
        self._config_variable = {"CLAUDE_CONFIG_DIR": ",".join(folders)}
        if self._shell_env.get("CLAUDE_CONFIG_DIR"):
            self._shell_env.update(self._config_variable)

    def layers(self, directory: str | None = None) -> list[settings.Layer]:
        """The settings that the client reads here, or in another directory."""
        project_dir = self.directory if directory is None else directory
        return settings.layers(Config(self._shell_env), project_dir)

    def client_env(self, directory: str | None = None) -> dict[str, str]:
        """The `env` block of the settings beats the shell, as it does in the client."""
        inherited = self.env if directory is None else self._shell_env
        block = settings.variables(self.layers(directory))
        return {**inherited, **block, **self._config_variable}

    def history_env(self) -> dict[str, str]:
        """The variables that hold in every directory."""
        return environment.with_user_settings(self._shell_env)

    def trusted_env(self) -> dict[str, str]:
        """For starting a program. A cloned project's settings must not choose what gets loaded."""
        variables = self.client_env().items()
        ours = {name: value for name, value in variables if name.startswith("CTX_GUARD_")}
        return {**self._shell_env, **ours}

    def config(self, draws_line: bool = False) -> Config:
        """For a command about this directory."""
        config = _checked(Config(self.client_env()))
        if draws_line:
            _, problems = segments.chosen(config.segments)
            if problems:
                raise UserError(problems[0])
        return config

    def history_config(self) -> Config:
        """For a command about all history, which gives the same answer from any directory."""
        return _checked(Config(self.history_env()))


def _checked(config: Config) -> Config:
    """A command should not answer with a silent default."""
    if config.problems:
        raise UserError(config.problems[0])
    return config
