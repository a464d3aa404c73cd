"""What a check has to say."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple


class Status(Enum):
    OK = "ok"
    NOTE = "note"
    FAIL = "fail"


class Finding(NamedTuple):
    status: Status
    message: str
    fix: str | None = None


def ok(message: str) -> Finding:
    return Finding(Status.OK, message)


def note(message: str, fix: str | None = None) -> Finding:
    return Finding(Status.NOTE, message, fix)


def failure(message: str, fix: str) -> Finding:
    return Finding(Status.FAIL, message, fix)
