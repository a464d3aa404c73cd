"""The shell command that takes a user back to a conversation."""

from __future__ import annotations

import shlex
import sys
import unicodedata
from itertools import groupby

# PowerShell also takes curly quotes for apostrophes.
_APOSTROPHES = "'\u2018\u2019\u201a\u201b"


def steps(session: str, directory: str) -> list[str]:
    """They make one command, whether joined by spaces or by line breaks."""
    quote = _powershell_word if sys.platform == "win32" else _posix_word
    joint = "=" if session.startswith("-") else " "
    resume = f"claude --resume{joint}{quote(session)}"
    if not directory:
        return [resume]
    if sys.platform == "win32":  # where brackets in a path would be a pattern
        return [f"cd -LiteralPath {quote(directory)};", resume]
    return [f"cd {quote(directory)} &&", resume]


def _can_be_copied(char: str) -> bool:
    """From a terminal, which would act on a control character and drop an invisible one."""
    return char.isprintable() or unicodedata.category(char) == "Zs"


def _posix_word(word: str) -> str:
    if all(map(_can_be_copied, word)):
        return shlex.quote(word)
    if word.endswith("\n"):  # which $(...) would strip
        word += "/"
    pattern = "".join(map(_for_printf, word))
    return f'"$(printf {shlex.quote(pattern)})"'


def _for_printf(char: str) -> str:
    if _can_be_copied(char) and char not in "%\\":
        return char
    # Python keeps a byte of a name that is not UTF-8 as one of these surrogates.
    errors = "surrogateescape" if "\udc80" <= char <= "\udcff" else "surrogatepass"
    return "".join(f"\\{byte:03o}" for byte in char.encode(errors=errors))


def _powershell_word(word: str) -> str:
    pieces = []
    for copyable, chars in groupby(word, _can_be_copied):
        if copyable:
            doubled = (char * 2 if char in _APOSTROPHES else char for char in chars)
            pieces.append("'" + "".join(doubled) + "'")
        else:
            pieces += [f"[Text.Encoding]::UTF8.GetString(@({_bytes_of(char)}))" for char in chars]
    return pieces[0] if len(pieces) == 1 else "(" + " + ".join(pieces) + ")"


def _bytes_of(char: str) -> str:
    return ",".join(map(str, char.encode(errors="replace")))
