"""Shortcuts that save most of each install's time, unless a test asks for the real thing."""

import os
import shutil

import pytest

from ctxcore.setup import packages, runtime, trial


@pytest.fixture(scope="session")
def built_copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    runtime._build(folder)
    return folder


@pytest.fixture(autouse=True)
def shortcuts(request, monkeypatch, built_copy):
    def link_the_built_copy(folder):
        shutil.copytree(built_copy, folder, symlinks=True, copy_function=os.link)

    if "real_build" not in request.fixturenames:
        monkeypatch.setattr(runtime, "_build", link_the_built_copy)
    if "real_trial" not in request.fixturenames:
        monkeypatch.setattr(trial, "run", lambda *details: trial.Trial("a sample"))
        monkeypatch.setattr(runtime.Runtime, "is_current", lambda copy: True)
    if "real_packages" not in request.fixturenames:
        monkeypatch.setattr(packages, "copy_from_here", lambda copy: None)
        monkeypatch.setattr(packages, "missing", lambda copy: [])


@pytest.fixture
def real_trial():
    """The scripts are tried through the shell, and compared with the source."""


@pytest.fixture
def real_build(real_trial):
    """The copy is also compiled afresh."""


@pytest.fixture
def real_packages(monkeypatch):
    """With a pip that knows no index, so that nothing is downloaded."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
