"""Claude Code's settings files, and which of them wins."""

from __future__ import annotations

import sys

from ctxcore import jsonio, system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.jsonio import Object

MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}


def paths(config_dir: str, project_dir: str) -> dict[str, str]:
    """The file of each scope, weakest first."""
    found = {"user": config_dir + "/settings.json"}
    if project_dir:
        found["project"] = project_dir + "/.claude/settings.json"
        found["local"] = project_dir + "/.claude/settings.local.json"
    managed = MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")
    return {**found, "managed": managed + "/managed-settings.json"}


def read(path: str) -> Object:
    """Like the client, skip a file that is missing or does not parse."""
    try:
        return jsonio.load_object(system.read_file(path))
    except (OSError, ValueError):
        return {}


def merged(config_dir: str, project_dir: str) -> Object:
    """The strongest value of each key; `env` merges by variable."""
    result: Object = {}
    for path in paths(config_dir, project_dir).values():
        layer = read(path)
        result = {
            **result,
            **layer,
            "env": {**result.get("env", {}), **jsonio.obj(layer.get("env"))},
        }
    return result
