"""Reads a chat's state as format 1 stored it. The result is checked like any other."""

from __future__ import annotations

from ctxcore.jsonio import items, obj

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.jsonio import Object

_PAUSES = ("resume", "cold", "held")
_NOTE_KEYS = ("anchor", "client")
_OPPOSITES = {"cached": "uncached", "cached_fast": "cached_at_normal_speed"}


def from_format_1(stored: Object) -> Object:
    """The bookmark and the timer of another status line are shortcuts, and are made anew."""
    return {
        "said": _said(obj(stored.get("said"))),
        "start": _start(obj(stored.get("start"))),
        "note": _note(obj(stored.get("note"))),
    }


def _said(old: Object) -> Object:
    said = dict(old)
    for name in old.keys() & _PAUSES:
        said[name] = dict(zip(("anchor", "started"), items(old[name])))
    return said


def _start(old: Object) -> Object:
    return {**obj(old.get("value")), "identity": old.get("for", ""), "head": old.get("head", 0)}


def _note(old: Object) -> Object:
    note: Object = {"facts": {}}
    for name, value in old.items():
        if name in _NOTE_KEYS:
            note[name] = value
        elif name in _OPPOSITES:
            note["facts"][_OPPOSITES[name]] = not value
        else:
            note["facts"]["chosen" if name == "model" else name] = value
    return note
