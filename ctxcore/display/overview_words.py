"""The words of `chats`. Each phrase is English, then Spanish."""

from __future__ import annotations

from ctxcore.claude import windows
from ctxcore.live import advice, overview

NONE_OPEN = ("No chat is open, so nothing is at risk.", "No hay chats abiertos: nada en juego.")
OPEN = (
    "Open: {cost} at risk, to rewrite their caches after a break",
    "Abiertos: {cost} en juego si hay que reescribir sus cachés tras una pausa",
)
WARM = (
    "Warm, and perhaps open: {cost} at risk after a break",
    "Con caché, y quizá abiertos: {cost} en juego tras una pausa",
)
UNKNOWN_AMOUNT = ("an unknown amount", "un importe desconocido")
HEADINGS = {
    overview.CLOSED: ("Closed", "Cerrados"),
    overview.CLEARED: ("Cleared", "Vaciados"),
    overview.UNKNOWN: ("Recent", "Recientes"),
}
MORE = ("For older chats: --limit {count}", "Para ver chats más antiguos: --limit {count}")

# The columns.
ID = ("id", "id")
PROJECT = ("project", "proyecto")
TITLE = ("title", "título")
CONTEXT = ("context", "contexto")
CACHE = ("cache", "caché")
AT_RISK = ("at risk", "en juego")
LEAVING = ("leaving?", "¿te vas?")
IDLE = ("idle", "pausa")
TO_RESUME = ("to resume", "retomar")

UNTITLED = ("(untitled)", "(sin título)")
LEFT = ("{time} left", "{time}")
COLD = ("cold", "fría")
OFF = ("off", "no usa")
UNKNOWN = ("unknown", "sin datos")
ACTIVITIES = {
    windows.BUSY: ("working", "en curso"),
    windows.WAITING: ("answer it", "responde"),
}
ACTIONS = {
    advice.CONTINUE: ("leave it", "déjalo"),
    advice.COMPACT: ("/compact", "/compact"),
    advice.CLEAR: ("/clear", "/clear"),
    advice.UNDO: ("switch back", "deshazlo"),
    advice.LEAVE_IT_TO_THE_CLIENT: ("compacts", "se compacta"),
}
