"""What would keep a value in the user's settings from taking effect."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec

from ctxcore import models, ttl
from ctxcore.audit.in_effect import FORCE_5M, TTL_VARIABLES
from ctxcore.audit.savings_figures import Lever, Savings, Setting
from ctxcore.audit.scope import Scope
from ctxcore.claude import settings
from ctxcore.claude.settings import Layer
from ctxcore.config import Config, parse_number
from ctxcore.jsonio import obj

_WINDOW_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
_NO_COMPACTION = ("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT")
# In place of a lever's value, where an override counts whatever it asks for.
_ANY_VALUE = None


class Override(msgspec.Struct, frozen=True):
    setting: Setting
    name: str  # of the variable or key that wins
    place: str  # the file that has it, or "the environment"
    everywhere: bool = False  # if not, it holds only for a project or for some models
    left_out: bool = False  # it is a project's, whose chats add nothing to the setting's saving


def of(savings: Savings, scope: Scope) -> list[Override]:
    """Of the recommended levers, and those that have taken a project out of the figures."""
    config = scope.history.config
    layers = settings.layers(config, "")
    overrides: list[Override] = []
    for lever in savings.recommended:
        overrides += _of_the_user(lever, config, layers, savings.models)
    if savings.enough_history:
        recommended = {lever.setting for lever in savings.recommended}
        for some in by_directory(scope).values():
            overrides += [one for one in some if one.left_out or one.setting in recommended]
    return list(dict.fromkeys(overrides))


def by_directory(scope: Scope) -> dict[str, list[Override]]:
    """What the projects set for themselves, in each directory that a replayed chat ran in."""
    used: dict[str, set[str]] = defaultdict(set)
    for part in scope.parts:
        for day in part.days:
            if day.replayed:
                used[day.directory].update(day.replayed.requests)
    config = scope.history.config
    return {one: list(_of_a_project(one, config, used[one])) for one in sorted(used)}


def applicable(savings: Savings, overrides: list[Override]) -> list[Lever]:
    """A value that does nothing today would only be a surprise on the day that it does."""
    blocked = {override.setting for override in overrides if override.everywhere}
    return [lever for lever in savings.recommended if lever.setting not in blocked]


def _of_the_user(
    lever: Lever, config: Config, layers: list[Layer], used: Iterable[str]
) -> Iterator[Override]:
    in_files = settings.variables(layers)
    for name in _winning_variables(lever.setting, lever.value, config):
        if name not in in_files:
            yield Override(lever.setting, name, "the environment", everywhere=True)
    for layer in layers:
        for name, for_all_models in _winners(lever.setting, lever.value, layer, config, used):
            yield Override(lever.setting, name, layer.path, everywhere=for_all_models)


def _of_a_project(directory: str, config: Config, used: Iterable[str]) -> Iterator[Override]:
    if not os.path.isabs(directory):  # another system's, or not recorded
        return
    for layer in settings.project_layers(config, directory):
        for setting in Setting if layer.values else ():
            for name, for_all_models in _winners(setting, _ANY_VALUE, layer, config, used):
                yield Override(setting, name, layer.path, left_out=for_all_models)


def _winners(
    setting: Setting, value: object, layer: Layer, config: Config, used: Iterable[str]
) -> list[tuple[str, bool]]:
    """What in one file beats the user's value, and whether it does so for every model used."""
    names = _winning_keys(setting, value, layer)
    if variables := settings.variables([layer]):
        names += _winning_variables(setting, value, Config({"HOME": config.home, **variables}))
    winners = [(name, True) for name in names]
    if setting is Setting.WINDOW:
        chosen = _models_with_a_window(value, layer)
        covers_all = set(map(models.canonical, used)) <= set(map(models.canonical, chosen))
        winners += [(f"modelSettings.{name}.{setting.value}", covers_all) for name in chosen]
    return winners


def _winning_variables(setting: Setting, value: object, config: Config) -> list[str]:
    """One that asks for the same value is no obstacle."""
    if setting is Setting.WINDOW:
        names = [name for name in _NO_COMPACTION if config.client_switch(name)]
        window = parse_number(config.env.get(_WINDOW_VARIABLE, "").strip())
        if window and window != value:
            names.append(_WINDOW_VARIABLE)
        return names
    switches = ["DISABLE_PROMPT_CACHING"]
    if ttl.BY_NAME.get(str(value)) != ttl.FIVE_MINUTES:
        switches.append(FORCE_5M)
    names = [name for name in switches if config.client_switch(name)]
    chosen = config.env.get(TTL_VARIABLES[setting], "").strip()
    if chosen in ttl.BY_NAME and chosen != value:
        names.append(TTL_VARIABLES[setting])
    return names


def _winning_keys(setting: Setting, value: object, layer: Layer) -> list[str]:
    names = []
    if layer.scope != settings.USER and layer.values.get(setting.value, value) != value:
        names.append(setting.value)
    if setting is Setting.WINDOW and layer.values.get("autoCompactEnabled") is False:
        names.append("autoCompactEnabled")
    return names


def _models_with_a_window(value: object, layer: Layer) -> list[str]:
    """`/autocompact` saves its choice for one model, where it beats the general key."""
    return [
        name
        for name, values in obj(layer.values.get("modelSettings")).items()
        if obj(values).get(Setting.WINDOW.value, value) != value
    ]
