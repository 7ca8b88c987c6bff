import io
import random
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

import brushfire as bf
from brushfire.formats import parse_grid
from tests.formats.maps.samples import FLOOR, ROOM, costs, image_bytes, picture

GREY = np.where(FLOOR, 220, 40).astype(np.uint8)


def read(image, kind="PNG", options=None, **saving):
    return picture(parse_grid(image_bytes(image, kind, **saving), "a", **options or {}))


@pytest.mark.parametrize("kind", ["PNG", "PPM", "BMP", "GIF"])
@pytest.mark.parametrize("mode", ["1", "L", "RGB"])
def test_dark_is_wall(kind, mode):
    assert read(Image.fromarray(GREY).convert(mode, dither=Image.Dither.NONE), kind) == ROOM


def test_a_palette_is_read_by_colour_and_not_by_index():
    image = Image.fromarray((~FLOOR).astype(np.uint8))
    image.putpalette([255, 255, 200, 0, 0, 90])
    assert read(image) == ROOM


@pytest.mark.parametrize("kind", ["PNG", "PPM"])
def test_sixteen_bits_are_scaled_and_not_clipped(kind):
    assert read(np.where(FLOOR, 40_000, 20_000).astype(np.uint16), kind) == ROOM


def test_transparent_pixels_lie_over_white():
    black = np.zeros_like(GREY)
    assert read(np.dstack([black, black, black, 255 - GREY])) == ROOM
    assert read(np.dstack([black, 255 - GREY])) == ROOM
    assert read(np.where(FLOOR, 0, 9).astype(np.uint8), transparency=0) == ROOM
    assert read(np.where(FLOOR, 0, 9).astype(np.uint16), transparency=0) == ROOM
    image = Image.fromarray(FLOOR.astype(np.uint8))
    image.putpalette([0, 0, 0, 9, 9, 9])
    assert read(image, "GIF", transparency=1) == ROOM


def test_a_png_with_fewer_rows_than_its_header_says_is_refused():
    data = bytearray(image_bytes(GREY))
    data[23] += 2
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    with pytest.raises(bf.InvalidInput, match="cut short"):
        parse_grid(bytes(data), "a.png")


def test_a_jpeg_is_turned_as_its_camera_says():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert read(GREY, "JPEG", quality=95) == ROOM
    assert read(np.rot90(GREY).copy(), "JPEG", quality=95, exif=exif) == ROOM


def test_the_threshold_and_the_wall_can_be_chosen():
    greys = np.array([[127, 128, 200]], np.uint8)
    assert read(greys) == ["#.."]
    assert read(greys, options={"threshold": 200}) == ["##."]
    assert read(greys, options={"walls": "light"}) == [".##"]


@pytest.mark.parametrize("kind", ["PNG", "PPM", "BMP", "GIF", "JPEG"])
def test_an_image_that_is_cut_short_is_refused(kind):
    data = image_bytes(np.random.default_rng(0).integers(0, 256, (40, 40), np.uint8), kind)
    for size in (20, len(data) // 2, len(data) - 60):
        with pytest.raises(bf.InvalidInput, match=r"a\.png: .*(damaged|cut short)"):
            parse_grid(data[:size], "a.png")


@pytest.mark.parametrize("kind", ["PNG", "PPM", "BMP", "GIF", "JPEG"])
def test_a_damaged_image_is_read_or_refused_and_never_crashes(kind):
    rng, refused = random.Random(3), 0
    for _ in range(150):
        data = bytearray(image_bytes(GREY, kind))
        data[rng.randrange(min(len(data), 200))] = rng.randrange(256)
        try:
            parse_grid(bytes(data), "a.png", max_cells=10_000)
        except bf.InvalidInput:
            refused += 1
    assert refused > 0


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_turned_even_if_another_of_its_notes_is_mistyped(orientation):
    def jpeg(*entries):
        notes = b"Exif\0\0II*\0\x08\0\0\0" + struct.pack("<H", len(entries)) + b"".join(entries)
        return image_bytes(FLOOR.astype("u1") * 255, "JPEG", quality=100, exif=notes + bytes(4))

    turn = struct.pack("<HHII", 0x0112, 3, 1, orientation)
    text_for_a_ratio = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    wanted = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(jpeg(turn))))) > 127
    assert np.array_equal(parse_grid(jpeg(turn, text_for_a_ratio), "a").passable, wanted)


def test_greys_can_be_costs():
    data = image_bytes(np.array([[0, 1, 200, 255]], "u1"))
    assert costs(parse_grid(data, "a", cost="light")) == [[0, 1, 200, 255]]
    assert costs(parse_grid(data, "a", cost="dark")) == [[256, 255, 56, 1]]
    assert costs(parse_grid(data, "a", cost="dark", walls="0,1")) == [[0, 0, 56, 1]]
    assert costs(parse_grid(data, "a", cost="dark", walls="dark")) == [[0, 0, 56, 1]]
    assert parse_grid(data, "a", cost="light", zero="free").passable.all()


def test_costs_keep_sixteen_bits_and_transparency_is_a_wall():
    deep = image_bytes(np.array([[1, 300, 65535]], "u2"))
    assert costs(parse_grid(deep, "a", cost="light")) == [[1, 300, 65535]]
    clear = image_bytes(np.array([[(9, 255), (9, 0)]], "u1"))
    assert costs(parse_grid(clear, "a", cost="light")) == [[9, 0]]
