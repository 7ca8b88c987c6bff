"""Machine instructions for kernels. The bodies here serve kernels that run as plain Python."""

import ctypes
import threading
from typing import Any

import numpy as np

from brushfire.runtime.kernels import compiled_as

_ATOMIC = threading.Lock()
_NATIVE = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 7)


@compiled_as(np.uint64)
def at(index: Any) -> int:
    """Mark an index as not negative. Compiled, it is unsigned and skips the wraparound test."""
    return int(index)


@compiled_as(np.int64)
def wide(number: Any) -> int:
    """Return an array's element as a signed machine word."""
    return int(number)


def on_stack(count: int, dtype: Any) -> Any:
    """Return a small, unset vector that lasts while the kernel runs. `count` is a global constant.

    The compiler knows that no other array overlaps it. A subroutine must not return it.
    """
    return np.empty(count, dtype)


def atomic_add(array: Any, index: Any, amount: Any) -> Any:
    """Add to an element of a flat integer array that threads share. Return the old value."""
    with _ATOMIC:
        old = array[index]
        array[index] = old + amount
    return old


def compare_exchange(array: Any, index: Any, expected: Any, new: Any) -> Any:
    """Replace an element of a shared integer array if it is `expected`. Return the old one."""
    with _ATOMIC:
        old = array[index]
        if old == expected:
            array[index] = new
    return old


def atomic_or(array: Any, index: Any, bits: Any) -> Any:
    """Set bits in a word of a flat uint64 array that threads share. Return the old word."""
    with _ATOMIC:
        old = array[index]
        array[index] = old | bits
    return old


def call_native(address: Any, *words: Any) -> int:
    """Call the machine code at an address with six words."""
    return int(_NATIVE(int(address))(*map(int, words)))


def prefetch(array: Any, index: Any) -> None:
    """Start loading an element of a contiguous array into the cache. Any index is harmless."""


def popcount(word: Any) -> int:
    """Count the set bits of a 64-bit word."""
    return (int(word) % 2**64).bit_count()


def trailing_zeros(word: Any) -> int:
    """Count the clear bits below the lowest set bit of a 64-bit word; 64 for zero."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


def leading_zeros(word: Any) -> int:
    """Count the clear bits above the highest set bit of a 64-bit word; 64 for zero."""
    return 64 - (int(word) % 2**64).bit_length()
