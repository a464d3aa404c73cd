"""Joins the page's scripts into one, as a page in one file cannot import from others.

The modules then share one scope, so a top-level name may be used only once among them.
"""

from __future__ import annotations

import re
from graphlib import TopologicalSorter
from pathlib import Path

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def joined(folder: Path) -> str:
    """Each module comes after those that it imports from."""
    sources = {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.js"))}
    imports = {name: _IMPORT.findall(source) for name, source in sources.items()}
    ordered = [sources[name] for name in TopologicalSorter(imports).static_order()]
    return _EXPORT.sub("", _IMPORT.sub("", "\n".join(ordered)))
