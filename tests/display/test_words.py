"""Both languages say the same, and advice fits the screen in either."""

import string

import pytest

from ctxcore.display import message_words, status_words, words
from tests.chat import HOUR

# The client indents a hook's message by this much.
INDENT = 5


def phrases(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple) and all(isinstance(text, str) for text in value):
        return [value]
    if isinstance(value, (tuple, list)):
        return [phrase for inner in value for phrase in phrases(inner)]
    return []


def fields(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


@pytest.mark.parametrize("module", [words, message_words, status_words])
def test_both_languages_take_the_same_values(module):
    catalogue = phrases({name: value for name, value in vars(module).items() if name.isupper()})
    assert len(catalogue) > 20
    for english, spanish in catalogue:
        assert fields(english) == fields(spanish), english


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("model", ["claude-opus-5-6", "claude-mythos-preview", "claude-opus-9"])
@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "PostToolBatch", "Stop"])
def test_advice_takes_at_most_two_lines_of_80_columns(home, language, model, event):
    env = {"CTX_GUARD_LANG": language, "CTX_GUARD_WARN": "50k"}
    for context in 60_000, 120_000, 250_000, 350_000, 370_000, 950_000:
        for ago in 5, 259, 51 * 60, 3 * HOUR:
            ttl = "5m" if ago < 300 else "1h"
            chat = home.chat(f"{context}-{ago}").begin(9 * HOUR)
            chat.turn(context, ago, model=model, ttl=ttl)
            advice = (home.hook(chat, event, env=env) or "").splitlines()[1:]
            assert len(advice) == 2 or (event == "SessionStart" and context < 100_000)
            assert all(len(line) <= 80 - INDENT for line in advice), advice
    assert home.log() == ""


def test_status_speaks_spanish_and_its_json_does_not(home, chat, monkeypatch):
    monkeypatch.setenv("CTX_GUARD_LANG", "es")
    chat.turn(250_000, ago=20)
    shown = home.cli("status").out
    assert "Qué lo ha llenado" in shown and "request" not in shown
    assert home.json("status")["sources"]["context"] == "the last request's whole input"
