"""`floor`: steps, their causes, and the split of the current floor."""

import json
import re

import pytest

from tests.chat import DAY, OPUS

RULES = "/work/app/CLAUDE.md"


def text_of(tokens):
    return "abc " * tokens


def tool(name, tokens, **extra):
    return {"name": name, "description": text_of(tokens), **extra}


def attach(chat, ago, kind, **fields):
    return chat.record(ago, attachment={"type": kind, **fields}, type="attachment")


def opening(home, day, floor, memory=None, skills=None, tools=(), prompt="hi", **options):
    """A chat `day` days ago, with its head as a client that logs whole requests writes it."""
    model, ago = options.pop("model", OPUS), day * DAY
    chat = home.chat(f"day-{day}", **options).prompt(prompt, ago)
    if skills:
        listing = "\n".join(f"- {name}: {text_of(size)}" for name, size in skills.items())
        attach(chat, ago, "skill_listing", content=listing, names=list(skills))
    shape = {"system": [{"text": text_of(2000)}], "tools": [tool("Bash", 1000), *tools]}
    chat.line({"type": "api-request-shape", "shapeHash": "main", "shape": shape})
    chat.line({"type": "api-request", "id": f"ref-{day}", "shapeHash": "main"})
    if memory:
        files = [{"path": path, "content": text_of(size)} for path, size in memory.items()]
        attach(chat, ago, "instructions", files=files)
    return chat.reply(floor, ago, model, write=floor, record={"requestRef": f"ref-{day}"})


def bare(home, *floors, **options):
    """A chat a day, oldest first, from a client that records no parts."""
    for index, floor in enumerate(floors):
        home.chat(f"bare-{index}", **options).begin((len(floors) - index) * DAY, floor)


def project(home):
    (found,) = home.json("floor")["projects"]
    return found


def parts(home):
    return {part["kind"]: part for part in project(home)["current"]["parts"]}


def changes(step):
    return [(one["kind"], one["name"], one["change"]) for one in step["changes"]]


