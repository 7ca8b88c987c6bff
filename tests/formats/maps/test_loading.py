import gzip
import io
import random
import tracemalloc
import zlib

import numpy as np
import pytest
from PIL import Image

import brushfire as bf
from brushfire.formats import load_scenario, parse_grid
from brushfire.formats.maps import table
from brushfire.formats.scene import Scene, dump_scene
from brushfire.runtime import memory
from tests import naive
from tests.formats.maps.samples import (
    ESRI,
    FLOOR,
    MOVING_AI,
    ROOM,
    ROS,
    TMX,
    image_bytes,
    npy_bytes,
    picture,
)

TEXTS = {
    "text": ("\n".join(ROOM) + "\n", {}),
    "movingai": (MOVING_AI, {}),
    "csv": ("1,0,0,1,0\n0,0,1,0,0\n1,0,0,0,1\n", {"walls": 1}),
    "plain pgm": ("P2\n# café\n5 3\n1\n0 1 1 0 1\n1 1 0 1 1\n0 1 1 1 0\n", {}),
    "ros": (ROS, {}),
    "esri": (ESRI, {}),
    "tiled": (TMX, {"walls": "Walls"}),
    "scene": (dump_scene(Scene("map", cost=FLOOR.astype(int))).decode(), {}),
}
HABITS = {
    "clean": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "blank ends": lambda text: f"\n \n{text}\n\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("kind", TEXTS)
def test_a_text_format_is_read_however_it_was_saved_and_named(tmp_path, kind, habit):
    text, options = TEXTS[kind]
    (tmp_path / "room.pgm").write_bytes(image_bytes(FLOOR.astype("u1") * 254, "PPM"))
    (tmp_path / "MISNAMED.PNG").write_bytes(HABITS[habit](text))
    assert picture(bf.load_grid(tmp_path / "MISNAMED.PNG", **options)) == ROOM


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("..\n.█", "line 2, column 2"),
        (".,.\n.,█", "line 2, column 2"),
        ("type octile\nheight 2\nwidth 2\nmap\n..\n.█", "line 6, column 2"),
    ],
)
def test_a_cell_that_is_not_unicode_needs_the_encoding(text, place):
    data = text.encode("cp437")
    with pytest.raises(bf.InvalidInput, match=f"{place}: .*encoding='cp437'"):
        parse_grid(data, "a", walls="█")
    for same in (data, gzip.compress(data), text):
        assert picture(parse_grid(same, "a", walls="█", encoding="cp437")) == ["..", ".#"]


@pytest.mark.parametrize("kind", TEXTS)
def test_every_text_format_takes_an_encoding(kind):
    text, options = TEXTS[kind]
    encoding = "latin-1" if kind == "plain pgm" else "cp500"  # which shares nothing with ASCII
    beside = {"room.pgm": image_bytes(FLOOR)}.__getitem__
    grid = parse_grid(text.encode(encoding), "a", encoding=encoding, read_beside=beside, **options)
    assert picture(grid) == ROOM


def test_latin_1_in_a_title_or_a_comment_needs_no_option():
    for top in ("# été\n", "Étage,,\n", "côté,île,forêt\n"):
        assert parse_grid(f"{top}5,3,2\n".encode("latin-1"), "a").cost.tolist() == [[5, 3, 2]]


def test_content_that_nothing_recognises_is_left_to_its_extension():
    with pytest.raises(bf.InvalidInput, match="not a PNG"):
        parse_grid(b"<html>Not found</html>", "MAZE.PNG.GZ")


def test_the_format_can_be_named():
    assert parse_grid(b"1 2\n3 4\n", "a").shape == (2, 2)
    assert parse_grid(b"1 2\n3 4\n", "a", format="text").shape == (2, 3)


@pytest.mark.parametrize("kind", TEXTS)
def test_every_format_takes_factors_for_its_steps(kind):
    text, options = TEXTS[kind]
    beside = {"room.pgm": image_bytes(FLOOR)}.__getitem__
    plain, steep = (
        parse_grid(text, "a", read_beside=beside, steps=steps, **options)
        for steps in (None, {(0, 1): 3})
    )
    for start, goal, factor in (((0, 1), (0, 2), 3), ((0, 2), (0, 1), 1)):
        assert (
            bf.find_path(steep, start, goal).cost == factor * bf.find_path(plain, start, goal).cost
        )


