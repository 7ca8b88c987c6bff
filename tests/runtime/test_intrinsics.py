import numba
import numpy as np
import pytest

from brushfire.runtime.intrinsics import leading_zeros, popcount, prefetch, trailing_zeros


def count_bits(words):
    prefetch(words, 1 << 40)
    return popcount(words[0]), trailing_zeros(words[0]), leading_zeros(words[0])


@pytest.mark.parametrize("function", [count_bits, numba.njit(count_bits)])
@pytest.mark.parametrize(
    ("word", "expected"), [(0, (0, 64, 64)), (0b101000, (2, 3, 58)), (2**64 - 1, (64, 0, 0))]
)
def test_bits_are_counted_alike_with_and_without_compiling(function, word, expected):
    assert function(np.array([word], np.uint64)) == expected
