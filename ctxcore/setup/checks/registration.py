"""Whether the settings in effect make Claude Code run both scripts."""

from __future__ import annotations

from collections.abc import Iterator

from ctxcore.claude import settings
from ctxcore.claude.settings import Layer
from ctxcore.errors import UserError
from ctxcore.jsonio import obj
from ctxcore.setup import ctx_guard, entries, hook_entries
from ctxcore.setup.backups import Backups
from ctxcore.setup.checks.finding import Finding, failure, note, ok
from ctxcore.setup.checks.survey import ASK_ADMINISTRATOR, INSTALL, INSTALL_HERE, Survey, reinstall
from ctxcore.setup.settings_file import SettingsFile
from ctxcore.setup.target import script_runs_our_line

_MATCHES_ALL = (None, "", "*")


def settings_files(survey: Survey) -> Iterator[Finding]:
    for layer in survey.layers:
        try:
            SettingsFile(layer.path)
        except (UserError, OSError) as error:
            yield failure(str(error), "repair the file; Claude Code skips all of it")
    if switched_off := survey.hooks_are_off():
        fix = f"remove it from {switched_off.layer.path}"
        if switched_off.layer.scope == settings.MANAGED:
            fix = ASK_ADMINISTRATOR
        yield failure(f"{switched_off.key} stops the line and the hooks", fix)
    if len(survey.config.config_dirs) > 1:
        yield note(
            "CLAUDE_CONFIG_DIR is a list, which Claude Code would take for one folder's name;"
            f" these checks are of {survey.config.config_dir}"
        )
    if exposed := Backups(survey.config.config_dir).exposed():
        yield failure(
            f"a backup that may hold keys is where git can take it: {exposed[0]}", INSTALL
        )


def status_line(survey: Survey) -> Iterator[Finding]:
    winner = settings.deciding(survey.layers, "statusLine")
    ours = [layer for layer in survey.layers if _shows_our_line(layer, survey)]
    receipts = [survey.receipts.of(layer.path) for layer in survey.layers]
    if winner and winner in ours:
        yield _our_line(winner)
    elif winner and ours:
        fix = ASK_ADMINISTRATOR if winner.scope == settings.MANAGED else INSTALL_HERE
        yield failure(f"shadowed by the status line in {winner.path}", fix)
    elif any(receipt and receipt.hooks_only for receipt in receipts):
        yield note("not registered, as you chose with `--line skip`")
    elif survey.has_plugin and not survey.our_hooks:
        yield note("not in the settings; the plugin's mod draws it")
    else:
        yield failure("not registered", INSTALL)


def _shows_our_line(layer: Layer, survey: Survey) -> bool:
    return entries.line_runs_ours(layer.values) or script_runs_our_line(layer.values, survey.config)


def _our_line(layer: Layer) -> Finding:
    entry = obj(layer.values["statusLine"])
    fix = reinstall(layer)
    if entries.line_call(layer.values) is None:
        fix = f'set "type": "command" and "refreshInterval": 5 in {layer.path}'
    if entry.get("type") != "command":
        return failure('its "type" is not "command"', fix)
    if not entry.get("refreshInterval"):
        return failure("no refreshInterval, so the countdown stands still", fix)
    return ok(f"registered in {layer.path}")


def hooks(survey: Survey) -> Iterator[Finding]:
    problems = [problem for event in hook_entries.EVENTS for problem in _event(survey, event)]
    yield from dict.fromkeys(problems)
    if not problems:
        sources = {"settings": survey.our_hooks, "the plugin": survey.has_plugin}
        yield ok("registered by " + " and ".join(name for name, has in sources.items() if has))
    for layer in survey.layers:
        if ctx_guard.is_mentioned(layer.values):
            fix = reinstall(layer) if ctx_guard.hooks(layer.values) else "take it out of that hook"
            yield failure(f"{ctx_guard.SCRIPT} still runs, from {layer.path}", fix)
    if survey.config.quiet:
        yield note("CTX_GUARD_QUIET silences the warnings")


def _event(survey: Survey, event: str) -> Iterator[Finding]:
    present = [(layer, hook) for layer, hook in survey.our_hooks if hook.event == event]
    if event not in hook_entries.events_for(survey.chats.client_version):
        for layer, _ in present:
            yield failure(f"your Claude Code is too old for {event} hooks", reinstall(layer))
        return
    if not present and not survey.has_plugin:
        if survey.our_hooks:
            yield failure(f"not registered for {event}", reinstall(survey.our_hooks[0][0]))
        else:
            yield failure("not registered", INSTALL)
    # Across files, the client runs an identical command once.
    files = {layer.path for layer, _ in present}
    if len(files) < len(present) or len({hook.command for _, hook in present}) > 1:
        fixes = dict.fromkeys(reinstall(layer) for layer, _ in present)
        yield failure(f"registered twice for {event}", ", then ".join(fixes))
    for layer, hook in present:
        if hook.entry.get("type") != "command" or hook.group.get("matcher") not in _MATCHES_ALL:
            yield failure(f"the {event} entry has the wrong type or matcher", reinstall(layer))
        if hook_entries.can_block(hook.command):
            fix = reinstall(layer) if hook.call else f"end it with `{hook_entries.NEVER_BLOCK}`"
            yield failure("the hook could block every prompt if it failed", fix)
