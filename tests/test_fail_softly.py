"""A private interface that is missing, or a file system without locks, costs speed only."""

import errno
import json
import marshal
import os
import re
import shutil
import sys
import threading

import pytest

from ctxcore import bundle, locks, system
from ctxcore.setup import bytecode
from tests.conftest import ROOT

SABOTAGE = {
    "no _json": "sys.modules['_json'] = None",
    "another scanner": "import json, _json; _json.make_scanner = lambda options: options.new",
    "another encoder": "import json, _json; _json.make_encoder = lambda only_one: None",
    "no _datetime": "sys.modules['_datetime'] = None",
    "no fcntl": "sys.modules['fcntl'] = None",
}
RUN = "import runpy, sys; {}; sys.argv[1:] = []; runpy.run_path({!r}, run_name='__main__')"


@pytest.mark.parametrize("sabotage", SABOTAGE.values(), ids=SABOTAGE)
def test_the_scripts_work_without(home, chat, sabotage):
    stdin = json.dumps(home.payload(chat.turn(250_000))).encode()

    def run(script):
        return home.spawn("-c", RUN.format(sabotage, str(ROOT / script)), stdin=stdin).out

    assert "250k · 7.1x" in run("statusline.py")
    assert "YELLOW" in json.loads(run("hook.py"))["systemMessage"]
    assert run("hook.py") == ""
    assert home.log() == ""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The line's script beside a copy of the package, and the bundle that install would write."""
    folder = tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT / "ctxcore", folder / "ctxcore", ignore=shutil.ignore_patterns("page"))
    bytecode.write_bundles(folder / "ctxcore")
    path = folder / "ctxcore" / bundle.file_name(bundle.LINE)
    return shutil.copy(ROOT / "statusline.py", folder), path, path.read_bytes()


def with_one_module_broken(data):
    modules = marshal.loads(data)
    name, folder, _ = modules[20]
    modules[20] = (name, folder, compile("1 / 0", name, "exec"))
    return marshal.dumps(modules)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data,
        lambda data: b"",
        lambda data: data[:100],
        lambda data: data[:-1],
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: b"N",
        with_one_module_broken,
    ],
    ids=["whole", "empty", "a scrap", "a byte short", "half", "zeros", "something else", "broken"],
)
def test_a_damaged_bundle_gives_way_to_the_source(home, chat, installed, damage):
    script, path, whole = installed
    path.write_bytes(damage(whole))
    stdin = json.dumps(home.payload(chat.turn(250_000))).encode()
    assert "250k · 7.1x" in home.spawn("-ES", script, stdin=stdin).out


def test_a_whole_bundle_leaves_nothing_of_ours_to_import(home, chat, installed):
    script, path, whole = installed
    path.write_bytes(whole)
    home.line(chat)
    stdin = json.dumps(home.payload(chat.turn(250_000))).encode()
    trace = home.spawn("-ES", "-X", "importtime", script, stdin=stdin).err
    assert re.findall(r"ctxcore\.[\w.]+", trace) == ["ctxcore.bundle"]


@pytest.fixture
def no_locks(monkeypatch):
    def refuse(*args):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("msvcrt.locking" if sys.platform == "win32" else "fcntl.flock", refuse)


def test_without_locks_warnings_come_once_and_errors_are_logged(home, chat, no_locks):
    assert "YELLOW" in home.hook(chat.turn(250_000))
    assert home.hook(chat) is None
    home.line(chat, CTX_GUARD_WARN="lots")
    assert "CTX_GUARD_WARN" in home.log()


def test_without_locks_a_second_process_still_waits(tmp_path, no_locks, monkeypatch):
    monkeypatch.setattr(locks, "WAIT", 0.02)
    monkeypatch.setattr(locks, "_ABANDONED_AFTER", 600)
    folder = str(tmp_path)
    with locks.FolderLock(folder), pytest.raises(OSError, match="Locked"):
        locks.FolderLock(folder).__enter__()


def test_without_locks_a_killed_holder_blocks_nobody(home, chat, no_locks):
    marker = home.state / "sessions/.lock.held"
    marker.parent.mkdir(parents=True)
    marker.touch()
    os.utime(marker, (1, 1))
    assert "YELLOW" in home.hook(chat.turn(250_000))
    assert not marker.exists()


def test_a_file_is_replaced_although_it_is_being_read(tmp_path):
    """Windows refuses for as long as the reader has it open."""
    path = tmp_path / "state"
    path.write_bytes(b"old")
    reader = path.open("rb")
    threading.Timer(0.1, reader.close).start()
    system.write_file(str(path), b"new")
    assert path.read_bytes() == b"new"
