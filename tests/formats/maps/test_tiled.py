import base64
import gzip
import json
import zlib

import numpy as np
import pytest
import zstandard

import brushfire as bf
from brushfire.formats import parse_grid
from tests.formats.maps.samples import FLOOR, ROOM, TMX, costs, picture

FLIPS = 0xF000_0000
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}
TILESET = """<tileset name="land">
 <tile id="0"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="1" class="Marsh"><properties>
  <property name="solid" type="bool" value="false"/><property name="effort" value="2.5"/>
 </properties></tile>
 <tile id="2"><objectgroup><object x="0" y="0" width="8" height="8"/></objectgroup>
  <properties><property name="effort" type="int" value="4"/></properties></tile>
</tileset>"""
BESIDE = {
    "sets/land.tsx": TILESET.encode(),
    "sets/rock.tx": b"""<template><tileset firstgid="1" source="land.tsx"/>
        <object name="boulder" gid="1" width="8" height="8"/></template>""",
}


def tiles(name, rows):
    data = ",".join(str(gid) for row in rows for gid in row)
    size = f'width="{len(rows[0])}" height="{len(rows)}"'
    return f'<layer name="{name}" {size}><data encoding="csv">{data}</data></layer>'


def objects(*parts):
    return f'<objectgroup name="Things">{"".join(parts)}</objectgroup>'


def read(body, header='orientation="orthogonal" tileheight="8"', shape=(3, 5), **options):
    text = f"""<map {header} tilewidth="8" height="{shape[0]}" width="{shape[1]}">
        <tileset firstgid="1"/><tileset firstgid="11" source="sets/land.tsx"/>{body}</map>"""
    return parse_grid(text, "level.tmx", read_beside=BESIDE.__getitem__, **options)


@pytest.mark.parametrize("compression", PACKERS)
def test_packed_layers_are_read_from_xml_and_json_without_their_flips(compression):
    ids = np.where(FLOOR, 3, 7 | FLIPS).astype("<u4")
    data = base64.b64encode(PACKERS[compression](ids.tobytes())).decode()
    packing = f'encoding="base64" compression="{compression}"'
    assert (
        picture(read(f'<layer name="a"><data {packing}>\n {data}\n</data></layer>', walls=7))
        == ROOM
    )
    layer = {"type": "tilelayer", "data": data, "encoding": "base64", "compression": compression}
    level = {"orientation": "orthogonal", "width": 5, "height": 3, "tilewidth": 8, "tileheight": 8}
    assert picture(parse_grid(json.dumps(level | {"layers": [layer]}), "a", walls=7)) == ROOM


def test_tiles_may_be_elements_or_a_json_list_with_a_json_tileset():
    each = "".join("<tile/>" if is_open else '<tile gid="1"/>' for is_open in FLOOR.flat)
    assert picture(read(f'<layer name="a"><data>{each}</data></layer>', walls="a")) == ROOM
    solid = {"id": 1, "properties": [{"name": "solid", "type": "bool", "value": True}]}
    level = {
        "layers": [{"type": "tilelayer", "data": np.where(FLOOR, 1, 2).ravel().tolist()}],
        "tilesets": [{"firstgid": 1, "source": "a.tsj"}],
        **{"orientation": "isometric", "width": 5, "height": 3, "tilewidth": 8, "tileheight": 4},
    }
    beside = {"a.tsj": json.dumps({"tiles": [solid]}).encode()}.__getitem__
    assert picture(parse_grid(json.dumps(level), "a", read_beside=beside, walls="solid")) == ROOM


LAYERS = (
    tiles("Ground", [[11, 12, 13, 1, 1]])
    + f'<group name="Upper"><group name="Fort">{tiles("Stones, old", [[0, 0, 0, 2, 0]])}</group>'
    + '<properties><property name="high" value="true"/></properties></group>'
    + tiles("Bridge", [[3, 0, 12, 0, 0]])
)


