"""An index that the released version wrote opens whole."""

import json
import shutil

import pytest

from ctxcore.index import migration
from tests.chat import HOUR, Chat
from tests.conftest import ROOT
from tests.index import format_1
from tests.index.helpers import connect, counts, requests, sql, start, totals

# Three in `kept`, its subagent, the fork's own, five in `shortened`, two in `relayed`, `advised`.
STORED = 13


@pytest.fixture(autouse=True)
def released_index(home):
    sql(home, (ROOT / "tests/index/history-format-1.sql").read_text())


def contents(home):
    with connect(home) as connection:
        return list(connection.iterdump()), connection.execute("PRAGMA user_version").fetchone()


def test_every_request_is_kept_with_those_that_were_set_aside(home):
    report = home.json("audit", "--all")
    assert counts(home, "conversation") == {
        "kept": 4,
        "fork": 1,
        "shortened": 5,
        "relayed": 2,
        "advised": 1,
    }
    assert report["totals"]["subagent_requests"] == 1
    assert report["totals"]["cache_write_1h_tokens"] == 1000
    assert report["totals"]["output_tokens"] == 11 * 200 + 9 + 50
    assert {row["model"]: row["usd"] for row in report["by_model"]}["claude-fable-5-2"] == 0.56
    assert contents(home)[1] == (2,)


def test_transcripts_that_still_exist_are_read_again_by_todays_rules(home):
    format_1.kept(home.config)
    format_1.shortened(home.config, 3)
    format_1.relayed(home.config)
    report = home.json("audit", "--all")
    (relayed,) = [row for row in report["by_conversation"] if row["conversation"] == "relayed"]
    assert (relayed["requests"], relayed["peak_context"]) == (4, 120_000)
    assert report["totals"]["requests"] == STORED + 2


def test_a_deleted_transcript_joins_the_project_that_its_folder_is_named_after(home):
    format_1.kept(home.config)
    assert counts(home, "project") == {"/work/app": STORED - 1, "-work-shop": 1}


def test_what_came_before_a_prompt_is_still_understood(home):
    assert home.json("audit", "--all", "--backtest")["backtest"]
    with connect(home) as connection:
        stored = [json.loads(rows) for (rows,) in connection.execute("SELECT rows FROM requests")]
    (after_compaction,) = [row for rows in stored for row in rows if row[0] == "kept-3"]
    (since,) = [field for field in after_compaction if isinstance(field, dict)]
    assert (since["compacted"], since["compacted_at"]) == (True, since["asked"])


def test_an_index_that_was_moved_before_the_upgrade(home, monkeypatch):
    moved = shutil.move(home.state, home.root / "elsewhere")
    monkeypatch.setenv("CTX_GUARD_STATE_DIR", str(moved))
    assert requests(home) == STORED


def test_a_failure_at_the_last_step_leaves_format_1_as_it_was(home, monkeypatch):
    before = contents(home)
    real = migration._from_format_1

    def failing(*args):
        real(*args)
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(migration, "_from_format_1", failing)
        assert "No space left" in home.cli("audit").err
    assert contents(home) == before
    assert requests(home) == STORED


KILLED_AT = """
import itertools, os
from ctxcore.index.database import Database
statements = itertools.count()
real = Database.query
def query(*args):
    if next(statements) == {}:
        os._exit(9)
    return real(*args)
Database.query = query
"""


def test_a_kill_before_any_statement_loses_nothing(home):
    format_1.shortened(home.config, 3)
    before = contents(home)
    for statement in range(3, 1000, 13):
        process = start("history", "--quiet", before=KILLED_AT.format(statement))
        process.communicate(timeout=60)
        if process.returncode == 0:
            break
        assert contents(home) == before
    assert statement > 50
    assert requests(home) == STORED


def test_two_migrations_at_once(home):
    for process in [start("audit", "--all", "--json") for _ in range(2)]:
        assert json.loads(process.communicate(timeout=60)[0])["totals"]["requests"] == STORED
    assert totals(home)["requests"] == STORED


def test_a_relays_chat_keeps_the_requests_that_its_transcript_has_lost(home):
    chat = Chat(home.config / format_1.FOLDER / "relayed.jsonl")
    chat.turn(50_000, 60, id="relayed").turn(50_001, 30, id="relayed")
    assert counts(home, "conversation")["relayed"] == 3


def test_a_stored_request_keeps_the_output_that_a_restored_transcript_lacks(home):
    before = totals(home)["output_tokens"]
    Chat(home.config / format_1.FOLDER / "kept.jsonl").begin(9 * HOUR, id="kept-1", output=1)
    Chat(home.config / format_1.FOLDER / "fork.jsonl").begin(9 * HOUR, id="kept-1", output=1)
    assert totals(home)["output_tokens"] == before


def test_a_copy_that_knows_its_directory_is_preferred(home):
    Chat(home.config / "projects/p/copy.jsonl", cwd="/work/known").turn(80_000, id="advised-1")
    assert counts(home, "project")["/work/known"] == 1


def test_a_folder_that_was_read_with_config_dir_stays_apart(home):
    theirs = str(home.root / "theirs")
    with connect(home) as connection:
        connection.execute("UPDATE transcripts SET root = ? WHERE path LIKE '%advised%'", [theirs])
    assert (requests(home), requests(home, "--config-dir", theirs)) == (STORED - 1, 1)


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_deleted_colleagues_folder_stays_apart_with_the_state_elsewhere(
    home, monkeypatch, has_moved
):
    own = home.root / "old-home/.claude" if has_moved else home.config
    with connect(home) as connection:
        connection.execute("UPDATE transcripts SET root = ?", [str(own.resolve())])
        connection.execute(
            "UPDATE transcripts SET root = ? WHERE path LIKE '%advised%'",
            [str(home.root / "theirs")],
        )
    monkeypatch.setenv("CTX_GUARD_STATE_DIR", str(home.state.rename(home.root / "state")))
    assert requests(home) == STORED - 1
