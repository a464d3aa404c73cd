"""Compiles the installed copy, so that no run has to."""

from __future__ import annotations
import __future__

import ast
import marshal
import py_compile
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

from ctxcore import bundle

# Its name, its folder if it is a package, and its code.
_Module = tuple[str, str, CodeType]
# What a script imports as it goes, on most runs. What these import is found from their source.
_STARTING = ("scripts.run", "scripts.call")
_DRAWING = ("live.chat", "scripts.status_line")
_LIMITS = ("live.limits", "state_folder")
_ALWAYS_NEEDED = {
    bundle.LINE: (*_STARTING, *_DRAWING),
    bundle.HOOK: (*_STARTING, "scripts.hook"),
    bundle.MOD: (*_STARTING, *_DRAWING, *_LIMITS, "scripts.mod"),
}
# Each of these leaves out what is in the bundle that is loaded before it.
_SOMETIMES_NEEDED = {
    bundle.READING: (bundle.HOOK, ("live.chat", "live.alerts")),
    bundle.LIMITS: (bundle.LINE, _LIMITS),
    bundle.BESIDE: (bundle.LINE, ("scripts.other_line",)),
    bundle.SAVING: (bundle.HOOK, ("locks", "state_folder")),
}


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


def write_bundles(package: Path) -> None:
    """The files that `ctxcore.bundle` reads."""
    bundles = {script: _modules(first, package) for script, first in _ALWAYS_NEEDED.items()}
    for extra, (script, first) in _SOMETIMES_NEEDED.items():
        needed = _modules(first, package)
        bundles[extra] = {name: needed[name] for name in needed if name not in bundles[script]}
    for script, modules in bundles.items():
        (package / bundle.file_name(script)).write_bytes(marshal.dumps(list(modules.values())))


def _modules(first: tuple[str, ...], package: Path) -> dict[str, _Module]:
    modules: dict[str, _Module] = {}
    for name in first:
        _add("ctxcore." + name, package, modules)
    return modules


def _add(name: str, package: Path, modules: dict[str, _Module]) -> None:
    """A module, after its package and all that it imports at its top."""
    path = _source_of(name, package)
    if path is None or name in modules:
        return
    source = path.read_text("utf-8")
    for needed in name.rpartition(".")[0], *_imported_by(source):
        _add(needed, package, modules)
    code = _compiled(source, path.relative_to(package.parent).as_posix())
    subfolder = path.parent.name if path.stem == "__init__" else ""
    modules[name] = (name, subfolder, code)


def _source_of(name: str, package: Path) -> Path | None:
    """None for what is not a module inside the package, or is loaded before any bundle."""
    top, *inner = name.split(".")
    if top != package.name or not inner or name == bundle.__name__:
        return None
    place = package.joinpath(*inner)
    path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
    return path if path.exists() else None


def _compiled(source: str, file_name: str) -> CodeType:
    """The compiler's flag does all that the import does, and costs nothing at each run."""
    source = source.replace("from __future__ import annotations", "", 1)
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(source, file_name, "exec", flags, dont_inherit=True, optimize=2)
    return code


def _imported_by(source: str) -> Iterator[str]:
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.ImportFrom) and statement.module:
            yield statement.module
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)
