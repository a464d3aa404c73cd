"""What `doctor` checks. Each check yields findings, and each failure has its fix."""

from __future__ import annotations

import difflib
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctxcore import __version__, log
from ctxcore.claude import records
from ctxcore.claude.shell import quote_path
from ctxcore.display import segments
from ctxcore.errors import UserError
from ctxcore.jsonio import obj, text
from ctxcore.live import alerts
from ctxcore.setup import entries, registration
from ctxcore.setup.runtime import FLAGS, HOOK
from ctxcore.setup.sample import sample
from ctxcore.setup.settings_file import SettingsFile
from ctxcore.setup.survey import Setup

OK, NOTE, FAIL = "ok", "note", "fail"
_ABILITIES = {
    (2, 1, 97): "a countdown that ticks while idle",
    (2, 1, 153): "fitting the line to the terminal",
    (2, 1, 214): "the notice on a fork",
    (2, 1, 251): "the cache clock from the client (the transcript is used instead)",
    (2, 1, 260): "the cause of a cache miss",
    alerts.RESTORES_PROMPT: "holding a prompt",
}


class Finding(NamedTuple):
    status: str
    message: str
    fix: str | None = None


def settings_files(setup: Setup) -> Iterator[Finding]:
    for path in setup.paths.values():
        try:
            SettingsFile(path)
        except (UserError, OSError) as error:
            yield Finding(FAIL, f"{error}", "repair the file; Claude Code skips all of it")
    scope, value = setup.deciding("disableAllHooks")
    if value:
        yield Finding(
            FAIL,
            "disableAllHooks stops the line and the hooks",
            f"remove it from {setup.paths[scope]}",
        )
    if setup.layers["managed"].get("allowManagedHooksOnly"):
        yield Finding(
            FAIL, "allowManagedHooksOnly is set", "ask your administrator to register ctxcore"
        )


def status_line(setup: Setup) -> Iterator[Finding]:
    scope, entry = setup.deciding("statusLine")
    ours = [name for name, layer in setup.layers.items() if entries.our_line(layer)]
    if scope in ours and obj(entry).get("type") != "command":
        yield Finding(FAIL, 'its "type" is not "command"', setup.reinstall(scope))
    elif scope in ours and not obj(entry).get("refreshInterval"):
        yield Finding(
            FAIL, "no refreshInterval, so the countdown stands still", setup.reinstall(scope)
        )
    elif scope in ours:
        yield Finding(OK, f"registered in {setup.paths[scope]}")
    elif ours:
        fix = "ask your administrator" if scope == "managed" else setup.reinstall("local")
        yield Finding(FAIL, f"shadowed by the status line in {setup.paths[scope]}", fix)
    elif any(obj(setup.receipt(name)).get("hooks_only") for name in setup.paths):
        yield Finding(NOTE, "not registered, as you chose with `--line skip`")
    else:
        yield Finding(FAIL, "not registered", setup.reinstall())


def hooks(setup: Setup) -> Iterator[Finding]:
    found = [problem for event in registration.EVENTS for problem in _event(setup, event)]
    sources = ["settings"] * bool(setup.our_hooks) + ["the plugin"] * setup.plugin
    yield from dict.fromkeys(found) or [Finding(OK, f"registered by {' and '.join(sources)}")]
    for scope, layer in setup.layers.items():
        if entries.mentions_guide(layer):
            alone = entries.has_guide_hook(layer)
            fix = setup.reinstall(scope) if alone else "take it out of that hook"
            yield Finding(
                FAIL, f"the guide's ctx-guard.mjs still runs, from {setup.paths[scope]}", fix
            )
    if setup.config.quiet:
        yield Finding(NOTE, "CTX_GUARD_QUIET silences the warnings")


def _event(setup: Setup, event: str) -> Iterator[Finding]:
    found = [(scope, group, hook) for scope, name, group, hook in setup.our_hooks if name == event]
    if not (found or setup.plugin):
        message = f"not registered for {event}" if setup.our_hooks else "not registered"
        yield Finding(FAIL, message, setup.reinstall())
    scopes = [scope for scope, _, _ in found]
    # Across scopes the client runs an identical command once.
    if len(set(scopes)) < len(scopes) or len({text(hook["command"]) for *_, hook in found}) > 1:
        fix = ", then ".join(map(setup.reinstall, dict.fromkeys(scopes)))
        yield Finding(FAIL, f"registered twice for {event}", fix)
    for scope, group, hook in found:
        fix, matcher = setup.reinstall(scope), registration.EVENTS[event]
        if hook.get("type") != "command" or (
            matcher and group.get("matcher") not in (matcher, "", "*", None)
        ):
            yield Finding(FAIL, f"the {event} entry has the wrong type or matcher", fix)
        if not hook["command"].endswith((entries.NEVER_BLOCK, "|| true")):
            yield Finding(FAIL, "the hook would block every prompt if its file went missing", fix)


def installed_copy(setup: Setup) -> Iterator[Finding]:
    if not setup.commands():
        return
    version = setup.runtime.version()
    if version and records.version_tuple(version) > records.version_tuple(__version__):
        yield Finding(NOTE, f"version {version} is installed, newer than this {__version__}")
    elif version and setup.runtime.is_current():
        yield Finding(OK, f"version {version} in {setup.runtime.folder}")
    elif version:
        age = "differs from" if version == __version__ else "is older than"
        yield Finding(
            FAIL,
            f"the installed {version} {age} this {__version__}",
            setup.reinstall(next(iter(setup.commands().values()))),
        )


