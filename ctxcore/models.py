"""The many spellings of one model's id."""

from __future__ import annotations

_FAMILIES = ("opus", "sonnet", "haiku", "fable", "mythos")
# Words that a provider or gateway adds, and that leave the model and its price the same.
_DECORATIONS = ("v1", "v2", "latest", "0", "thinking")
_ROUTES = ("", "0", "beta", "thinking", "nitro", "floor", "exacto", "200k")

_canonical: dict[str, str] = {}


def is_claude(model: str) -> bool:
    """A reply that names no model is taken for Claude's."""
    return not model or canonical(model).startswith("claude-")


def is_claude_version(model: str) -> bool:
    """True for the id of one Claude model, and false for a name that a gateway resolves."""
    return is_claude(model) and any(part.isdigit() for part in canonical(model).split("-"))


def same(one: str, other: str) -> bool:
    return one == other or _comparable(one) == _comparable(other)


def _comparable(model: str) -> str:
    return canonical(model).lower().removesuffix("[1m]")


def canonical(model: str) -> str:
    """One spelling for the API's, Bedrock's, Vertex's and gateways' ids of a Claude model."""
    if model not in _canonical:
        _canonical[model] = _respell(model)
    return _canonical[model]


def _respell(model: str) -> str:
    _, claude, rest = model.lower().strip().removesuffix("[1m]").rpartition("claude")
    rest, *routes = rest.partition("@")[0].split(":")
    if not claude or rest[:1] not in ("-", "_", " ") or not set(routes) <= set(_ROUTES):
        return model
    parts = rest[1:].replace(".", "-").replace("_", "-").replace(" ", "-").split("-")
    return "-".join(["claude", *_in_order(_undecorated(parts))])


def _undecorated(parts: list[str]) -> list[str]:
    while parts:
        last_three = [len(part) for part in parts[-3:] if part.isdigit()]
        if last_three == [4, 2, 2]:  # a date with dashes
            del parts[-3:]
        elif parts[-1] in _DECORATIONS or (len(parts[-1]) == 8 and parts[-1].isdigit()):
            del parts[-1]
        else:
            break
    return parts


def _in_order(parts: list[str]) -> list[str]:
    """Anthropic puts the version first up to 3.7 and last from 4; gateways mix the two."""
    version = [part for part in parts if part.isdigit()]
    family = [part for part in parts if not part.isdigit()]
    if not version or len(family) != 1:
        return parts
    return version + family if version[0] == "3" else family + version


def in_label(label: str) -> str:
    """The model that a label such as "`Sonnet 5.6` (1M context)" names, if any."""
    plain = label.lower().replace("\x1b[1m", " ")
    words = "".join(char if char.isalnum() else " " for char in plain).split()
    for index, word in enumerate(words):
        version = []
        for part in words[index + 1 : index + 3]:
            if not (part.isdigit() and len(part) < 3):
                break
            version.append(part)
        if word in _FAMILIES and version:
            return canonical("-".join(["claude", word, *version]))
    return ""