@pytest.mark.parametrize(
    ("options", "row"),
    [
        ({"walls": "Stones, old"}, "...#."),
        ({"walls": "Upper"}, "...#."),
        ({"walls": "Upper/Fort"}, "...#."),
        ({"walls": "high"}, "...#."),
        ({"walls": "solid"}, "#...."),
        ({"walls": "solid=false"}, ".##.."),
        ({"walls": {"solid": False}}, ".##.."),
        ({"walls": "effort=4.0"}, "..#.."),
        ({"walls": "class=Marsh"}, ".##.."),
        ({"walls": "collider"}, "..#.."),
        ({"walls": "12-13, Fort"}, ".###."),
        ({"walls": [11, "id:13"]}, "#.#.."),
        ({"walls": "Ground", "floor": "Bridge"}, ".#.##"),
        ({"floor": "Bridge"}, ".#.##"),
        ({"walls": "none"}, "....."),
    ],
)
def test_walls_are_named_by_layer_property_or_id(options, row):
    assert picture(read(LAYERS, shape=(1, 5), **options)) == [row]


def test_the_topmost_cost_counts():
    assert costs(read(LAYERS, shape=(1, 5), cost="effort", walls="Fort")) == [[1, 2.5, 2.5, 0, 1]]


@pytest.mark.parametrize("options", [{}, {"walls": "Wals"}, {"cost": "speed"}])
def test_the_message_lists_what_the_map_offers(options):
    with pytest.raises(bf.InvalidInput) as refusal:
        read(LAYERS, shape=(1, 5), **options)
    for offer in ("level.tmx", "'Ground', 'Upper'", "'effort=2.5'", "tile ids: 1-3, 11-13"):
        assert offer in str(refusal.value)


def test_a_cost_must_be_a_number():
    with pytest.raises(bf.InvalidInput, match="tile 11 in the layer 'Ground' has solid='true'"):
        read(LAYERS, shape=(1, 5), cost="solid")


def test_a_name_with_two_meanings_must_be_settled():
    body = tiles("solid", [[1, 0]]) + tiles("b", [[0, 11]])
    with pytest.raises(bf.InvalidInput, match=r"'layer:solid'.*'property:solid'"):
        read(body, shape=(1, 2), walls="solid")
    assert picture(read(body, shape=(1, 2), walls="property:solid")) == [".#"]


def test_a_missing_tileset_matters_only_for_properties(tmp_path):
    (path := tmp_path / "a.tmx").write_text(
        TMX.replace("<layer", '<tileset firstgid="2" source="gone.tsx"/><layer')
    )
    assert picture(bf.load_grid(path, walls="Walls")) == ROOM
    with pytest.raises(bf.InvalidInput, match=r"cannot read .*gone\.tsx"):
        bf.load_grid(path, walls="solid")


@pytest.mark.parametrize(
    ("shape", "rows"),
    [
        ('x="8" y="0" width="17" height="15"/>', [".##..", ".##..", "....."]),
        ('x="8" y="8" width="24" height="1"/>', [".....", ".###.", "....."]),
        ('x="16" y="0" width="24" height="8" rotation="90"/>', [".#...", ".#...", ".#..."]),
        ('x="0" y="0" width="40" height="24"><ellipse/></object>', [".###.", "#####", ".###."]),
        ('x="0" y="0"><polygon points="0,0 25,0 0,25"/></object>', ["###..", "##...", "#...."]),
        ('x="4" y="4"><polyline points="0,0 16,0 16,99"/></object>', ["###..", "..#..", "..#.."]),
        ('x="16" y="8"><point/></object>', [".....", "..#..", "....."]),
        ('x="8" y="24" width="16" height="16" gid="1"/>', [".....", ".##..", ".##.."]),
        ('x="-80" y="-80" width="88" height="1e9"/>', ["#....", "#....", "#...."]),
    ],
)
def test_objects_cover_cells(shape, rows):
    assert picture(read(objects(f"<object {shape}"), walls="Things")) == rows


def test_named_objects_are_marks_and_take_what_they_lack_from_a_template():
    body = objects(
        '<object name="guard" x="8" y="8" width="16" height="16"/>',
        '<object name="guard" x="39" y="0"><point/></object>',
        '<object name="chest" gid="1" x="24" y="24" width="8" height="8"/>',
        '<object name="lost" x="-1" y="0"/><object x="0" y="0"/>',
        '<object template="sets/rock.tx" x="0" y="24"/>',
    )
    grid = read(body, walls="solid")
    assert grid.marks == {"guard": [(1, 1), (0, 4)], "chest": [(2, 3)], "boulder": [(2, 0)]}
    assert picture(grid) == [".....", ".....", "#...."]


