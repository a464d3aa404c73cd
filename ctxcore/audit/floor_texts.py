"""The texts that the client puts before a first request, as its records hold them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ctxcore.audit.names import Own
from ctxcore.jsonio import Object, obj, text

# The kinds of part, as `floor --json` names them.
SYSTEM = Own("system_prompt")
TOOL = Own("tool")
MCP = Own("mcp_server")
MEMORY = Own("memory_file")
SKILL = Own("skill")
AGENT = Own("agent")
HOOK = Own("hook")
REMINDER = Own("reminder")
PROMPT = Own("first_prompt")

# Two types of attachment that only recent clients write.
SNAPSHOT = "prompt_snapshot"
INSTRUCTIONS = "instructions"

_SKILL_START = re.compile(r"^- (\S+?)(?:: |:?$)", re.MULTILINE)


class Text(NamedTuple):
    kind: Own
    name: str  # empty if it has none
    content: str


def of_attachment(attachment: Object) -> list[Text] | None:
    """None for a type of attachment that we do not know."""
    reader = _READERS.get(text(attachment.get("type")))
    return reader(attachment) if reader else None


def of_schemas(tools: object) -> list[Text]:
    texts = []
    for tool in map(obj, _list(tools)):
        schema = obj(tool.get("schema")) or tool
        if schema and not schema.get("defer_loading"):  # of a deferred tool, only the name is sent
            as_sent = json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
            texts.append(_tool(text(schema.get("name")), as_sent))
    return texts


def joined(value: object, key: str = "") -> str:
    """A string, or a list of strings or of blocks that hold one under `key`."""
    if isinstance(value, str):
        return value
    return "\n".join(text(block) or text(obj(block).get(key)) for block in _list(value))


def _list(value: object) -> list[Any]:
    return value if type(value) is list else []


def _tool(name: str, content: str) -> Text:
    if name.startswith("mcp__"):
        return Text(MCP, name.split("__")[1], content)
    return Text(TOOL, name, content)


def _added(attachment: Object, names: str, contents: str) -> Iterator[tuple[str, str]]:
    """The client lists the names under one key, and their texts under another."""
    for name, content in zip(_list(attachment.get(names)), _list(attachment.get(contents))):
        yield text(name), text(content)


def _system_prompt(attachment: Object) -> list[Text]:
    return [Text(SYSTEM, "", joined(attachment.get("systemPrompt")))]


def _memory_files(attachment: Object) -> list[Text]:
    files = map(obj, _list(attachment.get("files")))
    return [Text(MEMORY, text(file.get("path")), text(file.get("content"))) for file in files]


def _deferred_tools(attachment: Object) -> list[Text]:
    added = _added(attachment, "addedNames", "addedLines")
    return [_tool(name, line + "\n") for name, line in added]


def _agents(attachment: Object) -> list[Text]:
    added = _added(attachment, "addedTypes", "addedLines")
    return [Text(AGENT, name, line) for name, line in added]


def _mcp_instructions(attachment: Object) -> list[Text]:
    # Spelt as in the server's tool names, so that both count under one name.
    added = _added(attachment, "addedNames", "addedBlocks")
    return [Text(MCP, re.sub(r"[^A-Za-z0-9_-]", "_", name), block) for name, block in added]


def _skills(attachment: Object) -> list[Text]:
    """The listing has "- name: description" for each; a description may hold a list itself."""
    listing = text(attachment.get("content"))
    known = _list(attachment.get("names"))
    texts = []
    name = ""  # what comes before the first skill belongs to none
    start = 0
    for match in _SKILL_START.finditer(listing):
        if not known or match[1] in known:
            texts.append(Text(SKILL, name, listing[start : match.start()]))
            name = match[1]
            start = match.start()
    return [*texts, Text(SKILL, name, listing[start:])]


def _hook_output(attachment: Object) -> list[Text]:
    return [Text(HOOK, text(attachment.get("hookName")), joined(attachment.get("content")))]


def _mentioned(attachment: Object) -> list[Text]:
    """A file or folder named with @ in the prompt."""
    content = attachment.get("content")
    file = obj(obj(content).get("file"))
    return [Text(PROMPT, "", text(content) or text(file.get("content")))]


_READERS: dict[str, Callable[[Object], list[Text]]] = {
    SNAPSHOT: _system_prompt,
    INSTRUCTIONS: _memory_files,
    "deferred_tools_delta": _deferred_tools,
    "agent_listing_delta": _agents,
    "mcp_instructions_delta": _mcp_instructions,
    "skill_listing": _skills,
    "hook_additional_context": _hook_output,
    "hook_success": _hook_output,
    "file": _mentioned,
    "directory": _mentioned,
}
