"""Compiles the installed copy, so that no run has to."""

from __future__ import annotations

import ast
import importlib.util
import marshal
import py_compile
from pathlib import Path

# The scripts need these seldom or never, and every byte of the bundle is read at each run.
_LEFT_OUT = (
    "__init__",
    "__main__",
    "bundle",
    "errors",
    "files",
    "growth",
    "log",
    "projects",
    "shell",
)


def cache(source: Path, final: Path) -> None:
    # Where the scripts will look, whatever PYTHONPYCACHEPREFIX says to this process.
    name = Path(importlib.util.cache_from_source(str(source), optimization="")).name
    target, mode = source.parent / "__pycache__" / name, py_compile.PycInvalidationMode.TIMESTAMP
    py_compile.compile(str(source), str(target), str(final), True, 0, mode)


def bundle(package: Path) -> bytes:
    """The file that `ctxcore.bundle` reads."""
    paths = [path for path in package.glob("*.py") if path.stem not in _LEFT_OUT]
    places, data = {}, b""
    for path in (*paths, *package.glob("display/*.py")):
        relative = path.relative_to(package.parent)
        tree = _WithoutTypes().visit(ast.parse(path.read_bytes()))
        code = compile(tree, str(relative), "exec", dont_inherit=True, optimize=2)
        data = marshal.dumps(code) + data
        places[".".join(relative.with_suffix("").parts).removesuffix(".__init__")] = len(data)
    return marshal.dumps(places) + data


class _WithoutTypes(ast.NodeTransformer):
    """Annotations enlarge the bytecode, and bring `__future__` with them."""

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return None if node.module == "__future__" else node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return ast.copy_location(plain, node)