def test_rules_reach_the_grid_and_overrule_a_scene():
    scene = Scene("map", np.ones((2, 2), int), {"moves": 8, "wrap": True}, goals=np.array([[1, 0]]))
    grid = parse_grid(dump_scene(scene), "a.json", wrap=False, corners="free", diagonal=None)
    assert (grid.moves, grid.wrap, grid.corners, grid.marks["G"]) == (8, False, "free", [(1, 0)])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"", {}, "a: the file is empty"),
        (b" \n\n", {}, "a: the file is empty"),
        (b"#.", {"wall": "X"}, "no option 'wall'"),
        (b"#.", {"threshold": 3}, "threshold .* does not apply to a text map"),
        (b"#.", {"format": "svg"}, "format must be one of"),
        (b"#.", {"max_cells": 0}, "max_cells must be a whole number"),
        (b"version 1\n0 a 2 2 0 0 1 1 2", {}, "a scenario file, not a map"),
        (b"#\n" * 1_000_001, {}, "limit of 1,000,000 lines"),
    ],
    ids=range(8),
)
def test_bad_files_and_options_are_explained(data, options, message):
    with pytest.raises(bf.InvalidInput, match=message):
        parse_grid(data, "a", **options)


@pytest.mark.parametrize(
    "data",
    [*(TEXTS[kind][0].encode() for kind in ("text", "movingai", "csv", "scene")), npy_bytes(FLOOR)],
    ids=range(5),
)
def test_every_format_keeps_the_limit_on_cells(data):
    with pytest.raises(bf.InvalidInput, match="3 × 5 is over the limit of 14 cells"):
        parse_grid(data, "a", max_cells=14)


def huge_png(side):

    data = bytearray(image_bytes(FLOOR))
    data[16:24] = side.to_bytes(4) * 2
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    return bytes(data)


def huge_npy(side):
    return npy_bytes(FLOOR).replace(b"(3, 5), }" + b" " * 8, b"(%d, %d), }" % (side, side))


@pytest.mark.parametrize(("side", "message"), [(16_384, "cut short"), (60_000, "over the limit")])
@pytest.mark.parametrize(
    "make",
    [
        huge_png,
        huge_npy,
        lambda side: b"type octile\nheight %d\nwidth %d\nmap\n...\n" % (side, side),
        lambda side: b"P5 %d %d 255\n\0\0" % (side, side),
        lambda side: b"GIF89a" + side.to_bytes(2, "little") * 2 + image_bytes(FLOOR, "GIF")[10:],
    ],
    ids=["png", "npy", "movingai", "pgm", "gif"],
)
def test_a_header_that_claims_too_much_is_refused_before_allocating(make, side, message):
    data = make(side)
    tracemalloc.start()
    try:
        with pytest.raises(bf.InvalidInput, match=message):
            parse_grid(data, "a")
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_one_long_row_cannot_pad_many_short_ones_into_a_huge_map():
    with pytest.raises(bf.InvalidInput, match="over the limit"):
        parse_grid(b"#" * 100_000 + b"\n#" * 100_000, "a")


def test_a_map_that_will_not_fit_in_memory_is_a_limit(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 10_000_000)
    with pytest.raises(bf.LimitReached, match="10 MB free"):
        parse_grid(b"#" * 5000 + b"\n#" * 5000, "a")


@pytest.mark.filterwarnings("ignore:Reading `.npy`", "ignore:.*walls")
@pytest.mark.parametrize("kind", [*TEXTS, "npy"])
def test_a_mangled_file_is_read_or_refused_and_never_crashes(kind):
    text, options = TEXTS.get(kind, ("", {"walls": 0}))
    rng, refused = random.Random(5), 0
    image = image_bytes(FLOOR)
    for _ in range(300):
        data = bytearray(text.encode() or npy_bytes(FLOOR))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 9])] = rng.choices(b'\n\t\0\xe9 ,;."#-:[09eS', k=2)
        try:
            parse_grid(bytes(data), "a", read_beside=lambda name: image, **options)
        except bf.InvalidInput:
            refused += 1
    assert refused > 0


