"""What may import what. The scripts start on every refresh, so their imports are their cost."""

import ast
import graphlib
import json
import re
import sys

import pytest

from tests.conftest import ROOT

STANDARD = {"__future__", "_json", "fcntl", "gc"}
UNAVOIDABLE = "import os, msvcrt, _locale" if sys.platform == "win32" else "pass"


def imported(home, *args, stdin=b""):
    trace = home.spawn("-ES", "-X", "importtime", *args, stdin=stdin).err
    return set(re.findall(r"\d \| +([\w.]+)$", trace, re.MULTILINE))


@pytest.mark.parametrize("script", ["statusline.py", "hook.py"])
def test_the_scripts_import_little_of_the_standard_library(home, chat, monkeypatch, script):
    monkeypatch.setenv("CTX_GUARD_SEGMENTS", "all")
    stdin = json.dumps(home.payload(chat.turn(250_000), cwd=str(home.project))).encode()
    added = imported(home, ROOT / script, stdin=stdin) - imported(home, "-c", UNAVOIDABLE)
    assert "ctxcore.live.reading" in added
    assert {name for name in added if not name.startswith("ctxcore")} <= STANDARD


@pytest.mark.parametrize("command", ["status", "chats", "preview"])
def test_the_live_commands_need_no_package(home, chat, command):
    assert home.spawn("-S", "-m", "ctxcore", command).status == 0


# Each may import only from those before it. "" is the package's root.
LAYERS = ["", "claude", "live", "display", "scripts", "index", "audit", "render", "setup", "cli"]


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


SOURCES = {module_name(path): path for path in (ROOT / "ctxcore").rglob("*.py")}


def imports_of(module):
    """Wherever in the file they stand, also those that only the type checker follows."""
    names = set()
    for node in ast.walk(ast.parse(SOURCES[module].read_bytes())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                names.add(inner if inner in SOURCES else node.module)
    return names & SOURCES.keys()


def layer(module):
    if module == "ctxcore.__main__":
        return len(LAYERS)
    folder = SOURCES[module].relative_to(ROOT / "ctxcore").parts[:-1]
    return LAYERS.index(folder[0] if folder else "")


def test_imports_run_one_way():
    upwards = [
        (module, other)
        for module in SOURCES
        for other in imports_of(module)
        if layer(other) > layer(module)
    ]
    assert upwards == []


def test_there_is_no_circle():
    order = graphlib.TopologicalSorter({module: imports_of(module) for module in SOURCES})
    assert set(order.static_order()) == SOURCES.keys()


def test_the_architecture_page_names_every_folder():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    folders = {path.parent.relative_to(ROOT / "ctxcore").as_posix() for path in SOURCES.values()}
    assert [folder for folder in sorted(folders - {"."}) if f"`{folder}/`" not in page] == []


def test_an_uneventful_round_of_tools_loads_no_reading(home, chat):
    stdin = json.dumps(home.payload(chat.turn(90_000), hook_event_name="PostToolBatch")).encode()
    loaded = imported(home, ROOT / "hook.py", stdin=stdin)
    assert "ctxcore.live.glance" in loaded and "ctxcore.live.reading" not in loaded
