"""What a conversation is called."""

from __future__ import annotations

from ctxcore.claude import records
from ctxcore.jsonio import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ctxcore.claude.transcript import Transcript

_LONGEST = 400
# Recent clients repeat the titles after each turn, so the very end nearly always has them.
_NEAR = 32 << 10
_FAR = 512 << 10


def title_of(file: Transcript) -> str:
    """The user's title, else the client's, else a prompt; on one line, and maybe empty."""
    for candidate in _candidates(file):
        words = as_typed(candidate)[:_LONGEST].split()
        if words:
            return " ".join(words)
    return ""


def as_typed(prompt: str) -> str:
    """The client records `/review 12` as three tags. This gives back what the user typed."""
    if not prompt.lstrip().startswith("<command-"):
        return prompt
    name = _tagged(prompt, "command-name") or _tagged(prompt, "command-message")
    if not name:
        return ""
    command = "/" + name.split()[0].removeprefix("/")
    arguments = _tagged(prompt, "command-args")
    return f"{command} {arguments}".rstrip()


def _tagged(prompt: str, tag: str) -> str:
    """The closing tag is missing where the client has cut a long prompt."""
    after_opening = prompt.partition(f"<{tag}>")[2]
    return after_opening.partition("</command-")[0].strip()


def _candidates(file: Transcript) -> Iterator[str]:
    very_end = (file.size - _NEAR, file.size)
    end = (file.size - _FAR, file.size)
    beginning = (0, min(file.size - _FAR, _FAR))
    for part in very_end, end, beginning:
        yield from _last_value(file, "customTitle", part)
        yield from _last_value(file, "aiTitle", part)
    yield from _last_value(file, "lastPrompt", end)
    for _, record in file.forwards(b'"user"'):
        if record.get("type") == "user" and records.user_kind(record) == records.TYPED:
            yield records.user_text(record)


def _last_value(file: Transcript, key: str, part: tuple[int, int]) -> Iterator[str]:
    position = file.rfind(f'"{key}"'.encode(), *part)
    if position >= 0:
        for record in file.parse(*file.line_at(position)):
            yield text(record.get(key))
