"""Things are in the cells where Tiled draws them."""

import itertools
import json
import math
import random

import numpy as np
import pytest

import brushfire as bf
from brushfire.formats import parse_grid
from tests.formats.maps.samples import picture

SQUARE = 'orientation="orthogonal" tilewidth="16" tileheight="16"'
DIAMOND = 'orientation="isometric" tilewidth="32" tileheight="16"'
OBLIQUE = 'orientation="oblique" tilewidth="16" tileheight="16" skewx="16"'
HEXAGON = 'orientation="hexagonal" tilewidth="{}" tileheight="{}" hexsidelength="{}"'.format
MIDDLE = ",".join("1" if cell == 12 else "0" for cell in range(25))


def read(body, header=SQUARE, side=5, files=None, **options):
    text = f'<map {header} width="{side}" height="{side}">{body}</map>'
    return parse_grid(
        text, "a.tmx", read_beside=files and files.__getitem__, **{"walls": "w"} | options
    )


def walls(grid):
    return [tuple(cell) for cell in np.argwhere(~grid.passable).tolist()]


def group(*objects, more=""):
    return f'<objectgroup name="w" {more}>{"".join(objects)}</objectgroup>'


def line(points):
    return f'<object x="0" y="0"><polyline points="{points}"/></object>'


def steps(grid, start, end):
    return bf.distance_field(grid, start)[end]


@pytest.mark.parametrize("index", ["odd", "even"])
@pytest.mark.parametrize(
    ("sizes", "pitch"),
    [
        ((56, 64, 32), (56, 48)),
        ((55, 64, 32), (54, 48)),
        ((32, 32, 15), (32, 23)),
        ((33, 33, 15), (32, 24)),
    ],
)
def test_hexagons_of_odd_sizes_lie_on_whole_pixels(sizes, pitch, index):
    is_even = index == "even"
    body = group(
        *(
            f'<object name="p" x="{(k + 0.5 + (k + is_even) % 2 / 2) * pitch[0]}" '
            f'y="{k * pitch[1] + sizes[1] // 2}"/>'
            for k in range(80)
        )
    )
    grid = read(body, f'{HEXAGON(*sizes)} staggerindex="{index}"', 80, walls="none")
    assert grid.marks["p"] == [(k + is_even, k) for k in range(80)]


@pytest.mark.parametrize(("width", "height"), [(192, 128), (80, 190), (100, 100)])
def test_a_capsule_covers_what_is_near_its_spine(width, height):
    radius = min(width, height) / 2
    y, x = np.indices((12, 12)) * 16 + 8
    gap = np.hypot(x - x.clip(radius, width - radius), y - y.clip(radius, height - radius))
    body = group(f'<object x="0" y="0" width="{width}" height="{height}"><capsule/></object>')
    assert (~read(body, side=12).passable == (gap < radius)).all()
    layer = {
        "type": "objectgroup",
        "objects": [{"width": width, "height": height, "capsule": True}],
    }
    level = {
        "orientation": "orthogonal",
        "tilewidth": 16,
        "tileheight": 16,
        "width": 12,
        "height": 12,
    }
    text = json.dumps(level | {"layers": [layer | {"name": "w"}]})
    assert (~parse_grid(text, "a.tmj", walls="w").passable == (gap < radius)).all()


