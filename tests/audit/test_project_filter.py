"""The ways to name a project."""

import unicodedata

import pytest

from ctxcore.audit import project_filter

HOME = "/home/ana"
APP = "/home/ana/code/app"
TWO = "/home/ana/code/app-two"
API = "/home/ana/code/app/api"
KNOWN = [APP, TWO, API, HOME, "/srv/한글", "/srv/회사", "C:/Work/site", "-old-folder"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (".", {APP}),
        (APP + "/", {APP}),
        ("~/code/app", {APP}),
        ("~", {HOME}),
        ("../app-two", {TWO}),
        ("./src/deep", {APP}),
        ("./api/src", {API}),
        ("api", {API}),
        (APP + "/.claude/worktrees/x/src", {APP}),
        ("~/code", {APP, TWO, API}),
        ("app", {APP}),
        ("code/APP", {APP}),
        ("TW", {TWO}),
        ("ap", {APP, TWO, API}),
        ("한글", {"/srv/한글"}),
        (unicodedata.normalize("NFD", "회사"), {"/srv/회사"}),
        ("c:\\work\\site", {"C:/Work/site"}),
        ("c:\\work\\site\\src", {"C:/Work/site"}),
        ("-home-ana-code-app", {APP}),
        ("code-app", {APP}),
        ("-home-ana-code-app--claude-worktrees-x", {APP}),
        ("ana-code-app-t", {TWO}),
        ("-old-folder", {"-old-folder"}),
        ("nothing", set()),
        ("~/elsewhere", set()),
    ],
)
def test_what_a_text_selects(text, expected):
    assert project_filter.matching(text, KNOWN, APP, HOME) == expected


def test_a_bare_word_is_a_name_before_it_is_a_subfolder(home):
    for name in "docs", "src":
        (home.project / name).mkdir()
    here = home.project.as_posix()
    known = [here, "/work/docs"]
    assert project_filter.matching("docs", known, here, str(home.root)) == {"/work/docs"}
    assert project_filter.matching("src", known, here, str(home.root)) == {here}


@pytest.mark.parametrize("text", [".", "./src", "../site", "~/site", "c:\\work\\other\\..\\site"])
def test_paths_from_a_windows_directory(text):
    assert project_filter.matching(text, KNOWN, "c:\\Work\\site", "C:\\Work") == {"C:/Work/site"}


@pytest.mark.posix
def test_a_link_to_a_project_selects_it(home):
    link = home.root / "link"
    link.symlink_to(home.project)
    known = [home.project.as_posix()]
    assert project_filter.matching(str(link), known, "/", str(home.root)) == set(known)
