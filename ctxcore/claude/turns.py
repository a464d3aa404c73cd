"""What was asked and done in a conversation, turn by turn. The hand-over is made from it."""

from __future__ import annotations

import re

from ctxcore import system
from ctxcore.claude import records, requests, titles
from ctxcore.claude.transcript import Transcript
from ctxcore.jsonio import obj, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from ctxcore.jsonio import Object

_USER = b'"user"'
_ASSISTANT = b'"assistant"'
_RESULT = b'"tool_result"'
_QUEUED = b'"queued_command"'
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
        self.calls: list[ToolCall] = []  # those that succeeded
        self.replies: list[int] = []  # where their lines start; few are ever read
        self.branch = ""


def read(path: str, tools: Collection[str], subagent: bool = False) -> list[Turn]:
    """The turns that no rewind has undone, with their calls of the given tools."""
    reader = _Reader(tools, subagent)
    offset = 0
    with open(system.open_file(path), "rb", buffering=1 << 20) as file:
        for line in file:
            reader.add_line(line, offset)
            offset += len(line)
    return reader.turns


def last_words(path: str, history: list[Turn]) -> tuple[str, str]:
    """The model's last text, and the branch that was checked out then."""
    offsets = (offset for turn in reversed(history) for offset in reversed(turn.replies))
    with Transcript(path) as file:
        for offset in offsets:
            for record in reversed(file.parse(*file.line_at(offset))):
                if words := _words_of(record):
                    return words, text(record.get("gitBranch"))
    return "", ""


def _words_of(record: Object) -> str:
    if record.get("isSidechain") or requests.of(record) is None:
        return ""
    texts = (text(obj(block).get("text")).strip() for block in reversed(records.blocks(record)))
    return next(filter(None, texts), "")


class _Reader:
    def __init__(self, tools: Collection[str], subagent: bool) -> None:
        self._tools = tools
        self._names = re.compile(f'"(?:{"|".join(tools)})"'.encode())
        self._subagent = subagent
        self._unanswered: dict[str, ToolCall] = {}
        self._turns_before: dict[str, int] = {}  # by the parent of a prompt
        self.turns = [Turn()]

    def add_line(self, line: bytes, offset: int) -> None:
        """Replies and tool results are nearly all of a transcript, and few are of interest."""
        is_reply = _ASSISTANT in line
        if is_reply:  # a writer may have left out the line break after it
            is_needed = _USER in line or bool(self._names.search(line))
        elif _RESULT in line:
            is_needed = any(call.encode(errors="replace") in line for call in self._unanswered)
        else:
            is_needed = _USER in line or _QUEUED in line
        if is_needed:
            for record in records.parse_line(line)[0]:
                self._add(record)
        if is_reply:
            self.turns[-1].replies.append(offset)

    def _add(self, record: Object) -> None:
        if record.get("isSidechain") and not self._subagent:
            return
        kind = record.get("type")
        if kind == "assistant":
            self._add_calls(record)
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

    def _add_calls(self, record: Object) -> None:
        for block in map(obj, records.blocks(record)):
            name = text(block.get("name"))
            if block.get("type") == "tool_use" and name in self._tools:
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
