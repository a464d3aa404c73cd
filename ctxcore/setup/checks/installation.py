"""Whether the installed files are whole, current and able to run."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ctxcore import __version__
from ctxcore.claude import records, settings, shell
from ctxcore.display import formats
from ctxcore.setup import commands, packages, trial
from ctxcore.setup.checks.finding import Finding, failure, note, ok
from ctxcore.setup.checks.survey import INSTALL, Registered, Survey, reinstall
from ctxcore.setup.launcher import Launcher

_TRIALS = 3
_SHOWN_CELLS = 50


def copy(survey: Survey) -> Iterator[Finding]:
    version = survey.runtime.version()
    if not survey.registered() or version is None:
        return
    fix = reinstall(survey.registered()[0].layer)
    if records.version_tuple(version) > records.version_tuple(__version__):
        yield note(f"version {version} is installed, newer than this {__version__}")
    elif survey.runtime.is_current():
        yield ok(f"version {version} in {survey.runtime.folder}")
    elif version == __version__:
        yield failure(f"the installed {version} differs from this {__version__}", fix)
    else:
        yield failure(f"the installed {version} is older than this {__version__}", fix)
    if missing := packages.missing(survey.runtime):
        names = ", ".join(missing)
        message = f"{names} missing or damaged, so no history is kept and there are no reports"
        yield failure(message, f"{fix} while online")


def command(survey: Survey) -> Iterator[Finding]:
    if survey.runtime.version() is None:
        return
    launcher = Launcher(survey.history_config)
    if launcher.exists() and launcher.is_on_path():
        yield ok(f"`ctxcore` is in {launcher.folder()}")
    elif launcher.exists():
        yield note(f"{launcher.folder()} is not on your PATH", launcher.how_to_add_to_path())
    else:
        yield note(f"there is no `ctxcore` in {launcher.folder()}", INSTALL)


def trial_runs(survey: Survey) -> Iterator[Finding]:
    for registered in survey.registered():
        if registered.call.python:
            yield _try_plain(survey, registered)
        elif (survey.runtime.folder / registered.script).is_file():
            yield _try(survey, registered, commands.write(survey.runtime, registered.script))
        else:
            script = survey.runtime.folder / registered.script
            yield failure(f"{script} is gone", reinstall(registered.layer))


def _try_plain(survey: Survey, registered: Registered) -> Finding:
    """A command that names its interpreter and script may have come with a cloned repository."""
    python = os.path.expanduser(registered.call.python)
    script = os.path.expanduser(registered.call.script_path)
    fix = reinstall(registered.layer)
    if "/shims/" in python or not os.path.isabs(python):
        return failure(f"the interpreter {python} is a shim or depends on PATH", fix)
    if not os.access(python, os.X_OK):
        return failure(f"the interpreter {python} is gone", fix)
    if not os.path.isfile(script):
        return failure(f"{script} is gone", fix)
    command = shell.join([python, commands.FLAGS, script])
    is_from_project = registered.layer.scope in (settings.PROJECT, settings.LOCAL)
    if is_from_project and command != commands.write(survey.runtime, registered.script):
        return note(f"did not run {script}: it is not what `install` registers", fix)
    return _try(survey, registered, command)


def _try(survey: Survey, registered: Registered, command: str) -> Finding:
    env = {**survey.trusted_env, "NO_COLOR": "1", "CLAUDE_CONFIG_DIR": survey.config.config_dir}
    seconds = []
    for _ in range(_TRIALS):
        result = trial.run(command, registered.script, env, survey.directory, survey.now)
        if result.failure:
            message = f"{registered.script} fails: {result.failure}"
            return failure(message, reinstall(registered.layer))
        seconds.append(result.seconds)
    shown = formats.cut(result.shown.splitlines()[0], _SHOWN_CELLS, "...")
    return ok(f"{registered.script} answers in {min(seconds) * 1000:.0f} ms: {shown}")
