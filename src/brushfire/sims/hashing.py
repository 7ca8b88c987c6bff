"""Random bits for kernels, as a function of a key and an index."""

from typing import Any

import numpy as np

from brushfire.runtime.kernels import compiled_as

# SplitMix64 (Steele, Lea and Flood), which can be entered at any position.
_STRIDE, _FIRST, _SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


def _in_machine_words(key: Any, index: Any) -> Any:
    word = np.uint64(key) + np.uint64(index) * np.uint64(_STRIDE)
    word = (word ^ word >> np.uint64(30)) * np.uint64(_FIRST)
    word = (word ^ word >> np.uint64(27)) * np.uint64(_SECOND)
    return np.int64((word ^ word >> np.uint64(31)) >> np.uint64(11))


@compiled_as(_in_machine_words)
def random_bits(key: int, index: int) -> int:
    """Return a number below 2**53. This body is used by kernels that run as plain Python.

    >>> random_bits(0, 1) == 0xE220A8397B1DCDAF >> 11  # the generator's first published output
    True
    """
    word = (int(key) + int(index) * _STRIDE) % 2**64
    word = (word ^ word >> 30) * _FIRST % 2**64
    word = (word ^ word >> 27) * _SECOND % 2**64
    return (word ^ word >> 31) >> 11
