"""Tables that fit."""

from ctxcore.display import columns
from ctxcore.display.formats import width


def test_names_give_way_and_figures_do_not():
    rows = [("/review src/a.py and more", "~/code/clients/app", "$1,234.56"), ("a", "b", "$1.00")]
    assert columns.lines(rows, [2], 37) == [
        "/review src…  …clients/app  $1,234.56",
        "a             b                 $1.00",
    ]


def test_wide_characters_count_as_two_cells():
    lines = columns.lines([("한글" * 20, "1"), ("x", "22")], [1], 20)
    assert [width(line) for line in lines] == [20, 20]


def test_without_room_nothing_is_cut_below_a_readable_length():
    assert columns.lines([("x" * 30, "123")], [1], 5) == ["xxxxxxx…  123"]