def trial_run(setup: Setup) -> Iterator[Finding]:
    for (python, script), scope in setup.commands().items():
        fix = setup.reinstall(scope)
        if os.path.isabs(python) and not os.access(python, os.X_OK):
            yield Finding(FAIL, f"the interpreter {python} is gone", fix)
        elif "/shims/" in python or not os.path.isabs(python):
            yield Finding(FAIL, f"the interpreter {python} is a shim or depends on PATH", fix)
        elif not os.path.isfile(os.path.expanduser(script)):
            yield Finding(FAIL, f"{script} is gone", fix)
        elif scope in ("project", "local") and setup.receipt(scope) is None:
            # It may have come with a cloned repository.
            yield Finding(NOTE, f"did not run {script}: `install` did not register it")
        else:
            yield _run(setup, python, os.path.expanduser(script), fix)


def _run(setup: Setup, python: str, script: str, fix: str) -> Finding:
    name, command = os.path.basename(script), f"{quote_path(python)} {FLAGS} {quote_path(script)}"
    env = {**setup.env, "NO_COLOR": "1"}
    with sample(env, setup.directory, setup.now) as made:
        payloads = [made.hook_payload() if name == HOOK else made.payload() for _ in range(3)]
        runs = [made.run(command, payload) for payload in payloads]
    output, errors, seconds = min(runs, key=lambda run: run[2])
    if name == HOOK and output:
        output = _warning_in(output)
    if not output or errors:
        cause = errors.splitlines()[-1] if errors else "no valid output"
        return Finding(FAIL, f"{name} fails: {cause}", fix)
    return Finding(
        OK, f"{name} answers in {seconds * 1000:.0f} ms: {output[:48]}{'...' * (len(output) > 48)}"
    )


def _warning_in(output: str) -> str:
    try:
        return text(obj(json.loads(output)).get("systemMessage"))
    except ValueError:
        return ""


def variables(setup: Setup) -> Iterator[Finding]:
    config = setup.config
    fix = "correct it in your shell or in the env block of your settings"
    found = [Finding(FAIL, p, fix) for p in config.problems + segments.chosen(config.segments)[1]]
    for name in config.env:
        if name.startswith("CTX_GUARD_") and name not in config.names:
            near = difflib.get_close_matches(name, config.names, n=1, cutoff=0)[0]
            found.append(
                Finding(FAIL, f"{name} is not a ctxcore variable", f"did you mean {near}?")
            )
    if config.warn > config.urgent:
        found.append(
            Finding(NOTE, "CTX_GUARD_WARN is above CTX_GUARD_URGENT, so yellow never comes")
        )
    yield from found or [Finding(OK, "all CTX_GUARD_* values are valid")]


def state_folder(setup: Setup) -> Iterator[Finding]:
    folder = nearest = os.path.abspath(setup.config.state_dir + "/sessions")
    while not os.path.exists(nearest) and nearest != os.path.dirname(nearest):
        nearest = os.path.dirname(nearest)
    try:
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:
            probe.write(b"x")
    except OSError as error:
        message = f"cannot write to {folder} ({error.strerror}), so the step warnings are silent"
        yield Finding(FAIL, message, "make it writable, or set CTX_GUARD_STATE_DIR")
    else:
        yield Finding(OK, f"{setup.config.state_dir} is writable")


def client(setup: Setup) -> Iterator[Finding]:
    versions = (records.version_tuple(chat.version) for chat in setup.chats)
    version = next(filter(None, versions), None)
    if version:
        lacking = [ability for since, ability in _ABILITIES.items() if version < since]
        message = f"Claude Code {'.'.join(map(str, version))} wrote your latest conversation"
        if lacking:
            yield Finding(NOTE, f"{message}; it lacks {'; '.join(lacking)}", "update Claude Code")
        else:
            yield Finding(OK, message)
    else:
        yield Finding(NOTE, "no conversation yet to tell the client's version from")
    yield Finding(
        NOTE,
        "The VS Code extension and the Desktop app show neither the line nor the warnings,"
        " and `claude -p` has no line. Use the terminal, or `ctxcore status` and `chats`.",
    )


def models(setup: Setup) -> Iterator[Finding]:
    unpriced = {chat.model for chat in setup.chats if chat.model and not chat.rates(0)}
    for model in sorted(unpriced):
        yield Finding(FAIL, f"{model} has no price", f"add it to {setup.config.prices_path}")
    if setup.chats and not unpriced:
        yield Finding(OK, "your recent models all have prices")


def logged_errors(setup: Setup) -> Iterator[Finding]:
    entries = log.read(setup.config.state_dir)
    recent = [entry for entry in entries if entry[0] > log.stamp(setup.now - 86400)]
    path = f"{setup.config.state_dir}/{log.NAME}"
    if recent:
        message = (
            f"{len(recent)} logged in the last day; the last, at {recent[-1][0]}: {recent[-1][1]}"
        )
        yield Finding(FAIL, message, f"read {path}, and delete it once the cause is gone")
    else:
        yield Finding(OK, "none in the last day")


CHECKS: dict[str, Callable[[Setup], Iterator[Finding]]] = {
    "settings": settings_files,
    "status line": status_line,
    "hooks": hooks,
    "copy": installed_copy,
    "trial run": trial_run,
    "variables": variables,
    "state": state_folder,
    "prices": models,
    "errors": logged_errors,
    "client": client,
}
