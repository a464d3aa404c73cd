"""The packages that `install` gives the copy. Nothing here is downloaded."""

import json
import os
import re
import subprocess
import sys
import zipfile

import pytest

from ctxcore.errors import UserError
from ctxcore.setup import entries, packages, runtime
from tests.conftest import ROOT
from tests.setup.support import saved

pytestmark = pytest.mark.usefixtures("real_packages")


@pytest.fixture
def copy(home):
    return runtime.Runtime(str(home.config))


@pytest.fixture
def bare_clone(monkeypatch):
    """Needs packages that no Python has."""
    monkeypatch.setattr(packages, "REQUIRED", {"ctxcore_sample": "1.10"})


def make_wheel(folder, version):
    folder.mkdir(exist_ok=True)
    name = f"ctxcore_sample-{version}"
    info = {
        "METADATA": f"Metadata-Version: 2.1\nName: ctxcore_sample\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("ctxcore_sample.py", f"VERSION = {version!r}")
        for file, content in info.items():
            wheel.writestr(f"{name}.dist-info/{file}", content)


def test_they_are_those_of_the_distribution():
    declared = re.search(r"^dependencies = (.*)", (ROOT / "pyproject.toml").read_text(), re.M)
    assert json.loads(declared[1]) == [f"{n}>={least}" for n, least in packages.REQUIRED.items()]


def test_one_command_gives_the_reports_and_starts_the_history(home, chat, copy, monkeypatch):
    monkeypatch.delenv("CTX_GUARD_HISTORY")
    said = home.cli("install").out
    assert "Fetching" not in said and "failed" not in said
    assert "never text" in said and "CTX_GUARD_HISTORY=0" in said
    chat.path.unlink()
    alone = [copy.python(), "-ES", copy.main]  # without the interpreter's own packages
    report = subprocess.run([*alone, "audit", "--all", "--json"], capture_output=True)
    assert json.loads(report.stdout)["totals"]["requests"] == 1
    for words in ["audit", "--all"], ["audit", "--all", "--html", "page.html"], ["floor"]:
        assert subprocess.run([*alone, *words], capture_output=True).returncode == 0
    assert home.spawn("-S", "-m", "ctxcore", "audit").status == 0  # a bare clone borrows them


@pytest.mark.parametrize(
    ("name", "pattern", "content"),
    [
        ("msgspec", "msgspec/_core*", None),
        ("msgspec", "msgspec/__init__.py", "from ("),
        ("jinja2", "jinja2/nodes.py", None),
        ("rich", "rich/text.py", ""),
    ],
)
def test_a_damaged_package_is_named_and_replaced(home, chat, copy, name, pattern, content):
    home.cli("install")
    for path in packages.folder(copy).glob(pattern):
        path.unlink()
        if content is not None:
            path.write_text(content)

    def from_the_copy(*words):
        argv = [copy.python(), "-ES", copy.main, *words]
        return subprocess.run(argv, capture_output=True, encoding="utf-8")

    report = ["audit", "--all", *(["--html", "page.html"] if name == "jinja2" else [])]
    assert f"audit needs {name}, which is damaged" in from_the_copy(*report).stderr
    doctor = from_the_copy("doctor")
    assert doctor.returncode == 1 and f"{name} missing or damaged" in doctor.stdout
    offline = from_the_copy("install").stdout
    assert "no history is kept" in offline and "History is kept" not in offline
    assert "Could not" not in home.cli("install").out
    assert from_the_copy(*report).returncode == 0 and packages.missing(copy) == []


def test_a_first_run_that_fails_is_reported(home, monkeypatch):
    monkeypatch.delenv("CTX_GUARD_HISTORY")
    home.state.touch()
    ran = home.cli("install")
    assert ran.status == 0 and "first run failed" in ran.out


def test_a_fetch_follows_pips_configuration(home, copy, bare_clone, monkeypatch):
    make_wheel(home.project / "wheels", "1.10")
    configuration = home.root / "pip.conf"
    configuration.write_text(
        "[global]\nfind-links = wheels\nrequire-virtualenv = true\n[install]\nuser = true\n"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(configuration))
    for module in "pip", "runpy", "importlib", "ast":
        (home.project / f"{module}.py").write_text("raise SystemExit('a project file was loaded')")
    said = home.cli("install").out
    assert "Fetching" in said and "Could not" not in said
    assert (packages.folder(copy) / "ctxcore_sample.py").is_file()
    assert "Fetching" not in home.cli("install").out and home.cli("doctor").status == 0
    packages.REQUIRED["ctxcore_sample"] = "2"
    make_wheel(home.project / "wheels", "2.0")
    assert "ctxcore_sample missing" in home.cli("doctor").out
    home.cli("install")
    assert "2.0" in (packages.folder(copy) / "ctxcore_sample.py").read_text()


def test_with_no_network_the_rest_is_installed_and_what_is_missing_is_said(home, copy, bare_clone):
    ran = home.cli("install")
    assert ran.status == 0 and entries.is_installed(saved(home.settings))
    assert "No matching distribution" in ran.out and "no history is kept" in ran.out
    assert "pip install --upgrade --target" in ran.out and not os.listdir(
        packages.folder(copy).parent
    )
    assert "no history is kept" in home.cli("doctor").out


@pytest.mark.posix
def test_without_pip_uv_is_tried(home, copy, monkeypatch):
    monkeypatch.setattr(packages, "_FIND_PIP", "raise SystemExit(1)")
    monkeypatch.setattr(packages.sysconfig, "get_config_var", lambda name: str(home.project))
    copy.folder.mkdir()
    with pytest.raises(UserError, match="has no pip"):
        packages.fetch(copy, {})
    uv = home.root / "uv"
    uv.write_text('#!/bin/sh\necho "$@" >&2; exit 1\n')
    uv.chmod(0o755)
    with pytest.raises(UserError, match=r"pip install --python .* --target .* msgspec>="):
        packages.fetch(copy, {"PATH": str(home.root)})


def test_a_missing_package_is_explained_with_a_command_that_works_anywhere(home):
    ran = home.spawn("-S", "-m", "ctxcore", "audit")
    assert ran.status == 1 and ran.err.count("\n") == 1
    assert "audit needs" in ran.err and "__main__.py" in ran.err and " install`" in ran.err
    assert home.spawn("-ES", ROOT / "ctxcore/__main__.py", "--version").status == 0
    other = ModuleNotFoundError(name="ctxcore.gone")
    assert packages.explain(other, "audit") is other


def test_each_kind_of_python_has_a_folder_of_its_own(copy):
    assert "{}{}".format(*sys.version_info) in packages.folder(copy).name
