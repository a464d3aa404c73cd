"""Why a request missed. The warnings and the audit both ask this."""

import pytest

from ctxcore.claude.events import Since
from ctxcore.claude.requests import Request
from ctxcore.live import cache
from tests.chat import NOW, OPUS

BEFORE = Request(
    model=OPUS, version="2.1.358", effort="high", ttl=300, read=100_000, started=NOW, ended=NOW
)


def cause(gap=10, diagnosis="", before=BEFORE, **changes):
    after = before.updated(Request(started=NOW + gap, **changes))
    return cache.cause_of_miss(before, Since(), after, diagnosis)


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({}, "unknown"),
        ({"gap": 309}, "expired"),
        ({"gap": 400, "diagnosis": "tools_changed"}, "expired"),
        ({"model": "claude-sonnet-5-6"}, "model"),
        ({"model": "us.anthropic.claude-opus-5-6"}, "unknown"),
        ({"version": "2.1.359"}, "upgrade"),
        ({"effort": "low"}, "effort"),
        ({"fast": True}, "fast"),
        ({"diagnosis": "tools_changed"}, "diagnosis"),
        ({"diagnosis": "unavailable"}, "unknown"),
    ],
    ids=str,
)
def test_the_cause(case, expected):
    assert cause(**case) == expected


@pytest.mark.parametrize(
    ("model", "ttl", "expected"),
    [(OPUS, 0, "expired"), (OPUS, 3600, "unknown"), ("glm-5", 0, "unknown")],
)
def test_without_a_ttl_only_claudes_cache_is_taken_to_last_five_minutes(model, ttl, expected):
    assert cause(gap=600, before=BEFORE.updated(Request(model=model, ttl=ttl))) == expected