def test_an_image_of_16384_squared_is_read():

    image = Image.new("1", (16_384, 16_384), 1)
    image.putpixel((16_383, 16_000), 0)
    grid = parse_grid(image_bytes(image, "PPM"), "huge.pbm")
    assert np.count_nonzero(grid.passable) == 16_384**2 - 1
    assert not grid.passable[16_000, 16_383]


def test_every_real_file_loads(maps):
    folders = [maps / name for name in ("mazes", "movingai", "ros")]  # the rest have own tests
    files = [
        path for folder in folders for path in folder.rglob("*.*") if "LICENSE" not in path.name
    ]
    assert len(files) > 30
    for path in files:
        if path.suffix == ".scen":
            assert len(load_scenario(path)) == len(path.read_text().strip().splitlines()) - 1
        elif path.suffix == ".map":
            assert bf.load_grid(path).passable.tolist() == naive.movingai_passable(path.read_text())
        else:
            assert 0 < bf.load_grid(path).passable.mean() < 1


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": "|u1", "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (b"type octile\nheight 3000\nwidth 4000\nmap\n", "a map of 3,000 × 4,000"),
        (b"P5 4000 3000 255\n", "a map of 3,000 × 4,000"),
        (npy_header((3000, 4000)), "a map of 3,000 × 4,000"),
        (b"", "the map"),
    ],
    ids=["movingai", "pgm", "npy", "text"],
)
def test_a_packed_map_past_the_limit_is_refused_before_its_end_is_reached(start, message, tmp_path):
    packed = gzip.compress(start + (b"." * 4000 + b"\n") * 3000, 1)
    (path := tmp_path / "big.gz").write_bytes(packed[:-9])  # reading this far would be an error
    wanted = f"big.gz: {message} is over the limit of 1,000,000 cells"
    with pytest.raises(bf.InvalidInput, match=wanted):
        bf.load_grid(path, max_cells=10**6)
    with pytest.raises(bf.InvalidInput, match=wanted):
        parse_grid(path.read_bytes(), "big.gz", max_cells=10**6)


def test_a_packed_map_at_the_limit_is_read():
    for text in (MOVING_AI, "\n".join(ROOM)):
        assert picture(parse_grid(gzip.compress(text.encode()), "a", max_cells=15)) == list(ROOM)


def test_text_is_read_as_its_bytes_are():
    assert picture(parse_grid("█.\n..", "a", walls="█")) == ["#.", ".."]


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


SCENE_START = b'{"format": "brushfire-scene", "version": 1, "kind": "map", "map": {"rows": ['


@pytest.mark.parametrize(
    "data",
    [
        SCENE_START + b"[1]," * 5_000_000 + b"[1]]}}",
        SCENE_START + b'".",' * 5_000_000 + b'"."]}}',
        b"2,3\n" * 5_000_000,
        b"#\r" * 5_000_000,
    ],
    ids=["lists", "text rows", "csv", "text"],
)
def test_millions_of_packed_rows_are_refused_in_little_memory(data):
    packed = gzip.compress(data, 1)

    def refuse():
        with pytest.raises(bf.InvalidInput, match=r"limit of 1,000,000 (rows|lines)"):
            parse_grid(packed, "a")

    assert peak_of(refuse) < 40_000_000


@pytest.mark.parametrize("cells", [b"1,0,", b'"1","0",', b"1.0 0 ", b"1.0;#;"])
def test_one_long_row_takes_memory_in_proportion(cells, monkeypatch):
    monkeypatch.setattr(table, "_PIECE", 4096)
    data, grids = cells * 25_000, []
    peak = peak_of(lambda: grids.append(parse_grid(data, "a.csv", walls=0)))
    assert grids[0].shape == (1, 50_000)
    assert np.array_equal(grids[0].passable[0], np.arange(50_000) % 2 == 0)
    assert peak < 40 * 50_000