@pytest.mark.parametrize(
    ("header", "point", "offset", "cell"),
    [
        (SQUARE, (40, 40), (32, -16), (1, 4)),
        (SQUARE, (40, 40), (3, -7), (2, 2)),
        (SQUARE, (40, 40), (-9, 9), (3, 1)),
        (DIAMOND, (40, 40), (0, -16), (1, 1)),
        (DIAMOND, (40, 40), (16, 8), (2, 3)),
        (DIAMOND, (40, 40), (32, 0), (1, 3)),
        (OBLIQUE, (40, 40), (0, 16), (3, 1)),
        (HEXAGON(16, 16, 8), (40, 32), (8, 12), (3, 2)),
        (HEXAGON(16, 16, 8), (40, 32), (-8, -12), (1, 1)),
    ],
)
def test_the_offsets_of_layers_and_their_groups_add_up_on_the_screen(header, point, offset, cell):
    own = f'offsetx="{offset[0] - 100}" offsety="{offset[1] + 50}"'
    nested = '<group offsetx="100"><group offsety="-50">{}</group></group>'.format
    tiles = f'<layer name="w" {own}><data encoding="csv">{MIDDLE}</data></layer>'
    assert walls(read(nested(tiles), header)) == [cell]
    grid = read(nested(group('<object name="p" x="{}" y="{}"/>'.format(*point), more=own)), header)
    assert walls(grid) == grid.marks["p"] == [cell]


@pytest.mark.parametrize(("offset", "cells"), [(8, [(2, 2)]), (-8, [(2, 2)]), (48, []), (-48, [])])
def test_a_tile_stays_for_half_a_cell_and_may_leave_the_map(offset, cells):
    body = f'<layer name="w" offsetx="{offset}"><data encoding="csv">{MIDDLE}</data></layer>'
    assert walls(read(body)) == cells


def test_an_infinite_map_reaches_tiles_where_they_are_drawn():
    data = '<data encoding="csv"><chunk x="0" y="0" width="1" height="1">1</chunk></data>'
    grid = read(f'<layer name="w" offsetx="-32">{data}</layer>', f'{SQUARE} infinite="1"')
    assert (picture(grid), grid.marks) == (["#.."], {"origin": [(0, 2)]})


@pytest.mark.parametrize(
    ("header", "tileset", "parts", "size", "cells"),
    [
        (SQUARE, "", '<tileoffset x="16" y="-16"/>', "", [(0, 3)]),
        (SQUARE, "", '<tileoffset x="8" y="0"/>', 'width="32" height="16"', [(1, 3), (1, 4)]),
        (SQUARE, "", '<tileoffset x="16" y="0"/>', 'rotation="90"', [(3, 2)]),
        (SQUARE, 'tilewidth="32" tileheight="16"', "", "", [(1, 2), (1, 3)]),
        (SQUARE, "", '<tile id="0"><image width="16" height="32"/></tile>', "", [(0, 2), (1, 2)]),
        (SQUARE, 'objectalignment="topright"', "", "", [(2, 1)]),
        (SQUARE, 'fillmode="preserve-aspect-fit"', "", 'width="48" height="16"', [(1, 3)]),
        (DIAMOND, "", "", "", [(1, 1)]),
        (DIAMOND, "", '<tileoffset x="0" y="8"/>', "", [(1, 1)]),
        (DIAMOND, "", '<tileoffset x="16" y="8"/>', "", [(1, 2)]),
        (DIAMOND, 'objectalignment="top"', "", "", [(2, 2)]),
        (DIAMOND, 'objectalignment="bottomleft"', "", 'width="64" height="64"', [(0, 2)]),
        (DIAMOND, "", "", 'rotation="180"', [(2, 2)]),
    ],
)
def test_a_tile_object_is_where_its_picture_is(header, tileset, parts, size, cells):
    tileset = f'<tileset firstgid="1" {tileset}>{parts}</tileset>'
    for gid in (1, 0x8000_0001):
        grid = read(tileset + group(f'<object name="p" gid="{gid}" x="32" y="32" {size}/>'), header)
        assert walls(grid) == cells
        assert grid.marks["p"] == cells[:1]


def test_a_tile_object_that_matters_needs_its_tileset():
    body = '<tileset firstgid="1" source="gone.tsx"/>' + group('<object gid="1" x="0" y="16"/>')
    assert walls(read(body, walls="none")) == []
    with pytest.raises(bf.InvalidInput, match=r"place depends on its tileset.*gone\.tsx"):
        read(body)


