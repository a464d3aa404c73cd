"""Times whole processes, in a scratch home."""

import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def scratch_env(folder):
    home = {"HOME": str(folder), "CLAUDE_CONFIG_DIR": f"{folder}/.claude"}
    return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "COLUMNS": "200", **home}


def ctxcore(*args):
    return [sys.executable, "-m", "ctxcore", *map(str, args)]


def shell(command):
    return ["/bin/sh", "-c", command]


def seconds(argv, env, stdin=b""):
    start = time.perf_counter()
    subprocess.run(argv, input=stdin, env=env, cwd=ROOT, capture_output=True, check=True)
    return time.perf_counter() - start


def cpu_seconds():
    """Of all the processes that have ended so far."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def peak_mib(argv, env, stdin=b""):
    """Of the largest process. Through GNU time, since a child of ours would report our peak."""
    argv = [shutil.which("time"), "-f", "%M", *argv]
    done = subprocess.run(argv, input=stdin, env=env, cwd=ROOT, capture_output=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def drop_page_cache(folder):
    os.sync()
    for path in Path(folder).rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def peers(pairs):
    return dict(pair.split("=", 1) for pair in pairs)
