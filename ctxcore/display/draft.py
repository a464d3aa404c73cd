"""Writes a hand-over as the draft of a prompt, of at most about 1,500 tokens."""

from __future__ import annotations

import re

from ctxcore.config import LANGUAGES
from ctxcore.display import formats
from ctxcore.display import mod_words as phrases
from ctxcore.display.words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.handover import Handover

# In UTF-8 bytes, of which a token takes about three in code and in Chinese, and four in English.
# With the fixed words they come to under 4,500.
_FIRST_PROMPT = 700
_LAST_PROMPTS = 900
_REPLY = 1000
_TASKS = 600
_ONE_TASK = 150
_FILES = 600
_ONE_NAME = 120
# A last prompt is often just "yes", which says nothing without those before it.
_PROMPTS_KEPT = 3
_SHORTEST_USEFUL = 100

_CUT = " […] "
# In the input box, `@path` attaches a file, and these chips stand for the new prompt's own pastes.
_MENTION = re.compile(r"(?<![\w`])@[^\s`]+")
_CHIP = re.compile(r"\[(Image|Pasted text|\.\.\.Truncated text) #\d+[^\]]{0,40}\]")


def write(handover: Handover, say: Words) -> str:
    prompts = _without_earlier_draft(handover.prompts)
    rows = [say(phrases.DRAFT_OPENING)]
    if prompts:
        rows.append(say(phrases.DRAFT_FIRST) + _clip(prompts[0], _FIRST_PROMPT))
    if latest := _latest(prompts[1:]):
        rows += [say(phrases.DRAFT_THEN) + prompt for prompt in latest[:-1]]
        rows.append(say(phrases.DRAFT_LAST) + latest[-1])
    if handover.reply:
        rows.append(say(phrases.DRAFT_REPLY) + _clip(handover.reply, _REPLY, head_share=0))
    if handover.tasks:
        rows.append(say(phrases.DRAFT_TASKS) + _listed(handover.tasks, _ONE_TASK, _TASKS, say))
    if handover.files:
        rows.append(say(phrases.DRAFT_FILES) + _listed(handover.files, _ONE_NAME, _FILES, say))
    if handover.branch:
        rows.append(say(phrases.DRAFT_BRANCH) + _clip(handover.branch, _ONE_NAME))
    rows.append(say(phrases.DRAFT_BACK) + f"claude --resume {_clip(handover.session, _ONE_NAME)}")
    return "\n".join(rows) + "\n\n"


def _without_earlier_draft(prompts: list[str]) -> list[str]:
    """In a chat that began with a hand-over, the first request is the one that it handed over."""
    for say in map(Words, LANGUAGES):
        if prompts and prompts[0].startswith(say(phrases.DRAFT_OPENING)):
            draft, _, ending = prompts[0].partition("\n" + say(phrases.DRAFT_BACK))
            first = draft.partition("\n" + say(phrases.DRAFT_FIRST))[2].partition("\n")[0]
            added = ending.partition("\n")[2].strip()
            return [prompt for prompt in (first, added) if prompt] + prompts[1:]
    return prompts


def _latest(prompts: list[str]) -> list[str]:
    kept: list[str] = []
    room = _LAST_PROMPTS
    for prompt in reversed(prompts[-_PROMPTS_KEPT:]):
        if room < _SHORTEST_USEFUL:
            break
        kept.insert(0, _clip(prompt, room))
        room -= _size(kept[0])
    return kept


def _listed(names: list[str], each: int, room: int, say: Words) -> str:
    kept = []
    for name in names:
        clipped = _clip(name, each)
        room -= _size(clipped + "; ")
        if room < 0:
            break
        kept.append(clipped)
    if left_out := len(names) - len(kept):
        kept.append(say(phrases.DRAFT_MORE, count=left_out))
    return "; ".join(kept)


def _clip(text: str, room: int, head_share: float = 0.6) -> str:
    """On one line. The middle goes, since a request stands before or after what was pasted."""
    if len(text) > 8 * room:  # spares the cleaning of megabytes
        text = text[: 4 * room] + _CUT + text[-4 * room :]
    encoded = _inert(text).encode()
    if len(encoded) <= room:
        return encoded.decode()
    room -= _size(_CUT)
    head_size = int(room * head_share)
    head = encoded[:head_size].decode(errors="ignore")
    tail = encoded[head_size - room :].decode(errors="ignore")
    return (head.rstrip() + _CUT + tail.lstrip()).strip()


def _inert(text: str) -> str:
    """Quoted text must not act when the draft is sent."""
    line = " ".join(formats.printable(text).split())
    return _MENTION.sub(r"`\g<0>`", _CHIP.sub(r"(\1)", line))


def _size(text: str) -> int:
    return len(text.encode())
