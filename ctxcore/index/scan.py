"""Reads a stretch of a transcript into rows. This is the work that is spread over the cores."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from typing import IO, Optional

import msgspec

from ctxcore.claude import model_calls, requests
from ctxcore.index import copies, families, lines, rows
from ctxcore.index.entries import ClientTotal, Entry
from ctxcore.index.rows import Row
from ctxcore.index.scanner import Carry
from ctxcore.index.skimmer import Skimmer
from ctxcore.jsonio import Object, text

# From a transcript's rows and the client's totals in it to the sums that are stored with them.
Summarise = Callable[[list[Row], list[ClientTotal]], bytes]

NO_CARRY = b"{}"
_CHECKED_BYTES = 32 << 10


class Task(msgspec.Struct):
    entry: Entry
    file: str
    start: int
    end: int
    carry: bytes = NO_CARRY
    is_all: bool = False  # the ledger will have no other rows for this transcript

    @property
    def size(self) -> int:
        return self.end - self.start


class Contents(msgspec.Struct):
    """A transcript's rows and what is derived from them, ready to be stored."""

    rows: bytes
    fingerprints: bytes
    reused_ids: list[str]
    directories: list[str]
    last_time: float


class Result(msgspec.Struct):
    """The next scan starts at `end`, with `carry`."""

    contents: Contents
    totals: list[ClientTotal]
    end: int
    carry: bytes = NO_CARRY
    session: str = ""
    unreadable: int = 0
    unfinished: int = 0
    checksum: int = 0
    summary: Optional[bytes] = None


def contents_of(thread: list[Row]) -> Contents:
    return Contents(
        rows=rows.encode(thread),
        fingerprints=families.fingerprints([row.id for row in thread]),
        reused_ids=sorted(copies.reused_ids(thread)),
        directories=[one for one in dict.fromkeys([row.directory for row in thread]) if one],
        last_time=thread[-1].ended if thread else 0.0,
    )


def checksum_of(file: str, end: int) -> int:
    with open(file, "rb", buffering=0) as opened:
        return _checksum(opened, end)


def _checksum(file: IO[bytes], end: int) -> int:
    """Of both ends of what was read, to tell a rewritten file from a grown one."""
    size = min(end, _CHECKED_BYTES)
    file.seek(0)
    head = zlib.crc32(file.read(size))
    file.seek(end - size)
    return zlib.crc32(file.read(size), head)


def run(tasks: list[Task], summarise: Summarise | None) -> list[Result | OSError]:
    """Reads all of them first: reading drives the code for the sums out of the CPU's caches."""
    read = [_read(task) for task in tasks]
    for task, (thread, result) in zip(tasks, read):
        # A fork is summed up later, once it is known which of its requests count elsewhere.
        is_fork = bool(thread) and thread[0].copied
        if summarise and isinstance(result, Result) and task.is_all and not is_fork:
            rows.carry_forward(thread)
            result.summary = summarise(thread, result.totals)
    return [result for _, result in read]


def _read(task: Task) -> tuple[list[Row], Result | OSError]:
    read = _read_side_requests if task.entry.holds_side_requests else _read_conversation
    try:
        with open(task.file, "rb", buffering=0) as file:
            file.seek(task.start)
            thread, result = read(file, task)
            result.checksum = _checksum(file, result.end)
    except OSError as error:
        return [], error
    return thread, result


def _read_conversation(file: IO[bytes], task: Task) -> tuple[list[Row], Result]:
    carry = msgspec.json.decode(task.carry, type=Carry)
    scanner = Skimmer(carry, task.entry.folder)
    last_line = b""
    for block in lines.blocks(file, task.size):
        if not block[-1].endswith(b"\n"):
            last_line = block.pop()
        scanner.skim(block)
    end = file.tell()
    scanner.finish()
    unreadable = scanner.unreadable
    unfinished = 0
    carried = msgspec.json.encode(carry)
    if last_line:
        scanner.read(last_line)
        scanner.finish()
        unfinished = scanner.unreadable - unreadable
        if unfinished:  # it is read again next time, when its writer may have finished
            end -= len(last_line)
        else:
            carried = msgspec.json.encode(carry)
    if task.entry.is_subagent:
        for row in scanner.rows:
            row.side = True
    thread = copies.without_repeats(scanner.rows)
    result = Result(
        contents_of(thread),
        scanner.totals,
        end=end,
        carry=carried,
        session=carry.session,
        unreadable=unreadable,
        unfinished=unfinished,
    )
    return thread, result


def _read_side_requests(file: IO[bytes], task: Task) -> tuple[list[Row], Result]:
    records: list[Object] = []
    unreadable = 0
    for block in lines.blocks(file, task.size):
        for line in block:
            parsed, whole = lines.parse(line)
            records += [{**record, "message": None} for record in parsed]  # without their text
            if not whole:
                unreadable += 1
    thread = []
    for purpose, record in model_calls.replies(records):
        request = requests.of(record)
        if request and (request.context or request.output):
            row = rows.of(record, request)
            row.started = row.ended
            row.purpose = purpose
            row.directory = text(record.get("cwd"))
            thread.append(row)
    thread = copies.without_repeats(thread)
    return thread, Result(contents_of(thread), [], end=file.tell(), unreadable=unreadable)