@pytest.mark.parametrize(
    ("floors", "steps", "now"),
    [
        ([30, 30, 30, 40, 40, 40], [10], 40),
        ([30, 30, 30, 60, 30, 30], [], 30),
        ([30, 30, 55, 60, 30, 30], [], 30),
        ([60, 30, 30, 30, 30], [], 30),
        ([30, 30, 30, 60], [], 30),
        ([30, 30, 30, 31, 31, 31, 31], [], 31),
        ([30, 30, 30, 70, 40, 40, 40], [10], 40),
        ([40, 40, 40, 25, 25, 25, 35, 35, 35], [-15, 10], 35),
        ([19, 22, 42, 42, 19, 20], [3], 21),
        ([30], [], 30),
    ],
)
def test_a_step_has_to_persist(home, floors, steps, now):
    bare(home, *(floor * 1000 for floor in floors))
    found = project(home)
    assert [step["tokens"] for step in found["steps"]] == [step * 1000 for step in steps]
    assert found["floor"] == now * 1000
    assert [sample["tokens"] // 1000 for sample in found["samples"]] == floors


def test_of_many_steps_the_largest_and_the_latest_are_shown(home):
    levels = [20, 90, 20, 24, 20, 25, 20, 26, 20, 27, 24]
    bare(home, *(level * 1000 for level in levels for _ in range(3)))
    moves = re.findall(r"^[\d-]+  ([+-]\d+)", home.cli("floor").out, re.M)
    assert moves == ["+70", "-70", "+5", "-5", "+6", "-6", "+7", "-3"]


def test_a_step_names_the_memory_file_and_the_skill(home):
    for day in 9, 8, 7:
        opening(home, day, 20_000, skills={"old": 100})
    for day in 6, 5, 4:
        opening(home, day, 29_000, {RULES: 8000}, {"old": 100, "plugin:deploy": 300})
    (step,) = project(home)["steps"]
    assert (step["day"], step["tokens"]) == ("2026-12-27", 9000)
    assert changes(step) == [("memory_file", RULES, "added"), ("skill", "plugin:deploy", "added")]
    assert step["unattributed_tokens"] == pytest.approx(700, abs=10)
    shown = home.cli("floor").out
    assert "2026-12-27  +9.0k  20.0k → 29.0k" in shown
    assert f"memory file {RULES} added (~8.0k)" in shown


def test_one_chat_is_enough_when_its_transcript_shows_the_cause(home):
    opening(home, 3, 20_000, {RULES: 100})
    opening(home, 2, 28_000, {RULES: 8100})
    found = project(home)
    assert changes(found["steps"][0]) == [("memory_file", RULES, "grew")]
    assert found["floor"] == 24_000
    assert "The floor counts as 24.0k until 3 chats show this." in home.cli("floor").out


def test_a_long_last_prompt_is_neither_a_step_nor_the_chat_explained(home):
    opening(home, 4, 20_000)
    opening(home, 3, 20_100)
    opening(home, 2, 29_000, prompt=text_of(9000))
    found = project(home)
    assert (found["steps"], found["current"]["measured_tokens"]) == ([], 20_100)


def test_a_step_names_client_model_and_mcp_server(home):
    server = [tool("mcp__tracker__find", 3000), tool("mcp__tracker__file", 3000)]
    opening(home, 3, 20_000, version="2.1.350")
    opening(home, 2, 26_000, tools=server, model="claude-sonnet-5-6")
    shown = home.cli("floor").out
    assert "client 2.1.350 → 2.1.358" in shown
    assert f"model {OPUS} → claude-sonnet-5-6" in shown
    assert "MCP server tracker added (~6.0k)" in shown


def test_a_model_that_was_used_on_both_sides_is_not_blamed(home):
    opening(home, 4, 20_000)
    opening(home, 3, 20_000, model="claude-sonnet-5-6")
    opening(home, 2, 28_000, {RULES: 8000})
    (step,) = project(home)["steps"]
    assert step["before"]["model"] == step["after"]["model"] == OPUS


def test_what_a_new_client_begins_to_record_is_not_called_added(home):
    for day in 9, 8, 7:
        home.chat(f"old-{day}", version="2.1.40").begin(day * DAY, 20_000)
    for day in 6, 5, 4:
        opening(home, day, 25_000, {RULES: 8000}, {"deploy": 300})
    (step,) = project(home)["steps"]
    assert (step["changes"], step["unattributed_tokens"]) == ([], 5000)
    assert "the client did not record every part" in home.cli("floor").out


def test_parts_and_remainder_make_the_measured_total(home):
    unloaded = tool("Later", 5000, defer_loading=True)
    opening(home, 1, 30_000, {RULES: 8000}, {"deploy": 300}, [unloaded])
    current = project(home)["current"]
    sizes = {part["kind"]: part["tokens"] for part in current["parts"]}
    expected = {"memory_file": 8000, "system_prompt": 2000, "tool": 1000, "skill": 300}
    assert sizes == pytest.approx(expected, abs=10)
    assert sum(sizes.values()) + current["unattributed_tokens"] == 30_000
    assert (current["scaled_down"], current["unrecorded"]) == (False, [])
    lines = [line.split() for line in home.cli("floor").out.splitlines()]
    assert ["memory", "files", "~8.0k", "27%"] in lines
    assert ["unattributed", "~18.7k", "62%"] in lines
    assert ["measured", "total", "30.0k", "100%"] in lines


def test_estimates_never_exceed_the_total(home):
    opening(home, 1, 10_000, {RULES: 30_000})
    current = project(home)["current"]
    assert current["scaled_down"]
    assert 0 <= current["unattributed_tokens"] < 5
    assert "scaled to fit" in home.cli("floor").out


def test_a_memory_file_on_a_very_long_line_is_read_whole(home):
    opening(home, 1, 120_000, {RULES: 100_000})
    assert parts(home)["memory_file"]["items"] == [{"name": RULES, "tokens": 100_000}]


def test_parts_come_from_attachments_where_no_request_is_logged(home):
    chat = home.chat(version="2.1.260").prompt(ago=60)
    names = ["Monitor", "mcp__my_tracker__find"]
    attach(chat, 60, "deferred_tools_delta", addedNames=names, addedLines=names)
    attach(
        chat, 60, "mcp_instructions_delta", addedNames=["my tracker"], addedBlocks=[text_of(200)]
    )
    attach(chat, 60, "agent_listing_delta", addedTypes=["Plan"], addedLines=[text_of(90)])
    attach(chat, 60, "hook_additional_context", hookName="SessionStart", content=[text_of(700)])
    attach(chat, 60, "skill_listing", content="- a: one\n- step: two\n- b", names=["a", "b"])
    attach(chat, 60, "prompt_snapshot", systemPrompt=[text_of(2000)])
    chat.reply(30_000, 60)
    attach(chat, 60, "prompt_snapshot", tools=[{"name": "Bash", "schema": tool("Bash", 1000)}])
    attach(chat, 50, "instructions", files=[{"path": "later.md", "content": text_of(500)}])
    found = parts(home)
    assert {kind: [item["name"] for item in part["items"]] for kind, part in found.items()} == {
        "system_prompt": [],
        "tool": ["Bash", "Monitor"],
        "hook": ["SessionStart"],
        "mcp_server": ["my_tracker"],
        "agent": ["Plan"],
        "skill": ["a", "b"],
        "first_prompt": [],
    }
    assert (found["system_prompt"]["tokens"], found["hook"]["tokens"]) == (2000, 700)


def test_malformed_attachments_count_for_nothing(home):
    chat = home.chat().raw(b"{not json\n")
    for kind in "instructions", "skill_listing", "deferred_tools_delta", "prompt_snapshot", "file":
        for junk in None, 7, [None, 7, [], {"path": 7}], {"file": []}:
            keys = ("files", "content", "names", "addedNames", "addedLines", "systemPrompt")
            attach(chat, 60, kind, **dict.fromkeys(keys, junk))
    chat.record(60, type="attachment", attachment=None).reply(30_000, 60)
    assert project(home)["current"]["unattributed_tokens"] > 29_990


def test_an_old_client_is_said_to_record_nothing(home):
    bare(home, 18_000, version="1.0.98")
    expected = "Client 1.0.98 did not record its system prompt, built-in tools or memory files"
    assert expected in home.cli("floor").out


def test_deleted_transcripts_keep_their_totals_and_the_index_keeps_no_part(home):
    chats = [opening(home, day, 20_000) for day in (9, 8, 7)]
    chats += [opening(home, day, 28_000, {"/secret-rules.md": 8000}) for day in (6, 5, 4)]
    assert "secret-rules" in home.cli("floor").out
    for chat in chats:
        chat.path.unlink()
    shown = home.cli("floor").out
    assert "+8.0k  20.0k → 28.0k" in shown
    assert "parts unknown: the transcripts are gone" in shown
    assert "only the total is known" in shown
    stored = b"".join(path.read_bytes() for path in home.state.rglob("*") if path.is_file())
    assert stored
    assert b"secret-rules" not in stored


def test_the_saving_is_the_audits(home):
    for name in "one", "two":
        home.chat(name, project=name, cwd=f"/{name}").begin().turn(40_000, 3500).turn(50_000, 3400)
    found, audit = home.json("floor"), home.json("audit", "--days", 90)
    saving = audit["what_if"]["smaller_floor_saving_usd"]
    assert found["smaller_floor_saving_usd"] == saving > 0
    shares = [row["smaller_floor_saving_usd"] for row in found["projects"]]
    assert shares == pytest.approx([saving / 2] * 2)
    assert f"A 10k smaller floor would have saved ${saving:.2f}" in home.cli("floor").out


def test_the_project_of_this_directory_is_always_explained(home):
    bare(home, 20_000)
    for name in "abcd":
        home.chat(name, project=name, cwd=f"/{name}").begin().turn(40_000, 3500)
    shown = home.cli("floor").out
    assert shown.count("the first request of a chat") == 3
    assert "app: the first request" in shown
    assert "`--project NAME` explains any other project." in shown


def test_names_stay_text(home):
    opening(home, 1, 20_000, {"[red]a\x1b[2J\ud800:smile:": 3000}, cwd="[bold]x")
    shown = home.cli("floor").out
    assert "[red]a [2J :smile:" in shown
    assert "[bold]x" in shown
    assert json.loads(home.cli("floor", "--json").out)["projects"][0]["project"] == "[bold]x"


def test_a_period_without_a_clean_start(home):
    home.chat().begin(200 * DAY)
    assert "No chat started clean since 2026-10-05" in home.cli("floor").out
    assert home.json("floor")["projects"] == []