def test_an_isometric_object_turns_on_the_screen():
    # The cell (1, 3) lies 32 pixels to the right of (2, 2), and (4, 4) as far below it.
    shape = '<object x="40" y="40" rotation="90"><polyline points="0,0 16,-16"/></object>'
    assert walls(read(group(shape), DIAMOND)) == [(2, 2), (3, 3), (4, 4)]


def test_a_shape_beside_the_map_covers_none_of_it():
    assert walls(read(group('<object x="-30" y="0" width="33" height="80"/>'))) == []


def test_an_object_has_its_templates_tile_by_the_maps_id_and_may_change_its_shape():
    files = {
        "sets/a.tsx": b'<tileset tilewidth="16" tileheight="16"/>',
        "parts/tile.tj": b"""{"tileset": {"firstgid": 1, "source": "../sets/a.tsx"},
            "object": {"gid": 2}}""",
        "parts/wedge.tx": b'<template><object><polygon points="0,0 9,0 0,64"/></object></template>',
    }
    body = '<tileset firstgid="1"/><tileset firstgid="11" source="sets/a.tsx"/>' + group(
        '<object template="parts/tile.tj" x="0" y="16"/>',
        '<object template="parts/tile.tj" gid="13" x="16" y="16"/>',
        '<object template="parts/wedge.tx" x="40" y="40"><point/></object>',
    )
    assert walls(read(body, files=files, walls=12)) == [(0, 0)]
    assert walls(read(body, files=files, walls=2)) == []
    assert walls(read(body, files=files)) == [(0, 0), (0, 1), (2, 2)]


@pytest.mark.parametrize(
    "fence",
    [
        line("32,0 32,64"),
        line("32.2,64 31.8,0"),
        '<object x="32" y="0" width="0" height="64"/>',
        '<object x="30" y="0" width="4" height="64"/>',
        '<object x="32" y="0" rotation="90"><polyline points="0,0 64,0"/></object>',
    ],
)
def test_a_line_along_an_edge_is_a_wall_one_cell_thick_that_ends_where_it_ends(fence):
    grid = read(group(fence))
    assert walls(grid) == [(row, 2) for row in range(4)]
    assert steps(grid, (0, 1), (0, 3)) == 10


def test_a_line_along_edges_closes_its_corners():
    grid = read(group(line("16,16 48,16 48,48 16,48 16,16")))
    assert walls(grid) == [(r, c) for r in (1, 2, 3) for c in (1, 2, 3) if (r, c) != (2, 2)]


def test_a_road_along_an_edge_takes_one_side_and_ends_where_it_ends():
    grid = read(group(line("16,32 48,32")), walls=None, floor="w")
    assert np.argwhere(grid.passable).tolist() == [[2, 1], [2, 2]]


def test_a_line_through_cells_takes_each_that_it_enters_and_no_other():
    grid = read(group(line("0,0 48,48")))
    assert walls(grid) == [(0, 0), (1, 1), (2, 2)]
    assert walls(read(group(line("8,9.5 24,25.5")))) == [(0, 0), (1, 0), (1, 1)]
    assert walls(read(group(line("-1e9,8 1e9,8")))) == [(0, col) for col in range(5)]


@pytest.mark.parametrize("seed", range(24))
def test_no_way_leads_through_a_closed_line(seed):
    rng = random.Random(seed)
    header, moves = [(SQUARE, 4), (SQUARE, 8), (SQUARE, 16), (HEXAGON(16, 16, 8), "hex")][seed % 4]
    corners = [(1, 1), (4, 1), (7, 1), (7, 4), (7, 6), (4, 6), (1, 6), (1, 4)]
    points = [
        [16 * at + rng.choice([0, 0, 0, 0.3, -0.3, 8, -5]) for at in each] for each in corners
    ]
    text = " ".join(f"{x},{y}" for x, y in [*points, points[0]])
    grid = read(group(line(text)), header, 10, moves=moves)
    for start, end in itertools.permutations([(4, 4), (9, 9)]):
        assert steps(grid, start, end) == math.inf
