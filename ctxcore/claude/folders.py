"""The config folders in which Claude Code, and the apps that embed it, keep transcripts."""

from __future__ import annotations

import glob
import os

from ctxcore.config import Config

_XCODE = "Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig"
# Each Cowork session has a config folder of its own, inside Claude Desktop's data.
_COWORK = "Claude/local-agent-mode-sessions/*/*/local_*/.claude"
# The Microsoft Store's copy of Desktop has its data moved here, below LOCALAPPDATA.
_STORE_APP_DATA = "Packages/Claude_*/LocalCache/Roaming"


def of_user(config: Config) -> list[str]:
    """Those that CLAUDE_CONFIG_DIR names; without it, every usual one that has transcripts."""
    named = [os.path.abspath(folder) for folder in config.config_dirs]
    if config.env.get("CLAUDE_CONFIG_DIR"):
        return named
    matches = {path for pattern in _patterns(config) for path in glob.glob(pattern + "/projects")}
    others = {os.path.abspath(os.path.dirname(path)) for path in matches}
    return named + sorted(others - set(named))


def _patterns(config: Config) -> list[str]:
    home = glob.escape(config.home)

    def folder(variable: str, default: str) -> str:
        return glob.escape(config.env.get(variable, "")) or f"{home}/{default}"

    xdg_config = folder("XDG_CONFIG_HOME", ".config")
    app_data = [
        xdg_config,
        f"{home}/Library/Application Support",
        folder("APPDATA", "AppData/Roaming"),
        f"{folder('LOCALAPPDATA', 'AppData/Local')}/{_STORE_APP_DATA}",
    ]
    cowork = [f"{place}/{_COWORK}" for place in app_data]
    return [f"{home}/.config/claude", f"{xdg_config}/claude", f"{home}/{_XCODE}", *cowork]
