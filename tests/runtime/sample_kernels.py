"""Kernels that use each part of the mechanism."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import (
    at,
    atomic_add,
    atomic_or,
    call_native,
    compare_exchange,
    leading_zeros,
    on_stack,
    popcount,
    prefetch,
    trailing_zeros,
)
from brushfire.runtime.kernels import Matrix, Strided, Vector, kernel, subroutine

Element = np.int32 | np.float64


class Scale(NamedTuple):
    factors: Vector[np.uint8]
    span: tuple[int, int]
    is_negated: bool


@subroutine
def _product(values, factors, index):
    return values[at(index)] * factors[at(index)]


@kernel
def weigh(values: Vector[Element], scale: Scale, start: Annotated[Any, Element]):
    total = start
    for index in range(scale.span[0], scale.span[1]):
        total += _product(values, scale.factors, index)
    return (-total if scale.is_negated else total), total > 0


@kernel
def corner(table: Strided[Matrix[np.int64]], row: int) -> int:
    if row < 0:
        raise ValueError("no such row")
    return table[row, table.shape[1] - 1]


@kernel
def count_bits(words: Vector[np.uint64], word: np.uint64):
    prefetch(words, 1 << 40)
    return popcount(word), trailing_zeros(word), leading_zeros(word), word


@kernel
def share(words: Vector[np.uint64], times: int) -> None:
    for _ in range(times):
        atomic_add(words, 0, 1)
    atomic_or(words, 1, np.uint64(4))
    compare_exchange(words, 2, 0, 7)
    compare_exchange(words, 2, 0, 9)


@kernel
def relay(address: int, table: Matrix[np.int64]) -> int:
    spare = on_stack(2, np.int64)
    spare[:] = 2
    return call_native(
        address, corner(table, 0), spare[1], 3, 4, 5, 6 + table.ravel().reshape(-1, 1)[1, 0] - 100
    )
