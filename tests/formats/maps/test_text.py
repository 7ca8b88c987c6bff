import random

import pytest

import brushfire as bf
from brushfire.formats import parse_grid
from brushfire.formats.maps import source
from tests import naive
from tests.formats.maps.samples import costs, picture


def read(text, **options):
    return parse_grid(text.encode(), "maze.txt", **options)


def test_random_ragged_maps_agree_with_a_naive_reader(monkeypatch):
    monkeypatch.setattr(source, "_BAND_CELLS", 16)
    rng = random.Random(1)
    for _ in range(200):
        rows = ["".join(rng.choices("##..  19SGHZ", k=rng.randrange(9))) for _ in range(6)]
        rows = ["#", *rows, " #"]
        grid = read("\n".join(rows))
        assert costs(grid) == naive.text_map_costs("\n".join(rows))
        for mark in "SGHZ":
            at = [(r, c) for r, row in enumerate(rows) for c, ch in enumerate(row) if ch == mark]
            assert list(grid.marks.get(mark, [])) == at


def test_spaces_on_the_left_are_floor_even_in_the_first_row():
    assert picture(read("  #\n#\n")) == ["..#", "#.."]


def test_a_way_may_lead_through_rows_of_spaces_at_the_edges():
    grid = read("     \n S#G \n     \n")
    assert grid.shape == (3, 5)
    assert bf.find_path(grid, *grid.marks["S"], *grid.marks["G"]).cost == 4


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("   \nS#G", ["...", ".#."]),
        ("\nS#G\r\n   \r\n   \r\n\r\n", [".#.", "...", "..."]),
        ("   \nS#G  \n #\n", ["...", ".#.", ".#."]),
        (" \n   \nS#G\n    ", ["...", ".#."]),
        ("  \nS#G\n    \n", [".#."]),
        ("   \n.#G\n   ", [".#."]),
    ],
)
def test_spaces_are_a_row_if_they_are_the_only_floor_and_as_wide_as_the_map(text, rows):
    assert picture(read(text)) == rows


def test_spaces_are_a_blank_line_where_floor_has_another_sign():
    assert (
        picture(read("   \n010\n   ", walls=1)) == picture(read("   \n_#_", floor="_")) == [".#."]
    )
    with pytest.raises(bf.InvalidInput, match="line 3, column 2"):
        read("\n   \n#?#")


@pytest.mark.parametrize(
    ("text", "walls"), [("X.*\n.X", "X*"), ("█ █\n █", "█"), ("+ |\n -", "+-|"), ("S.S\n.S", "S")]
)
def test_other_wall_characters_can_be_named(text, walls):
    assert picture(read(text, walls=walls)) == ["#.#", ".#."]


def test_other_floor_characters_and_marks_can_be_named():
    grid = read("#,,A\n_,B#", floor=",_", marks="AB")
    assert picture(grid) == ["#...", "...#"]
    assert dict(grid.marks) == {"A": [(0, 3)], "B": [(1, 2)]}


def test_an_unknown_character_is_reported_with_its_line_and_column():
    with pytest.raises(bf.InvalidInput, match=r"maze.txt, line 4, column 2: .*'█'.*--walls '█'"):
        read("\n\n###\n#█#\n")


def test_a_character_cannot_be_both_wall_and_floor():
    with pytest.raises(bf.InvalidInput, match="'X' is named in floor and"):
        read("X.", walls="X", floor="X")


@pytest.mark.parametrize("text", ["010\n001", "S10\n00G", "11\n11"])
def test_zeros_and_ones_are_ambiguous(text):
    with pytest.raises(bf.InvalidInput, match=r"only 0 and 1.*--walls 1"):
        read(text)


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"walls": 1}, ".#."), ({"walls": "0"}, "#.#"), ({"floor": "0"}, ".#.")],
)
def test_the_user_says_whether_zero_or_one_is_the_wall(options, expected):
    assert picture(read("010", **options)) == [expected]


def test_a_pelita_layout_has_its_players_as_marks():
    grid = read("######\n#a. y#\n#b .x#\n######\n")
    assert dict(grid.marks) == {"a": [(1, 1)], "b": [(2, 1)], "x": [(2, 4)], "y": [(1, 4)]}


def test_walls_of_x_are_not_mistaken_for_players():
    with pytest.raises(bf.InvalidInput, match="unknown character 'x'"):
        read("xxxx\nxaby\nxxxx\n")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("# # #\nS . #\n# . G\n", {}),
        ("  # # # \r\n  S . # \r\n  # . G", {}),
        ("X X X\nS . X\nX . G\n", {"walls": "X"}),
        ("1 1 1\nS 0 1\n1 0 G\n", {"walls": 1}),
    ],
)
def test_a_space_after_every_character_is_not_a_gap_in_the_walls(text, options):
    grid = read(text, **options)
    assert picture(grid) == ["###", "..#", "#.."]
    assert grid.marks == {"S": [(1, 0)], "G": [(2, 2)]}


def test_spaces_between_characters_can_still_be_floor():
    assert picture(read("# #\n# #")) == ["#.#", "#.#"]
    assert picture(read("# #\n. #", format="text")) == ["#.#", "..#"]


def test_one_message_names_the_whole_of_another_legend():
    with pytest.raises(bf.InvalidInput, match=r"line 1, column 1: .*--walls '\+-\|'"):
        read("+--+\n|  |\n+--+")
    with pytest.raises(bf.InvalidInput, match="line 2, column 3: a tab could be any number"):
        read("#####\n#S\t#\n#..G#")
