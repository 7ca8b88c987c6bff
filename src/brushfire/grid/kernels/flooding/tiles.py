"""Four-way fields on open, uniform ground, 64 cells to a word.

A wavefront is a diamond, and its cells all have one colour of the chessboard. So each colour is
kept apart, on a lattice that is turned by 45°, where a straight stretch of the front is a line of
eight bits in an 8×8 tile. A cell's neighbours are a 2×2 block of the other lattice: four shifts.

With `u = (row + col) // 2` and `v = (row - col + skew) // 2`, a cell is bit `8 * (u % 8) + v % 8`
of tile `2 * (u // 8 * pitch + v // 8) + colour`. Both are offset by 8, for a ring of empty tiles.
"""

from typing import Any, NamedTuple

import numpy as np

from brushfire.grid.kernels.shared import Array, Bytes, Indices, Longs
from brushfire.runtime.intrinsics import at, prefetch, trailing_zeros, wide
from brushfire.runtime.kernels import Matrix, Vector, kernel, subroutine

Words = Vector[np.uint64]
Word = np.uint64

_AHEAD = 2
_ZERO, _ONE, _SEVEN, _EIGHT, _FAR = Word(0), Word(1), Word(7), Word(8), Word(56)
_FIRST, _LAST = Word(0x0101_0101_0101_0101), Word(0x8080_8080_8080_8080)


class Tiles(NamedTuple):
    """One grid's tiles.

    Attributes:
        floor: The open cells of each tile.
        corners: The index that each tile's bit 0 would have in the flat grid.
        offsets: What each bit adds to that.
    """

    floor: Words
    corners: Longs
    offsets: Longs
    stride: int
    skew: int
    pitch: int


class Log(NamedTuple):
    """Distances that wait to be written, so that each stretch of memory is fetched once for many.

    Attributes:
        fronts: Each entry's cells, from entry 1. Empty where distances are written at once.
        notes: Each entry's 2 * depth + colour, and the entry before it in the same pair of tiles.
        latest: The last entry of each pair of tiles, or 0.
        pairs: The pairs that have entries.
    """

    fronts: Words
    notes: Matrix[np.uint32]
    latest: Indices
    pairs: Indices


def _place(tiles: Tiles, row: int, col: int) -> tuple[int, Any]:
    u, v = (row + col >> 1) + 8, (row - col + tiles.skew >> 1) + 8
    return 2 * ((u >> 3) * tiles.pitch + (v >> 3)) + (row + col & 1), Word(8 * (u & 7) + (v & 7))


@kernel
def lay(tiles: Tiles, passable: Bytes, starts: Indices, length: int) -> None:
    """Copy runs of cells, each within one row, from the flat grid into the tiles."""
    for start in starts:
        row, col = start // tiles.stride, start % tiles.stride
        for step in range(length):
            tile, bit = _place(tiles, row, col + step)
            others = tiles.floor[at(tile)] & ~(_ONE << bit)
            tiles.floor[at(tile)] = others | Word(passable[at(start + step)]) << bit
            tiles.corners[at(tile)] = start + step - tiles.offsets[bit]


def _reach(offered: Array, queue: Array, tail: int, tile: int, bits: Any) -> int:
    held = offered[at(tile)]
    offered[at(tile)], queue[at(tail)] = held | bits, tile
    return tail + wide((held == _ZERO) & (bits != _ZERO))


@kernel
def seed(tiles: Tiles, sources: Indices, offered: Words, queue: Indices) -> int:
    """Offer the sources, and return how many tiles hold them."""
    count = 0
    for cell in sources:
        tile, bit = _place(tiles, cell // tiles.stride, cell % tiles.stride)
        count = _reach(offered, queue, count, tile, _ONE << bit)
    return count


def _write(tiles: Tiles, distances: Array, tile: int, bits: Any, depth: int) -> None:
    corner = wide(tiles.corners[at(tile)])
    while bits:
        distances[at(corner + wide(tiles.offsets[at(trailing_zeros(bits))]))] = depth
        bits &= bits - _ONE


@subroutine
def _flush(tiles: Tiles, log: Log, pairs: int, distances: Array) -> None:
    for index in range(pairs):
        corner = wide(tiles.corners[at(2 * log.pairs[at(min(index + _AHEAD, pairs - 1))])])
        for row in range(16):
            prefetch(distances, corner + row * tiles.stride - min(row, 15 - row))
            prefetch(distances, corner + row * tiles.stride + min(row, 15 - row))
        pair = wide(log.pairs[at(index)])
        entry, log.latest[at(pair)] = wide(log.latest[at(pair)]), 0
        while entry:
            note = wide(log.notes[at(entry), 0])
            _write(tiles, distances, 2 * pair + (note & 1), log.fronts[at(entry)], note >> 1)
            entry = wide(log.notes[at(entry), 1])


@kernel
def flood(
    tiles: Tiles,
    fresh: Words,
    offered: Words,
    distances: Indices,
    queues: Matrix[np.int32],
    fronts: Words,
    state: tuple[int, int],
    last: int,
    log: Log,
    budget: int,
) -> tuple[int, int]:
    """Spread a layer at a time. `state` is (tiles that are `offered` cells, their depth).

    `fresh` is a copy of the floor, which loses each cell as it is reached.
    """
    (count, depth), queue, active = state, queues[0], queues[1]
    across, logged, pairs = 2 * tiles.pitch, 1, 0
    while count and depth <= last and budget > 0:
        kept = 0
        for index in range(count):
            tile = wide(queue[at(index)])
            bits = offered[at(tile)] & fresh[at(tile)]
            offered[at(tile)] = _ZERO
            fresh[at(tile)] ^= bits
            active[at(kept)], fronts[at(kept)] = tile, bits
            kept += wide(bits != _ZERO)
        budget, count = budget - count, 0
        for index in range(kept):
            tile, bits = wide(active[at(index)]), fronts[at(index)]
            if tile & 1:
                within, beside = bits | (bits & ~_LAST) << _ONE, (bits & _LAST) >> _SEVEN
                count = _reach(offered, queue, count, tile - 1, within | within << _EIGHT)
                count = _reach(offered, queue, count, tile + 1, beside | beside << _EIGHT)
                if bits >> _FAR:
                    count = _reach(offered, queue, count, tile - 1 + across, within >> _FAR)
                    count = _reach(offered, queue, count, tile + 1 + across, beside >> _FAR)
            else:
                within, beside = bits | (bits & ~_FIRST) >> _ONE, (bits & _FIRST) << _SEVEN
                count = _reach(offered, queue, count, tile + 1, within | within >> _EIGHT)
                count = _reach(offered, queue, count, tile - 1, beside | beside >> _EIGHT)
                if bits << _FAR:
                    count = _reach(offered, queue, count, tile + 1 - across, within << _FAR)
                    count = _reach(offered, queue, count, tile - 1 - across, beside << _FAR)
            if len(log.fronts):
                pair = at(tile >> 1)
                log.fronts[at(logged)], log.notes[at(logged), 0] = bits, 2 * depth + (tile & 1)
                log.notes[at(logged), 1], log.pairs[at(pairs)] = log.latest[pair], pair
                pairs += wide(log.latest[pair] == 0)
                log.latest[pair] = logged
                logged += 1
                if logged == len(log.fronts):
                    _flush(tiles, log, pairs, distances)
                    logged, pairs = 1, 0
            else:
                _write(tiles, distances, tile, bits, depth)
        depth += 1
    _flush(tiles, log, pairs, distances)
    return count, depth
