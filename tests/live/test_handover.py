"""The draft that `/ctx handover` makes of a cleared chat."""

import itertools

import pytest

from ctxcore.display import draft
from ctxcore.display.words import Words
from ctxcore.live.handover import Handover
from tests.chat import Chat

_calls = itertools.count()


def drafted(chat, language="en"):
    return draft.write(Handover(str(chat.path), chat.cwd), Words(language))


def says(chat, text):
    return chat.reply(50_000, message={"content": [{"type": "text", "text": text}]})


def uses(chat, tool, arguments, failed=False, **result):
    call = f"toolu_{next(_calls):06}"
    block = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
    chat.reply(50_000, message={"content": [block]})
    answer = {"type": "tool_result", "tool_use_id": call, "content": "ok", "is_error": failed}
    return chat.prompt([answer], toolUseResult=result)


def test_a_draft_has_what_was_asked_done_and_left(home):
    chat = home.chat("abc", cwd="/work/app").prompt("Add a\nlogin page")
    uses(chat, "Write", {"file_path": "/work/app/login.py"})
    uses(chat, "Edit", {"file_path": "/work/app/refused.py"}, failed=True)
    uses(chat, "Read", {"file_path": "/work/app/read.py"})
    uses(chat, "NotebookEdit", {"notebook_path": "/work/application/a.ipynb"})
    chat.prompt("Now test it", gitBranch="login")
    uses(chat, "Edit", {"file_path": "/work/app/login.py"})
    todos = [{"content": "Page", "status": "completed"}, {"content": "Tests", "status": "pending"}]
    uses(chat, "TodoWrite", {"todos": todos})
    says(chat, "Shall I use pytest?").prompt("yes")
    says(chat, "Two tests still fail.").error()
    assert drafted(chat) == (
        "I cleared the last chat to save tokens. This is where it stood.\n"
        "- I first asked: Add a login page\n"
        "- Later I asked: Now test it\n"
        "- I last asked: yes\n"
        "- Your last reply ended: Two tests still fail.\n"
        "- Open tasks: Tests\n"
        "- Files edited: login.py; /work/application/a.ipynb\n"
        "- Branch: login\n"
        "- I can go back with: claude --resume abc\n\n"
    )
    assert "- Tareas pendientes: Tests\n" in drafted(chat, "es")


def test_tasks_are_followed_through_their_changes(home):
    chat = home.chat().prompt("plan")
    for number, subject in enumerate(["one", "two", "three", "four"], start=1):
        uses(chat, "TaskCreate", {"subject": subject}, task={"id": str(number)})
    uses(chat, "TaskUpdate", {"taskId": "1", "status": "completed"})
    uses(chat, "TaskUpdate", {"taskId": "2", "status": "deleted"})
    uses(chat, "TaskUpdate", {"taskId": "3", "status": "completed"})
    uses(chat, "TaskUpdate", {"taskId": "3", "status": "in_progress"})
    uses(chat, "TaskUpdate", {"taskId": "4", "subject": "renamed"})
    assert "- Open tasks: three; renamed\n" in drafted(chat)


def test_what_a_rewind_undid_is_left_out(home):
    chat = says(home.chat().prompt("first"), "kept")
    before = chat.last
    uses(chat.prompt("wrong turn"), "Write", {"file_path": "/undone.py"})
    says(chat, "undone").prompt("further")
    chat.last = before
    chat.prompt("right turn")
    text = drafted(chat)
    assert "- I last asked: right turn\n- Your last reply ended: kept\n" in text
    assert not any(word in text for word in ("wrong", "undone", "further"))


def test_only_what_the_user_typed_counts_as_asked(home):
    chat = home.chat().prompt("<command-name>/clear</command-name>")
    chat.prompt(
        "<command-message>review</command-message><command-name>/review</command-name>"
        "<command-args>12</command-args>"
    )
    chat.prompt("the skill's body", isMeta=True).prompt("/compact keep the plan").compact()
    chat.prompt("a subagent's errand", isSidechain=True)
    opened = {"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}
    chat.prompt([opened, {"type": "text", "text": "look"}])
    for queued in "and the docs", "<task-notification>done</task-notification>":
        chat.record(0, type="attachment", attachment={"type": "queued_command", "prompt": queued})
    chat.prompt("[Request interrupted by user]")
    assert drafted(chat).splitlines()[1:4] == [
        "- I first asked: /review 12",
        "- Later I asked: look",
        "- I last asked: and the docs",
    ]


def test_files_that_a_subagent_edited_are_listed(home):
    chat = home.chat("main").prompt("delegate")
    helper = Chat(chat.path.with_suffix("") / "subagents/workflows/a/agent-1.jsonl", side=True)
    uses(helper.prompt("errand"), "Edit", {"file_path": "/theirs.py"})
    assert "- Files edited: /theirs.py\n" in drafted(chat)
    assert "errand" not in drafted(chat)


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("filler", ["word ", "漢", "🙂", "@a "])
def test_a_draft_of_the_longest_chat_is_short_and_keeps_both_ends(home, filler, language):
    chat = home.chat("s" * 200).prompt(f"Opening {filler * 200_000} closing.", gitBranch="b" * 300)
    for number in range(200):
        uses(chat, "Write", {"file_path": f"/{number}/{filler * 200}"})
        uses(chat, "TaskCreate", {"subject": filler * 500}, task={"id": str(number)})
    for size in 5000, 50, 50:
        chat.prompt(filler * size)
    text = drafted(says(chat, filler * 9000 + " What next?"), language)
    assert len(text.encode()) < 4500
    assert all(part in text for part in ("Opening", "closing.", "What next?", "/199/"))


def test_quoted_text_cannot_act(home):
    pasted = '<pasted_content id="1a">\n\x1b[2Jlog\ud800\n</pasted_content id="1a">'
    chat = home.chat().prompt(f"[Image #1] see @big.log, me@example.com {pasted}")
    assert drafted(chat).splitlines()[1] == (
        "- I first asked: (Image) see `@big.log,` me@example.com [2Jlog"
    )


@pytest.mark.parametrize("language", ["en", "es"])
def test_a_second_hand_over_keeps_the_first_request_and_does_not_nest(home, language):
    first = says(home.chat("first").prompt("Build the importer"), "Half done.")
    second = home.chat("second").prompt(drafted(first, language) + "Finish it")
    assert drafted(second).splitlines()[1:-1] == [
        "- I first asked: Build the importer",
        "- I last asked: Finish it",
        "- I can go back with: claude --resume second",
    ]


def test_a_chat_with_no_prompt_and_damaged_lines(home):
    chat = home.chat().raw(b'\xef\xbb\xbf{"role" \xff\n[1, "role"]\n')
    chat.line({"type": "assistant", "message": {"role": 1, "content": [None, {"name": []}]}})
    assert Handover(str(chat.path), "").is_empty
    assert drafted(says(chat, "Scheduled run done.")).splitlines()[1:2] == [
        "- Your last reply ended: Scheduled run done."
    ]