def test_an_isometric_map_places_objects_by_the_height_of_a_tile():
    body = objects('<object name="a" x="13" y="5"/><object name="b" gid="1" x="8" y="12"/>')
    grid = read(body, 'orientation="isometric" tileheight="4"', walls="none")
    assert grid.marks == {"a": [(1, 3)], "b": [(2, 1)]}


def test_an_infinite_map_reaches_every_tile_and_marks_its_origin():
    chunk = '<chunk x="{}" y="{}" width="2" height="2">{}</chunk>'.format
    data = chunk(-2, -2, "0,0,\n1,0") + chunk(2, 0, "0,0,\n0,1")
    body = f'<layer name="a"><data encoding="csv">{data}</data></layer>'
    header = 'orientation="orthogonal" tileheight="8" infinite="1"'
    grid = read(body + objects('<object name="S" x="-4" y="4"/>'), header, (1, 1), walls="a")
    assert picture(grid) == ["#.....", "......", ".....#"]
    assert grid.marks == {"S": [(1, 1)], "origin": [(1, 2)]}


@pytest.mark.parametrize("index", ["odd", "even"])
def test_hexagons_are_neighbours_where_they_touch_in_tiled(index):
    centres = {
        f"{row} {col}": (8 * col + 4 + 4 * (row % 2 == (index == "odd")), 6 * row + 4)
        for row in range(3)
        for col in range(5)
    }
    body = objects(
        *(f'<object name="{n}" x="{x + 1}" y="{y - 2}"/>' for n, (x, y) in centres.items())
    )
    header = f'orientation="hexagonal" tileheight="8" hexsidelength="4" staggerindex="{index}"'
    grid = read(body, header, walls="none")
    assert grid.passable.sum() == 15
    for name, here in centres.items():
        field = bf.distance_field(grid, grid.marks[name])
        for other, there in centres.items():
            assert (field[grid.marks[other][0]] == 1) == (
                0 < np.hypot(*np.subtract(here, there)) < 9
            )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (tiles("a", [[1]]).replace("1</", "1,2</"), "should have 1 tiles, and has more"),
        (tiles("a", [["x"]]), "is damaged"),
        ("<layer", "damaged or cut short"),
        (objects('<object name="a" x="nan"/>'), "x must be a number"),
        (
            '<layer name="a"><data encoding="base64" compression="zstd">AAAA</data></layer>',
            "damaged|should have",
        ),
    ],
)
def test_damage_is_explained(body, message):
    with pytest.raises(bf.InvalidInput, match=f"level.tmx.*({message})"):
        read(body, walls=1)


# The counts and cells are as pytiled_parser 2.2.9 reads them.
@pytest.mark.parametrize(
    ("name", "walls", "shape", "count"),
    [
        ("perspective_walls.tmx", "layer:Walls", (32, 32), 77),
        ("perspective_walls.tmx", "door", (32, 32), 35),
        ("orthogonal-outside.tmx", "Fringe", (31, 45), 190),
        ("hexagonal-mini.tmx", "Ground", (20, 20), 400),
        ("isometric_grass_and_water.tmx", "1-24", (25, 25), 625),
        ("test01.tmx", "Tile Layer 2", (15, 15), 24),
        ("test01.tmx", "name=grass", (15, 15), 172),
        ("b64_gzip/map.json", "1-10", (6, 8), 10),
    ],
)
def test_real_maps(maps, name, walls, shape, count):
    grid = bf.load_grid(maps / "tiled" / name, walls=walls)
    assert (grid.shape, np.count_nonzero(~grid.passable)) == (shape, count)


def test_the_marks_of_real_maps(maps):
    marks = bf.load_grid(maps / "tiled/orthogonal-outside.tmx", walls="none").marks
    assert (marks["guard"], marks["player-start"]) == ([(22, 1), (1, 17)], [(10, 12)])
    assert (marks["maggots"], marks["discover chest"]) == ([(4, 27)], [(12, 12)])
    marks = bf.load_grid(maps / "tiled/test01.tmx", walls="none").marks
    assert (marks["SandCave"], marks["large tile object"]) == ([(4, 4)], [(4, 6)])


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("isometric_staggered_grass_and_water.tmx", "staggered isometric"),
        ("test_hexagonal_tile_60x60x30.tmx", "hexagons in staggered columns"),
    ],
)
def test_two_layouts_are_refused_by_name(maps, name, layout):
    with pytest.raises(bf.InvalidInput, match=layout):
        bf.load_grid(maps / "tiled" / name, walls=1)
