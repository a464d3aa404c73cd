"""Whether Claude Code loads the mod, and if not, why."""

from __future__ import annotations

from collections.abc import Iterator

from ctxcore import log
from ctxcore.claude import settings, windows
from ctxcore.display import formats
from ctxcore.jsonio import obj
from ctxcore.live import mod_trace
from ctxcore.setup import mod_folder
from ctxcore.setup.checks.client import UPDATE, dotted
from ctxcore.setup.checks.finding import Finding, failure, note, ok
from ctxcore.setup.checks.survey import ASK_ADMINISTRATOR, INSTALL, Survey

# Earlier versions load other mods, but silently refuse this one.
_LOADS_SINCE = (2, 1, 333)
# The mod may start a moment before the client notes its own start.
_START_SLACK = 5
_WITHOUT_MOD = (
    "the line and the warnings work in a terminal; /ctx, the notice before expiry,"
    " the hand-over, the hold's dialog and the line in an IDE do not"
)
# The client's built-in mod that applies an organisation's rules to all others.
_POLICY_MOD = "cc-plugin-sec-default@builtin"


def loaded(survey: Survey) -> Iterator[Finding]:
    if survey.our_hooks or survey.has_plugin:
        yield _obstacle(survey) or _last_start(survey)


def _obstacle(survey: Survey) -> Finding | None:
    client = survey.chats.client_version
    if rule := _forbidding_rule(survey):
        return note(f"your organisation forbids it with {rule}; {_WITHOUT_MOD}", ASK_ADMINISTRATOR)
    if switched_off := survey.hooks_are_off():
        return note(f"not loaded, as {switched_off.key} is set in {switched_off.layer.path}")
    if client and client < _LOADS_SINCE:
        return note(f"Claude Code loads it from {dotted(_LOADS_SINCE)}; {_WITHOUT_MOD}", UPDATE)
    return None if survey.has_plugin else _obstacle_in_the_skills_folder(survey)


def _obstacle_in_the_skills_folder(survey: Survey) -> Finding | None:
    config_dir = survey.config.config_dir
    folder = mod_folder.path(config_dir)
    if mod_folder.is_taken(config_dir):
        fix = f"rename that skill, then {INSTALL}"
        return note(f"not installed, as {folder} is a skill of your own", fix)
    if not mod_folder.is_current(config_dir):
        return failure(f"its files in {folder} are missing or out of date", INSTALL)
    if survey.plugins.get(mod_folder.PLUGIN_ID) is False:
        return note(f"turned off; {_WITHOUT_MOD}", "turn it on with /plugin in Claude Code")
    return None


def _forbidding_rule(survey: Survey) -> str | None:
    """The managed setting that keeps the mod out, while hooks still run."""
    managed = survey.managed_layers
    policy = obj(obj(settings.value(managed, "pluginConfigs")).get(_POLICY_MOD))
    if obj(policy.get("options")).get("allowManagedModsOnly"):
        return "allowManagedModsOnly"
    if survey.has_plugin:  # the other rules are about the skills folder
        return None
    allowed = settings.value(managed, "strictKnownMarketplaces")
    if allowed is not None and not _lists_the_skills_folder(allowed):
        return "strictKnownMarketplaces"
    if _lists_the_skills_folder(settings.value(managed, "blockedMarketplaces")):
        return "blockedMarketplaces"
    locked = settings.value(managed, "strictPluginOnlyCustomization")
    if locked is True or (isinstance(locked, list) and "skills" in locked):
        return "strictPluginOnlyCustomization"
    return None


def _lists_the_skills_folder(sources: object) -> bool:
    return isinstance(sources, list) and {"source": mod_folder.SOURCE} in sources


def _last_start(survey: Survey) -> Finding:
    """The mod leaves a trace each time it starts, and each open window tells when it started."""
    config = survey.config
    trace = mod_trace.read(config.state_dir)
    open_windows = windows.open_now(config.config_dir)
    newest_window = max((window.started for window in open_windows), default=0)
    if trace and trace.at >= newest_window - _START_SLACK:
        return ok(f"last loaded {formats.duration(max(0, survey.now - trace.at))} ago")
    if newest_window > mod_folder.installed_at(config.config_dir):
        return note(
            f"it failed to start in your newest window; {_WITHOUT_MOD}",
            f"look for the cause in {config.state_dir}/{log.NAME} and in `claude --debug`",
        )
    return note("not seen yet; Claude Code loads it when it next starts")
