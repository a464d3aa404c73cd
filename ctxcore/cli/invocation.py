"""Where and when a command runs, and the configuration that the client would have there."""

from __future__ import annotations

import os
import sys

from ctxcore.claude import settings
from ctxcore.config import Config
from ctxcore.display import segments
from ctxcore.errors import UserError


class Invocation:
    def __init__(self, env: dict[str, str], directory: str, now: float) -> None:
        self.env, self.directory, self.now = env, directory, now
        self.config_dir = os.path.abspath(Config(env).config_dir)
        self.colour = sys.stdout.isatty() and not env.get("NO_COLOR")

    def client_env(self, directory: str | None = None) -> dict[str, str]:
        """The `env` block of the settings beats the shell, as it does in the client."""
        block = settings.merged(self.config_dir, self.directory if directory is None else directory)
        values = {
            name: str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in block.get("env", {}).items()
            if value is not None
        }
        return {**self.env, **values, "CLAUDE_CONFIG_DIR": self.config_dir}

    def trusted_env(self) -> dict[str, str]:
        """For starting a program. A cloned project's settings must not choose what gets loaded."""
        ours = {name: v for name, v in self.client_env().items() if name.startswith("CTX_GUARD_")}
        return {**self.env, **ours}

    def config(self, draws_line: bool = False) -> Config:
        """Raises on a bad variable: a command should not answer with a silent default."""
        config = Config(self.client_env())
        if problems := config.problems + (
            segments.chosen(config.segments)[1] if draws_line else []
        ):
            raise UserError(problems[0])
        return config
