"""Compiles the installed copy, so that no run has to."""

from __future__ import annotations

import marshal
import py_compile
import sys
from pathlib import Path

from ctxcore.bundle import PACKAGES


def cache(source: Path) -> None:
    # Where the scripts will look, whatever PYTHONPYCACHEPREFIX says to this process.
    compiled = source.parent / "__pycache__" / f"{source.stem}.{sys.implementation.cache_tag}.pyc"
    py_compile.compile(
        str(source),
        str(compiled),
        doraise=True,
        optimize=0,
        invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP,
    )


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
