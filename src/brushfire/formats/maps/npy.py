"""NumPy's `.npy` files: an array of numbers in two or three dimensions."""

import io
import math
import tokenize
from typing import Any

import numpy as np

from brushfire.formats.maps import costs
from brushfire.formats.maps.source import Format, MapFile
from brushfire.formats.remedies import prefixed
from brushfire.grid import Grid


def recognises(file: MapFile) -> bool:
    return file.data.startswith(np.lib.format.MAGIC_PREFIX)


def read(file: MapFile, walls: object = None, floor: object = ()) -> Grid:
    numbers = None if walls is None else costs.named_numbers(file, "walls", walls)
    plain = costs.named_numbers(file, "floors", floor)
    shape, is_fortran, dtype, start = _header(file)
    if dtype.kind not in "biuf":
        raise file.error(f"a map holds real numbers or booleans, not {dtype}: convert the array")
    if len(shape) not in (2, 3):
        raise file.error(f"a map has two or three dimensions, not shape {shape}: reshape it")
    file.admit(*shape)
    count = math.prod(shape)
    if (held := (len(file.data) - start) // dtype.itemsize) < count:
        raise file.error(
            f"the header says {count:,} cells, and there are {held:,}: it is cut short"
        )
    values = np.frombuffer(file.data, dtype, count, start)
    values = values.reshape(shape, order="F" if is_fortran else "C")
    costs.check_bits(file, values, [*(numbers or ()), *plain])
    passable, cost = costs.interpret(
        file, values, numbers, lambda fault, at: file.error(prefixed(f"at {at}, ", fault)), plain
    )
    return file.grid(passable, cost=cost, moves=4 if len(shape) == 2 else 6)


def _header(file: MapFile) -> tuple[tuple[int, ...], bool, np.dtype[Any], int]:
    """Read the header alone: `numpy.load` would allocate whatever it claims."""
    npy, stream = np.lib.format, io.BytesIO(file.data)
    try:
        is_first = npy.read_magic(stream) == (1, 0)
        header = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(stream)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError) as error:
        raise file.error("this is not a sound .npy file: write one with numpy.save") from error
    return *header, stream.tell()


FORMAT = Format(
    "npy",
    "a NumPy array",
    recognises,
    read,
    ("walls", "floor"),
    (".npy", ".npz"),
    stated_shape=lambda file: _header(file)[0],
)
