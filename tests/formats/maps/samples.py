"""One small map in every format, and ways to look at a grid."""

import io

import numpy as np
from PIL import Image

ROOM = ["#..#.", "..#..", "#...#"]
FLOOR = np.array([[char == "." for char in row] for row in ROOM])
MOVING_AI = "type octile\nheight 3\nwidth 5\nmap\n@..T.\nG.W.S\nO...@\n"
ROS = (
    "# café\nimage: room.pgm\nresolution: 0.5\norigin: [-1.0, 2.0, 0.0]\n"
    "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
)


def picture(grid):
    return ["".join("." if cell else "#" for cell in row) for row in grid.passable]


def costs(grid):
    return np.where(grid.passable, 1 if grid.cost is None else grid.cost, 0).tolist()


def image_bytes(image, kind="PNG", **options):
    file = io.BytesIO()
    if isinstance(image, np.ndarray):
        image = Image.fromarray(image)
    image.save(file, kind, **options)
    return file.getvalue()


def npy_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()
