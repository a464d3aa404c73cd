"""The kinds of text in a report. Each says what may stay of it under `--anonymous`.

A field of the report is never a bare `str`. It is `Own` if ctxcore wrote the text, and some
kind of `Name` if the text came from a transcript or from the user.
"""

from __future__ import annotations

import re

from ctxcore import models, prices

_CLIENT_PURPOSES = (
    "away_summary",
    "compact",
    "generate_session_title",
    "prompt_suggestion",
    "web_fetch_apply",
    "web_search_tool",
)


class Own(str):
    """Our own words, or a date. It says nothing about the user."""

    __slots__ = ()


class Name(str):
    """Text from outside. An anonymous report shows a noun and a number in its place."""

    __slots__ = ()
    noun = "item"

    def public(self) -> str | None:
        """A spelling that anyone may see, if there is one."""
        return None

    def numbered(self, number: int) -> str:
        return f"{self.noun} {number}"


class Project(Name):
    __slots__ = ()
    noun = "project"


class Conversation(Name):
    __slots__ = ()
    noun = "chat"


class File(Name):
    __slots__ = ()
    noun = "file"


class Skipped(File):
    """A file or folder that could not be read, and why. The reason holds no name."""

    __slots__ = ()

    @classmethod
    def of(cls, path: str, reason: str) -> Skipped:
        return cls(f"{path}: {reason}")

    def numbered(self, number: int) -> str:
        reason = self.rpartition(": ")[2]
        return f"{super().numbered(number)}: {reason}"


class Title(Name):
    """An anonymous report has none: the conversation's number says as much."""

    __slots__ = ()


class Model(Name):
    """A gateway's model id can name a company, so only listed models are public."""

    __slots__ = ()
    noun = "model"

    @classmethod
    def of(cls, recorded: str) -> Model:
        return cls(recorded or "unnamed")

    def public(self) -> str | None:
        listed = models.canonical(self)
        return listed if listed in prices.LIST else None


class Version(Name):
    """Of the client. A private build may carry a name after the numbers."""

    __slots__ = ()
    noun = "version"

    def public(self) -> str | None:
        return self if re.fullmatch(r"[0-9.]+", self) else None


class Purpose(Name):
    """What the client made a side request for. A plugin's may carry the plugin's name."""

    __slots__ = ()
    noun = "purpose"

    def public(self) -> str | None:
        return self if self in _CLIENT_PURPOSES else None


class Diagnosis(Name):
    """The API's code for a cache miss, such as `tools_changed`. A gateway may say more."""

    __slots__ = ()
    noun = "diagnosis"

    def public(self) -> str | None:
        return self if re.fullmatch(r"[a-z]+(_[a-z]+)*_(changed|not_found)", self) else None
