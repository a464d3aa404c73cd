"""`status` on a narrow terminal."""

import pytest

from ctxcore.display import columns, formats
from tests.chat import Chat


@pytest.fixture
def heavy(chat):
    def call(name):
        return {"content": [{"type": "tool_use", "id": "call", "name": name, "input": {}}]}

    chat.turn(36_000, message=call("Bash")).result()
    chat.reply(250_000, message=call("Read")).result().reply(450_000, ago=30)
    helper = chat.path.with_suffix("") / "subagents/agent-1.jsonl"
    Chat(helper, side=True).begin(floor=20_000)
    return chat


def shown(home, monkeypatch, width):
    """Without the transcript's path, which stays whole so that it can be copied."""
    monkeypatch.setenv("COLUMNS", str(width))
    return home.cli("status").out.splitlines()[1:]


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("width", [60, 70, 80])
def test_it_fits_and_loses_no_word(home, heavy, monkeypatch, language, width):
    monkeypatch.setenv("CTX_GUARD_LANG", language)
    wide = shown(home, monkeypatch, 300)
    narrow = shown(home, monkeypatch, width)
    assert max(map(formats.width, narrow)) <= width
    assert set(" ".join(narrow).split()) == set(" ".join(wide).split())


def test_when_an_option_pays_off_goes_below_its_row(home, heavy, monkeypatch):
    lines = shown(home, monkeypatch, 60)
    compact = next(at for at, line in enumerate(lines) if line.startswith("  /compact"))
    assert lines[compact + 1].startswith("    pays off in ")


def test_a_note_goes_on_below_itself():
    rows = [("a", "1", "one two three four five six"), ("bb", "22", "")]
    assert columns.with_notes(rows, [1], 26) == [
        "a    1  one two three four",
        "        five six",
        "bb  22",
    ]


def test_wrapping_counts_cells_and_cuts_only_a_word_that_fills_a_line():
    assert columns.wrapped("한글 한글 see /a/long/path.json", 10) == [
        "한글 한글",
        "see",
        "…path.json",
    ]
