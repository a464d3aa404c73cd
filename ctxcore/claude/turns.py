"""What was asked and done in a conversation, turn by turn. The hand-over is made from it."""

from __future__ import annotations

import re

from ctxcore import system
from ctxcore.claude import records, requests, titles
from ctxcore.jsonio import obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from ctxcore.jsonio import Object

_MESSAGE, _RESULT, _QUEUED = b'"role"', b'"tool_result"', b'"queued_command"'
# Blocks that an IDE or the client adds to what the user typed.
_ADDED_BLOCKS = ("<ide_", "<system-reminder>")
_PASTE_TAGS = re.compile(r"</?pasted_content[^>]{0,80}>")


class ToolCall:
    def __init__(self, name: str, arguments: Object) -> None:
        self.name = name
        self.arguments = arguments
        self.result: Object = {}


class Turn:
    def __init__(self, prompt: str = "") -> None:
        self.prompts = [prompt] if prompt else []  # more can be typed while it runs
        self.reply = ""  # the last words of the model
        self.calls: list[ToolCall] = []  # those that succeeded
        self.branch = ""


def read(path: str, tools: Container[str], subagent: bool = False) -> list[Turn]:
    """The turns that no rewind has undone, with their calls of the given tools."""
    reader = _Reader(tools, subagent)
    with open(system.open_file(path), "rb", buffering=1 << 20) as file:
        for line in file:
            if reader.needs(line):
                for record in records.parse_line(line)[0]:
                    reader.add(record)
    return reader.turns


class _Reader:
    def __init__(self, tools: Container[str], subagent: bool) -> None:
        self._tools = tools
        self._subagent = subagent
        self._unanswered: dict[str, ToolCall] = {}
        self._turns_before: dict[str, int] = {}  # by the parent of a prompt
        self.turns = [Turn()]

    def needs(self, line: bytes) -> bool:
        """Tool results are most of a transcript, and few of them are of interest."""
        if _RESULT in line:
            return any(call.encode(errors="replace") in line for call in self._unanswered)
        return _MESSAGE in line or _QUEUED in line

    def add(self, record: Object) -> None:
        if record.get("isSidechain") and not self._subagent:
            return
        kind = record.get("type")
        if kind == "assistant":
            self._add_reply(record)
        elif kind == "attachment":
            self._add_queued(obj(record.get("attachment")))
        elif kind == "user" and records.user_kind(record) == records.TYPED:
            self._begin_turn(record)
        elif kind == "user":
            self._add_results(record)
        if branch := text(record.get("gitBranch")):
            self.turns[-1].branch = branch

    def _begin_turn(self, record: Object) -> None:
        # After a rewind, the new prompt has the same parent as the one that it replaces.
        parent = text(record.get("parentUuid"))
        if "parentUuid" in record and parent in self._turns_before:
            self._rewind_to(self._turns_before[parent])
        self._turns_before[parent] = len(self.turns)
        self._unanswered.clear()
        self.turns.append(Turn(_typed(record)))

    def _rewind_to(self, count: int) -> None:
        del self.turns[count:]
        known = self._turns_before.items()
        self._turns_before = {parent: before for parent, before in known if before < count}

    def _add_queued(self, attachment: Object) -> None:
        if attachment.get("type") != "queued_command":
            return
        as_record = {**attachment, "message": {"content": attachment.get("prompt")}}
        if records.user_kind(as_record) == records.TYPED and (prompt := _typed(as_record)):
            self.turns[-1].prompts.append(prompt)

    def _add_reply(self, record: Object) -> None:
        if obj(record.get("message")).get("model") == requests.SYNTHETIC:
            return
        for block in map(obj, records.blocks(record)):
            name = text(block.get("name"))
            if words := text(block.get("text")).strip():
                self.turns[-1].reply = words
            elif block.get("type") == "tool_use" and name in self._tools:
                self._unanswered[text(block.get("id"))] = ToolCall(name, obj(block.get("input")))

    def _add_results(self, record: Object) -> None:
        for block in map(obj, records.blocks(record)):
            call = self._unanswered.pop(text(block.get("tool_use_id")), None)
            if call and not block.get("is_error"):
                call.result = obj(record.get("toolUseResult"))
                self.turns[-1].calls.append(call)


def _typed(record: Object) -> str:
    pieces = [text(obj(block).get("text")) for block in records.blocks(record)]
    prompt = " ".join(piece for piece in pieces if not piece.startswith(_ADDED_BLOCKS))
    return _PASTE_TAGS.sub("", titles.as_typed(prompt)).strip()
