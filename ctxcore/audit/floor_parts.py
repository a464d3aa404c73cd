"""What went into a conversation's first request, estimated from the head of its transcript.

The text is measured and dropped. None of it, and none of the names, reaches the index.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from ctxcore.claude import records
from ctxcore.claude.transcript import LOOK_AHEAD, Transcript
from ctxcore.index.store import storable
from ctxcore.jsonio import Object, obj, text

BYTES_PER_TOKEN = 4  # as the client's own /context has it
SYSTEM, TOOL, MCP, MEMORY = "system_prompt", "tool", "mcp_server", "memory_file"
SKILL, AGENT, HOOK, REMINDER, PROMPT = "skill", "agent", "hook", "reminder", "first_prompt"
# One of a kind, and all of them.
LABELS = {
    SYSTEM: ("system prompt", "system prompt"),
    TOOL: ("tool", "built-in tools"),
    MCP: ("MCP server", "MCP servers"),
    MEMORY: ("memory file", "memory files"),
    SKILL: ("skill", "skills"),
    AGENT: ("agent", "agents"),
    HOOK: ("hook", "hook output"),
    REMINDER: ("client reminders", "client reminders"),
    PROMPT: ("first prompt", "first prompt"),
}

_SNAPSHOT, _SCHEMAS, _INSTRUCTIONS = "prompt_snapshot", "tool_schemas", "instructions"
# The large parts that only recent clients write down.
_RECENT = {_SNAPSHOT: SYSTEM, _SCHEMAS: TOOL, _INSTRUCTIONS: MEMORY}
_SNAPSHOT_REACH = 40  # records after the first reply's first line
_LONGEST_NAME = 300
_SKILL_START = re.compile(r"^- (\S+?)(?:: |:?$)", re.MULTILINE)

Item = tuple[str, str, str]  # kind, name ("" if it has none) and text
Sizes = Counter[tuple[str, str]]  # by kind and name


class Head(NamedTuple):
    """Bytes by the type of record that gave them: clients differ in which they write."""

    sources: dict[str, Sizes]
    version: str
    complete: bool  # this client logs whole requests, so what is not recorded was not sent

    def tokens(self, sources: set[str] | None = None) -> Sizes:
        total: Sizes = Counter()
        for source, sizes in self.sources.items():
            if sources is None or source in sources:
                total.update(sizes)
        return +Counter({key: round(size / BYTES_PER_TOKEN) for key, size in total.items()})

    def unrecorded(self) -> list[str]:
        missing = [kind for source, kind in _RECENT.items() if source not in self.sources]
        return [] if self.complete else missing

    def would_record(self, source: str, writer: Head) -> bool:
        """Whether this client writes a type of record that another is known to write."""
        as_new = records.version_tuple(self.version) >= records.version_tuple(writer.version)
        return source in self.sources or self.complete or as_new


def read(path: str) -> Head | None:
    """None if the transcript is gone, or no longer holds a request."""
    try:
        with Transcript(path) as file:
            return _head(_records(file))
    except OSError:
        return None


def difference(before: Head, after: Head) -> dict[tuple[str, str], tuple[int, int]]:
    """Tokens before and after. What a client merely began to record has not been added."""
    shared = {source for source in before.sources if after.would_record(source, before)}
    shared |= {source for source in after.sources if before.would_record(source, after)}
    old, new = before.tokens(shared), after.tokens(shared)
    return {key: (old[key], new[key]) for key in sorted({*old, *new}) if old[key] != new[key]}


def _records(file: Transcript) -> Iterator[Object]:
    """Whole: `Transcript.parse` skims long lines, and a large CLAUDE.md makes one."""
    start, reach = 0, min(file.size, LOOK_AHEAD)
    while start < reach:
        end = file.find(b"\n", start, reach) + 1 or reach
        found = records.parse_line(file.read(start, end))[0]
        yield from (record for record in found if not record.get("isSidechain"))
        start = end


def _head(stream: Iterator[Object]) -> Head | None:
    sources: dict[str, Sizes] = {}
    shapes: dict[str, Object] = {}
    shape_of: dict[str, str] = {}
    for record in stream:
        kind = record.get("type")
        if first := records.main_request(record):
            shape = shapes.get(shape_of.get(text(record.get("requestRef")), "?"))
            _add_system(sources, shape, stream)
            return Head(sources, first.version, bool(shape))
        if kind == "attachment":
            _add_attachment(sources, record)
        elif kind == "user":
            _add(sources, "user", [(PROMPT, "", records.user_text(record))])
        elif kind == "api-request-shape":
            shapes[text(record.get("shapeHash"))] = obj(record.get("shape"))
        elif kind == "api-request":
            shape_of[text(record.get("id"))] = text(record.get("shapeHash"))
    return None


def _add(sources: dict[str, Sizes], source: str, items: list[Item]) -> None:
    sizes = sources.setdefault(source, Counter())
    for kind, name, content in items:
        sizes[kind, storable(name[-_LONGEST_NAME:])] += len(content.encode(errors="replace"))


def _add_attachment(sources: dict[str, Sizes], record: Object) -> None:
    attachment = obj(record.get("attachment"))
    source = text(attachment.get("type"))
    if source == _SNAPSHOT:
        sources.pop(source, None)  # each is the whole prompt
    if reader := _READERS.get(source):
        _add(sources, source, reader(attachment))
    elif rendered := _joined(record.get("rendered"), "content"):
        _add(sources, "rendered", [(REMINDER, "", rendered)])


def _add_system(sources: dict[str, Sizes], shape: Object | None, rest: Iterator[Object]) -> None:
    """From the logged request, else from the snapshot that follows the first reply."""
    if shape:
        sources.pop(_SNAPSHOT, None)
        _add(sources, _SNAPSHOT, [(SYSTEM, "", _joined(shape.get("system"), "text"))])
        _add(sources, _SCHEMAS, _schemas(shape.get("tools")))
    elif _SNAPSHOT in sources:
        for record in islice(rest, _SNAPSHOT_REACH):
            attachment = obj(record.get("attachment"))
            if attachment.get("type") == _SNAPSHOT and "tools" in attachment:
                _add(sources, _SCHEMAS, _schemas(attachment["tools"]))
                return


def _list(value: object) -> list[Any]:
    return value if type(value) is list else []


def _joined(value: object, key: str = "") -> str:
    """A string, or a list of strings or of blocks that hold one under `key`."""
    return text(value) or "\n".join(text(one) or text(obj(one).get(key)) for one in _list(value))


def _tool(name: str, content: str) -> Item:
    if name.startswith("mcp__"):
        return MCP, name.split("__")[1], content
    return TOOL, name, content


def _schemas(tools: object) -> list[Item]:
    schemas = [obj(obj(tool).get("schema")) or obj(tool) for tool in _list(tools)]
    return [
        _tool(text(one.get("name")), json.dumps(one, ensure_ascii=False, separators=(",", ":")))
        for one in schemas
        if one and not one.get("defer_loading")  # only its name is in the context
    ]


def _added(attachment: Object, names: str, contents: str) -> Iterator[tuple[str, str]]:
    return zip(map(text, _list(attachment.get(names))), map(text, _list(attachment.get(contents))))


def _mcp_instructions(attachment: Object) -> list[Item]:
    # Spelt as in the server's tool names, so that both count under one name.
    return [
        (MCP, re.sub(r"[^A-Za-z0-9_-]", "_", name), block)
        for name, block in _added(attachment, "addedNames", "addedBlocks")
    ]


def _skills(attachment: Object) -> list[Item]:
    """The listing has "- name: description" for each; a description may hold a list itself."""
    content, known = text(attachment.get("content")), _list(attachment.get("names"))
    starts = [(0, "")] + [
        (match.start(), match[1])
        for match in _SKILL_START.finditer(content)
        if not known or match[1] in known
    ]
    ends = [start for start, _ in starts[1:]] + [len(content)]
    return [(SKILL, name, content[start:end]) for (start, name), end in zip(starts, ends)]


def _hook(attachment: Object) -> list[Item]:
    return [(HOOK, text(attachment.get("hookName")), _joined(attachment.get("content")))]


def _mentioned(attachment: Object) -> list[Item]:
    """A file or folder named with @ in the prompt."""
    content = attachment.get("content")
    return [(PROMPT, "", text(content) or text(obj(obj(content).get("file")).get("content")))]


_READERS: dict[str, Callable[[Object], list[Item]]] = {
    _SNAPSHOT: lambda found: [(SYSTEM, "", _joined(found.get("systemPrompt")))],
    _INSTRUCTIONS: lambda found: [
        (MEMORY, text(file.get("path")), text(file.get("content")))
        for file in map(obj, _list(found.get("files")))
    ],
    "deferred_tools_delta": lambda found: [
        _tool(name, line + "\n") for name, line in _added(found, "addedNames", "addedLines")
    ],
    "agent_listing_delta": lambda found: [
        (AGENT, name, line) for name, line in _added(found, "addedTypes", "addedLines")
    ],
    "mcp_instructions_delta": _mcp_instructions,
    "skill_listing": _skills,
    "hook_additional_context": _hook,
    "hook_success": _hook,
    "file": _mentioned,
    "directory": _mentioned,
}
