"""The user's variables and prices, and what ctxcore keeps on disk."""

from __future__ import annotations

import difflib
import os
import tempfile
from collections.abc import Iterator

from ctxcore import locks, log
from ctxcore.config import PREFIX
from ctxcore.display import formats, segments
from ctxcore.live import state
from ctxcore.scripts import keep_history
from ctxcore.setup import packages
from ctxcore.setup.checks.finding import Finding, failure, note, ok
from ctxcore.setup.checks.survey import INSTALL, Survey

_DAY = 86400


def variables(survey: Survey) -> Iterator[Finding]:
    config = survey.config
    _, unknown_segments = segments.chosen(config.segments)
    fix = "correct it in your shell or in the env block of your settings"
    findings = [
        failure(problem, fix)
        for problem in config.problems + unknown_segments
        if config.prices_path not in problem
    ]
    for name in config.env:
        if name.startswith(PREFIX) and name not in config.names:
            nearest = difflib.get_close_matches(name, config.names, n=1, cutoff=0)[0]
            findings.append(
                failure(f"{name} is not a ctxcore variable", f"did you mean {nearest}?")
            )
    if config.warn > config.urgent:
        findings.append(note("CTX_GUARD_WARN is above CTX_GUARD_URGENT, so yellow never comes"))
    yield from findings or [ok("all CTX_GUARD_* values are valid")]


def prices(survey: Survey) -> Iterator[Finding]:
    config = survey.config
    if problems := [problem for problem in config.problems if config.prices_path in problem]:
        yield failure(problems[0], "repair the file, or correct CTX_GUARD_PRICES")
        return
    models = survey.chats.models
    unpriced = [model for model in models if not config.prices.rates(model, 0, survey.now)]
    for model in unpriced:
        yield failure(f"{model} has no price", f"add it to {config.prices_path}")
    if models and not unpriced:
        yield ok("your recent models all have prices")


def folder(survey: Survey) -> Iterator[Finding]:
    yield from map(_probe, _state_dirs(survey))


def _state_dirs(survey: Survey) -> list[str]:
    """A project may choose its own for its chats, but not for the history."""
    return list(dict.fromkeys([survey.config.state_dir, survey.history_config.state_dir]))


def _probe(state_dir: str) -> Finding:
    sessions = os.path.abspath(f"{state_dir}/{state.FOLDER}")
    nearest = sessions
    while not os.path.exists(nearest) and nearest != os.path.dirname(nearest):
        nearest = os.path.dirname(nearest)
    try:
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:
            probe.write(b"x")
            locks.try_lock(probe.fileno())
    except locks.Unsupported:
        return note(f"{state_dir} is on a file system without locks; marker files stand in")
    except OSError as error:
        message = f"cannot write to {sessions} ({error.strerror}), so the step warnings are silent"
        return failure(message, "make it writable, or set CTX_GUARD_STATE_DIR")
    return ok(f"{state_dir} is writable")


def history(survey: Survey) -> Iterator[Finding]:
    config = survey.history_config
    try:
        from ctxcore.setup.checks import history_file
    except packages.IMPORT_FAILURES:
        yield note("the file was not checked, as msgspec does not load", INSTALL)
    else:
        if fault := history_file.fault(config.state_dir):
            yield fault
            return
    last_run = keep_history.last_run(config)
    when = "has not run yet"
    if last_run is not None:
        age = formats.duration(max(0, survey.now - last_run))
        when = f"last ran {age} ago, at {log.stamp(last_run)}"
    if not config.history:
        yield note(f"the automatic run is off (CTX_GUARD_HISTORY=0); it {when}")
    elif survey.chats.last_reply > (last_run or 0) + _DAY:
        # Each session starts a run, so no chat should be a day ahead of the last one.
        yield note(f"{when}, so your latest chats are not in it", "run `ctxcore history`")
    else:
        yield ok(when)


def logged_errors(survey: Survey) -> Iterator[Finding]:
    findings = []
    for state_dir in _state_dirs(survey):
        a_day_ago = log.stamp(survey.now - _DAY)
        recent = [(when, problem) for when, problem in log.read(state_dir) if when > a_day_ago]
        if recent:
            when, problem = recent[-1]
            message = f"{len(recent)} logged in the last day; the last, at {when}: {problem}"
            fix = f"read {state_dir}/{log.NAME}, and delete it once the cause is gone"
            findings.append(failure(message, fix))
    yield from findings or [ok("none in the last day")]
