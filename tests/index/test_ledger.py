"""A request that was once seen stays counted, whatever becomes of its transcript."""

import os
import shutil

import pytest

from ctxcore.index import lines, scan, tasks, workers
from tests.bench import generate
from tests.chat import HOUR, NOW, Chat
from tests.index.helpers import counts, requests, sql, totals, turns


@pytest.fixture
def scanned(monkeypatch):
    stretches = []
    real = scan.run

    def recording(batch, summarise):
        stretches.extend((task.start, task.end) for task in batch)
        return real(batch, summarise)

    monkeypatch.setattr(scan, "run", recording)
    return stretches


def test_a_repeat_run_reads_only_new_bytes(home, chat, scanned):
    size = chat.path.stat().st_size
    assert (requests(home), requests(home)) == (1, 1)
    chat.turn(40_000)
    assert requests(home) == 2
    assert scanned == [(0, size), (size, chat.path.stat().st_size)]


@pytest.mark.parametrize(("cut", "counted", "unreadable"), [(50, 1, 1), (1, 2, 0)])
def test_a_half_written_line_counts_once_it_is_whole(home, chat, cut, counted, unreadable):
    whole = chat.turn(40_000).path.read_bytes()
    chat.path.write_bytes(whole[:-cut])
    assert (requests(home), home.json("audit")["unreadable_lines"]) == (counted, unreadable)
    chat.raw(whole[-cut:])
    assert (requests(home), home.json("audit")["unreadable_lines"]) == (2, 0)


def test_unreadable_lines_add_up_as_a_file_grows_and_start_over_when_it_is_rewritten(home, chat):
    clean = chat.path.read_bytes()
    for expected in 1, 2:
        chat.raw(b"junk\n")
        assert home.json("audit")["unreadable_lines"] == expected
    chat.path.write_bytes(clean)
    assert home.json("audit")["unreadable_lines"] == 0


def test_an_older_backup_takes_nothing_away(home):
    chat = turns(home.chat(), 10)
    backup = chat.path.read_bytes()
    turns(chat, 5, first=10)
    whole = totals(home)
    chat.path.unlink()
    assert totals(home) == whole
    chat.path.write_bytes(backup)
    assert totals(home) == whole
    chat.turn(70_000)
    assert requests(home) == 16


def test_a_backup_from_the_middle_of_a_reply_does_not_lower_its_output(home):
    chat = home.chat().prompt().reply(50_000, id="one", output=9)
    backup = chat.path.read_bytes()
    chat.reply(50_000, id="one", output=900)
    assert totals(home)["output_tokens"] == 900
    chat.path.write_bytes(backup)
    assert totals(home)["output_tokens"] == 900


def test_an_older_backup_of_the_history_itself_catches_up(home, chat):
    requests(home)
    backup = (home.state / "history.sqlite").read_bytes()
    turns(chat, 3)
    requests(home)
    (home.state / "history.sqlite").write_bytes(backup)
    assert requests(home) == 4


@pytest.mark.parametrize("more", [0, 1], ids=["same size", "larger"])
def test_a_file_that_was_rewritten_in_place_is_read_again(home, more):
    chat = home.chat().turn(40_000, id="first")
    assert requests(home) == 1
    rewritten = chat.path.read_bytes().replace(b"first", b"other")
    chat.path.write_bytes(rewritten)
    os.utime(chat.path, (NOW, NOW))
    turns(chat, more)
    assert requests(home) == 2 + more


def test_a_file_that_was_replaced_by_a_larger_one_is_read_again(home):
    """Both ends of what was read are the same; only the file's identity tells."""
    chat = home.chat().prompt("x" * 40_000).reply(40_000, id="first").prompt("x" * 40_000)
    assert requests(home) == 1
    replacement = chat.path.with_suffix(".new")
    replacement.write_bytes(chat.path.read_bytes().replace(b"first", b"other") + b"\n")
    replacement.replace(chat.path)
    assert requests(home) == 2


def test_a_transcript_that_moves_to_another_folder_is_one_transcript(home, chat, scanned):
    requests(home)
    chat.path.parent.rename(home.config / "projects/-work-shop")
    assert counts(home, "project") == {"~/app": 1}
    assert home.json("audit")["by_conversation"][0]["title"] == "go on"
    assert len(scanned) == 1


def test_another_chat_of_the_same_name_is_not_taken_for_a_moved_one(home, chat):
    requests(home)
    chat.path.unlink()
    home.chat(project="-work-shop", cwd="/work/shop").begin()
    assert counts(home, "project") == {"~/app": 1, "/work/shop": 1}


def test_it_is_private_and_holds_no_text(home, chat):
    chat.prompt("secret prompt").reply(40_000, message={"content": "secret reply"})
    chat.prompt("<local-command-stdout>Set model to secret</local-command-stdout>")
    chat.result("secret result" * 500).line({"aiTitle": "secret title"}).prompt("secret again")
    chat.system("away_summary", content="secret recap").raw(b'{"type":"user","secret')
    home.cli("audit")
    index = home.state / "history.sqlite"
    assert b"secret" not in index.read_bytes()
    assert os.name == "nt" or index.stat().st_mode & 0o777 == 0o600


