"""From a record's directory to its project, its name, its transcripts and their titles."""

import os
import shutil
import subprocess
import unicodedata

import pytest

from ctxcore.claude import conversations, git, projects, titles
from ctxcore.claude.transcript import Transcript

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def run_git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", "-C", str(folder), *identity, *args], check=True, capture_output=True)


@pytest.fixture
def repository(home):
    run_git(home.project, "init", "-b", "trunk")
    run_git(home.project, "commit", "--allow-empty", "-m", "first")
    return home.project


def ids(home, directory):
    paths = conversations.of_project(str(home.config), str(directory))
    return [conversations.id_of(path) for path in paths]


@pytest.mark.parametrize(
    ("directory", "project"),
    [
        ("/gone/app/", "/gone/app"),
        ("/gone/app/.claude/worktrees/x", "/gone/app"),
        ("/gone/app/.claude/worktrees/x/src", "/gone/app"),
        ("/gone/app/.claude/worktrees/x/.claude/worktrees/y", "/gone/app"),
        ("/gone/app/worktrees/x", "/gone/app/worktrees/x"),
        ("/gone/back\\slash", "/gone/back\\slash"),
        ("c:\\code\\app\\.claude\\worktrees\\x", "C:/code/app"),
        ("\\\\?\\c:\\code\\app", "C:/code/app"),
        (unicodedata.normalize("NFD", "/gone/한글"), "/gone/한글"),
        ("/gone/nul\0", "/gone/nul\0"),
        ("/", "/"),
        ("", ""),
    ],
)
def test_the_project_of_a_directory_that_is_not_here(directory, project):
    assert projects.project_of(directory) == project


@needs_git
def test_a_linked_worktree_belongs_to_its_repository(home, repository):
    elsewhere = home.root / "fix"
    run_git(repository, "worktree", "add", "-b", "fix", str(elsewhere))
    assert projects.project_of(str(elsewhere)) == repository.as_posix()
    assert projects.project_of(str(elsewhere / "src")) == repository.as_posix()
    assert projects.project_of(str(repository / "src")) == (repository / "src").as_posix()
    assert git.branch(str(elsewhere / "src")) == "fix"
    assert git.branch(str(repository)) == "trunk"


@pytest.mark.parametrize(
    ("pointer", "project"),
    [
        ("../app/.git/worktrees/fix", "app"),
        ("../app/.bare/worktrees/fix", "app"),
        ("../app.git/worktrees/fix", "app.git"),
        ("../app/.git/modules/fix", "fix"),
    ],
)
def test_other_layouts_of_a_repository(home, pointer, project):
    (home.root / "fix").mkdir()
    (home.root / "fix/.git").write_text(f"gitdir: {pointer}\n")
    assert projects.project_of(str(home.root / "fix")) == (home.root / project).as_posix()


@pytest.mark.parametrize(
    ("directory", "home_folder", "name"),
    [
        ("/home/ana/code/app", "/home/ana", "~/code/app"),
        ("/home/ana", "/home/ana/", "~"),
        ("/home/anabel/app", "/home/ana", "/home/anabel/app"),
        ("/srv/app", "/", "/srv/app"),
        ("c:\\users\\Ana\\App", "C:\\Users\\ana", "~/App"),
    ],
)
def test_shown_names(directory, home_folder, name):
    assert projects.shown_name(directory, home_folder) == name


def test_only_windows_ignores_case():
    assert projects.identity("c:\\Code") == projects.identity("C:/code/")
    assert projects.identity("/Code") != projects.identity("/code")
    assert projects.is_folder_of("c--code", "C:\\Code")


def test_transcripts_are_found_by_their_records(home):
    worktree = home.project / ".claude/worktrees/x"
    home.chat("old").turn(1000)
    home.chat("renamed", project="chosen-name").turn(1000)
    home.chat("worktree", project="other", cwd=str(worktree)).turn(1000)
    home.chat("same-folder", cwd="/somewhere/else").turn(1000)
    home.chat("agent-1").turn(1000)
    for age, name in enumerate(["worktree", "renamed", "old"]):
        path = next(home.config.glob(f"projects/*/{name}.jsonl"))
        os.utime(path, (1e9 - age, 1e9 - age))
    assert ids(home, home.project) == ["worktree", "renamed", "old"]
    assert ids(home, worktree) == ["worktree", "renamed", "old"]


def test_a_drive_letter_in_either_case_finds_the_transcripts(home):
    home.chat(project="c--code-app", cwd="c:\\code\\app").turn(1000)
    assert ids(home, "C:\\code\\app") == ["chat"]


def test_a_cd_does_not_move_a_conversation_but_a_copy_does(home):
    wandering = home.chat("wandering", project="chosen-name").turn(1000)
    wandering.cwd += "/src"
    wandering.turn(2000)
    copied = home.chat("copied", cwd="/old/place").turn(1000)
    copied.cwd = str(home.project)
    copied.turn(2000)
    copied.cwd += "/src"
    copied.turn(3000)
    assert sorted(ids(home, home.project)) == ["copied", "wandering"]
    assert ids(home, "/old/place") == []


def test_a_conversation_is_found_by_its_id_or_the_start_of_it(home):
    paths = {name: home.chat(name, project=name).turn(1000).path for name in ("ab", "abc", "abd")}
    config = str(home.config)
    assert [os.path.normpath(path) for path in conversations.by_id(config, "ab")] == [
        str(paths["ab"])
    ]
    assert len(conversations.by_id(config, "a")) == 3
    assert conversations.by_id(config, "../ab/ab") == []


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("fix  the\nbug", "fix the bug"),
        (
            "<command-message>superpowers:brainstorming</command-message>",
            "/superpowers:brainstorming",
        ),
        ("<command-message>init is analyzing…</command-message>", "/init"),
        (
            "<command-message>review</command-message>\n<command-name>/review</command-name>\n"
            "<command-args>12 <b>now</b></command-args>",
            "/review 12 <b>now</b>",
        ),
    ],
)
def test_a_title_reads_as_it_was_typed(home, prompt, title):
    first = home.chat("first").prompt(prompt)
    last = home.chat("last").line({"type": "last-prompt", "lastPrompt": prompt})
    for chat in first, last:
        with Transcript(str(chat.path)) as file:
            assert titles.title_of(file) == title
