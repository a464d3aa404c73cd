"""The third-party packages that the history and the reports need, kept inside the copy."""

from __future__ import annotations

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

from ctxcore import private_packages
from ctxcore.claude import shell
from ctxcore.errors import UserError
from ctxcore.setup import runtime
from ctxcore.setup.runtime import Runtime

# The least version of each, as in pyproject.toml.
REQUIRED = {"msgspec": "0.18", "rich": "13", "jinja2": "3.1"}
NAMES = ", ".join(REQUIRED)
# With pip's own patience, an install without a network would take minutes.
_TIMEOUT_SECONDS = "8"
# Two choices of the user's that are about shared folders, and that forbid a private one.
_PIP_OVERRIDES = {"PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0"}
# Python puts the current folder first on its path, where a project's own files would be loaded.
_RUN_PIP = "import sys; del sys.path[0]; import runpy; runpy.run_module('pip', run_name='__main__')"
_FIND_PIP = "import sys; del sys.path[0]; import pip"
_PRINT_PATH = """
import sys
sys.path[0] = sys.argv[1]
from ctxcore import private_packages
private_packages.activate()
print(ascii(sys.path))
"""
# What importing a package raises when one of its files is gone or cut short.
IMPORT_FAILURES = (ImportError, SyntaxError)
# A bare `import` would load little of rich, and passes for any folder of the right name.
_PROOFS = {
    "msgspec": "from msgspec import Struct",
    "rich": "from rich.progress import Progress",
    "jinja2": "from jinja2 import Environment",
}
_TRY_IMPORT = """
try:
    {proof}
    print({name!r}, flush=True)
except Exception:
    pass
"""


def explain(error: Exception, command: str) -> Exception:
    """What to raise in place of a failed import."""
    name = _package_behind(error)
    if name is None:
        return error
    program = "ctxcore"
    if runtime.PACKAGE.parent.name != runtime.FOLDER:
        program = shell.join([sys.executable, str(runtime.PACKAGE / "__main__.py")])
    if isinstance(error, ModuleNotFoundError) and error.name == name:
        return UserError(f"{command} needs {name}; `{program} install` fetches it")
    return UserError(
        f"{command} needs {name}, which is damaged ({error}); `{program} install` replaces it"
    )


def _package_behind(error: Exception) -> str | None:
    """The one that was asked for, or whose own import of something else failed."""
    frames = traceback.walk_tb(error.__traceback__)
    modules = [frame.f_globals.get("__name__", "") for frame, _ in frames]
    if isinstance(error, ImportError) and error.name:
        modules.append(error.name)
    names = [module.partition(".")[0] for module in modules]
    if isinstance(error, SyntaxError) and error.filename:
        names += Path(error.filename).parts
    return next((name for name in names if name in REQUIRED), None)


def folder(copy: Runtime) -> Path:
    return Path(private_packages.folder(str(copy.folder)))


def missing(copy: Runtime) -> list[str]:
    """Those that the copy's interpreter can load neither from the copy nor from its own."""
    argv = [copy.python(), "-E", "-c", _PRINT_PATH, str(copy.folder)]
    printed = subprocess.run(argv, capture_output=True, text=True).stdout
    return _unusable(copy.python(), ast.literal_eval(printed) if printed else [])


