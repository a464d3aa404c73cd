"""Reads the ends of a transcript of any size, in bounded time and memory."""

from __future__ import annotations

from ctxcore import jsonio, system
from ctxcore.claude import records
from ctxcore.system import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ctxcore.jsonio import Object

    Parser = Callable[[bytes], tuple[list[Object], bool]]

LOOK_BACK = 128 << 20
LOOK_AHEAD = 32 << 20
LONGEST_LINE = 64 << 20
FIRST_CHUNK = 8 << 10
LARGEST_CHUNK = 256 << 10

USAGE = b'"input_tokens"'
COMPACTION = f'"{records.COMPACTION}"'.encode()
# A line that holds none of these is bookkeeping, and is not parsed. The first is that of
# the longest lines, and comes early in them.
_MARKERS = (b'"user"', b'"assistant"', f'"{records.LOGGED_REQUEST}"'.encode(), USAGE, b'"subtype"')
_SKIMMED = ("parentUuid", "isSidechain", "type", "timestamp")


class Transcript:
    """A transcript as it was when opened; later appends are not seen."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._descriptor = system.open_file(path)
        self.size = os.fstat(self._descriptor).st_size
        self.bytes_read = 0

    def __enter__(self) -> Transcript:
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self._descriptor)

    def read(self, start: int, end: int) -> bytes:
        start = max(start, 0)
        self.bytes_read += end - start
        os.lseek(self._descriptor, start, 0)
        return os.read(self._descriptor, end - start)

    def find(self, needle: bytes, start: int, end: int) -> int:
        chunk = FIRST_CHUNK
        while start < end:
            place = self.read(start, min(end, start + chunk + len(needle))).find(needle)
            if place >= 0:
                return start + place
            start += chunk
            chunk = _grown(chunk)
        return -1

    def rfind(self, needle: bytes, start: int, end: int) -> int:
        start = max(start, 0)
        chunk = FIRST_CHUNK
        while start < end:
            low = max(start, end - chunk - len(needle))
            place = self.read(low, end).rfind(needle)
            if place >= 0:
                return low + place
            end -= chunk
            chunk = _grown(chunk)
        return -1

    def line_at(self, position: int) -> tuple[int, int]:
        """Where the line around a position starts and ends."""
        start = self.rfind(b"\n", position - LONGEST_LINE, position) + 1
        end = self.find(b"\n", position, min(self.size, position + LONGEST_LINE))
        return start, self.size if end < 0 else end + 1

    def forwards(self, needle: bytes) -> Iterator[tuple[int, Object]]:
        """Offset and content of the first records whose line holds `needle`."""
        end = 0
        while (place := self.find(needle, end, min(self.size, LOOK_AHEAD))) >= 0:
            start, end = self.line_at(place)
            for record in self.parse(start, end):
                yield start, record

    def backwards(
        self, end: int, stop: int = 0, parser: Parser = records.parse_line
    ) -> Iterator[tuple[int, Object]]:
        """Offset and content of the records between two line starts, newest first."""
        stop = max(stop, end - LOOK_BACK)
        chunk = FIRST_CHUNK * 2
        while end > stop:
            low = max(stop, end - chunk)
            block = self.read(low, end)
            # Where the block's first whole line starts; 0 if it lies inside one long line.
            first = block.find(b"\n", 0, len(block) - 1) + 1 if low > stop else 0
            if first or low == stop:
                yield from _records_in(block, first, low, parser)
                end = low + first
            elif chunk >= LARGEST_CHUNK:
                start = max(stop, self.rfind(b"\n", stop, low) + 1)
                yield from ((start, record) for record in reversed(self.parse(start, end)))
                end = start
            chunk = _grown(chunk)

    def parse(self, start: int, end: int) -> list[Object]:
        """The records of one line. A long one is parsed whole only if it may be a reply."""
        if end - start > LONGEST_LINE:
            return []
        if end - start > LARGEST_CHUNK and self.find(USAGE, start, end) < 0:
            return [self._skim(start, end)]
        return records.parse_line(self.read(start, end))[0]

    def _skim(self, start: int, end: int) -> Object:
        """What matters in a pasted file or a screenshot, without holding it in memory."""
        head = self.read(start, start + min(4096, end - start))
        kind = "tool_result" if b'"tool_result"' in head else "text"
        record: Object = {"message": {"content": [{"type": kind}]}, "skimmed": True}
        if b'"user"' not in head:
            return record
        for name in _SKIMMED:
            key = f'"{name}":'.encode()
            place = self.find(key, start, end)
            if place >= 0:
                value = self.read(place + len(key), min(end, place + 200))
                try:
                    record[name] = jsonio.scan(jsonio.decode(value))[0]
                except ValueError:
                    continue
        return record

    def fault(self) -> str | None:
        """Why this file shows no request, unless it is simply a new conversation."""
        if self.size > LOOK_BACK:
            return f"no request in its last {LOOK_BACK >> 20} MiB, which is as far as we look"
        head = self.read(0, min(self.size, FIRST_CHUNK))
        if not head.strip():
            return "the file is empty"
        if head.startswith((b"\xff\xfe", b"\xfe\xff")) or b'\0"\0' in head[:16]:
            return "the file is UTF-16; transcripts are UTF-8"
        lines = head.split(b"\n")
        if any("type" in record for line in lines[:50] for record in records.parse_line(line)[0]):
            return None
        if len(lines) == 1 and head.startswith(b'{"'):
            return None if self.size > FIRST_CHUNK else "its only line is half-written"
        return "not a transcript (expected one JSON record per line)"


def _grown(chunk: int) -> int:
    """What is sought is nearly always close, so a search starts small."""
    return min(chunk * 4, LARGEST_CHUNK)


def _records_in(
    block: bytes, first: int, offset: int, parser: Parser
) -> Iterator[tuple[int, Object]]:
    end = len(block)
    if not _matters(block):
        return
    while end > first:
        start = max(first, block.rfind(b"\n", first, end - 1) + 1)
        line = block[start:end]
        if _matters(line):
            for record in reversed(parser(line)[0]):
                yield offset + start, record
        end = start


def _matters(data: bytes) -> bool:
    return any(map(data.__contains__, _MARKERS))
