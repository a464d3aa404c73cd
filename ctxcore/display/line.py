"""Draws the chosen segments as one line that fits."""

from __future__ import annotations

from ctxcore.display import formats, segments
from ctxcore.display.segments import Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.config import Config

RESET = "\x1b[0m"
_COLOURS = ("\x1b[32m", "\x1b[33m", "\x1b[31m")  # by level
_HIGHLIGHT = "\x1b[1;7m"
_MARGIN = 4  # columns that the client keeps for itself
_LONGEST_SEGMENT = 60
_SEPARATOR_WIDTH = 3
_UNACCENTED = ("áéíóúñü", "aeiounu", "¿¡")


def draw(view: segments.View, problems: list[str]) -> str:
    """What goes wrong is added to `problems`, and costs only its own segment."""
    config = view.reading.config
    parts = _parts(view, problems) or {"context": segments.context(view)}
    texts = _fit(parts, config)
    separator = " | " if config.ascii else " · "
    if not config.colour:
        return separator.join(texts.values())
    return _paint(texts, separator, _COLOURS[view.reading.level])


def _parts(view: segments.View, problems: list[str]) -> dict[str, Part]:
    names, unknown = segments.chosen(view.reading.config.segments)
    problems += unknown
    parts = {}
    for name in names:
        try:
            if part := segments.REGISTRY[name](view):
                parts[name] = part
        except Exception as error:
            from ctxcore import log

            problems.append(log.describe(f"segment {name}", error))
    return parts


def _fit(parts: dict[str, Part], config: Config) -> dict[str, str]:
    """Keeps as many parts as fit in their short form, then spells out those that it can."""
    full = {name: _clean(part.text, config) for name, part in parts.items()}
    room = _room(config)
    if room is None or _width(full) <= room:
        return full
    ranked = [name for name in segments.REGISTRY if name in parts]
    ranked.sort(key=lambda name: not parts[name].urgent)
    kept = {name: _clean(parts[name].short, config) for name in ranked}
    while len(kept) > 1 and _width(kept) > room:
        kept.popitem()
    for name in kept:
        if _width({**kept, name: full[name]}) <= room:
            kept[name] = full[name]
    return {name: _cut(kept[name], room, config) for name in parts if name in kept}


def _room(config: Config) -> int | None:
    value = config.env.get("COLUMNS", "")
    columns = int(value) if value.isdecimal() and len(value) < 6 else 0
    if not columns:
        return None
    return max(columns - _MARGIN, min(columns, 5))


def _width(texts: dict[str, str]) -> int:
    return sum(map(formats.width, texts.values())) + _SEPARATOR_WIDTH * (len(texts) - 1)


def _clean(text: str, config: Config) -> str:
    text = formats.printable(text[: _LONGEST_SEGMENT * 4])
    if config.ascii:
        text = text.translate(str.maketrans(*_UNACCENTED)).encode("ascii", "replace").decode()
    return _cut(text, _LONGEST_SEGMENT, config)


def _cut(text: str, cells: int, config: Config) -> str:
    return formats.cut(text, cells, "..." if config.ascii else "…")


def _paint(texts: dict[str, str], separator: str, colour: str) -> str:
    """Neighbours of one style share its escape sequence."""
    runs: list[tuple[str, list[str]]] = []
    for name, text in texts.items():
        style = colour if name in segments.COLOURED else ""
        if style and text.endswith(segments.ALARM):
            style += _HIGHLIGHT
        if not runs or runs[-1][0] != style:
            runs.append((style, []))
        runs[-1][1].append(text)
    return separator.join(_styled(separator.join(run), style) for style, run in runs)


def _styled(text: str, style: str) -> str:
    return style + text + RESET if style else text
