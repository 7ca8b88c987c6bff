"""Kernels that find touching discs.

The plane is cut into squares one diameter wide, so a disc can touch only those in its own square
and the eight around it. Square `(row, col)` is bucket `(row * stride + col) mod size` of one ring,
whose size follows the number of discs and not the area. Squares that share a bucket cost extra
tests, never a wrong answer.

Once the discs are sorted by bucket, half of a neighbourhood is two runs: the rest of this bucket
with the next, and three buckets one stride on. Both move steadily forward through memory.

A pair is one word, with the lower index in the high half, so that sorting words sorts pairs.
"""

from typing import NamedTuple

import numpy as np

from brushfire.runtime.kernels import Matrix, Vector, kernel

Floats = Matrix[np.float64]
Indices = Vector[np.uint32]
Tags = Matrix[np.uint32]
Pairs = Vector[np.uint64]
U64 = np.uint64

# Squares are a hair wider than a diameter, which covers the rounding of square numbers up to
# LAST_SQUARE. Discs farther out than that share the last square.
SLACK = 1 + 2.0**-12
LAST_SQUARE = 2.0**36

BUCKET, INDEX = range(2)
_ONE, _TWO, _THREE, _HALF = U64(1), U64(2), U64(3), U64(32)


class Ring(NamedTuple):
    """Discs in bucket order."""

    centres: Floats  # (n, 2)
    tags: Tags  # (n, 2): each disc's BUCKET, and its INDEX in the caller's array
    starts: Indices  # (size + 3): where each bucket begins; the last three go round again, from n
    stride: int


@kernel
def extent(centres: Floats) -> tuple[float, float, bool]:
    """Return the height and width that the centres span, and whether all are finite."""
    top = left = np.inf
    bottom = right = -np.inf
    finite = True
    for i in range(len(centres)):
        y, x = centres[i, 0], centres[i, 1]
        top, bottom, left, right = min(top, y), max(bottom, y), min(left, x), max(right, x)
        finite &= (abs(y) < np.inf) & (abs(x) < np.inf)
    return bottom - top, right - left, finite


def _square(offset: float, per_unit: float) -> np.int64:
    return np.int64(np.floor(min(max(offset * per_unit, -LAST_SQUARE), LAST_SQUARE)))


@kernel
def assign(
    centres: Floats, origin: tuple[float, float], side: float, stride: int, size: int, out: Indices
) -> None:
    """Write each disc's bucket. `size` is a power of two."""
    per_unit, mask = 1 / side, size - 1
    for i in range(len(centres)):
        row = _square(centres[i, 0] - origin[0], per_unit) & mask
        out[i] = (row * stride + _square(centres[i, 1] - origin[1], per_unit)) & mask


@kernel
def deal(centres: Floats, buckets: Indices, strip_bits: int, ring: Ring, ends: Indices) -> None:
    """Copy the discs into the ring by strip, a run of `2**strip_bits` buckets.

    `ends` begins as zeros, and is left with the end of each strip. There are few enough strips for
    the place being written in every one to stay in the cache.
    """
    dealt, tags, shift = ring.centres, ring.tags, U64(strip_bits)
    for i in range(len(buckets)):
        ends[U64(buckets[i]) >> shift] += 1
    total = 0
    for strip in range(len(ends)):
        ends[strip], total = total, total + ends[strip]
    for i in range(len(buckets)):
        strip_of = U64(buckets[i]) >> shift
        to = ends[strip_of]
        ends[strip_of] += 1
        dealt[to, 0], dealt[to, 1] = centres[i, 0], centres[i, 1]
        tags[to, BUCKET], tags[to, INDEX] = buckets[i], i


@kernel
def sort_strips(
    ring: Ring, strip_bits: int, ends: Indices, spare_centres: Floats, spare_tags: Tags
) -> None:
    """Counting-sort each strip by bucket, within the cache, and fill in `ring.starts`."""
    centres, tags, starts, _ = ring
    begin = U64(0)
    for strip in range(len(ends)):
        end = U64(ends[strip])
        first, last = U64(strip << strip_bits), U64((strip + 1) << strip_bits)
        for bucket in range(first, last):
            starts[bucket] = 0
        for i in range(end - begin):
            at = begin + U64(i)
            spare_centres[i, 0], spare_centres[i, 1] = centres[at, 0], centres[at, 1]
            spare_tags[i, BUCKET], spare_tags[i, INDEX] = tags[at, BUCKET], tags[at, INDEX]
            starts[tags[at, BUCKET]] += 1
        total = begin
        for bucket in range(first, last):
            total += U64(starts[bucket])
            starts[bucket] = total
        # Each bucket fills from its end, which leaves `starts` at its beginning.
        for i in range(end - begin):
            home = spare_tags[i, BUCKET]
            to = U64(starts[home]) - _ONE
            starts[home] = to
            centres[to, 0], centres[to, 1] = spare_centres[i, 0], spare_centres[i, 1]
            tags[to, BUCKET], tags[to, INDEX] = home, spare_tags[i, INDEX]
        begin = end
    for lap in range(3):
        starts[len(starts) - 3 + lap] = len(centres) + starts[lap]


def _touch(dy: float, dx: float, reach: float) -> np.uint64:
    """The one test that both methods use, as 0 or 1."""
    return U64(dy * dy + dx * dx <= reach * reach)


@kernel
def scan(ring: Ring, reach: float, first: int, effort: int, out: Pairs) -> tuple[int, int, int]:
    """Test discs from `first` against their neighbours, until `effort` tests or `out` is full.

    Return the next disc, the pairs written and the tests made. With an empty `out` the tests are
    only counted. The two runs share one loop, whose end is the only branch that is hard to
    predict: every pair is written, and kept only if it touches.
    """
    centres, tags, starts, stride = ring
    count, mask, below = U64(len(centres)), U64(len(starts) - 4), U64(stride - 1)
    found = tests = U64(0)
    for disc in range(first, len(centres)):
        i = U64(disc)
        bucket = U64(tags[i, BUCKET])
        beside = U64(starts[bucket + _TWO]) - i - _ONE
        lower = (bucket + below) & mask
        lower_start = U64(starts[lower])
        near = beside + U64(starts[lower + _THREE]) - lower_start
        if len(out):
            if tests > U64(effort) or found + near > U64(len(out)):
                return disc, int(np.int64(found)), int(np.int64(tests))
            y, x, mine = centres[i, 0], centres[i, 1], U64(tags[i, INDEX])
            for each in range(near):
                k = U64(each)
                j = i + _ONE + k if k < beside else lower_start + k - beside
                j = j if j < count else j - count
                theirs = U64(tags[j, INDEX])
                out[found] = min(mine, theirs) << _HALF | max(mine, theirs)
                found += _touch(centres[j, 0] - y, centres[j, 1] - x, reach)
        tests += near
    return len(centres), int(np.int64(found)), int(np.int64(tests))


@kernel
def scan_all(
    centres: Floats, reach: float, first: int, effort: int, out: Pairs
) -> tuple[int, int, int]:
    """Test discs from `first` against every later one. It stops and returns as `scan` does."""
    count, found, tests = len(centres), 0, 0
    for i in range(first, count):
        if tests > effort or found + count - i - 1 > len(out):
            return i, found, tests
        y, x = centres[i, 0], centres[i, 1]
        for later in range(i + 1, count):
            j = U64(later)
            if _touch(centres[j, 0] - y, centres[j, 1] - x, reach):
                out[found] = U64(i) << _HALF | j
                found += 1
        tests += count - i - 1
    return count, found, tests
