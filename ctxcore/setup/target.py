"""The settings file that an install or uninstall changes."""

from __future__ import annotations

import difflib
import json
import os
import time

from ctxcore.claude import settings
from ctxcore.errors import UserError
from ctxcore.jsonio import Object, obj
from ctxcore.setup import line_entry, registration
from ctxcore.setup.runtime import HOOK, STATUSLINE, Runtime
from ctxcore.setup.settings_file import SettingsFile


class Target:
    def __init__(self, config_dir: str, directory: str | None) -> None:
        """With a directory, its local settings: our commands hold this machine's paths."""
        scopes = settings.paths(config_dir, directory or "")
        self.config_dir = config_dir
        self.file = SettingsFile(os.path.normpath(scopes["local" if directory else "user"]))
        self.runtime = Runtime(config_dir)
        self.key = (
            os.path.realpath(os.path.dirname(self.file.path))
            + "/"
            + os.path.basename(self.file.path)
        )
        self.receipt = self.runtime.receipts().get(self.key)
        weaker = [scopes["project"], scopes["user"]] if directory else []
        lines = (obj(settings.read(path).get("statusLine")) for path in weaker)
        self.inherited = next(filter(None, lines), {})

    def plan(self, line: str | None = None) -> registration.Plan:
        if line is None and obj(self.receipt).get("hooks_only"):
            line = line_entry.SKIP
        commands = self.runtime.command(STATUSLINE), self.runtime.command(HOOK)
        return registration.Plan(*commands, line, self.inherited)

    def with_ours(self, values: Object, plan: registration.Plan) -> Object:
        try:
            return registration.add(values, plan)
        except UserError as error:
            raise UserError(f"{self.file.path}: {error}") from None

    def back_up(self, now: float) -> str | None:
        stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(now))
        return self.file.back_up(self.config_dir, stamp) if self.file.exists else None

    def difference(self, after: Object) -> str:
        """Of the keys that we change, since the others may hold secrets."""
        old, new = (json.dumps(_ours(v), indent=2).splitlines() for v in (self.file.values, after))
        return "\n".join(
            difflib.unified_diff(old, new, self.file.path, self.file.path, n=0, lineterm="")
        )


def _ours(values: Object) -> Object:
    variables = {k: v for k, v in obj(values.get("env")).items() if k.startswith("CTX_GUARD_")}
    shown = {"statusLine": values.get("statusLine"), "hooks": values.get("hooks"), "env": variables}
    return {key: value for key, value in shown.items() if value}
