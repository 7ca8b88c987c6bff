"""Which discs touch: by a grid of buckets in linear time, or by testing all pairs."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brushfire.runtime import memory
from brushfire.runtime.checks import brief, one_of, real
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.runtime.limits import DEFAULT_MEMORY_SHARE
from brushfire.sims.balls import buckets
from brushfire.sims.balls.buckets import Floats, Indices, Pairs, Ring

METHODS = ("buckets", "all-pairs")
MOST_BALLS = 20_000_000
LARGEST = 1e100  # lengths from 1/LARGEST to LARGEST can be squared

_BUCKETS_A_BALL = 2  # at least; the ring's size is rounded up to a power of two
_LEAST_RING_BITS = 14
_STRIP_BITS = 13  # a strip of this many buckets, and its discs, fit in a level-2 cache
_MOST_STRIPS_BITS = 9
_GOLDEN_SECTION = 0.381966
_SAMPLE = 15
# Work between returns to Python, where Ctrl-C is noticed.
_TESTS_A_CALL = 20_000_000
_PAIRS_A_CALL = 2**22
_BYTES_A_PAIR = 24  # a word while it is sorted, and two indices in the result


def colliding_pairs(
    positions: ArrayLike, radius: float, *, method: str = "buckets"
) -> NDArray[np.int64]:
    """Return the pairs of discs that touch or overlap: their centres are within `2 * radius`.

    `positions` is n×2. The result is an m×2 array of indices `(i, j)` with `i < j`, in ascending
    order. `method="all-pairs"` gives the same array in quadratic time.

    >>> colliding_pairs([(0, 0), (9, 9), (1, 1), (9, 7)], radius=1).tolist()
    [[0, 2], [1, 3]]
    """
    one_of("method", method, METHODS)
    words, _ = find(as_vectors("positions", positions), 2 * as_length("radius", radius), method)
    pairs = np.empty((len(words), 2), np.int64)
    halves = words.astype("<u8", copy=False).view("<u4").reshape(-1, 2)
    for start in range(0, len(words), _PAIRS_A_CALL):
        part = slice(start, start + _PAIRS_A_CALL)
        pairs[part, 0], pairs[part, 1] = halves[part, 1], halves[part, 0]
    return pairs


def as_length(name: str, value: Any) -> float:
    """Check a length, which is more than zero."""
    if real(name, value) <= 0:
        raise InvalidInput(f"{name} must be more than 0, not {brief(value)}")
    return real(name, value, 1 / LARGEST, LARGEST)


def as_vectors(name: str, value: Any) -> Floats:
    """Return one pair of numbers, or many, as an n×2 array that the kernels can read."""
    try:
        array = np.asarray(value)
    except ValueError:  # ragged
        array = np.array(None)
    if array.shape in ((0,), (2,)):
        array = array.reshape(-1, 2)
    if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind not in "iuf":
        raise InvalidInput(f"{name} must be an n×2 array of numbers, not {brief(value)}")
    if len(array) > MOST_BALLS:
        raise InvalidInput(f"{name} has {len(array):,} rows: the most is {MOST_BALLS:,}")
    return np.require(array, np.float64, ["C", "A", "W"])


def find(centres: Floats, reach: float, method: str) -> tuple[Pairs, int]:
    """Return the sorted pairs within `reach`, a word each, and the number of tests made."""
    if method == "buckets":
        scan = partial(buckets.scan, _ring(centres, reach))
    else:
        _extent(centres)
        scan = partial(buckets.scan_all, centres)
    batches: list[Pairs] = []
    done = total = tests = 0
    while done < len(centres):
        out = np.empty(2 * len(centres), np.uint64)  # any one disc's pairs fit
        done, found, made = scan(reach, done, _TESTS_A_CALL, out)
        batches.append(out[:found] if done == len(centres) else out[:found].copy())
        tests += made
        if (total + found) // _PAIRS_A_CALL > total // _PAIRS_A_CALL:
            _check_memory(total + found)
        total += found
    words = batches[0] if len(batches) == 1 else _join(batches, total)
    if method == "buckets":
        _sort(words)
    return words, tests


def bucket_tests(centres: Floats, reach: float) -> int:
    """Count the tests that the bucket method makes, without making them."""
    return buckets.scan(_ring(centres, reach), reach, 0, 0, np.empty(0, np.uint64))[2]


def bucket_order(centres: Floats, side: float) -> Indices:
    """Return the discs' indices in order of bucket, for squares of this side."""
    return _ring(centres, side).tags[:, buckets.INDEX].copy()


def scattering_stride(size: int) -> int:
    """Return a stride that spreads any block, row, column or diagonal evenly round a ring."""
    return int(size * _GOLDEN_SECTION) // 8 * 8 + 3


def _extent(centres: Floats) -> tuple[float, float]:
    height, width, finite = buckets.extent(centres)
    if not finite:
        row = int(np.isfinite(centres).all(axis=1).argmin())
        raise InvalidInput(f"positions must be finite, but row {row} is {centres[row].tolist()}")
    return max(height, 0.0), max(width, 0.0)


def _ring(centres: Floats, reach: float) -> Ring:
    """Sort the discs into buckets, in two passes that each stay within the cache."""
    count, side = len(centres), reach * buckets.SLACK
    bits = max((_BUCKETS_A_BALL * count).bit_length(), _LEAST_RING_BITS)
    size = 1 << bits
    height, width = _extent(centres)
    if (height / side + 3) * (width / side + 3) <= size:
        stride = int(width / side) + 3  # every square has a bucket to itself
    else:
        stride = scattering_stride(size)
    # Squares are counted from the middle of the crowd, which a few strays cannot move.
    sample = np.sort(centres[:: count // _SAMPLE + 1], axis=0)
    y, x = sample[len(sample) // 2].tolist() if count else (0.0, 0.0)
    homes = np.empty(count, np.uint32)
    buckets.assign(centres, (y, x), side, stride, size, homes)

    tags, starts = np.empty((count, 2), np.uint32), np.empty(size + 3, np.uint32)
    ring = Ring(np.empty((count, 2)), tags, starts, stride)
    strip_bits = max(_STRIP_BITS, bits - _MOST_STRIPS_BITS)
    ends = np.zeros(size >> strip_bits, np.uint32)
    buckets.deal(centres, homes, strip_bits, ring, ends)
    spare = (int(np.diff(ends, prepend=0).max()), 2)
    buckets.sort_strips(ring, strip_bits, ends, np.empty(spare), np.empty(spare, np.uint32))
    return ring


def _check_memory(pairs: int) -> None:
    if pairs * _BYTES_A_PAIR > memory.available() * DEFAULT_MEMORY_SHARE:
        raise LimitReached(
            f"more than {pairs:,} pairs collide, which is too many for the memory here."
            " Use a smaller radius or fewer balls.",
            "memory",
        )


def _join(batches: list[Pairs], total: int) -> Pairs:
    """Concatenate, freeing each batch as it is copied."""
    words = np.empty(total, np.uint64)
    while batches:
        batch = batches.pop()
        words[total - len(batch) : total] = batch
        total -= len(batch)
    return words


def _sort(words: Pairs) -> None:
    """Sort in place, in pieces, because Ctrl-C cannot stop one long sort."""
    if len(words) <= _PAIRS_A_CALL:
        words.sort()
        return
    middle = len(words) // 2
    words.partition(middle)
    _sort(words[:middle])
    _sort(words[middle:])
