"""Every word of the mod: English, then Spanish."""

from __future__ import annotations

from ctxcore.config import LANGUAGES

CATALOGUE = {
    # /ctx
    "command": (
        "What this chat costs, for no tokens",
        "Lo que cuesta este chat, sin gastar tokens",
    ),
    "usage": (
        "/ctx shows what this chat costs. After /clear, /ctx handover drafts where you left off.",
        "/ctx muestra lo que cuesta este chat. Tras /clear, /ctx handover resume por dónde ibas.",
    ),
    "failed": (
        "That did not work. `ctxcore doctor` shows why.",
        "No ha funcionado. `ctxcore doctor` explica por qué.",
    ),
    # The hand-over
    "offer": (
        "Cleared {size}. Same task? /ctx handover drafts where you left off.",
        "Has vaciado {size}. ¿Sigues igual? /ctx handover resume por dónde ibas.",
    ),
    "not_cleared": (
        "Run /clear first: /ctx handover drafts from the chat just cleared.",
        "Usa antes /clear: /ctx handover parte del chat que acabas de vaciar.",
    ),
    "nothing_to_hand_over": (
        "The cleared chat holds nothing to hand over.",
        "En el chat que has vaciado no hay nada que resumir.",
    ),
    "unreadable": (
        "The cleared chat cannot be read: {why}.",
        "No se puede leer el chat que has vaciado: {why}.",
    ),
    "no_box": (
        "The input box cannot be filled from here. Copy this draft:",
        "Desde aquí no se puede escribir en el cuadro de texto. Copia este borrador:",
    ),
    "draft_opening": (
        "I cleared the last chat to save tokens. This is where it stood.",
        "He vaciado el chat anterior para ahorrar tokens. Así estaban las cosas.",
    ),
    "draft_first": ("- I first asked: ", "- Primero pedí: "),
    "draft_then": ("- Later I asked: ", "- Más tarde pedí: "),
    "draft_last": ("- I last asked: ", "- Lo último que pedí: "),
    "draft_reply": ("- Your last reply ended: ", "- Tu última respuesta acababa así: "),
    "draft_tasks": ("- Open tasks: ", "- Tareas pendientes: "),
    "draft_files": ("- Files edited: ", "- Archivos editados: "),
    "draft_branch": ("- Branch: ", "- Rama: "),
    "draft_back": ("- I can go back with: ", "- Puedo volver con: "),
    "draft_more": ("and {count} more", "y {count} más"),
    # The notice
    "notice_title": ("{project}: cache expires in {time}", "{project}: la caché caduca en {time}"),
    "notice_idle": (
        "Then this {size} chat costs {cold} to resume. Leaving? /compact now{compact}.",
        "Después, retomar este chat de {size} costará {cold}. ¿Te vas? Usa /compact ya{compact}.",
    ),
    "notice_asking": (
        "Claude is waiting for you. Answer now, or rewriting {size} costs {cold}.",
        "Claude te está esperando. Responde ya, o reescribir {size} costará {cold}.",
    ),
    "notice_stake": (
        "Then this {size} chat costs {cold} to resume.",
        "Después, retomar este chat de {size} costará {cold}.",
    ),
    "full_price": ("full price", "el precio completo"),
    "for": (" for {cost}", " por {cost}"),
    # The question
    "header": ("ctxcore", "ctxcore"),
    "question": (
        "The cache is {why}, so this prompt rewrites {size}. How do you want to go on?",
        "{why}: este mensaje reescribirá {size}. ¿Cómo quieres seguir?",
    ),
    "choice_continue": ("Send it", "Enviarlo"),
    "choice_compact": ("Compact first", "Compactar antes"),
    "choice_clear": ("Clear, with a hand-over", "Vaciar, con un resumen"),
    "priced": (
        "{choice}: {now} now, then {later} a request",
        "{choice}: {now} ahora y luego {later} por petición",
    ),
    "cancelled": ("not sent. It is back in the box.", "sin enviar. Vuelve a estar en el cuadro."),
    "compacting": (
        "it waits in the box. Press Enter after compacting.",
        "espera en el cuadro. Pulsa Intro tras compactar.",
    ),
    "clearing": ("it waits in the box.", "espera en el cuadro."),
}


class ModWords:
    def __init__(self, language: str) -> None:
        self._index = LANGUAGES.index(language)

    def __call__(self, key: str, **values: object) -> str:
        return CATALOGUE[key][self._index].format(**values)
