"""The words of the warnings. Each phrase is English, then Spanish.

A line of advice must fit 80 columns with its figures, and the client's indent, in both.
"""

from __future__ import annotations

from ctxcore.live import cache, steps

LEVELS = {steps.YELLOW: ("YELLOW", "AMARILLO"), steps.RED: ("RED", "ROJO")}

# What has happened.
STEP = (
    "{level}: the context is {size}, {factor} a clean chat{price}.",
    "{level}: contexto de {size}, {factor} el de un chat nuevo{price}.",
)
PRICE = (" ({cost} a request)", " ({cost}/petición)")
STEP_BRIEFLY = ("{level}: the context is {size} ({factor}).", "{level}: {size} ({factor}).")
SIZE_BRIEFLY = ("The context is {size} ({factor}).", "Contexto de {size} ({factor}).")
OLD = (
    "This chat has been open for {time} and still carries {size} ({factor}).",
    "Este chat lleva {time} abierto y aún carga {size} ({factor}).",
)
OLD_BRIEFLY = ("Open for {time}.", "Lleva {time} abierto.")
RESUMED = ("Resumed a chat of {size} ({factor}).", "Retomas un chat de {size} ({factor}).")
WARM_FOR = ("The cache is warm for {time} more.", "La caché caduca en {time}.")
EXPIRED_AGO = ("The cache expired {time} ago.", "La caché caducó hace {time}.")
EXPIRED = ("The cache has expired.", "La caché ha caducado.")
COLD = ("The cache is cold ({why}).", "La caché está fría ({why}).")
REBUILT = (
    "The cache was rebuilt in this turn ({why}): {cost}.",
    "Caché reescrita en este turno ({why}): {cost}.",
)
CLIENT_COMPACTS_IN = (
    "Claude Code will compact by itself in about {size}.",
    "Claude Code compactará por su cuenta en unos {size}.",
)
CLIENT_COMPACTS_NEXT = (
    "Claude Code will compact by itself before the next request.",
    "Claude Code compactará por su cuenta antes de la próxima petición.",
)
EXTRA = ("{size}, {cost} extra", "{size}, {cost} de más")
TURN_SO_FAR = ("This turn: {cost} so far.", "Este turno lleva {cost}.")
TURN_SO_FAR_WITH_LIMIT = (
    "This turn so far: {cost}, {share} of the 5h limit.",
    "Este turno lleva {cost} y un {share} del límite de 5h.",
)
LAST_TURN_LIMIT = (
    "The last turn took {share} of the 5h limit.",
    "El último turno gastó un {share} del límite de 5h.",
)

