"""Choosing a day, a project or a conversation narrows the rest of the page."""

import pytest

from ctxcore.display.formats import usd
from tests.chat import DAY, HOUR

EVERY_CHAT = ["login", "invoices", "readme", "typo"]


def spend(home, *args):
    return usd(home.json("audit", *args)["totals"]["usd"])


def test_a_day_shows_its_projects_and_conversations(home, three_days, visit):
    reader = visit()
    assert "in “login”" in reader.hover("#days-chart", 0.5)[3]
    reader.click_chart("#days-chart", 0.5)
    that_day = spend(home, "--since", "2027-01-01", "--until", "2027-01-01")
    assert reader.heading() == ("on Jan 1, 2027", that_day)
    assert reader.chats() == ["login", "invoices", "typo"]
    assert [row[0] for row in reader.rows("#by-project")] == ["~/app", "~/billing"]
    reader.click_chart("#days-chart", 0.5)
    assert reader.chats() == EVERY_CHAT


def test_a_project_is_named_in_the_heading_with_its_dates(home, three_days, visit):
    reader = visit()
    reader.click("#by-project >> text=~/app")
    in_app = spend(home, "--project", home.project)
    assert reader.heading() == ("in ~/app from Dec 31, 2026 to Jan 2, 2027", in_app)
    assert reader.chats() == ["login", "readme"]
    assert reader.texts("details.floor:visible summary span") == ["~/app"]
    assert reader.page.title() == "Claude Code spend in ~/app from Dec 31, 2026 to Jan 2, 2027"


def test_the_commands_own_filter_stays_in_the_heading(three_days, visit):
    reader = visit("--all", "--project", "app")
    assert reader.text("#scope") == "in ~/app from 2026-12-31 to 2027-01-02"
    reader.click("#costliest-day a")
    assert reader.text("#scope") == "in ~/app on Jan 1, 2027"


def test_a_conversation_narrows_the_days_and_the_projects(three_days, visit):
    reader = visit()
    reader.click("#chat-list >> text=invoices")
    cost = usd(reader.figures["by_conversation"][1]["usd"])
    assert reader.heading() == ("in “invoices” on Jan 1, 2027", cost)
    assert reader.text("#chat-name") == "invoices"
    assert [row[0] for row in reader.rows("#by-project")] == ["~/billing"]
    assert len(reader.every_reading("#days-chart")) == 1
    assert reader.chats() == EVERY_CHAT


def test_a_conversation_that_reaches_beyond_the_day_says_so(three_days, visit):
    reader = visit(address="#day=2027-01-01&chat=id-login")
    assert f"shown whole: {reader.text('#total')} of it is in" in reader.text("#chat-role")
    assert reader.texts("#chat-facts dd")[0] == usd(reader.figures["by_conversation"][0]["usd"])


def test_back_and_forward_go_through_the_choices(three_days, visit):
    reader = visit()
    seen = [(reader.heading(), reader.chats())]
    for target in "#costliest-day a", "#by-project >> text=~/billing", "#chat-list >> text=typo":
        reader.click(target)
        seen.append((reader.heading(), reader.chats()))
    assert len({heading for heading, _ in seen}) == 4
    for earlier in reversed(seen[:-1]):
        reader.back()
        assert (reader.heading(), reader.chats()) == earlier
    reader.forward()
    assert (reader.heading(), reader.chats()) == seen[1]


def test_each_choice_can_be_undone_by_itself(three_days, visit):
    reader = visit(address="#day=2027-01-01&project=~/billing&chat=id-typo")
    assert reader.texts(".chip") == ["Jan 1, 2027", "~/billing", "typo"]
    reader.click(".chip >> text=~/billing")
    assert reader.texts(".chip") == ["Jan 1, 2027", "typo"]
    reader.click("text=Show all")
    assert reader.heading() == ("since 2026-12-20", usd(reader.figures["totals"]["usd"]))


@pytest.mark.parametrize(
    "address",
    ["#day=soon", "#chat=gone&project=gone", "#from=2030-01-01&to=1900-01-01", "#%E0%A4%A", "#x"],
)
def test_an_address_that_names_nothing_shows_everything(three_days, visit, address):
    assert visit(address=address).chats() == EVERY_CHAT


def test_a_selection_without_requests_says_so(three_days, visit):
    reader = visit(address="#day=2026-12-31&project=~/billing")
    assert reader.heading() == ("in ~/billing on Dec 31, 2026", "$0.00")
    assert reader.text("#by-model") == "No requests in this selection."
    reader.click("text=Look everywhere")
    assert reader.chats() == EVERY_CHAT


def test_a_year_is_drawn_by_week_and_a_week_opens_into_days(home, visit):
    home.chat("old").begin(360 * DAY)
    home.chat("new").begin(3 * DAY).turn(90_000, HOUR)
    reader = visit("--all")
    assert reader.text("#days-unit") == "week"
    reader.focus("#days-chart")
    reader.press("End", "Enter")
    assert reader.text("#scope") == "from Dec 28, 2026 to Jan 2, 2027"
    assert reader.text("#days-unit") == "day"
    reader.press("End", "Enter")
    assert reader.text("#scope") == "on Jan 2, 2027"


def test_every_conversation_is_listed_with_its_title_and_opens(home, visit):
    titles = [f"task {number}" for number in range(45)]
    for number, title in enumerate(titles):
        chat = home.chat(f"c{number}").begin(HOUR, floor=90_000 - 1000 * number)
        chat.line({"type": "ai-title", "aiTitle": title})
    reader = visit()
    listed = reader.chats()
    while reader.page.locator("#next-page").is_enabled():
        reader.click("#next-page")
        listed += reader.chats()
    assert listed == titles
    reader.click("#chat-list >> text=task 44")
    assert "Context: 46,000 tokens" in reader.hover("#timeline", 0.5)
    reader.page.reload()
    reader.page.wait_for_selector("html.scripted")
    assert reader.texts("#chat-list [aria-current] .name") == ["task 44"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("INVOÍC", ["invoices"]),
        ("billing ty", ["typo"]),
        ("id-readme", ["readme"]),
        ("2026-12-31", ["login"]),
        ("(.*", []),
    ],
)
def test_search(three_days, visit, typed, expected):
    reader = visit()
    reader.page.fill("#search", typed)
    assert reader.chats() == expected


def test_the_list_has_dates_and_other_orders(three_days, visit):
    reader = visit()
    assert reader.texts("#chat-list small")[0] == "Dec 31, 2026 to Jan 1, 2027 · peak 300k · app"
    reader.page.select_option("#order", "newest")
    assert reader.chats()[0] == "readme"


def test_a_command_is_a_title_as_it_was_typed(home, visit):
    command = (
        "<command-message>superpowers:brainstorming</command-message>\n"
        "<command-name>/superpowers:brainstorming</command-name>"
    )
    home.chat().prompt(command, HOUR).reply(35_000, HOUR)
    assert visit().chats() == ["/superpowers:brainstorming"]
