"""The words of `status` and `/ctx`. Each phrase is English, then Spanish."""

from __future__ import annotations

from ctxcore.live import growth

# The names of the rows.
CONTEXT = ("context", "contexto")
FLOOR = ("floor", "base")
FACTOR = ("x-factor", "factor")
MODEL = ("model", "modelo")
CACHE = ("cache", "caché")
WARM = ("warm", "con caché")
COLD = ("cold", "en frío")
AUTO_COMPACT = ("auto-compact", "se compacta en")

# Where each number comes from.
UNKNOWN = ("unknown", "sin datos")
NO_REQUEST = ("the chat has no request yet", "el chat aún no tiene peticiones")
NO_COUNTS = ("the replies give no token counts", "las respuestas no traen recuento de tokens")
OLD_COUNTS = ("from the last reply that gave counts", "de la última respuesta con recuento")
RECORDED_SUMMARY = ("the floor plus the recorded summary", "la base más el resumen registrado")
TYPICAL_SUMMARY = ("the floor plus a typical summary", "la base más un resumen típico")
FROM_THE_LINE = ("as the client last told the status line", "según lo último que dijo el cliente")
FROM_THE_REQUEST = ("the last request's whole input", "toda la entrada de la última petición")
ONE_SAMPLE = ("the first request of one chat here", "la primera petición de un chat de aquí")
SAMPLES = (
    "typical first request of {count} recent chats",
    "primera petición típica de {count} chats recientes",
)
NO_SAMPLE = ("the default: no chat began clean here", "por defecto: aún no hay chats limpios")
RATIO = ("context / floor: the cost of re-reading", "contexto / base: el coste de releer")
RATIO_SURCHARGED = (
    "context / floor, times a long-context surcharge",
    "contexto / base, con recargo por contexto largo",
)
OWN_PRICES = ("priced by {path}", "precios de {path}")
LIST_PRICES = ("list prices of {day}", "precios de lista del {day}")
NO_PRICE = ("no price known; add one to {path}", "sin precio; añade uno en {path}")
NO_CACHE = ("the last request used no cache", "la última petición no usó la caché")
TTL = ("TTL {time}", "dura {time}")
NO_TTL = ("TTL not known", "duración desconocida")
RENEWED = ("{ttl}; last renewed {time} ago", "{ttl}; renovada hace {time}")
WARM_MEANS = ("the next request's input, from the cache", "la entrada de la próxima petición")
COLD_MEANS = ("at most, if it is all written again", "como mucho, si hay que reescribirlo todo")
AUTO_COMPACT_MEANS = (
    "from the client's version, window and settings",
    "según la versión, la ventana y los ajustes",
)
IDLE_COMPACTION = (
    "If you leave it idle, Claude Code will compact by itself in {time}.",
    "Si lo dejas en pausa, Claude Code lo compactará por su cuenta en {time}.",
)

# The spend.
SPENT = ("Spent: {cost} in {count}", "Gasto: {cost} en {count}")
ONE_REQUEST = ("1 request", "1 petición")
REQUESTS = ("{count} requests", "{count} peticiones")
BY_SUBAGENTS = (", {cost} of it by subagents", ", {cost} de subagentes")
LAST_TURN = ("Last turn: {cost}", "Último turno: {cost}")
OF_THE_LIMIT = (", {share} of the 5h limit", ", un {share} del límite de 5h")

# The options.
OPTION_COLUMNS = (
    ("option", "opción"),
    ("context", "contexto"),
    ("now", "ahora"),
    ("re-reading", "relectura"),
    ("each later", "luego"),
    ("pays off", "compensa"),
)
CARRY_ON = ("carry on", "seguir")
AT_ONCE = ("at once", "de inmediato")
IN_REQUESTS = ("in {count} requests", "en {count} peticiones")
NOT_FOR_THIS_TASK = ("only for a new topic", "solo con otro tema")
SELDOM = ("seldom", "rara vez")

# What made it heavy.
GROWTH = ("What made it heavy", "Qué lo ha llenado")
JUMPS = ("Largest jumps", "Mayores saltos")
DROPPED = ("cleared by the client", "descartado por el cliente")
SOURCES = {
    growth.START: ("start-up", "arranque"),
    growth.SUMMARY: ("start-up and summary", "arranque y resumen"),
    growth.EARLIER: ("earlier history", "historial anterior"),
    growth.REPLIES: ("replies", "respuestas"),
    growth.PROMPTS: ("prompts", "tus mensajes"),
    growth.RESULTS: ("tool results", "herramientas"),
}
_SHORTER_REPORTS = ("ask subagents for shorter reports", "pide informes más breves")
_NOTHING = ("", "")
SMALLER_FLOOR = (
    "trim CLAUDE.md and MCP servers: ctxcore floor",
    "recorta CLAUDE.md y los MCP: ctxcore floor",
)
LEVERS = {
    growth.START: SMALLER_FLOOR,
    growth.SUMMARY: SMALLER_FLOOR,
    growth.EARLIER: _NOTHING,
    growth.REPLIES: ("ask for edits, not whole files", "pide cambios, no archivos enteros"),
    growth.PROMPTS: ("point to a file instead of pasting it", "cita el archivo en vez de pegarlo"),
    "Bash": ("filter the output with grep or tail", "filtra la salida con grep o tail"),
    "Agent": _SHORTER_REPORTS,
    "Task": _SHORTER_REPORTS,
    "Edit": _NOTHING,
    "Write": _NOTHING,
}
OTHER_LEVER = ("let a subagent read, and report back", "deja que lo lea un subagente")
