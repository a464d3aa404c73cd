"""The shell commands that run our two scripts: how they are written, and how they are found.

Settings travel between machines, so the *portable* form names no path of this one. It looks
for the copy in the config folder, and runs the user's own line alone where there is none.
Windows gets the *plain* form, `PYTHON -ES SCRIPT ...`, as nothing more is common to Git Bash
and PowerShell. Version 0.1 wrote the plain form everywhere.
"""

from __future__ import annotations

import re
import shlex
import sys
from typing import NamedTuple

from ctxcore.claude import shell
from ctxcore.claude.own_scripts import STATUSLINE, mentions
from ctxcore.scripts import other_line
from ctxcore.setup import runtime

# No PYTHON* variables and no site-packages: nothing of the user's can slow or break a run.
FLAGS = "-ES"
CONFIG_FOLDER = "${CLAUDE_CONFIG_DIR:-$HOME/.claude}"
_COPY = f"{CONFIG_FOLDER}/{runtime.FOLDER}"

# With no other line to fall back on, the shell has nothing left to do, and bash saves a fork.
# It passes over a link on PATH that leads nowhere.
_LINE_ALONE = f'PATH="{_COPY}:$PATH" {runtime.PYTHON_LINK} {FLAGS} "{_COPY}/{STATUSLINE}"'
# `command eval` makes one simple command of it all, so that a variable put in front of it
# or a pipe put after it still applies, at the cost of no further process.
_PORTABLE = (
    f'command eval \'script="{_COPY}/SCRIPT";'
    f' python="${{script%/*}}/{runtime.PYTHON_LINK}"; [ -x "$python" ] || python=python3;'
    f' [ -f "$script" ] && "$python" {FLAGS} "$script"'
)
_WITH_THEIRS = ' --beside "$beside"OPTIONS || /bin/sh -c "$beside"\''
_HOOK_ENDING = " || true'"

_WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|()<>`])+"""
_WORDS = re.compile(_WORD, re.DOTALL)
_OPTIONS = rf"(?:\s+--(?:beside|beside-hex|every|as)\s+{_WORD}|\s+(?:prompt|resume)\b)*"
_ARGUMENTS = re.compile(rf"(?:\s+-\w+)*\s+(?P<script>{_WORD})(?P<options>{_OPTIONS})", re.DOTALL)
_HARMLESS_ENDINGS = re.compile(r"(\s*(; exit 0|\|\| true|2>/dev/null|;))+\s*$")
_PYTHON = re.compile(r"(python|pypy)[^/\\]*$|\bpy(\.exe)?$")
# Where a whole command may stand: at the start or after an operator, and after any variables.
_COMMAND_POSITION = re.compile(rf"(?:^|[;&|\n])\s*(?:\w+=(?:{_WORD})?\s+)*$")


class Theirs(NamedTuple):
    """The user's earlier status line, as our command carries it."""

    command: str = ""
    every: float | None = None
    role: str = ""  # other_line.REPLACED or INHERITED, if it is not simply kept beside ours


NOTHING = Theirs()


class Call(NamedTuple):
    """A call of one of our scripts inside a command, and what the user wrote around it."""

    before: str
    text: str
    after: str
    theirs: Theirs
    python: str = ""  # these two are empty in the portable form
    script_path: str = ""

    def rewritten(self, text: str) -> str:
        """The whole command, with another call in place of this one."""
        if not _COMMAND_POSITION.search(self.before):
            # After a word such as `nice` only a program will do, which the portable form is not.
            text = self.text
        return self.before + text + self.after

    @property
    def has_other_commands(self) -> bool:
        """Whether the user added commands of their own, beyond a pipe or a redirection."""
        around = self.before + " " + _HARMLESS_ENDINGS.sub("", self.after)
        return bool(re.search(r";|&&|\n", _outside_words(around)))

    def replaced_by(self, command: str) -> str:
        """The whole command, with the user's own, or one that does nothing, for this call."""
        stand_in = "sh -c " + shlex.quote(command) if command else "true"
        return self.before + stand_in + self.after


def write(copy: runtime.Runtime, script: str, theirs: Theirs = NOTHING) -> str:
    if sys.platform == "win32":
        return _plain(runtime.interpreter(), str(copy.folder / script), theirs)
    if not theirs.command:
        return _alone(script)
    ending = _WITH_THEIRS.replace("OPTIONS", _options(theirs))
    return f"beside={shlex.quote(theirs.command)} {_PORTABLE.replace('SCRIPT', script)}{ending}"


def _alone(script: str) -> str:
    if script == STATUSLINE:
        return _LINE_ALONE
    return _PORTABLE.replace("SCRIPT", script) + _HOOK_ENDING


def _plain(python: str, script_path: str, theirs: Theirs) -> str:
    command = shell.join([python, FLAGS, script_path])
    if not theirs.command:
        return command
    # PowerShell and Git Bash each rewrite arguments in their own way.
    digits = theirs.command.encode(errors="surrogatepass").hex()
    return f"{command} --beside-hex {digits}{_options(theirs)}"


def _options(theirs: Theirs) -> str:
    options = ""
    if theirs.every:
        options += f" --every {theirs.every:.15g}"
    if theirs.role:
        options += f" --as {theirs.role}"
    return options


def find(command: str, script: str) -> Call | None:
    """Our call, if it stands at the top level of the command, where it can be replaced."""
    if not mentions(command, script):
        return None
    for word in _WORDS.finditer(command):
        call = _portable_at(command, word.start(), script) or _plain_at(command, word, script)
        if call:
            return call if _is_top_level(call.before) else None
    return None


def _portable_at(command: str, start: int, script: str) -> Call | None:
    opening = re.escape(_PORTABLE.replace("SCRIPT", script))
    with_theirs = re.escape(_WITH_THEIRS).replace("OPTIONS", r"(?P<options>[ \w.+-]*?)")
    pattern = f"beside=(?P<theirs>{_WORD}) {opening}{with_theirs}|{re.escape(_alone(script))}"
    match = re.compile(pattern, re.DOTALL).match(command, start)
    if match is None:
        return None
    theirs = NOTHING
    if match["theirs"]:
        theirs = _read_options(f"--beside {match['theirs']}{match['options']}")
    return Call(command[:start], match.group(), command[match.end() :], theirs)


def _plain_at(command: str, word: re.Match[str], script: str) -> Call | None:
    python = _unquote(word.group())
    arguments = _ARGUMENTS.match(command, word.end())
    if not arguments or not _PYTHON.search(python):
        return None
    script_path = _unquote(arguments["script"])
    if not (mentions(script_path, script) and script_path.endswith(script)):
        return None
    start = word.start()
    end = arguments.end()
    theirs = _read_options(arguments["options"])
    return Call(command[:start], command[start:end], command[end:], theirs, python, script_path)


def _read_options(options: str) -> Theirs:
    given = other_line.Options(shlex.split(options))
    return Theirs(given.command, given.every, given.role)


def words(command: str) -> list[str]:
    """The words of a command that does one thing and no more; otherwise none."""
    command = _HARMLESS_ENDINGS.sub("", command)
    if _outside_words(command).strip(" \t"):
        return []
    return shlex.split(command)


def _unquote(word: str) -> str:
    return "".join(shlex.split(word))


def _outside_words(command: str) -> str:
    """The spaces and operators of a command, and any quote that is not closed."""
    return _WORDS.sub("", command)


def _is_top_level(before: str) -> bool:
    operators = _outside_words(before)
    is_quoted = any(mark in operators for mark in "'\"`")
    return not is_quoted and operators.count("(") == operators.count(")")