def junk(home):
    (home.state / "history.sqlite").write_bytes(b"junk" * 999)


def another_programs(home):
    (home.state / "history.sqlite").unlink()
    sql(home, "CREATE TABLE recipes (name TEXT)")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda home: sql(home, "PRAGMA user_version = 3"), "upgrade ctxcore"),
        (lambda home: sql(home, "UPDATE transcripts SET entry = x'7b'"), "left as it is"),
        (junk, "left as it is"),
        (another_programs, "another program's"),
    ],
)
def test_a_history_that_cannot_be_read_is_never_dropped(home, chat, spoil, cause):
    requests(home)
    spoil(home)
    before = (home.state / "history.sqlite").read_bytes()
    ran = home.cli("audit")
    assert ran.status == 1 and cause in ran.err
    assert (home.state / "history.sqlite").read_bytes() == before


def test_a_read_only_home_still_gets_its_whole_history(home, chat, monkeypatch):
    requests(home)
    chat.path.unlink()
    home.chat("new").begin()
    before = (home.state / "history.sqlite").read_bytes()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert requests(home) == 2 and "cannot be written" in home.cli("audit").out
    assert (home.state / "history.sqlite").read_bytes() == before


@pytest.mark.posix
def test_pipes_and_loops_hang_nothing(home, chat):
    os.mkfifo(chat.path.with_stem("pipe"))
    (chat.path.parent / "loop").symlink_to(home.config / "projects")
    report = home.json("audit")
    assert report["totals"]["requests"] == 1
    assert ["pipe.jsonl: Not a regular file" in problem for problem in report["skipped"]] == [True]


def test_an_overlong_line_is_unreadable_and_the_rest_counts(home, chat, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 300_000)
    chat.prompt("x" * 1_900_000).turn(40_000)
    report = home.json("audit")
    assert (report["totals"]["requests"], report["unreadable_lines"]) == (2, 1)


def test_a_file_that_cannot_be_opened_is_named_and_tried_again(home, chat, monkeypatch):
    def refusing(file, end):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        home.chat("other").begin()
        requests(home)
        chat.turn(40_000)
        patch.setattr(scan, "_checksum", refusing)
        home.chat("new").begin()
        report = home.json("audit")
    assert (report["totals"]["requests"], len(report["skipped"])) == (2, 2)
    assert requests(home) == 4


def test_a_large_file_is_read_in_pieces_by_several_processes(home, monkeypatch):
    generate.history(home.config, files=3, requests=400, now=NOW)
    whole = home.json("audit", "--all", "--backtest")
    shutil.rmtree(home.state)
    monkeypatch.setattr(tasks, "PIECE", 300_000)
    monkeypatch.setattr(workers, "WORTH_WORKERS", 0)
    assert home.json("audit", "--all", "--backtest") == whole


def test_a_later_piece_keeps_the_directory_in_which_the_chat_began(home, monkeypatch, scanned):
    chat = home.chat().begin()
    chat.cwd += "/src"
    turns(chat, 60)
    monkeypatch.setattr(tasks, "PIECE", 20_000)
    assert counts(home, "project") == {"~/app": 61}
    assert len(scanned) > 1
    chat.turn(50_000)
    assert counts(home, "project") == {"~/app": 62}


def test_a_subagent_belongs_to_its_parents_project_wherever_it_started(home, chat):
    path = chat.path.with_suffix("") / "subagents/agent-a.jsonl"
    Chat(path, "chat", cwd=str(home.project / "src"), side=True).begin()
    assert counts(home, "project") == {"~/app": 2}


def test_a_worktree_stays_with_its_repository_after_it_is_removed(home, chat):
    worktree = home.root / "feature"
    worktree.mkdir()
    (home.project / ".git/worktrees/feature").mkdir(parents=True)
    (home.project / ".git/worktrees/feature/commondir").write_text("../..\n")
    (worktree / ".git").write_bytes(f"gitdir: {home.project}/.git/worktrees/feature\n".encode())
    home.chat("other", project="-feature", cwd=str(worktree)).begin(2 * HOUR)
    assert home.cli("history", "--quiet").status == 0
    shutil.rmtree(worktree)
    assert counts(home, "project") == {"~/app": 2}


def test_a_project_can_be_chosen_by_the_name_that_its_folder_was_given(home, chat):
    home.chat("other", project="my-name", cwd="/work/shop").begin()
    assert counts(home, "project", "--project", "my-name") == {"/work/shop": 1}


def test_without_a_cwd_the_folder_names_the_project(home):
    home.chat("known", project="-work-app", cwd="/work/app").begin()
    for folder in "-work-app", "-work-app--claude-worktrees-x", "-work-shop":
        home.chat("bare", project=folder, cwd="").begin()
    assert counts(home, "project") == {"/work/app": 3, "-work-shop": 1}
