import io

import numpy as np
import pytest
from rich.console import Console

from brushfire.render import palette
from brushfire.render.cells import draw_cells, has_colour
from brushfire.render.textmap import map_text


def screen(width=80, colour=False, encoding="utf-8", no_color=False):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    system = "truecolor" if colour else None
    return Console(file=file, width=width, color_system=system, no_color=no_color)


def lines(console, *arguments, **options):
    rendered = console.render_lines(map_text(console, *arguments, **options), pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in rendered]


def test_values_that_do_not_fit_become_tenths():
    values = np.arange(20.0)[None] * 100
    assert lines(screen(39), values >= 0, values) == [
        "00112233445566778899",
        "0-9 distance, in tenths from 0 to 1,900",
    ]


def test_odd_rows_of_hexagons_are_shifted():
    assert lines(screen(), np.eye(2) == 0, hex=True)[:2] == ["# .", " . #"]


@pytest.mark.parametrize(("encoding", "expected"), [("utf-8", " → ↙ •"), ("ascii", " > / o")])
def test_arrows_fall_back_to_ascii(encoding, expected):
    steps = np.array([[[0, 1], [2, -1], [0, 0]]])
    drawn = lines(
        screen(encoding=encoding), np.ones((1, 3), bool), np.ones((1, 3)), directions=steps
    )
    assert drawn[0] == expected


@pytest.mark.parametrize(
    ("row", "above", "below"),
    [(1, [(-1, 0), (-1, 1)], [(1, 0), (1, 1)]), (2, [(-1, -1), (-1, 0)], [(1, -1), (1, 0)])],
)
def test_arrows_on_hexagons_point_at_the_neighbour_as_it_is_drawn(row, above, below):
    steps = np.zeros((4, 7, 2), np.int8)
    steps[row, 1:] = [*above, (0, -1), (0, 1), *below]
    drawn = lines(screen(), np.ones((4, 7), bool), np.ones((4, 7)), directions=steps, hex=True)
    assert drawn[row].split() == list("•↖↗←→↙↘")


def test_with_colour_each_cell_has_its_background():
    console = screen(colour=True)
    passable, values = np.array([[1, 1, 0, 1]], bool), np.array([[0, 5, np.inf, np.inf]])
    [row, _] = console.render_lines(map_text(console, passable, values), pad=False)
    assert [(cell.text.strip(), tuple(cell.style.bgcolor.triplet)) for cell in row] == [
        ("0", palette.HEAT[0]),
        ("5", palette.HEAT[-1]),
        ("", palette.WALL),
        ("", palette.FLOOR),
    ]


def test_a_large_map_is_shrunk_with_colour_and_left_out_without():
    passable = np.ones((100, 400), bool)
    assert map_text(screen(), passable) is None
    assert lines(screen(colour=True), passable, path=[(99, 399)])[:-1] == ["▀" * 80] * 10


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("hex", [False, True])
def test_no_row_is_ever_cut_off(colour, hex):
    for cols in range(1, 20 if hex else 41):
        values = np.arange(2.0 * cols).reshape(2, cols)
        ends = [(0, cols - 1), (1, cols - 1)]
        drawn = lines(screen(40, colour), values >= 0, values, path=ends, goals=ends, hex=hex)
        assert all(row.endswith("G") for row in drawn[:2])


def test_half_blocks_hold_two_rows_and_leave_the_last_half_clear():
    rgb = np.arange(9, dtype=np.uint8).reshape(3, 1, 3)
    [[first], [second]] = screen(colour=True).render_lines(draw_cells(rgb), pad=False)
    assert (first.style.color.triplet, first.style.bgcolor.triplet) == ((0, 1, 2), (3, 4, 5))
    assert (second.style.color.triplet, second.style.bgcolor) == ((6, 7, 8), None)


def test_colour_needs_a_colour_terminal_with_unicode():
    assert has_colour(screen(colour=True))
    assert not has_colour(screen(colour=True, no_color=True))
    assert not has_colour(screen(colour=True, encoding="ascii"))
