"""Decides which bytes of a changed transcript to read, and in how many pieces."""

from __future__ import annotations

import os
from collections.abc import Iterator

import msgspec

from ctxcore.claude import records, requests
from ctxcore.claude.transcript import Transcript
from ctxcore.index import scan
from ctxcore.index.entries import Entry
from ctxcore.index.scan import Task
from ctxcore.index.scanner import Carry
from ctxcore.index.store import Index

PIECE = 32 << 20
# The directory of a piece's rows, until the piece before it is there to say.
AS_BEFORE = "(as before)"


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def plan(index: Index, entry: Entry, file: str, status: os.stat_result) -> list[Task]:
    first = Task(entry, file, start=0, end=status.st_size)
    tasks = [first]
    # A side request's records can lie far apart, and their file is small: it is read whole.
    if not entry.holds_side_requests:
        if _has_only_grown(entry, file, status):
            first.start = entry.offset
            first.carry = index.carry(entry)
        for offset, replied in _cuts(file, first.start, status.st_size):
            tasks[-1].end = offset
            carry = msgspec.json.encode(Carry(directory=AS_BEFORE, replied=replied))
            tasks.append(Task(entry, file, offset, status.st_size, carry))
    first.is_all = len(tasks) == 1 and not entry.revision
    return tasks


def _has_only_grown(entry: Entry, file: str, status: os.stat_result) -> bool:
    if not entry.stamp:
        return False
    inode, size, *_ = map(int, entry.stamp.split(":"))
    if inode != status.st_ino or size >= status.st_size:
        return False
    return scan.checksum_of(file, entry.offset) == entry.checksum


def _cuts(file: str, start: int, size: int) -> Iterator[tuple[int, float]]:
    """Places to split a large file, each with the time of the reply before it."""
    for target in range(start + PIECE, size - PIECE // 2, PIECE):
        with Transcript(file) as transcript:
            if cut := _end_of_a_reply(transcript, target):
                yield cut


def _end_of_a_reply(transcript: Transcript, target: int) -> tuple[int, float] | None:
    """After the last line of a reply, a scan has nothing to carry over."""
    following = None
    for offset, record in transcript.backwards(transcript.line_at(target)[0], target - PIECE // 8):
        if request := requests.of_main_chat(record):
            if following and not requests.is_same_reply(request, following, records.RESULT):
                return transcript.line_at(offset)[1], request.ended
            following = request
    return None