def copy_from_here(copy: Runtime) -> None:
    """Under pipx, uvx or a venv they are already on this machine, and no network is needed."""
    if _missing_from(sys.path) or _is_whole(folder(copy)):
        return
    distributions = _with_dependencies()
    if not all(distribution.files for distribution in distributions):
        return  # a system's package manager keeps the list of files to itself
    with _staging(copy) as staging:
        for distribution in distributions:
            for name in distribution.files or []:
                source = Path(str(distribution.locate_file(name)))
                if ".." not in name.parts and source.is_file():
                    (staging / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(source, staging / name)


def fetch(copy: Runtime, env: Mapping[str, str]) -> None:
    """From the index that pip is configured with. Raises UserError with the cause."""
    installer = next(_installers(env), None)
    if installer is None:
        raise UserError("this Python has no pip; install pip or uv")
    requirements = [f"{name}>={least}" for name, least in REQUIRED.items()]
    with _staging(copy) as staging:
        done = subprocess.run(
            [*installer, "--quiet", "--target", str(staging), *requirements],
            env={**env, **_PIP_OVERRIDES, "UV_HTTP_TIMEOUT": _TIMEOUT_SECONDS},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise UserError(done.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: "))
    if unusable := missing(copy):
        raise UserError(f"{', '.join(unusable)} was fetched, but does not load")


def by_hand(copy: Runtime) -> str:
    """The same fetch, with all of pip's patience."""
    pip = [
        runtime.interpreter(),
        "-m",
        "pip",
        "install",
        "--upgrade",
        "--target",
        str(folder(copy)),
    ]
    return shell.join([*pip, *REQUIRED])


def _installers(env: Mapping[str, str]) -> Iterator[list[str]]:
    """Commands that install for this Python, best first."""
    python = runtime.interpreter()
    install = ["install", "--retries", "0", "--timeout", _TIMEOUT_SECONDS]
    install += ["--no-input", "--disable-pip-version-check"]
    for candidate in sys.executable, python:
        if subprocess.run([candidate, "-c", _FIND_PIP], capture_output=True).returncode == 0:
            yield [candidate, "-c", _RUN_PIP, *install]
    # The wheel that `venv` takes its pip from. Debian keeps it in a folder of its own.
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip/_bundled")
    for wheel in Path(sysconfig.get_config_var("WHEEL_PKG_DIR") or bundled).glob("pip-*.whl"):
        yield [python, os.path.join(wheel, "pip"), *install]
    if uv := shell.find_program("uv", env):
        yield [str(uv), "pip", "install", "--python", python]


def _is_whole(packages: Path) -> bool:
    return packages.is_dir() and not _unusable(runtime.interpreter(), [str(packages)])


def _unusable(python: str, path: list[str]) -> list[str]:
    """They are really imported, in another process, as a damaged library can crash it."""
    absent = _missing_from(path)
    script = f"import sys; sys.path += {path!a}"
    for name in REQUIRED:
        if name not in absent:
            script += _TRY_IMPORT.format(name=name, proof=_PROOFS.get(name, f"import {name}"))
    done = subprocess.run([python, "-I", "-S", "-c", script], capture_output=True)
    loaded = done.stdout.decode(errors="replace").split()
    return [name for name in REQUIRED if name not in loaded]


def _missing_from(path: list[str]) -> list[str]:
    """A version that is too old counts as missing."""
    return [
        name
        for name, least in REQUIRED.items()
        if _release(_version_in(path, name)) < _release(least)
    ]


def _version_in(path: list[str], name: str) -> str:
    installed = next(iter(metadata.distributions(name=name, path=path)), None)
    return installed.version if installed else ""


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _with_dependencies() -> list[metadata.Distribution]:
    distributions = {}
    wanted = list(REQUIRED)
    while wanted:
        name = wanted.pop()
        try:
            distributions[name] = metadata.distribution(name)
        except metadata.PackageNotFoundError:  # needed only by another Python
            continue
        for requirement in distributions[name].requires or []:
            dependency = re.split(r"[^\w.-]", requirement)[0]
            if "extra ==" not in requirement and dependency not in distributions:
                wanted.append(dependency)
    return list(distributions.values())


@contextmanager
def _staging(copy: Runtime) -> Iterator[Path]:
    """A folder to fill, which takes the place of the packages only if all went well."""
    final = folder(copy)
    final.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".new-", dir=final.parent) as scratch:
        staging = Path(scratch, "packages")
        staging.mkdir()
        yield staging
        if not _is_whole(final):  # another install may have been faster
            shutil.rmtree(final, ignore_errors=True)
            staging.rename(final)
