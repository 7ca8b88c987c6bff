import pytest

import brushfire as bf
from brushfire.formats import load_scenario, parse_grid
from tests.formats.maps.samples import MOVING_AI, ROOM, picture


def test_s_and_g_are_terrain_and_not_marks():
    grid = parse_grid(MOVING_AI.encode(), "a.map")
    assert (picture(grid), dict(grid.marks), grid.frame) == (ROOM, {}, None)


def test_water_can_be_made_floor():
    assert picture(parse_grid(MOVING_AI.encode(), "a.map", floor="W"))[1] == "....."


def test_the_header_may_come_in_any_order_and_case():
    text = MOVING_AI.replace("type octile\nheight 3\nwidth 5", "Width\t5\nHEIGHT  3")
    assert picture(parse_grid(text.encode(), "a")) == ROOM


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("O...@\n", "", "says 3 rows, and there are 2: the file is cut short"),
        ("O...@\n", "O..", "line 7: .* 5 columns, and this row has 3: the file is cut short"),
        ("O...@\n", "O...@\n.....", "says 3 rows, and there are 4"),
        ("G.W.S", "G.W.S.", "line 6: .* this row has 6"),
        ("G.W.S", "G.?.S", r"line 6, column 3: unknown character '\?'"),
        ("width 5", "width five", "line 3: expected `width NUMBER`, not 'width five'"),
        ("height 3", "height 0", "has no cells"),
        ("map\n", "", "line 4: expected `map`"),
    ],
)
def test_a_map_that_disagrees_with_its_header_is_explained(old, new, message):
    with pytest.raises(bf.InvalidInput, match=message):
        parse_grid(MOVING_AI.replace(old, new).encode(), "a.map")


def scenario(tmp_path, text):
    (tmp_path / "a.scen").write_text(text)
    return load_scenario(tmp_path / "a.scen")


@pytest.mark.parametrize(
    "text",
    [
        "version 1\n0\tmaps/a.map\t5\t3\t4\t0\t1\t2\t3.83\n",
        "version 1.0\n\n0 C:\\My Maps\\a b.map 5 3 4 0 1 2 3.83  \n\n",
        "0\ta.map\t5\t3\t4\t0\t1\t2\t3,83",
    ],
)
def test_in_a_scenario_x_is_the_column(tmp_path, text):
    [query] = scenario(tmp_path, text)
    assert (query.shape, query.start, query.goal, query.length) == ((3, 5), (0, 4), (2, 1), 3.83)
    assert query.matches(1 + 2 * 2**0.5)
    assert not query.matches(3.84)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0 a.map 5 3 4 0 1 2", "line 2: expected bucket, map"),
        ("0 a.map 5 3 4 0 1 2 nan", "line 2: expected bucket, map"),
        ("0 a.map 5 3 4 3 1 2 3", "line 2: x 4, y 3 is off a map 5 wide and 3 high"),
        ("x", "line 2: expected bucket, map"),
        ("", "has no queries"),
    ],
)
def test_a_bad_scenario_is_explained(tmp_path, row, message):
    with pytest.raises(bf.InvalidInput, match=message):
        scenario(tmp_path, f"version 1\n{row}\n")
