"""Compiles the installed copy, so that no run has to."""

from __future__ import annotations

import importlib.util
import marshal
import py_compile
from pathlib import Path

from ctxcore.bundle import PACKAGES


def cache(source: Path, final: Path) -> None:
    # Where the scripts will look, whatever PYTHONPYCACHEPREFIX says to this process.
    name = Path(importlib.util.cache_from_source(str(source), optimization="")).name
    target, mode = source.parent / "__pycache__" / name, py_compile.PycInvalidationMode.TIMESTAMP
    py_compile.compile(str(source), str(target), str(final), True, 0, mode)


def bundle(package: Path) -> bytes:
    """The file that `ctxcore.bundle` reads."""
    folders = [package, *(package.parent.joinpath(*name.split(".")) for name in PACKAGES)]
    places = {}
    data = b""
    for folder in folders:
        for path in sorted(folder.glob("*.py")):
            relative = path.relative_to(package.parent)
            code = compile(path.read_bytes(), str(relative), "exec", dont_inherit=True, optimize=2)
            data = marshal.dumps(code) + data
            name = ".".join(relative.with_suffix("").parts).removesuffix(".__init__")
            places[name] = len(data)
    return marshal.dumps(places) + data
