"""Draws the chosen segments as one line that fits."""

from __future__ import annotations

from ctxcore.display import formats, segments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.config import Config

RESET = "\x1b[0m"
_COLOURS = ("\x1b[32m", "\x1b[33m", "\x1b[31m")
_HIGHLIGHT = "\x1b[1;7m"
_MARGIN = 4  # columns that the client keeps for itself
_LONGEST_SEGMENT = 60
_UNACCENTED = ("áéíóúñü", "aeiounu")


def draw(view: segments.View, problems: list[str]) -> str:
    """What goes wrong is added to `problems`, and costs only its own segment."""
    config = view.reading.config
    names, unknown = segments.chosen(config.segments)
    problems += unknown
    parts = {}
    for name in names:
        try:
            if part := segments.REGISTRY[name](view):
                parts[name] = _clean(part, config)
        except Exception as error:
            problems.append(f"segment {name}: {error!r}")
    separator = " | " if config.ascii else " · "
    parts = _fit(parts or {"context": _clean(segments.context(view), config)}, separator, config)
    if not config.colour:
        return separator.join(parts.values())
    return _paint(parts, separator, _COLOURS[view.reading.level])


def _clean(part: str, config: Config) -> str:
    part = formats.printable(part[: _LONGEST_SEGMENT * 4])
    if config.ascii:
        part = part.translate(str.maketrans(*_UNACCENTED)).encode("ascii", "replace").decode()
    return _cut(part, _LONGEST_SEGMENT, config)


def _cut(part: str, cells: int, config: Config) -> str:
    return formats.cut(part, cells, "..." if config.ascii else "…")


def _fit(parts: dict[str, str], separator: str, config: Config) -> dict[str, str]:
    columns = config.env.get("COLUMNS", "")
    if not (columns.isdecimal() and len(columns) < 6 and int(columns)):
        return parts
    room = max(int(columns) - _MARGIN, min(int(columns), 5))
    widths = {name: formats.width(parts[name]) for name in segments.REGISTRY if name in parts}
    while len(widths) > 1 and sum(widths.values()) + len(separator) * (len(widths) - 1) > room:
        widths.popitem()
    return {name: _cut(part, room, config) for name, part in parts.items() if name in widths}


def _paint(parts: dict[str, str], separator: str, colour: str) -> str:
    line, current = "", ""
    for name, part in parts.items():
        style = colour if name in segments.COLOURED else ""
        if style and part.endswith(segments.URGENT):
            style += _HIGHLIGHT
        if style != current:
            line += RESET * bool(current) + separator * bool(line) + style
        elif line:
            line += separator
        line, current = line + part, style
    return line + RESET * bool(current)