# What to do.
KEEP = (
    "/compact keep the goal, decisions, files and next steps",
    "/compact conserva objetivo, decisiones y pendientes",
)
SAME_TASK = ("Same task: {command}", "Misma tarea: {command}")
ESC_THEN = ("Esc stops it. Then: {command}", "Esc lo detiene. Luego: {command}")
PAYS_OFF = ("It pays off in {count} requests.", "Compensa en {count} peticiones.")
PAYS_AT_ONCE = ("It pays off at once.", "Compensa de inmediato.")
NEW_TOPIC = ("New topic? /rename this chat, then /clear.", "¿Otro tema? /rename y luego /clear.")
CARRY_ON = (
    "Carry on: a fresh start would take too long to pay off.",
    "Sigue: empezar de cero tardaría demasiado en compensar.",
)
CARRY_ON_OR_ESC = (
    "Carry on: a fresh start would not pay off yet. Esc stops the turn.",
    "Sigue: aún no compensa empezar de cero. Esc detiene el turno.",
)
NEW_TOPIC_OR_SUBAGENTS = (
    "New topic? /clear. Leave heavy reading to subagents.",
    "¿Otro tema? /clear. Deja las lecturas largas a los subagentes.",
)
CLEAR = (
    "/clear and say where you were: {fresh}, not up to {cost} to rewrite it.",
    "Usa /clear y di por dónde ibas: cuesta {fresh}; seguir, hasta {cost}.",
)
CLEAR_UNPRICED = (
    "/clear and say where you were: carrying on rewrites {cost}.",
    "Usa /clear y di por dónde ibas: seguir reescribe {cost}.",
)
UNDO = (
    "Undo the change to keep the cache: with it, rewriting costs {cost}.",
    "Deshaz el cambio y conservas la caché; reescribirla cuesta {cost}.",
)
COMPACT_FIRST = (
    "Need the change? Undo it, /compact, and make it again. New topic? /clear.",
    "¿Lo necesitas? Deshazlo, usa /compact y repítelo. ¿Otro tema? /clear.",
)
RENAME_FIRST = (
    "/rename it first, so that /resume finds it again.",
    "Antes, ponle nombre con /rename para encontrarlo con /resume.",
)
OR_COMPACT = (
    "/rename it first to find it again. Need the details? /compact: {cost}.",
    "Antes, /rename para encontrarlo. ¿Necesitas el detalle? /compact: {cost}.",
)
CARRY_ON_COLD = (
    "Carry on: the next request rewrites it for up to {cost}.",
    "Sigue: reescribir la caché cuesta {cost} como mucho.",
)
REWRITING = (
    "Next time, /compact before a break: this rewrite costs up to {cost}.",
    "La próxima vez, /compact antes de irte: reescribirla, hasta {cost}.",
)
LEAVING = (
    "Leaving? /compact now: it costs {now}, and {later} once the cache expires.",
    "¿Te vas? /compact ahora cuesta {now}; con la caché caducada, {later}.",
)
LEAVING_UNPRICED = (
    "Leaving? /compact now, or your next request rewrites {cost}.",
    "¿Te vas? /compact ahora, o al volver se reescriben {cost}.",
)
STAYING = (
    "Staying? Any prompt keeps it warm. New topic? /clear.",
    "¿Sigues aquí? Cualquier mensaje la renueva. ¿Otro tema? /clear.",
)
CLIENT_COMPACTS_IDLE = (
    "Leaving? Claude Code will compact by itself in about {time}.",
    "¿Te vas? Claude Code compactará por su cuenta en unos {time}.",
)
LET_IT = (
    "Carry on and let it. Esc stops the turn.",
    "Sigue y deja que compacte. Esc detiene el turno.",
)
YOUR_CHOICE = (
    "That way you choose what is kept. New topic? /clear.",
    "Así eliges tú qué se conserva. ¿Otro tema? /clear.",
)
_CHOOSE_EARLY = (
    "Such a change is cheapest in a new or just compacted chat.",
    "Un cambio así sale más barato en un chat nuevo o recién compactado.",
)
AFTER_A_REBUILD = {
    cache.EXPIRED: (
        "Answer dialogs sooner, and run slow commands in the background.",
        "Responde antes a los diálogos y lanza lo lento en segundo plano.",
    ),
    cache.MODEL: _CHOOSE_EARLY,
    cache.EFFORT: _CHOOSE_EARLY,
    cache.FAST: _CHOOSE_EARLY,
}
IF_IT_REPEATS = (
    "If this keeps happening, stop with Esc: /compact makes each one cheaper.",
    "Si pasa a menudo, para con Esc y usa /compact: cada vez costará menos.",
)

# The hold.
OPTION = (
    "  {step}: {now} now, then {later} a request",
    "  {step}: {now} ahora y luego {later} por petición",
)
SEND = ("send it", "enviarlo")
HELD = (
    "Prompt held: it is back in the input box. Enter sends it anyway.",
    "Mensaje retenido: sigue en el cuadro de texto. Intro lo envía igualmente.",
)
EMPTY_THE_BOX = (
    "To type a command, empty the box first with Ctrl+S: it comes back.",
    "Para un comando, vacía antes el cuadro con Ctrl+S: luego vuelve.",
)
HISTORY_STOPPED = (
    "Run `ctxcore install`: Python has changed, so no history is being kept.",
    "Ejecuta `ctxcore install`: Python ha cambiado y no se está guardando el historial.",
)
