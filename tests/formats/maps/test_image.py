import random
import zlib

import numpy as np
import pytest
from PIL import Image

import brushfire as bf
from brushfire.formats import parse_grid
from tests.formats.maps.samples import FLOOR, ROOM, image_bytes, picture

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
