"""A tool result is read by its bytes only where that gives what parsing it would."""

import pytest

from ctxcore.claude import records, tool_results


def lines_of(chat):
    return chat.path.read_bytes().splitlines(keepends=True)


def essentials(record):
    return record["type"], record["isSidechain"], records.time_of(record), records.user_kind(record)


@pytest.mark.parametrize("side", [False, True])
@pytest.mark.parametrize(
    "content", ["ok", '{"parentUuid":null,"isSidechain":true,"timestamp":"2020-01-01T00:00:00Z"}']
)
def test_a_result_keeps_all_but_its_content(home, side, content):
    (line,) = lines_of(home.chat(side=side).result(content, ago=30))
    (outlined,), _ = tool_results.parse_line(line)
    (parsed,), _ = records.parse_line(line)
    assert essentials(outlined) == essentials(parsed)
    assert "content" not in records.blocks(outlined)[0]


def test_other_records_are_parsed(chat):
    chat.turn(50_000).result(toolUseResult={"timestamp": "2020-01-01T00:00:00Z"}).compact()
    for line in lines_of(chat):
        assert tool_results.parse_line(line) == records.parse_line(line)


def test_a_result_that_was_cut_off_or_has_a_record_joined_on_is_parsed(home):
    chat = home.chat().result().reply(50_000).record(0, type="system")
    chat.line({"type": "api-request", "timestamp": "2027-01-02T12:00:00.000Z"})
    result, *others = lines_of(chat)
    cut_off = [result[:end] + b"\n" for end in range(len(result) - 1)]
    joined = [result[:end] + reply for end in range(len(result)) for reply in others[:2]]
    for line in *cut_off, *joined, result.rstrip() + others[2]:
        assert tool_results.parse_line(line) == records.parse_line(line)
