"""Every word of the line and the warnings: English, then Spanish."""

from __future__ import annotations

from ctxcore.config import LANGUAGES

CATALOGUE = {
    # The line
    "new": ("new chat", "chat nuevo"),
    "no_data": ("context unknown", "contexto desconocido"),
    "compacted": ("compacted", "compactado"),
    "warm": ("cache warm", "caché activa"),
    "left": ("cache {time} left", "caché: {time} más"),
    "off": ("cache off", "sin caché"),
    "unknown": ("cache unknown", "caché desconocida"),
    "cold": ("cold ({why})", "caché fría ({why})"),
    "idle": ("idle {time}", "pausa de {time}"),
    "expired": ("expired", "caducó"),
    "model": ("model changed", "otro modelo"),
    "upgrade": ("client updated", "cliente actualizado"),
    "effort": ("effort changed", "otro esfuerzo"),
    "restart": ("client restarted", "cliente reiniciado"),
    "per_call": ("{cost}/call", "{cost}/llamada"),
    "rewrite": ("rewrite {cost}", "reescribir {cost}"),
    "tokens": ("{size} tokens", "{size} tokens"),
    "compacts_in": ("auto-compact in {size}", "autocompactación en {size}"),
    "compacts_next": ("auto-compact next", "autocompactación inminente"),
    "spent": ("{cost} spent", "{cost} gastados"),
    "resets": (
        "{window} {percent}%, resets in {time}",
        "{window} {percent}%, se renueva en {time}",
    ),
    "miss": ("last miss: {why}", "último fallo: {why}"),
    # The warnings
    "level_1": ("YELLOW", "AMARILLO"),
    "level_2": ("RED", "ROJO"),
    "say_step": ("{level}: the context is {size}.", "{level}: el contexto llega a {size}."),
    "say_size": ("The context is {size}.", "El contexto ocupa {size}."),
    "say_old": (
        "This chat has been open for {time} and still carries {size}.",
        "Este chat lleva {time} abierto y aún arrastra {size}.",
    ),
    "say_resume": ("Resumed a chat of {size}.", "Has vuelto a un chat de {size}."),
    "say_resume_age": (
        "Resumed a chat of {size}, started {time} ago.",
        "Has vuelto a un chat de {size}, empezado hace {time}.",
    ),
    "say_resume_idle": (
        "Resumed a chat of {size}, last used {time} ago.",
        "Has vuelto a un chat de {size}, usado por última vez hace {time}.",
    ),
    "say_factor": (
        "Re-reading it costs {factor} a clean chat{price}.",
        "Releerlo cuesta {factor} lo que un chat limpio{price}.",
    ),
    "say_price": (" ({cost} a request)", " ({cost} por petición)"),
    "say_expired_ago": ("The cache expired {time} ago", "La caché caducó hace {time}"),
    "say_expired": ("The cache has expired", "La caché ha caducado"),
    "say_cold": ("The cache is cold ({why})", "La caché está fría ({why})"),
    "say_will_rewrite": (
        "{reason}: the next request rewrites it for up to {cost}.",
        "{reason}: la próxima petición la reescribe por un máximo de {cost}.",
    ),
    "say_rewrites": (
        "{reason}: this request rewrites it for up to {cost}.",
        "{reason}: esta petición la reescribe por un máximo de {cost}.",
    ),
    "say_warm": ("The cache is warm for {time} more.", "La caché sigue activa {time} más."),
    "say_compacts_in": (
        "Claude Code will compact by itself in about {size} more;"
        " to choose what survives, run /compact with what to keep.",
        "Claude Code compactará por su cuenta dentro de unos {size};"
        " para elegir qué se queda, usa /compact e indica qué conservar.",
    ),
    "say_compacts_next": (
        "Claude Code will compact by itself at the next prompt;"
        " to choose what survives, run /compact with what to keep.",
        "Claude Code compactará por su cuenta con el próximo mensaje;"
        " para elegir qué se queda, usa /compact e indica qué conservar.",
    ),
    "verdict": ("Same task: {same}; new topic: {new}.", "Misma tarea: {same}; otro tema: {new}."),
    "verdict_none": (
        "Carry on: a fresh start would save next to nothing.",
        "Sigue: empezar de cero apenas ahorraría.",
    ),
    "carry_on": ("carry on", "sigue"),
    "pays_at_once": ("{step} pays off at once", "{step} compensa de inmediato"),
    "pays_in": ("{step} pays off in {count} requests", "{step} compensa en {count} peticiones"),
    "held": (
        "Prompt held: it is back in the input box. Press Enter to send it anyway.",
        "Mensaje retenido: vuelve a estar en el cuadro de texto."
        " Pulsa Intro para enviarlo de todos modos.",
    ),
    "option": (
        "  {step}: about {now} now, then {later} a request",
        "  {step}: unos {now} ahora y luego {later} por petición",
    ),
}


class Words:
    def __init__(self, language: str) -> None:
        self._index = LANGUAGES.index(language)

    def __call__(self, key: str, **values: object) -> str:
        return CATALOGUE[key][self._index].format(**values)
