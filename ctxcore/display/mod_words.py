"""The words of the mod. Each phrase is English, then Spanish."""

from __future__ import annotations

from ctxcore.live import advice

# /ctx
COMMAND = ("What this chat costs, for no tokens", "Lo que cuesta este chat, sin gastar tokens")
USAGE = (
    "/ctx shows what this chat costs.\nAfter /clear, /ctx handover drafts where you left off.",
    "/ctx muestra lo que cuesta este chat.\nTras /clear, /ctx handover resume por dónde ibas.",
)
ANSWERED = ("/ctx was answered for no tokens.", "/ctx se ha respondido sin gastar tokens.")
FAILED = (
    "That did not work. `ctxcore doctor` shows why.",
    "No ha funcionado. `ctxcore doctor` explica por qué.",
)

# The hand-over.
OFFER = (
    "Same task? /ctx handover drafts where you left off.",
    "¿Sigues con lo mismo? /ctx handover resume por dónde ibas.",
)
NOT_CLEARED = (
    "Run /clear first: /ctx handover drafts from the chat just cleared.",
    "Usa antes /clear: /ctx handover resume el chat recién vaciado.",
)
NOTHING_TO_HAND_OVER = (
    "The cleared chat holds nothing to hand over.",
    "En el chat que has vaciado no hay nada que resumir.",
)
UNREADABLE = (
    "The cleared chat cannot be read: {why}.",
    "No se puede leer el chat que has vaciado: {why}.",
)
NO_BOX = (
    "The input box cannot be filled from here. Copy this draft:",
    "Desde aquí no se puede escribir en el cuadro de texto. Copia este borrador:",
)
DRAFT_OPENING = (
    "I cleared the last chat to save tokens. This is where it stood.",
    "He vaciado el chat anterior para ahorrar tokens. Así estaban las cosas.",
)
DRAFT_FIRST = ("- I first asked: ", "- Primero pedí: ")
DRAFT_THEN = ("- Later I asked: ", "- Más tarde pedí: ")
DRAFT_LAST = ("- I last asked: ", "- Lo último que pedí: ")
DRAFT_REPLY = ("- Your last reply ended: ", "- Tu última respuesta acababa así: ")
DRAFT_TASKS = ("- Open tasks: ", "- Tareas pendientes: ")
DRAFT_FILES = ("- Files edited: ", "- Archivos editados: ")
DRAFT_BRANCH = ("- Branch: ", "- Rama: ")
DRAFT_BACK = ("- I can go back with: ", "- Puedo volver con: ")
DRAFT_MORE = ("and {count} more", "y {count} más")

# The notice before the cache expires.
AT_STAKE = (
    "The cache expires in {time}; then this {size} chat costs up to {cost} to resume.",
    "La caché caduca en {time}; después, retomar este chat de {size} costará hasta {cost}.",
)
AT_STAKE_UNPRICED = (
    "The cache expires in {time}; then resuming this chat rewrites {size} tokens.",
    "La caché caduca en {time}; después, retomar este chat reescribirá {size} tokens.",
)
WAITING = ("Claude is waiting for you.", "Claude te está esperando.")
LEAVING = ("Leaving? /compact now for {cost}.", "¿Te vas? /compact ahora cuesta {cost}.")
LEAVING_UNPRICED = ("Leaving? /compact now.", "¿Te vas? Usa /compact ahora.")

# The hold, as a question.
QUESTION = (
    "{size}, {cache}: this prompt rewrites it all. What now?",
    "{size}, {cache}: este mensaje lo reescribe. ¿Qué hacemos?",
)
CHOICES = {
    advice.CONTINUE: ("Send it", "Enviarlo"),
    advice.COMPACT: ("Compact first", "Compactar antes"),
    advice.CLEAR: ("Clear, with a hand-over", "Vaciar y resumir"),
}
KEEP_IT = ("Keep it in the box", "Dejarlo en el cuadro de texto")
KEEP_IT_TO_UNDO = (
    "Keep it in the box: undoing the change keeps the cache",
    "Dejarlo en el cuadro: si deshaces el cambio, conservas la caché",
)
PRICED = ("{choice}: {now}, then {later} a request", "{choice}: {now} y luego {later}/petición")
CANCELLED = ("not sent. It is back in the box.", "sin enviar. Sigue en el cuadro de texto.")
COMPACTING = (
    "it waits in the box. Press Enter once compacted.",
    "pulsa Intro cuando acabe de compactar.",
)
CLEARING = ("it waits in the box.", "espera en el cuadro de texto.")
