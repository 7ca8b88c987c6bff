"""The inner loops of the grid layer.

A kernel is a plain function over the flat, padded arrays of a `Layout`. It allocates nothing, and
returns to Python when a buffer is full or its `budget` of cells is spent, so that Ctrl-C works.
`runner` compiles it, unless the job is so small that importing Numba would take far longer.
"""

import zlib
from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from brushfire.grid.kernels import shared
from brushfire.grid.kernels.shared import Array

F = TypeVar("F", bound=Callable[..., Any])

BATCH = 1 << 19
"""The cells that a kernel visits before it returns to Python."""

FIRST_CAPACITY = 1 << 12
"""The entries in a queue, heap or stack before it first grows."""

abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)
"""A worker thread gets no Ctrl-C. Its kernels stop once the event that it puts here is set."""

_TINY = 64 * 64
_plain_cells_left = 8 * _TINY  # a program that keeps asking soon earns the compiled kernels
_compiled: dict[Callable[..., Any], Any] = {}


def runner(function: F, cells: int) -> F:
    """Return the version of a kernel that suits a grid of so many cells."""
    global _plain_cells_left
    if function not in _compiled:
        if cells <= min(_TINY, _plain_cells_left):
            _plain_cells_left -= cells
            return function
        _compiled[function] = _compile(function)
    compiled: F = _compiled[function]
    if (event := abandoned.get()) is None:
        return compiled

    def unless_abandoned(*arguments: Any) -> Any:
        if event.is_set():
            raise KeyboardInterrupt
        return compiled(*arguments)

    return cast(F, unless_abandoned)


def grown(buffer: Array) -> Array:
    """Return a copy of a buffer whose last axis is twice as long."""
    *rows, length = buffer.shape
    larger = np.empty((*rows, 2 * length), buffer.dtype)
    larger[..., :length] = buffer
    return larger


def _compile(function: Any) -> Any:
    from brushfire.runtime import intrinsics, jit

    native: dict[object, Any] = {
        shared.at: np.uint64,
        shared.wide: np.int64,
        shared.prefetch: intrinsics.prefetch,
        shared.lowest_bit: intrinsics.trailing_zeros,
    }
    ingredients: list[object] = []

    def twin(plain: Any) -> Any:
        """Copy a function, with its helpers replaced by ones that Numba can inline."""
        code, names = plain.__code__, dict(plain.__globals__)
        ingredients.append((code.co_code, code.co_consts, code.co_names))
        for name in code.co_names:
            value = names.get(name)
            if isinstance(value, FunctionType):
                names[name] = native.get(value) or jit.inline(twin(value))
            elif isinstance(value, int | float):
                ingredients.append(value)
        return FunctionType(code, names)

    copy = twin(function)
    # Numba's cache watches one file. The name makes it notice helpers in other files too.
    copy.__qualname__ += f"_{zlib.crc32(repr(ingredients).encode()):08x}"
    compiled = jit.bare_kernel(copy)
    return function if compiled is copy else compiled  # the same, with compilation off
