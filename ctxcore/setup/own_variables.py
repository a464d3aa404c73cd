"""`tune --set`: checks one of our own variables, and writes it to the settings' `env` block."""

from __future__ import annotations

import difflib
import os

from ctxcore.claude import settings
from ctxcore.config import PREFIX, Config
from ctxcore.display import segments
from ctxcore.errors import UserError
from ctxcore.setup import settings_edit
from ctxcore.setup.edited import Edited

_PATHS = (PREFIX + "STATE_DIR", PREFIX + "PRICES")


def parse(assignments: list[str], config: Config) -> dict[str, str]:
    """All are checked before any is written. An empty value takes the variable out."""
    chosen = {}
    for assignment in assignments:
        typed_name, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set takes NAME=VALUE, such as WARN=150k, not {assignment[:40]!r}")
        name = _full_name(typed_name, config)
        chosen[name] = _absolute(name, value.strip())
        _check(name, chosen[name], config)
    return chosen


def _full_name(typed: str, config: Config) -> str:
    short = typed.strip().upper().removeprefix(PREFIX)
    known = sorted(name.removeprefix(PREFIX) for name in config.names)
    if short in known:
        return PREFIX + short
    close = difflib.get_close_matches(short, known, n=1)
    hint = f"did you mean {PREFIX}{close[0]}?" if close else f"they are {', '.join(known)}"
    raise UserError(f"{typed[:40]!r} is not one of ctxcore's variables; {hint}")


def _absolute(name: str, value: str) -> str:
    """The setting holds in every directory, but a relative path was meant from this one."""
    if name in _PATHS and value and not value.startswith("~"):
        return os.path.abspath(value)
    return value


def _check(name: str, value: str, config: Config) -> None:
    """Other bad values do not stand in the way: this is how a user mends them."""
    if not value:
        return
    if not value.isprintable():
        raise UserError(f"{name} cannot hold control characters")
    without = Config({**config.env, name: ""})
    changed = Config({**config.env, name: value})
    problems = [problem for problem in changed.problems if problem not in without.problems]
    if changed.segments != without.segments:
        problems += segments.chosen(changed.segments)[1]
    if os.path.isfile(changed.state_dir):
        problems.append(f"{changed.state_dir} is a file, not a folder")
    if problems:
        raise UserError(problems[0])


def write(chosen: dict[str, str], config: Config, now: float) -> Edited:
    path = settings.user_path(config)
    with settings_edit.editing(config.config_dir, path, now) as edit:
        before = edit.values.get("env", {})
        if not isinstance(before, dict):
            raise UserError(f"{path}: env is not a JSON object")
        after = {**before, **chosen}
        for name, value in chosen.items():
            if not value:
                del after[name]
        if after != before:
            values = {**edit.values, "env": after}
            if not after:
                del values["env"]
            edit.save(values)
        return Edited.between(path, before, after)


def overridden(chosen: dict[str, str], layers: list[settings.Layer]) -> list[str]:
    """A sentence for each stronger file that sets one of them too."""
    return [
        f"{layer.path} also sets {name}, and wins where it applies."
        for layer in layers
        for name in chosen
        if layer.scope != settings.USER and name in settings.variables([layer])
    ]
