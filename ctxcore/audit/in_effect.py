"""The client's settings that change what a chat costs, as they now stand for every project."""

from __future__ import annotations

import msgspec

from ctxcore import models, ttl
from ctxcore.audit.replay.policy import AS_IT_RAN, NEVER
from ctxcore.audit.savings_figures import Setting
from ctxcore.claude import settings
from ctxcore.config import Config
from ctxcore.jsonio import obj, text
from ctxcore.live import autocompact

FORCE_5M = "FORCE_PROMPT_CACHING_5M"
TTL_VARIABLES = {
    Setting.TTL: "CLAUDE_CODE_PROMPT_CACHE_TTL",
    Setting.SUBAGENT_TTL: "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL",
}
CLIENT_DEFAULT = 0  # in place of a window


class InEffect(msgspec.Struct, frozen=True):
    """The defaults are those of today's client with no settings."""

    compacts: bool = True
    compacts_when_idle: bool = True
    window: int = CLIENT_DEFAULT
    model_windows: tuple[tuple[str, int], ...] = ()
    percent: float = 0.0
    largest_output: float = 0.0
    ttl: int = AS_IT_RAN
    subagent_ttl: int = AS_IT_RAN

    def threshold(self, model: str, window: int | None = None) -> int:
        """The context at which a model is compacted: now, or if `window` had the last word.

        Transcripts do not record a model's own window, so it is taken to be the large one.
        Where it was smaller, the chat's real compactions show that.
        """
        if window is None:
            if not self.compacts:
                return NEVER
            window = self._window_of(model)
        chosen = autocompact.Choices(percent=self.percent, largest_output=self.largest_output)
        size = window or autocompact.default_window(chosen, model, autocompact.LARGE_WINDOW)
        return autocompact.threshold_in(size, chosen) if size else NEVER

    def _window_of(self, model: str) -> int:
        own = (window for name, window in self.model_windows if models.same(name, model))
        return next(own, self.window)


def read(config: Config) -> InEffect:
    layers = settings.layers(config, "")
    general = autocompact.choices(config, layers, model="")
    named = {name for layer in layers for name in obj(layer.values.get("modelSettings"))}
    return InEffect(
        compacts=general.enabled,
        compacts_when_idle=general.enabled and general.when_idle,
        window=general.window,
        model_windows=tuple(
            (name, autocompact.choices(config, layers, name).window) for name in sorted(named)
        ),
        percent=general.percent,
        largest_output=general.largest_output,
        ttl=_ttl(Setting.TTL, config, layers),
        subagent_ttl=_ttl(Setting.SUBAGENT_TTL, config, layers),
    )


def _ttl(setting: Setting, config: Config, layers: list[settings.Layer]) -> int:
    """The strongest choice. With none, the client goes by the account, as it did before."""
    if config.client_switch(FORCE_5M):
        return ttl.FIVE_MINUTES
    variable = config.env.get(TTL_VARIABLES[setting], "").strip()
    for name in variable, text(settings.value(layers, setting.value)):
        if name in ttl.BY_NAME:
            return ttl.BY_NAME[name]
    return ttl.ONE_HOUR if config.client_switch("ENABLE_PROMPT_CACHING_1H") else AS_IT_RAN
