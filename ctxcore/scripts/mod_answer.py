"""What Python can ask the mod to do. ctxcore/mod/register.js reads these fields by name."""

from __future__ import annotations

from ctxcore.claude.mod_event import Memory
from ctxcore.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


class Command(Fields):
    name: str = ""
    description: str = ""
    argumentHint: str = ""
    immediate: bool = False  # it runs during a turn too


class Notice(Fields):
    title: str = ""
    text: str = ""


class Toast(Fields):
    text: str = ""
    ms: int = 0


class Draft(Fields):
    text: str = ""
    no_box: str = ""  # shown above the text where there is no input box to put it in


class Question(Fields):
    header: str = ""
    text: str = ""
    choices: Mapping[str, str] = {}  # each label, and the name that it is reported by


class Mark(Fields):
    """Added to an event on its way to the command hooks."""

    ctxcore_answered: bool = False


class Answer(Fields):
    """A field that is not set asks for nothing."""

    # These hold until the next answer.
    events: Sequence[str] = ()  # the only ones to pass on
    line: str = ""  # in the terminal, under the user's own status line
    pinned_line: str = ""  # in an IDE
    wake_ms: int = 0  # when to send a timer event
    # These are done once.
    memory: Memory = Memory()  # what has changed in it
    command: Command = Command()
    excuse: str = ""  # to show if the command ever gets no answer
    say: str = ""  # a line in the conversation, under our name
    report: str = ""  # a block of text there
    draft: Draft = Draft()
    toast: Toast = Toast()
    notice: Notice = Notice()
    mark: Mark = Mark()
    question: Question = Question()
    drop: str = ""  # why the prompt is not sent
    run: str = ""  # a command of the client's to run then
