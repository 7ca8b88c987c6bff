"""One small map in every format, and ways to look at a grid."""

import io

import numpy as np
from PIL import Image

ROOM = ["#..#.", "..#..", "#...#"]
FLOOR = np.array([[char == "." for char in row] for row in ROOM])
MOVING_AI = "type octile\nheight 3\nwidth 5\nmap\n@..T.\nG.W.S\nO...@\n"
ESRI = (
    "ncols 5\nnrows 3\nxllcorner 10\nyllcorner 20\ncellsize 2\nNODATA_value -9999\n"
    "-9999 1 1 -9999 1\n1 1 -9999 1 1\n-9999 1 1 1 -9999\n"
)
TMX = """<?xml version="1.0" encoding="UTF-8"?>
<!-- café -->
<map orientation="orthogonal" width="5" height="3" tilewidth="8" tileheight="8">
 <tileset firstgid="1"><tile id="1" type="Rock"/></tileset>
 <layer name="Walls" width="5" height="3"><data encoding="csv">
1,0,0,2,0,
0,0,1,0,0,
2,0,0,0,1
 </data></layer>
 <objectgroup name="Folk"><object name="S" x="9" y="1" width="4" height="4"/></objectgroup>
</map>
"""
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
