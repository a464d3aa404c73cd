"""What a new chat needs to know of a cleared one. It is read on demand and never stored."""

from __future__ import annotations

from ctxcore.claude import conversations, git, turns
from ctxcore.jsonio import items, obj, text

# Each tool that changes a file, and the argument that names the file.
_EDITORS = {
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "Write": "file_path",
    "NotebookEdit": "notebook_path",
}
_TODO_LIST = "TodoWrite"
_NEW_TASK = "TaskCreate"
_TASK_CHANGE = "TaskUpdate"
_TOOLS = {*_EDITORS, _TODO_LIST, _NEW_TASK, _TASK_CHANGE}
_CLOSED = ("completed", "deleted")
# What the client records outside a repository, and on no branch.
_NO_BRANCH = "HEAD"


class Handover:
    def __init__(self, transcript: str, directory: str) -> None:
        history = turns.read(transcript, _TOOLS)
        calls = [call for turn in history for call in turn.calls]
        self.session = conversations.id_of(transcript)
        self.prompts = _requests(history)
        self.reply, last_branch = turns.last_words(transcript, history)
        self.tasks = _open_tasks(calls)
        self.files = _edited([*_subagent_edits(transcript), *calls], directory)
        branches = [*(turn.branch for turn in history), last_branch]
        recorded = _last([branch for branch in branches if branch != _NO_BRANCH])
        self.branch = recorded or git.branch(directory) or ""

    @property
    def is_empty(self) -> bool:
        return not (self.prompts or self.reply or self.tasks or self.files)


def _requests(history: list[turns.Turn]) -> list[str]:
    """Some clients record `/compact` as they do a prompt."""
    prompts = [prompt for turn in history for prompt in turn.prompts]
    return [prompt for prompt in prompts if prompt.partition(" ")[0] != "/compact"]


def _last(values: list[str]) -> str:
    return next((value for value in reversed(values) if value), "")


def _open_tasks(calls: list[turns.ToolCall]) -> list[str]:
    """Older clients rewrite one list; newer ones create and change tasks one by one."""
    todos: list[str] = []
    subjects: dict[str, str] = {}
    closed: set[str] = set()
    for call in calls:
        if call.name == _TODO_LIST:
            listed = map(obj, items(call.arguments.get("todos")))
            todos = [text(one.get("content")) for one in listed if one.get("status") not in _CLOSED]
        elif call.name == _NEW_TASK:
            task = text(obj(call.result.get("task")).get("id"))
            subjects[task] = text(call.arguments.get("subject"))
            closed.discard(task)
        elif call.name == _TASK_CHANGE:
            _change_task(call, subjects, closed)
    tasks = [subject for task, subject in subjects.items() if task not in closed]
    return [subject for subject in todos + tasks if subject]


def _change_task(call: turns.ToolCall, subjects: dict[str, str], closed: set[str]) -> None:
    task = text(call.arguments.get("taskId"))
    status = call.arguments.get("status")
    if subject := text(call.arguments.get("subject")):
        subjects[task] = subject
    if status in _CLOSED:
        closed.add(task)
    elif status:
        closed.discard(task)


def _subagent_edits(transcript: str) -> list[turns.ToolCall]:
    calls = []
    for path in sorted(conversations.agent_files(transcript)):
        try:
            history = turns.read(path, _EDITORS, subagent=True)
        except OSError:  # the main chat's hand-over is still worth having
            continue
        calls += [call for turn in history for call in turn.calls]
    return calls


def _edited(calls: list[turns.ToolCall], directory: str) -> list[str]:
    """Each file once, the latest first."""
    edits = [call for call in reversed(calls) if call.name in _EDITORS]
    paths = [text(call.arguments.get(_EDITORS[call.name])) for call in edits]
    return list(dict.fromkeys(_within(directory, path) for path in paths if path))


def _within(directory: str, path: str) -> str:
    for separator in "/\\":
        if directory and path.startswith(directory + separator):
            return path.removeprefix(directory + separator)
    return path
