"""What `doctor` checks. Each check yields findings, and each failure has its fix."""

from __future__ import annotations

import difflib
import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctxcore import __version__, log, projects, records, settings
from ctxcore.config import Config
from ctxcore.display import segments
from ctxcore.errors import UserError
from ctxcore.jsonio import obj, text
from ctxcore.reading import Conversation
from ctxcore.setup import registration
from ctxcore.setup.runtime import FLAGS, HOOK, STATUSLINE, Runtime
from ctxcore.setup.sample import sample
from ctxcore.setup.settings_file import SettingsFile
from ctxcore.shell import quote_path

OK, NOTE, FAIL = "ok", "note", "fail"
_REINSTALL = "run `ctxcore install`"
_RECENT_CHATS = 10
_ABILITIES = {
    (2, 1, 97): "a countdown that ticks while idle",
    (2, 1, 153): "fitting the line to the terminal",
    (2, 1, 214): "the notice on a fork",
    (2, 1, 251): "the cache clock from the client (the transcript is used instead)",
    (2, 1, 260): "the cause of a cache miss",
    (2, 1, 295): "holding a prompt",
}


class Finding(NamedTuple):
    status: str
    message: str
    fix: str | None = None


class Setup:
    """Everything in effect for one directory."""

    def __init__(self, config: Config, env: dict[str, str], directory: str, now: float) -> None:
        self.config, self.env, self.directory, self.now = config, env, directory, now
        self.runtime = Runtime(config.config_dir)
        self.paths: dict[str, str] = {}
        for scope, path in settings.paths(config.config_dir, directory).items():
            # In the home folder, the project's settings are the user's.
            if os.path.realpath(path) not in map(os.path.realpath, self.paths.values()):
                self.paths[scope] = path
        self.layers = {scope: settings.read(path) for scope, path in self.paths.items()}
        self.hooks = [
            (scope, *found)
            for scope, layer in self.layers.items()
            for found in registration.hooks(layer)
        ]
        self.our_hooks = [found for found in self.hooks if registration.is_our_hook(found[3])]
        plugins = obj(settings.merged(config.config_dir, directory).get("enabledPlugins"))
        self.plugin = any(on and name.startswith("ctxcore@") for name, on in plugins.items())
        self.chats = [
            Conversation({"transcript_path": path}, config, now).reading
            for path in projects.recent(config.config_dir)[:_RECENT_CHATS]
        ]

    def deciding(self, key: str) -> tuple[str, object]:
        """The scope whose value of a key wins, and that value."""
        found = [(scope, layer[key]) for scope, layer in self.layers.items() if key in layer]
        return found[-1] if found else ("", None)

    def commands(self) -> dict[tuple[str, str], str]:
        """The scope of each interpreter and script of ours that is registered."""
        scope, line = self.deciding("statusLine")
        entries = [
            (scope, line, STATUSLINE),
            *((s, hook, HOOK) for s, _, _, hook in self.our_hooks),
        ]
        found = (
            (scope, registration.invocation(entry, script)) for scope, entry, script in entries
        )
        return {(ours[0], ours[1]): scope for scope, ours in found if ours}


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
    ours = [
        s
        for s, v in setup.layers.items()
        if registration.invocation(v.get("statusLine"), STATUSLINE)
    ]
    if scope in ours:
        yield Finding(OK, f"registered in {setup.paths[scope]}")
        if not obj(entry).get("refreshInterval"):
            yield Finding(FAIL, "no refreshInterval, so the countdown stands still", _REINSTALL)
    elif ours:
        fix = "ask your administrator" if scope == "managed" else "run `ctxcore install --project`"
        yield Finding(FAIL, f"shadowed by the status line in {setup.paths[scope]}", fix)
    elif any(r.get("line") == registration.SKIP for r in setup.runtime.receipts().values()):
        yield Finding(NOTE, "not registered, as you chose with `--line skip`")
    else:
        yield Finding(FAIL, "not registered", _REINSTALL)


def hooks(setup: Setup) -> Iterator[Finding]:
    commands = {(event, text(hook.get("command"))) for _, event, _, hook in setup.our_hooks}
    in_one_file = Counter((scope, event) for scope, event, _, _ in setup.our_hooks)
    # Across scopes the client runs an identical command once.
    counts = Counter(event for event, _ in commands)
    twice = {e for e, n in counts.items() if n > 1} | {
        e for (_, e), n in in_one_file.items() if n > 1
    }
    missing = [event for event in registration.EVENTS if event not in counts]
    if twice:
        fix = _REINSTALL + ", and `ctxcore uninstall --project` if this project has its own"
        yield Finding(FAIL, f"registered twice for {', '.join(sorted(twice))}", fix)
    elif missing and not setup.plugin:
        yield Finding(FAIL, f"not registered for {', '.join(missing)}", _REINSTALL)
    else:
        by = (
            "the plugin"
            if missing
            else "settings" + " and the plugin, which warn once" * setup.plugin
        )
        yield Finding(OK, f"registered by {by}")
    if any(not command.endswith((registration.NEVER_BLOCK, "|| true")) for _, command in commands):
        yield Finding(
            FAIL, "the hook would block every prompt if its file went missing", _REINSTALL
        )
    for scope in {scope for scope, _, _, hook in setup.hooks if registration.is_guide_hook(hook)}:
        fix = _REINSTALL if scope == "user" else "remove its hooks from that file"
        yield Finding(FAIL, f"the guide's ctx-guard.mjs still runs, from {setup.paths[scope]}", fix)
    if setup.config.quiet:
        yield Finding(NOTE, "CTX_GUARD_QUIET silences the warnings")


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
        yield Finding(FAIL, f"the installed {version} {age} this {__version__}", _REINSTALL)


def trial_run(setup: Setup) -> Iterator[Finding]:
    ours = {os.path.realpath(path) for path in setup.runtime.receipts()}
    for (python, script), scope in setup.commands().items():
        if os.path.isabs(python) and not os.access(python, os.X_OK):
            yield Finding(FAIL, f"the interpreter {python} is gone", _REINSTALL)
        elif "/shims/" in python or not os.path.isabs(python):
            yield Finding(
                FAIL, f"the interpreter {python} is a shim or depends on PATH", _REINSTALL
            )
        elif scope in ("project", "local") and os.path.realpath(setup.paths[scope]) not in ours:
            # It may have come with a cloned repository.
            yield Finding(NOTE, f"did not run {script}: `install` did not register it")
        else:
            yield _run(setup, python, script)


def _run(setup: Setup, python: str, script: str) -> Finding:
    name, command = os.path.basename(script), f"{quote_path(python)} {FLAGS} {quote_path(script)}"
    env = {**setup.env, "NO_COLOR": "1", "CTX_GUARD_QUIET": "0"}
    with sample(env, setup.directory, setup.now) as made:
        payloads = [made.hook_payload() if name == HOOK else made.payload() for _ in range(3)]
        runs = [made.run(command, payload) for payload in payloads]
    output, errors, seconds = min(runs, key=lambda run: run[2])
    if name == HOOK and output:
        output = _warning_in(output)
    if not output or errors:
        cause = errors.splitlines()[-1] if errors else "no valid output"
        return Finding(FAIL, f"{name} fails: {cause}", _REINSTALL)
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
    versions = (records.version_tuple(chat.facts.get("version", "")) for chat in setup.chats)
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
