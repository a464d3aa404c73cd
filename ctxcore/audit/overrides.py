"""What would keep a value in the user's settings from taking effect."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import msgspec

from ctxcore import models, ttl
from ctxcore.audit.in_effect import FORCE_5M, TTL_VARIABLES
from ctxcore.audit.savings_figures import Lever, Savings, Setting
from ctxcore.claude import settings
from ctxcore.claude.settings import Layer
from ctxcore.config import Config, parse_number
from ctxcore.jsonio import obj

_WINDOW_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
_NO_COMPACTION = ("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT")


class Override(msgspec.Struct):
    setting: Setting
    name: str  # of the variable or key that wins
    place: str  # the file that has it, or "the environment"
    everywhere: bool  # if not, it holds only for a project or for some models


def of(savings: Savings, config: Config, layers: list[Layer]) -> list[Override]:
    """Of the recommended levers. `config` has the variables that hold in every project."""
    overrides: list[Override] = []
    for lever in savings.recommended:
        overrides += _by_variables(lever, config, layers)
        for layer in layers:
            overrides += _by_keys(lever, layer)
            if lever.setting is Setting.WINDOW:
                overrides += _by_models(lever, layer, savings.models)
    return overrides


def applicable(savings: Savings, overrides: list[Override]) -> list[Lever]:
    """A value that does nothing today would only be a surprise on the day that it does."""
    blocked = {override.setting for override in overrides if override.everywhere}
    return [lever for lever in savings.recommended if lever.setting not in blocked]


def _holds_everywhere(layer: Layer) -> bool:
    return layer.scope in (settings.USER, settings.MANAGED)


def _by_variables(lever: Lever, config: Config, layers: list[Layer]) -> Iterator[Override]:
    in_files = settings.variables([layer for layer in layers if _holds_everywhere(layer)])
    for name in _winning_variables(lever, config):
        if name not in in_files:
            yield Override(lever.setting, name, "the environment", everywhere=True)
    for layer in layers:
        block = Config({"HOME": config.home, **settings.variables([layer])})
        for name in _winning_variables(lever, block):
            yield Override(lever.setting, name, layer.path, _holds_everywhere(layer))


def _winning_variables(lever: Lever, config: Config) -> list[str]:
    """One that asks for the lever's own value is no obstacle."""
    if lever.setting is Setting.WINDOW:
        names = [name for name in _NO_COMPACTION if config.client_switch(name)]
        window = parse_number(config.env.get(_WINDOW_VARIABLE, "").strip())
        if window and window != lever.value:
            names.append(_WINDOW_VARIABLE)
        return names
    switches = ["DISABLE_PROMPT_CACHING"]
    if ttl.BY_NAME[str(lever.value)] != ttl.FIVE_MINUTES:
        switches.append(FORCE_5M)
    names = [name for name in switches if config.client_switch(name)]
    chosen = config.env.get(TTL_VARIABLES[lever.setting], "").strip()
    if chosen in ttl.BY_NAME and chosen != lever.value:
        names.append(TTL_VARIABLES[lever.setting])
    return names


def _by_keys(lever: Lever, layer: Layer) -> Iterator[Override]:
    key = lever.setting.value
    if layer.scope != settings.USER and layer.values.get(key, lever.value) != lever.value:
        yield Override(lever.setting, key, layer.path, _holds_everywhere(layer))
    if lever.setting is Setting.WINDOW and layer.values.get("autoCompactEnabled") is False:
        yield Override(lever.setting, "autoCompactEnabled", layer.path, _holds_everywhere(layer))


def _by_models(lever: Lever, layer: Layer, used: Sequence[str]) -> Iterator[Override]:
    """`/autocompact` saves its choice for one model, where it beats the general key."""
    key = lever.setting.value
    names = [
        name
        for name, values in obj(layer.values.get("modelSettings")).items()
        if obj(values).get(key, lever.value) != lever.value
    ]
    covers_all = set(map(models.canonical, used)) <= set(map(models.canonical, names))
    for name in names:
        everywhere = covers_all and _holds_everywhere(layer)
        yield Override(lever.setting, f"modelSettings.{name}.{key}", layer.path, everywhere)
