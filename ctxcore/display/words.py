"""The words of the line, and for why a cache is cold. Each phrase is English, then Spanish."""

from __future__ import annotations

from ctxcore.config import LANGUAGES
from ctxcore.live import cache

Phrase = tuple[str, str]

NEW_CHAT = ("new chat", "chat nuevo")
NO_CONTEXT = ("context unknown", "contexto desconocido")
COMPACTED = ("compacted", "compactado")
WARM = ("cache warm", "caché activa")
LEFT = ("cache {time} left", "caché caduca en {time}")
LEFT_SHORT = ("cache {time}", "caché {time}")
OFF = ("cache off", "sin caché")
UNKNOWN = ("cache unknown", "caché sin datos")
COLD = ("cold ({why})", "caché fría ({why})")
COLD_SHORT = ("cold", "caché fría")
IDLE = ("idle {time}", "{time} de pausa")
PER_REQUEST = ("{cost}/request", "{cost}/petición")
REWRITE = ("rewrite {cost}", "reescribirla: {cost}")
AT_STAKE = ("{cost} at stake", "{cost} en juego")
LEAVING = ("leaving? /compact now", "¿te vas? /compact ahora")
TOKENS = ("{size} tokens", "{size} tokens")
COMPACTS_IN = ("auto-compact in {amount}", "se compacta en {amount}")
COMPACTS_NEXT = ("auto-compact next", "se va a compactar")
SPENT = ("{cost} spent", "{cost} gastados")
RESETS = ("{limit}, resets in {time}", "{limit}, se renueva en {time}")
FULL = ("{limit}, full in ~{time}", "{limit}, se agota en ~{time}")
MISS = ("last miss: {why}", "último fallo de caché: {why}")

# The line, the warnings and the audit all name a cause with these.
CAUSES = {
    cache.EXPIRED: ("expired", "caducó"),
    cache.COMPACTED: ("compaction", "compactación"),
    cache.MODEL: ("model changed", "cambio de modelo"),
    cache.UPGRADE: ("client updated", "cliente actualizado"),
    cache.EFFORT: ("effort changed", "cambio de esfuerzo"),
    cache.THINKING: ("thinking changed", "cambio de razonamiento"),
    cache.RESTART: ("client restarted", "cliente reiniciado"),
    cache.FAST: ("fast mode turned on", "modo rápido activado"),
    cache.DIAGNOSIS: ("API diagnosis", "según la API"),
    cache.UNKNOWN: ("unknown", "causa desconocida"),
}


class Words:
    """Says a phrase in one language."""

    def __init__(self, language: str) -> None:
        self._index = LANGUAGES.index(language)

    def __call__(self, phrase: Phrase, **values: object) -> str:
        return phrase[self._index].format(**values)

    def cause(self, cause: str, diagnosis: str | None = None) -> str:
        """`diagnosis` is the API's own reason, such as "tools_changed"."""
        label = self(CAUSES[cause])
        if cause == cache.DIAGNOSIS and diagnosis:
            return f"{label}: {diagnosis.replace('_', ' ')}"
        return label
